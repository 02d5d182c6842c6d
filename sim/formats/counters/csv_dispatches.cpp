#include "sim/formats/counters/csv_dispatches.h"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "sim/formats/counters/dispatch_list.h"
#include "sim/launch/kernel_name.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim::counters {
namespace {

std::vector<std::uint64_t> sizes(const CsvRow& row, const std::string& column) {
  if (!row.find_column(column + "_X")) return {row.count(column)};
  return {row.count(column + "_X"), row.count(column + "_Y"), row.count(column + "_Z")};
}

void read_time(const CsvRow& row, ProfiledDispatch& dispatch) {
  constexpr double kCoarsestShare = 0.01;
  dispatch.timed = row.find_column("START_TIMESTAMP") && row.find_column("END_TIMESTAMP");
  if (!dispatch.timed) return;
  const CsvNumber start = row.number("START_TIMESTAMP"), end = row.number("END_TIMESTAMP");
  const double nanoseconds = end.value - start.value;
  const double step = std::max(start.step, end.step);
  if (nanoseconds < -step) row.fail("the dispatch ends before it starts; is the file cut short?");
  if (step <= nanoseconds * kCoarsestShare && nanoseconds > 0) dispatch.time_us = nanoseconds / 1000;
}

void read_counters(const CsvRow& row, CounterSums& sums) {
  if (row.find_column("COUNTER_NAME")) return sums.add(row.text("COUNTER_NAME"), row.number("COUNTER_VALUE"));
  for (std::size_t column = 0; column < row.header.size(); ++column) {
    const std::string& cell = row.cells[column];
    if (!is_block_counter(row.header[column]) || cell.empty() || lower_case(cell) == "nan") continue;
    if (row.find_column(row.header[column]) == column) sums.add(row.header[column], row.number(column));
  }
}

void describe(const CsvRow& row, const std::string& kernel, ProfiledDispatch& dispatch) {
  dispatch.kernel = plain_kernel_name(kernel);
  dispatch.grid = sizes(row, "GRID_SIZE");
  dispatch.block = sizes(row, "WORKGROUP_SIZE");
}

}  // namespace

CounterProfile read_dispatch_table(const std::filesystem::path& file, const DispatchFilter& wanted) {
  CounterProfile profile;
  DispatchList list(wanted);
  // rocprof-compute may put its passes one after another. An id then returns with another start.
  std::map<std::tuple<std::int64_t, std::string, std::string>, std::map<std::string, CounterSums*>> seen;
  std::int64_t rows = 0;
  read_csv(file, "KERNEL_NAME", [&](const CsvRow& row) {
    const bool rocprofv3 = row.find_column("AGENT_ID").has_value();
    if (++rows == 1) profile.tool = rocprofv3 ? "rocprofv3" : "rocprof-compute";
    ProfiledDispatch dispatch{.agent = row.optional_text(rocprofv3 ? "AGENT_ID" : "GPU_ID")};
    read_time(row, dispatch);
    // The kernel traces of ROCm 6.2 do not number their dispatches.
    const bool numbered = row.find_column("DISPATCH_ID") || row.find_column("COUNTER_NAME");
    dispatch.id = numbered ? static_cast<std::int64_t>(row.count("DISPATCH_ID")) : rows;
    const std::string process = row.optional_text("PROCESS_ID") + row.optional_text("GUID");
    auto& passes = seen[{dispatch.id, dispatch.agent, process}];
    const auto [pass, first] = passes.try_emplace(row.optional_text("START_TIMESTAMP"));
    if (first) {
      describe(row, row.text("KERNEL_NAME"), dispatch);
      pass->second = list.add(std::move(dispatch), fmt::format("{} {}", process, passes.size()));
    }
    if (pass->second != nullptr) read_counters(row, *pass->second);
  });
  if (rows == 0) throw InputError(file, 0, "has a header and no dispatches; is the file cut short?");
  profile.dispatches = std::move(list).finish();
  return profile;
}

CounterProfile read_split_tables(const std::filesystem::path& file, const DispatchFilter& wanted) {
  const std::string name = file.filename();
  const auto beside = [&](const char* kind) { return file.parent_path() / (kind + name.substr(name.find('_'))); };
  std::map<std::uint64_t, std::string> kernels;
  read_csv(beside("kernel_symbols"), "KERNEL_NAME",
           [&](const CsvRow& row) { kernels[row.count("KERNEL_ID")] = row.text("KERNEL_NAME"); });
  DispatchList list(wanted);
  std::map<std::uint64_t, CounterSums*> sums;
  read_csv(file, "DISPATCH_ID", [&](const CsvRow& row) {
    const auto kernel = kernels.find(row.count("KERNEL_ID"));
    if (kernel == kernels.end()) row.fail("the file of kernel symbols beside this one lacks the kernel");
    ProfiledDispatch dispatch;
    dispatch.id = static_cast<std::int64_t>(row.count("DISPATCH_ID"));
    read_time(row, dispatch);
    describe(row, kernel->second, dispatch);
    sums[row.count("DISPATCH_ID")] = list.add(std::move(dispatch), "");
  });
  read_csv(beside("counters"), "COUNTER_NAME", [&](const CsvRow& row) {
    const auto found = sums.find(row.count("DISPATCH_ID"));
    if (found != sums.end() && found->second != nullptr) read_counters(row, *found->second);
  });
  return {.tool = "rocprof-compute", .dispatches = std::move(list).finish()};
}

}  // namespace cdnasim::counters
