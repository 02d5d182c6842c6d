// Replays every thread trace below a folder: as by default, with modelled memory, and on a nearly free CU.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include <fmt/core.h>

#include "sim/formats/counters/csv_table.h"
#include "sim/formats/thread_trace/thread_trace.h"
#include "sim/support/text.h"
#include "sim/tools/replay/replay.h"
#include "tests/accuracy/tables.h"

namespace cdnasim::accuracy {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxDepth = 12;

/// The control. If recorded latencies alone set a trace's time, its error stays small with these. An instruction still
/// takes its issue slot, and an LDS access its banks.
constexpr std::array kNearlyFreeCu{"mfma.pass=1",
                                   "mfma.wide_valu_block=4",
                                   "mfma.wide_memory_block=0",
                                   "mfma.scaled_hold=4",
                                   "mfma.scaled_lead=0",
                                   "mfma.packed_gap=0",
                                   "valu.slow=4",
                                   "valu.transcendental=4",
                                   "lds.latency=0",
                                   "lds.write_latency=0",
                                   "lds.send_dword=0",
                                   "lds.return_bytes=1024",
                                   "lds.queue_linger=0",
                                   "issue.valu_to_memory=0",
                                   "issue.valu_to_salu=0",
                                   "issue.valu_to_branch=0",
                                   "issue.salu_to_branch=0",
                                   "issue.salu_to_vmem=0",
                                   "issue.taken_branch=4",
                                   "issue.barrier=4",
                                   "fetch.latency=0",
                                   "fetch.interval=0"};

struct FoundTrace {
  fs::path folder;
  std::string gpu;  ///< If empty, it is inferred.
  bool held_out = false;
};

/// A trace does not name its GPU, so a traces.csv beside its folder may.
FoundTrace described_trace(const fs::path& folder) {
  FoundTrace trace{folder};
  const fs::path list = folder.parent_path() / "traces.csv";
  if (!fs::exists(list)) return trace;
  read_csv(list, "FOLDER", [&](const CsvRow& row) {
    if (row.text("FOLDER") == folder.filename())
      trace = {folder, row.text("GPU"), lower_case(row.text("HELD_OUT")) == "yes"};
  });
  return trace;
}

/// The fitted ones first, and then by name.
std::vector<FoundTrace> find_traces(const Inputs& inputs) {
  std::vector<FoundTrace> traces;
  std::set<fs::path> seen;
  const auto add = [&](const fs::path& folder) {
    if (seen.insert(fs::canonical(folder)).second) traces.push_back(described_trace(folder));
  };
  if (is_thread_trace(inputs.folder)) add(fs::canonical(inputs.folder));
  constexpr auto kOptions =
      fs::directory_options::follow_directory_symlink | fs::directory_options::skip_permission_denied;
  for (fs::recursive_directory_iterator entry(inputs.folder, kOptions), end; entry != end; ++entry) {
    if (entry.depth() == kMaxDepth || entry->path().filename() == ".git") entry.disable_recursion_pending();
    if (entry->is_directory() && is_thread_trace(entry->path())) add(entry->path());
  }
  if (inputs.fitted_rows_only) std::erase_if(traces, [](const FoundTrace& trace) { return trace.held_out; });
  std::ranges::sort(traces, {},
                    [](const FoundTrace& it) { return std::tuple(it.held_out, it.folder.filename(), it.folder); });
  return traces;
}

struct Scores {
  std::vector<double> errors;
  std::vector<double> overlaps;

  void add(const Replay& replay) {
    errors.push_back(std::abs(replay.error));
    overlaps.push_back(replay.overlap);
  }
};

constexpr std::array kReplayModes{"default", "`--memory model`", "control"};
using ModeScores = std::array<Scores, kReplayModes.size()>;

void print_trace_row(const FoundTrace& trace, const Inputs& inputs, ModeScores& own_set, ModeScores& all) {
  const ReplayRequest recorded{trace.folder, trace.gpu, inputs.settings, {}, MemoryTiming::Recorded};
  std::array requests{recorded, recorded, recorded};
  requests[1].memory = MemoryTiming::Model;
  requests[2].settings.insert(requests[2].settings.end(), kNearlyFreeCu.begin(), kNearlyFreeCu.end());
  for (std::size_t mode = 0; mode < requests.size(); ++mode) {
    const Replay result = replay(requests[mode]);
    if (mode == 0) {
      fmt::print("| {:<28} | {} | {:<3} | {:>4} | {:>9} |", trace.folder.filename().string(), result.predicted.gpu,
                 trace.held_out ? "yes" : "no", result.waves.size(), rounded(result.mean_measured_cycles));
    }
    fmt::print(" {:+6.1f}% | {:.2f} |", 100 * result.error, result.overlap);
    own_set[mode].add(result);
    all[mode].add(result);
  }
  fmt::print("\n");
}

void print_trace_summary(std::string_view name, const ModeScores& scores) {
  for (std::size_t mode = 0; mode < scores.size() && !scores[mode].errors.empty(); ++mode) {
    const auto& [errors, overlaps] = scores[mode];
    fmt::print("| {} {} | {} | {:.1f}% | {:.1f}% | {:.2f} |\n", errors.size(), name, kReplayModes[mode],
               100 * median(errors), 100 * std::ranges::max(errors), median(overlaps));
  }
}

}  // namespace

bool print_thread_traces(const Inputs& inputs) {
  const auto traces = find_traces(inputs);
  if (traces.empty()) return false;
  fmt::print(
      "| trace | GPU | held out | waves | mean wave, cycles | default: error | overlap | model: error | overlap | "
      "control: error | overlap |\n");
  fmt::print("|---|---|---|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  ModeScores fitted, held_out, all;
  for (const FoundTrace& trace : traces) print_trace_row(trace, inputs, trace.held_out ? held_out : fitted, all);
  fmt::print("\n| traces | replay | median error | worst error | median overlap |\n|---|---|--:|--:|--:|\n");
  print_trace_summary("fitted", fitted);
  print_trace_summary("held out", held_out);
  if (traces.front().held_out != traces.back().held_out) print_trace_summary("in all", all);
  fmt::print("\nThe control is the default with `--set` for each of {}.\n",
             joined(std::vector<std::string>(kNearlyFreeCu.begin(), kNearlyFreeCu.end())));
  return true;
}

}  // namespace cdnasim::accuracy
