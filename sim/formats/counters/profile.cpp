// Which files of a folder hold dispatches, and which describe their GPU.
#include "sim/formats/counters/profile.h"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/core.h>

#include "sim/formats/counters/csv_dispatches.h"
#include "sim/formats/counters/database.h"
#include "sim/formats/counters/devices.h"
#include "sim/formats/counters/rocpd.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxFolderDepth = 3;
constexpr int kMaxFolderEntries = 100000;

/// rocprofv3 names a run's files PREFIX_KIND.csv and PREFIX_results.db.
constexpr std::array<std::string_view, 3> kRunFiles{"counter_collection", "kernel_trace", "results.db"};

std::string name_of(const fs::path& file) { return lower_case(file.filename().string()); }

bool is_csv(std::string_view name) { return name.ends_with(".csv") || name.ends_with(".csv.gz"); }

bool is_joined(std::string_view name) { return is_csv(name) && name.starts_with("pmc_perf."); }
bool is_pass(std::string_view name) {
  return is_csv(name) && (name.starts_with("pmc_perf") || name.starts_with("results_pmc_perf"));
}
bool is_split_pass(std::string_view name) { return is_csv(name) && name.starts_with("dispatch_pmc_perf"); }
bool is_run_file(std::string_view name) {
  if (name.ends_with(".db")) return name.ends_with(kRunFiles[2]) || name.starts_with("pmc_perf");
  return is_csv(name) && (contains(name, kRunFiles[0]) || contains(name, kRunFiles[1]));
}

/// A folder may hold the same dispatches in several forms. The first that it has is read.
constexpr std::array kForms{is_joined, is_pass, is_split_pass, is_run_file};

/// The path of one of rocprofv3's files up to its kind, which all files of that run share. Empty for another name.
std::string run_prefix(const fs::path& file) {
  for (const std::string_view kind : kRunFiles) {
    const std::size_t at = name_of(file).rfind(kind);
    if (at != std::string::npos) return (fs::absolute(file).parent_path() / file.filename().string().substr(0, at));
  }
  return {};
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
  for (int seen = 0; entry != fs::end(entry); entry.increment(error)) {
    if (++seen > kMaxFolderEntries) {
      throw InputError(folder, 0,
                       fmt::format("the folder is over the limit of {} files", with_commas(kMaxFolderEntries)));
    }
    if (entry.depth() >= kMaxFolderDepth) entry.disable_recursion_pending();
    files.insert(entry->path());
  }
  return {files.begin(), files.end()};
}

std::vector<fs::path> dispatch_files(const fs::path& path) {
  if (std::error_code ignored; !fs::is_directory(path, ignored)) return {path};
  const std::vector<fs::path> all = files_in(path);
  for (const auto has_form : kForms) {
    std::vector<fs::path> files;
    std::ranges::copy_if(all, std::back_inserter(files), [&](const fs::path& file) { return has_form(name_of(file)); });
    if (files.empty()) continue;
    if (has_form != is_run_file && files.front().parent_path() != files.back().parent_path())
      throw InputError(path, 0, "holds several rocprof-compute folders; name one of them");
    std::set<std::string> in_csv;
    for (const fs::path& file : files) {
      if (is_csv(name_of(file))) in_csv.insert(run_prefix(file));
    }
    std::erase_if(files,
                  [&](const fs::path& file) { return !is_csv(name_of(file)) && in_csv.contains(run_prefix(file)); });
    return files;
  }
  throw InputError(path, 0,
                   "holds no measurement: no *results.db, *counter_collection.csv, *kernel_trace.csv, pmc_perf.csv, "
                   "results_pmc_perf*.csv or thread trace");
}

/// Empty if there is no such CSV file, plain or compressed.
fs::path csv_named(const std::string& stem) {
  for (const char* ending : {".csv", ".csv.gz"}) {
    if (std::error_code ignored; fs::exists(stem + ending, ignored)) return stem + ending;
  }
  return {};
}

/// From the description that the same run left beside `file`.
void describe_device(const fs::path& file, CounterProfile& profile) {
  if (profile.tool != "rocprofv3") {
    const fs::path description = csv_named(file.parent_path() / "sysinfo");
    if (!description.empty()) profile.device = read_sysinfo(description);
    return;
  }
  const std::string prefix = run_prefix(file);
  const fs::path description = prefix.empty() ? "" : csv_named(prefix + "agent_info");
  std::set<std::string> agents;
  for (const ProfiledDispatch& dispatch : profile.dispatches) {
    if (!description.empty() && agents.insert(dispatch.agent).second)
      add_device(profile.device, read_agent(description, dispatch.agent), file);
  }
}

CounterProfile read_one_file(const fs::path& file, const DispatchFilter& wanted) {
  if (counters::is_database(file) || name_of(file).ends_with(".db")) return counters::read_rocpd(file, wanted);
  CounterProfile profile = is_split_pass(name_of(file)) ? counters::read_split_tables(file, wanted)
                                                        : counters::read_dispatch_table(file, wanted);
  if (!profile.dispatches.empty()) describe_device(file, profile);
  return profile;
}

}  // namespace

CounterProfile read_counter_profile(const fs::path& path, const DispatchFilter& wanted) {
  CounterProfile profile;
  bool any = false;
  const DispatchFilter noting = [&](const DispatchIdentity& dispatch) {
    any = true;
    return wanted(dispatch);
  };
  int recordings = 0;
  for (const fs::path& file : dispatch_files(path)) {
    CounterProfile part = read_one_file(file, noting);
    profile.tool = part.tool;
    add_device(profile.device, part.device, path);
    for (const int earlier = recordings; ProfiledDispatch& dispatch : part.dispatches) {
      dispatch.recording += earlier;
      recordings = std::max(recordings, dispatch.recording + 1);
      profile.dispatches.push_back(std::move(dispatch));
    }
  }
  if (!any) throw InputError(path, 0, "holds no dispatches; record with `rocprofv3 --kernel-trace` or `--pmc`");
  return profile;
}

}  // namespace cdnasim
