#include <cmath>
#include <memory>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "model/machine/machine.h"
#include "sim/analysis/wording.h"
#include "sim/support/text.h"
#include "sim/tools/grid/grid.h"
#include "ui/cli/output.h"
#include "ui/cli/result_json.h"
#include "ui/options/common_options.h"

namespace cdnasim::ui {
namespace {

struct GridArguments : CommonOptions {
  GridRequest grid;
  std::string gemm, tile, remap, map;
  bool search = false;
};

Json order_json(const GridReport& report) {
  return {{"remap", report.order.remap.text()},
          {"group", report.order.group},
          {"stream_k", report.order.stream_k},
          {"time_us", report.time_us},
          {"noise", report.noise},
          {"cache_state", name_of(report.cache_state)},
          {"tflops", report.tflops},
          {"cycles", report.cycles},
          {"clock_mhz", report.clock_mhz},
          {"l2_read_requests", report.l2_reads.requests()},
          {"l2_read_misses", report.l2_reads.misses},
          {"l2_hit_rate", report.l2_reads.hit_rate()},
          {"llc_hit_rate", report.llc_reads.hit_rate()},
          {"hbm_read_bytes", report.hbm_read_bytes},
          {"idle_cus", report.idle_cus},
          {"idle_share", report.idle_share}};
}

Json grid_json(const Machine& machine, const std::vector<GridReport>& reports, bool searched) {
  const GridReport& best = reports.front();
  Json object = {{"gpu", machine.name}, {"tiles", best.grid.tiles()}, {"sampled", best.row_stride > 1}};
  object.update(order_json(best));
  object["xcds"] = xcds_json(best.xcds);
  // Here, as at the top, the rate is that of reads.
  for (Json& xcd : object["xcds"]) xcd["l2_hit_rate"] = xcd["l2_read_hit_rate"];
  if (searched) {
    for (const GridReport& report : reports) {
      object["orders"].push_back(order_json(report));
      object["orders"].back().update(change_json(time_change(best.time(), report.time())));
    }
  }
  object["assumptions"] = best.assumptions;
  return object;
}

std::string order_text(const GridReport& report) {
  std::string text = fmt::format("{:<16}{:.1f} us: {} cycles at {:.0f} MHz, {:.0f} TFLOPS\n", "time", report.time_us,
                                 with_commas(report.cycles), report.clock_mhz, report.tflops);
  text += fmt::format("{:<16}{}\n", "", conditions_text(report.cache_state, report.noise));
  text += fmt::format("{:<16}{}\n", "order", report.order.text());
  text += fmt::format("{:<16}{} of {} reads hit\n", "L2", percent(report.l2_reads.hit_rate()),
                      with_commas(report.l2_reads.requests()));
  text += fmt::format("{:<16}{} of {} reads hit; {} come from HBM\n", "Infinity Cache",
                      percent(report.llc_reads.hit_rate()), with_commas(report.llc_reads.requests()),
                      byte_size(report.hbm_read_bytes));
  text += fmt::format("{:<16}{} in the last round; {} of all CU time\n", "idle CUs", report.idle_cus,
                      percent(report.idle_share));
  text += fmt::format("\n{:>3}{:>8}{:>15}{:>9}{:>14}\n", "XCD", "tiles", "L2 reads", "L2 hits", "beyond L2");
  for (std::size_t xcd = 0; xcd < report.xcds.size(); ++xcd) {
    const XcdStats& stats = report.xcds[xcd];
    text += fmt::format("{:>3}{:>8}{:>15}{:>9}{:>14}\n", xcd, std::ranges::count(report.tile_xcds, xcd),
                        with_commas(stats.l2_reads.requests()), percent(stats.l2_reads.hit_rate()),
                        byte_size(stats.fabric_read_bytes));
  }
  return text;
}

std::string ranking_text(const std::vector<GridReport>& reports) {
  constexpr auto kLine = "{:>9}{:>10}{:>7}{:>12}{:>6}{:>9}{:>10}  {}\n";
  const GridReport& best = reports.front();
  std::string text =
      fmt::format(kLine, "time, us", "vs first", "TFLOPS", "cycles", "MHz", "L2 hits", "LLC hits", "order");
  for (const GridReport& report : reports) {
    text += fmt::format(kLine, fmt::format("{:.1f}", report.time_us),
                        &report == &best ? "" : time_change(best.time(), report.time()).short_text(),
                        std::llround(report.tflops), with_commas(report.cycles), std::llround(report.clock_mhz),
                        percent(report.l2_reads.hit_rate()), percent(report.llc_reads.hit_rate()), report.order.text());
  }
  return text + conditions_text(best.cache_state, best.noise) +
         " Orders marked \"same\" are within the noise of the first.\n";
}

GridRequest request_of(const GridArguments& options) {
  if (options.gemm.empty() || options.tile.empty()) throw InputError("grid needs --gemm and --tile (see --help)");
  if (!options.remap.empty() && !options.map.empty()) throw InputError("give --remap or --map, not both");
  GridRequest request = options.grid;
  request.gemm = parse_gemm_shape(options.gemm, "--gemm");
  request.tile = parse_gemm_shape(options.tile, "--tile");
  if (!options.remap.empty()) request.order.remap = parse_remap(options.remap);
  if (!options.map.empty()) request.order.remap = {.kind = Remap::Kind::Formula, .formula = options.map};
  request.threads = options.run.engine.threads;
  return request;
}

ExitStatus run(const GridArguments& options) {
  GridRequest request = request_of(options);
  const Machine machine = chosen_machine(options);
  std::vector<GridReport> reports;
  {
    ProgressLine progress;
    request.progress = progress.callback();
    reports = options.search ? search_grid(machine, request) : std::vector{run_grid(machine, request)};
  }
  if (options.json) {
    print_json(grid_json(machine, reports, options.search));
    return ExitStatus::Done;
  }
  const GridReport& best = reports.front();
  print(heading(fmt::format("{} {} on {}: {} x {} tiles of {}, {} per CU", request.gemm.text(), request.dtype,
                            machine.name, best.grid.rows, best.grid.columns, request.tile.text(),
                            best.workgroups_per_cu)) +
        "\n");
  print((options.search ? ranking_text(reports) : order_text(best)) + "\n");
  for (const std::string& assumption : best.assumptions) print(wrapped("- ", assumption));
  return ExitStatus::Done;
}

}  // namespace

void add_grid_command(Command& root) {
  Command command = root.add_command(
      "grid", "Show what the order of a GEMM's tiles does to the caches",
      "  cdnasim grid --gpu mi355x --gemm 4096x4096x8192 --tile 256x256x64 --remap contiguous --group 4\n"
      "  cdnasim grid --gemm 8192x8192x8192 --tile 256x256x64 --search\n"
      "  cdnasim grid --gemm 4096x4096x4096 --tile 256x256x64 --map '32*(id%8) + id/8'");
  const auto options = std::make_shared<GridArguments>();
  command.option("--gemm", "MxNxK", options->gemm, "The size of the product");
  command.option("--tile", "MxNxK", options->tile, "What one workgroup computes, and how much of K it loads in a step");
  command.option("--dtype", "TYPE", options->grid.dtype, "Of A and B: f32, f16, bf16 (the default), fp8, i8 or fp4");
  command.option("--remap", "REMAP", options->remap, "none (the default), contiguous or chunked:C");
  command.option("--map", "EXPR", options->map,
                 "A remap of your own: a C expression in id, workgroups, xcds, rows and columns");
  command.option("--group", options->grid.order.group, 1, 1 << 20, "Walk down bands of this many tile rows");
  command.flag("--stream-k", options->grid.order.stream_k, "Split the last rounds of tiles along K");
  command.flag("--search", options->search, "Rank orders by predicted time");
  command.flag("--full", options->grid.full, "Touch every row: no sampling");
  add_common_options(command, *options);
  command.action([options] { return run(*options); });
}

}  // namespace cdnasim::ui
