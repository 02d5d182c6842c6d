#include "sim/formats/counters/profile.h"

#include <algorithm>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "sim/formats/counters/devices.h"
#include "sim/launch/kernel_name.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

namespace fs = std::filesystem;
using Wanted = std::function<bool(const DispatchIdentity&)>;

constexpr int kMaxFolderDepth = 3;
constexpr int kMaxFolderEntries = 100000;

std::string name_of(const fs::path& file) { return lower_case(file.filename().string()); }

bool is_csv_named(const fs::path& file, std::string_view part) {
  const std::string name = name_of(file);
  return contains(name, part) && (name.ends_with(".csv") || name.ends_with(".csv.gz"));
}

std::vector<fs::path> files_in(const fs::path& folder, int depth) {
  std::set<fs::path> files;
  std::error_code error;
  fs::recursive_directory_iterator entry(folder.empty() ? "." : folder, fs::directory_options::skip_permission_denied,
                                         error);
  for (int seen = 0; entry != fs::end(entry); entry.increment(error)) {
    if (depth > 0 && ++seen > kMaxFolderEntries) {
      throw InputError(folder, 0,
                       fmt::format("the folder is over the limit of {} files", with_commas(kMaxFolderEntries)));
    }
    if (entry.depth() >= depth) entry.disable_recursion_pending();
    if (is_csv_named(entry->path(), "")) files.insert(entry->path());
  }
  return {files.begin(), files.end()};
}

std::vector<fs::path> dispatch_files(const fs::path& path) {
  if (std::error_code ignored; !fs::is_directory(path, ignored)) return {path};
  std::vector<fs::path> files = files_in(path, kMaxFolderDepth);
  // rocprof-compute joins its passes into this one file.
  const auto joined = [](const fs::path& file) { return is_csv_named(file, "pmc_perf."); };
  const auto workloads = std::ranges::count_if(files, joined);
  if (workloads > 1) throw InputError(path, 0, "holds several rocprof-compute folders; name one of them");
  std::erase_if(files, [&](const fs::path& file) {
    return workloads == 1 ? !joined(file)
                          : !is_csv_named(file, "counter_collection") && !is_csv_named(file, "kernel_trace") &&
                                !is_csv_named(file, "pmc_perf");
  });
  if (files.empty()) {
    throw InputError(path, 0,
                     "holds no measurement: no pmc_perf.csv, *counter_collection.csv, *kernel_trace.csv or thread "
                     "trace (rocprofv3 needs --output-format csv)");
  }
  return files;
}

std::vector<std::uint64_t> sizes(const CsvRow& row, const std::string& column) {
  if (!row.find_column(column + "_X")) return {row.count(column)};
  return {row.count(column + "_X"), row.count(column + "_Y"), row.count(column + "_Z")};
}

