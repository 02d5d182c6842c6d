// Cache hit rates by the order of a GEMM's tiles, on MI355X.
#include <cmath>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/formats/counters/csv_table.h"
#include "sim/tools/grid/grid.h"
#include "tests/accuracy/tables.h"

namespace cdnasim::accuracy {
namespace {

GridRequest request_for(const CsvRow& row) {
  const auto count = [&](const char* column) { return static_cast<std::int64_t>(row.count(column)); };
  // One source gives no K step; 64 is what its kernel's LDS allows.
  const std::string& tile = row.text("TILE");
  const auto note = tile.find(' ');
  GridRequest request{.gemm = {count("M"), count("N"), count("K")},
                      .tile = parse_gemm_shape(note == std::string::npos ? tile : tile.substr(0, note) + "x64", "tile"),
                      .dtype = row.text("DTYPE"),
                      .order = {.group = count("GROUP_ROWS")}};
  if (row.text("ORDER") == "contiguous") request.order.remap = {Remap::Kind::Contiguous};
  if (row.text("ORDER") == "chunked") request.order.remap = {Remap::Kind::Chunked, count("CHUNK")};
  return request;
}

/// "predicted (measured)", and the distance between them where there is a measurement.
std::string cell(const CsvRow& row, const char* column, double predicted, int digits, std::vector<double>& errors) {
  if (row.text(column).empty()) return fmt::format("{:.{}f}", predicted, digits);
  errors.push_back(std::abs(predicted - row.number(column).value));
  return fmt::format("{:.{}f} ({})", predicted, digits, row.text(column));
}

}  // namespace

bool print_grid_orders(const Inputs& inputs) {
  const auto table = inputs.folder / "xcd_measured.csv";
  if (!std::filesystem::exists(table)) return false;
  const Machine machine = load_machine("mi355x", inputs.settings);
  std::vector<double> requests, l2, llc, tflops;
  fmt::print(
      "| GEMM | remap | group | L2 reads (measured) | L2 hit % | Infinity Cache hit % | TFLOPS "
      "|\n|---|---|--:|--:|--:|--:|--:|\n");
  read_csv(table, "L2_HIT_PCT", [&](const CsvRow& row) {
    if (row.text("L2_HIT_PCT").empty() || (inputs.fitted_rows_only && is_held_out(row))) return;
    const GridRequest request = request_for(row);
    const GridReport report = run_grid(machine, request);
    fmt::print("| {}{} | {} | {} | {} | {} | {} | {} |\n", request.gemm.text(), is_held_out(row) ? ", held out" : "",
               request.order.remap.text(), request.order.group,
               cell(row, "L2_READ_REQUESTS", static_cast<double>(report.l2_reads.requests()), 0, requests),
               cell(row, "L2_HIT_PCT", 100 * report.l2_reads.hit_rate(), 1, l2),
               cell(row, "LLC_HIT_PCT", 100 * report.llc_reads.hit_rate(), 1, llc),
               cell(row, "TFLOPS", report.tflops, 0, tflops));
  });
  if (!l2.empty() && !llc.empty())
    fmt::print("\nMedian error: {:.1f} points in L2 (worst {:.1f}), {:.1f} in the Infinity Cache.\n\n", median(l2),
               std::ranges::max(l2), median(llc));
  return true;
}

}  // namespace cdnasim::accuracy
