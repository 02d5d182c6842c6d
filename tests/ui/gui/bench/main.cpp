// The CPU time of the visualizer's own work: frames of a large trace, and the answer to an edit.
#include <algorithm>
#include <cstdio>
#include <ctime>

#include <fmt/core.h>
#include <sys/resource.h>

#include "sim/support/installation.h"
#include "tests/ui/gui/headless.h"
#include "ui/gui/logic/time_use.h"

namespace cdnasim::gui {
namespace {

constexpr std::size_t kEvents = 10'000'000;
constexpr int kFrames = 15;

double milliseconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return 1e3 * static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_nsec);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void print(std::string_view name, const std::string& figure) { fmt::print("  {:<46} {}\n", name, figure); }

std::shared_ptr<Run> short_run(const char* example) {
  const Job job = prepare({.input = data_folder() / "kernels" / example});
  return std::make_shared<Run>(simulate(job, {.save = false, .engine = {.record = {.cus = {CuId{}}}}}), job.machine);
}

/// The waves of `run`, repeated one after another until they hold kEvents.
std::shared_ptr<Run> long_run(const Run& run) {
  Result result = run.result;
  std::vector<WaveTrace>& waves = result.recording.waves;
  const std::size_t originals = waves.size();
  const Cycle period = std::ranges::max_element(waves, {}, &WaveTrace::end)->end;
  std::size_t events = 0;
  for (const WaveTrace& wave : waves) events += wave.events.size();
  for (std::size_t source = 0; events < kEvents || source % originals != 0; ++source) {
    WaveTrace wave = waves[source];
    wave.begin += period;
    wave.end += period;
    for (Event& event : wave.events) event.attempt += period;
    events += wave.events.size();
    waves.push_back(std::move(wave));
  }
  result.cycles = waves.back().end;
  return std::make_shared<Run>(std::move(result), run.machine);
}

/// The median of frames that each pan, so that none can reuse what the last one prepared.
double frame_time(Headless& window, const TimeRange& range, const std::function<void(int)>& before = nullptr) {
  std::vector<double> times;
  for (int frame = 0; frame < kFrames; ++frame) {
    window.workspace.range = range.moved(frame * range.length() / 200);
    if (before) before(frame);
    const double start = milliseconds(CLOCK_THREAD_CPUTIME_ID);
    window.frame();
    times.push_back(milliseconds(CLOCK_THREAD_CPUTIME_ID) - start);
  }
  return median(times);
}

void time_frames(const char* example) {
  Headless window({1920, 1080});
  Workspace& workspace = window.workspace;
  const std::shared_ptr<Run> once = short_run(example);
  workspace.session.show(long_run(*once));
  workspace.view = View::Timeline;
  window.frame();
  const TimeRange whole = workspace.timeline().span();
  fmt::print("{}, repeated to at least {} events on {} tracks, at 1920x1080\n", example, with_commas(kEvents),
             workspace.timeline().tracks().size());
  std::pair<double, double> slowest;
  std::vector<double> times;
  for (TimeRange range = whole.zoomed(whole.begin, 0.9); range.length() > 50;
       range = range.zoomed(range.at(0.5), 0.6)) {
    times.push_back(frame_time(window, range));
    slowest = std::max(slowest, {times.back(), range.length()});
  }
  print(fmt::format("timeline frame, median of {} zooms", times.size()), fmt::format("{:.1f} ms", median(times)));
  print(fmt::format("at the slowest zoom ({} cycles across)", compact(slowest.second)),
        fmt::format("{:.1f} ms", slowest.first));

  workspace.page("timeline details") = 1;
  double with_gaps = 0;
  for (const double place : {0.001, 0.3, 0.6, 0.999}) {
    with_gaps = std::max(with_gaps, frame_time(window, whole, [&](int frame) {
                           workspace.selection =
                               at_moment(workspace.timeline(), {}, static_cast<Cycle>(whole.at(place)) + frame);
                         }));
  }
  print("while explaining the pipes' gaps", fmt::format("{:.1f} ms", with_gaps));
  const double start = milliseconds(CLOCK_THREAD_CPUTIME_ID);
  const std::size_t lines = range_use(workspace.timeline(), whole).waves.lines.size();
  print(fmt::format("adding up {} instructions, in the background", lines),
        fmt::format("{:.0f} ms", milliseconds(CLOCK_THREAD_CPUTIME_ID) - start));

  workspace.session.set_baseline(once);
  double others = 0;
  for (const View view : {View::Summary, View::Code, View::Lds, View::Device, View::Compare}) {
    workspace.view = view;
    others = std::max(others, frame_time(window, whole));
  }
  print("slowest of the other views, with a baseline", fmt::format("{:.1f} ms", others));
}

/// A loop that is too long to fold, so that each launch has a row.
void time_program() {
  Profile profile{.command = {"long"}, .timed = std::vector<TimedLaunch>(1000)};
  for (std::size_t i = 0; i < profile.timed.size(); ++i)
    profile.timed[i].kernel = profile.timed[i].symbol = fmt::format("kernel_{}", i);
  for (std::size_t i = 0; i < 100'000; ++i) profile.launches.push_back(i % profile.timed.size());
  const TemporaryFolder folder;
  write_file(folder.path() / kProfileFile, profile_json(profile));
  Headless window({1920, 1080});
  window.workspace.open(folder.path());
  settle(window.workspace);
  if (!window.workspace.program()) throw InputError(window.workspace.session.error());
  fmt::print("a program with 100,000 launches of 1,000 kernels\n");
  print("frame of the program view", fmt::format("{:.1f} ms", frame_time(window, {})));
}

void time_edit() {
  Headless window({1920, 1080});
  Workspace& workspace = window.workspace;
  workspace.open(data_folder() / "kernels" / "gemm.toml");
  workspace.view = View::Timeline;
  const auto await_new_run = [&](const std::shared_ptr<const Run>& old) {
    for (workspace.update(); workspace.shared_run() == old; workspace.update()) {
      if (!workspace.status().busy) throw InputError("no new run came: " + workspace.session.error());
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    window.frame();
  };
  await_new_run(nullptr);
  const Loop& loop = workspace.run().result.loops.front();
  InstructionIndex mfma = loop.first;
  while (mfma < loop.last && workspace.run().timing[mfma].unit != Unit::Mfma) ++mfma;
  workspace.select(mfma);
  std::vector<double> times;
  for (int edit = 0; edit < 9; ++edit) {
    const double start = milliseconds(CLOCK_MONOTONIC);
    workspace.move_selected(edit % 2 == 0 ? 1 : -1);
    await_new_run(std::shared_ptr(workspace.shared_run()));
    times.push_back(milliseconds(CLOCK_MONOTONIC) - start);
  }
  fmt::print("gemm.toml, moving an MFMA of the main loop\n");
  print("from the edit to one CU's new timeline", fmt::format("{:.0f} ms", median(times)));
}

}  // namespace
}  // namespace cdnasim::gui

int main() try {
  using namespace cdnasim::gui;
  time_edit();
  time_program();
  for (const char* example : {"gemm.toml", "transpose.toml"}) time_frames(example);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  print("peak memory", fmt::format("{} MiB", usage.ru_maxrss / 1024));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "cdnasim-gui-bench: %s\n", error.what());
  return 1;
}