std::string optional_text(const CsvRow& row, std::string_view column) {
  return row.find_column(column) ? row.text(column) : "";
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

/// The hardware's counters are BLOCK_NAME in a few blocks; the other columns describe the dispatch.
bool is_counter_column(std::string_view name) {
  static const std::set<std::string_view> kBlocks{"SQ",  "SQC", "TA",  "TD",  "TCP",  "TCC",
                                                  "TCA", "CPC", "CPF", "SPI", "GRBM", "GDS"};
  return kBlocks.contains(name.substr(0, name.find('_')));
}

/// Rows or columns for the instances of a block add up. They count only where the file has no total.
class CounterSums {
 public:
  void add(std::string name, CsvNumber number) {
    const bool instance = name.ends_with(']');
    name.resize(std::min(name.find('['), name.size()));
    const bool total = name.ends_with("_SUM");
    if (total) name.resize(name.size() - 4);
    CsvNumber& sum = sums_[{name, total ? 2 : instance ? 0 : 1}];
    sum = {sum.value + number.value, sum.step + number.step};
  }

  std::map<std::string, CsvNumber> totals() const {
    std::map<std::string, CsvNumber> totals;
    for (const auto& [key, sum] : sums_) totals[key.first] = sum;
    return totals;
  }

 private:
  std::map<std::pair<std::string, int>, CsvNumber> sums_;  ///< By name and rising precedence.
};

void read_counters(const CsvRow& row, CounterSums& sums) {
  if (row.find_column("COUNTER_NAME"))
    return sums.add(upper_case(row.text("COUNTER_NAME")), row.number("COUNTER_VALUE"));
  for (std::size_t column = 0; column < row.header.size(); ++column) {
    const std::string& cell = row.cells[column];
    if (!is_counter_column(row.header[column]) || cell.empty() || lower_case(cell) == "nan") continue;
    if (row.find_column(row.header[column]) == column) sums.add(row.header[column], row.number(column));
  }
}

void read_dispatches(const fs::path& file, const Wanted& wanted, CounterProfile& profile) {
  struct Seen {
    std::optional<std::size_t> kept;
    CounterSums sums;
  };
  std::map<std::tuple<std::uint64_t, std::string, std::string>, Seen> seen;
  read_csv(file, "KERNEL_NAME", [&](const CsvRow& row) {
    const bool rocprofv3 = row.find_column("AGENT_ID").has_value();
    if (seen.empty()) profile.tool = rocprofv3 ? "rocprofv3" : "rocprof-compute";
    ProfiledDispatch dispatch{.agent = optional_text(row, rocprofv3 ? "AGENT_ID" : "GPU_ID")};
    read_time(row, dispatch);
    dispatch.id = static_cast<std::int64_t>(row.count("DISPATCH_ID"));
    const auto [entry, first] = seen.try_emplace({dispatch.id, dispatch.agent, optional_text(row, "PROCESS_ID")});
    if (first) {
      dispatch.kernel = plain_kernel_name(row.text("KERNEL_NAME"));
      dispatch.grid = sizes(row, "GRID_SIZE");
      dispatch.block = sizes(row, "WORKGROUP_SIZE");
      if (!wanted(dispatch)) return;
      entry->second.kept = profile.dispatches.size();
      profile.dispatches.push_back(std::move(dispatch));
    }
    if (entry->second.kept) read_counters(row, entry->second.sums);
  });
  if (seen.empty()) throw InputError(file, 0, "has a header and no dispatches; is the file cut short?");
  for (const auto& [key, entry] : seen) {
    if (entry.kept) profile.dispatches[*entry.kept].counters = entry.sums.totals();
  }
}

DeviceDescription read_sysinfo(const fs::path& file) {
  DeviceDescription device;
  read_csv(file, "GPU_ARCH", [&](const CsvRow& row) {
    device = {optional_text(row, "GPU_MODEL"), lower_case(row.text("GPU_ARCH")),
              static_cast<int>(row.count("CU_PER_GPU"))};
  });
  return device;
}

/// From the description beside `file`; of several, the one whose name starts most like the file's.
DeviceDescription device_beside(const fs::path& file, const CounterProfile& profile) {
  const bool rocprofv3 = profile.tool == "rocprofv3";
  std::vector<fs::path> files = files_in(file.parent_path(), 0);
  std::erase_if(files,
                [&](const fs::path& other) { return !is_csv_named(other, rocprofv3 ? "agent_info" : "sysinfo"); });
  if (files.empty()) return {};
  const fs::path closest = std::ranges::max(files, {}, [name = name_of(file)](const fs::path& other) {
    return std::ranges::mismatch(name, name_of(other)).in1 - name.begin();
  });
  return rocprofv3 ? read_agent(closest, profile.dispatches.back().agent) : read_sysinfo(closest);
}

}  // namespace

CounterProfile read_counter_profile(const fs::path& path, const Wanted& wanted) {
  CounterProfile profile;
  for (const fs::path& file : dispatch_files(path)) {
    const std::size_t before = profile.dispatches.size();
    read_dispatches(file, wanted, profile);
    if (profile.dispatches.size() == before) continue;
    const DeviceDescription device = device_beside(file, profile);
    if (profile.device.target.empty()) profile.device = device;
    if (!device.target.empty() && (device.target != profile.device.target || device.cus != profile.device.cus)) {
      throw InputError(path, 0, "holds recordings from different GPUs; name one file or folder");
    }
  }
  return profile;
}

}  // namespace cdnasim
