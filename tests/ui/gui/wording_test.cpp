// What the window says about a result: what it ran with, how it compares, and what it does not know.
#include <fmt/core.h>

#include "model/machine/machine_file.h"
#include "sim/formats/saved/saved_trace.h"
#include "tests/support/trace_folder.h"
#include "tests/ui/gui/inputs.h"
#include "tests/ui/gui/screen.h"
#include "ui/gui/state/conditions.h"

namespace cdnasim::gui {
namespace {

const ImVec2 kWide{2200, 1400};

bool shows_in(Headless& window, View view, const std::string& text) {
  window.workspace.view = view;
  return shows(window, text);
}

bool every_view_shows(Headless& window, const std::string& text) {
  bool all = true;
  for (int view = 0; view < std::ssize(kViewNames); ++view) all &= shows_in(window, static_cast<View>(view), text);
  return all;
}

/// Shows the present result again with made-up figures.
void show_altered(Workspace& workspace, const std::function<void(Result&)>& alter) {
  Result result = workspace.run().result;
  alter(result);
  workspace.session.show(std::make_shared<Run>(std::move(result), workspace.run().machine));
  workspace.update();
}

TEST_CASE("every view shows the what-ifs, machine values and defines in force, and so does the baseline") {
  Headless window(kWide);
  Workspace& workspace = window.workspace;
  const testing::ScratchFolder folder;
  workspace.open(Source{{.input = folder.write("loop.s", kSnippet),
                         .settings = {"lds.latency=70"},
                         .what_ifs = {"perfect-l2"},
                         .defines = {"A=2"}}});
  settle(workspace);
  REQUIRE(workspace.has_run());
  workspace.session.set_values({"lds.latency=90"}, "");
  settle(workspace);
  for (const std::string change : {"what if: perfect-l2", "set lds.latency=90", "define A=2"})
    CHECK_MESSAGE(every_view_shows(window, change), change);
  CHECK_FALSE(shows_in(window, View::Code, "lds.latency=70"));
  CHECK(shows_in(window, View::Summary, "set lds.latency=70"));

  save_trace(folder.path() / "run.cdnatrace", workspace.run().result);
  workspace.open(folder.path() / "run.cdnatrace");
  settle(workspace);
  CHECK(shows_in(window, View::Code, "what if: perfect-l2"));
}

TEST_CASE("a what-if that rewrites the code, and an option that replaces part of a launch file, are changes too") {
  Source source = small("transpose.toml");
  source.request.what_ifs = {"serialize-mfma-chains"};
  CHECK(changes_of(source, {}) == std::vector<std::string>{"what if: serialize-mfma-chains", "other grid"});
}

TEST_CASE("a result is stale while a change runs, and when it has failed") {
  Headless window(kWide);
  Workspace& workspace = window.workspace;
  const Snippet snippet(workspace);
  CHECK_FALSE(shows(window, "stale"));
  workspace.session.set_values({"lds.sighs=1"}, "Sigh");
  CHECK(workspace.session.why_stale() == "“Sigh” is still running");
  settle(workspace);
  CHECK(every_view_shows(window, "Stale: Sigh failed"));
  workspace.session.set_error({});
  CHECK(workspace.session.why_stale() == "");

  rewrite(snippet.file, "ds_reed v1\n");
  workspace.session.follow_files();
  settle(workspace);
  workspace.session.set_error({});
  CHECK(every_view_shows(window, "(stale)"));
}

TEST_CASE("time decides against the baseline, and a difference within the noise is none") {
  Headless window(kWide);
  Workspace& workspace = window.workspace;
  const Snippet snippet(workspace);
  const auto show = [&](double time_us, Cycle cycles, double clock_mhz, CacheState caches) {
    show_altered(workspace, [&](Result& result) {
      result.time_us = time_us;
      result.cycles = cycles;
      result.clock_mhz = clock_mhz;
      result.noise = 0.05;
      result.cache_state = caches;
      result.findings = {{.kind = "made_up", .cost = 4000, .cost_us = time_us / 4}};
    });
  };
  show(100, 200'000, 2000, CacheState::Cold);
  workspace.session.set_baseline(workspace.session.run());
  CHECK(every_view_shows(window, "cold caches"));

  show(160, 160'000, 1000, CacheState::Warm);
  CHECK(every_view_shows(window, "60% slower than the baseline"));
  CHECK(every_view_shows(window, "warm caches"));
  for (const std::string text : {"100 µs · 200,000 cycles at 2000 MHz", "160 µs · 160,000 cycles at 1000 MHz",
                                 "mi300x, cold caches", "costs 40.0 µs · 25%", "What changed most"})
    CHECK_MESSAGE(shows_in(window, View::Summary, text), text);

  show(103, 206'000, 2000, CacheState::Cold);
  CHECK(every_view_shows(window, "no different from the baseline"));
  CHECK_FALSE(shows_in(window, View::Summary, "What changed most"));
}

TEST_CASE("a finding is priced in time") {
  Workspace workspace;
  const Snippet snippet(workspace);
  workspace.session.set_values({"lds.conflict_cycles=500"}, "");
  settle(workspace);
  const Finding conflict = workspace.run().findings.at(0);
  const double with = workspace.run().result.time_us;
  workspace.session.set_values({"lds.conflict_cycles=0"}, "");
  settle(workspace);
  CHECK(conflict.cost_us > 0);
  CHECK(conflict.cost_us == doctest::Approx(with - workspace.run().result.time_us));
}

TEST_CASE("a few replayed waves are not compared with their whole launch") {
  Workspace workspace;
  const Snippet snippet(workspace);
  save_trace(snippet.folder.path() / "run.cdnatrace", workspace.run().result);
  workspace.open(snippet.folder.path() / "run.cdnatrace");
  settle(workspace);
  workspace.session.set_values({"lds.latency=70"}, "");
  settle(workspace);
  CHECK(workspace.baseline() == nullptr);
  workspace.session.set_values({"lds.latency=90"}, "");
  settle(workspace);
  REQUIRE(workspace.baseline() != nullptr);
  CHECK(workspace.baseline()->changes == std::vector<std::string>{"set lds.latency=70"});
}

TEST_CASE("a schedule has one figure for a turn in every view, and a what-if reaches it") {
  Headless window(kWide);
  Source source = small_schedule(data_folder() / "kernels/schedules/nt_draft.py");
  source.request.what_ifs = {"double-mfma"};
  window.workspace.open(source);
  settle(window.workspace);
  const Run& run = window.workspace.run();
  const std::string cycles = with_commas(std::llround(run.schedule_report->timing.cycles_per_iteration));
  CHECK(shows_in(window, View::Schedule, cycles + " cycles a turn"));
  CHECK(shows_in(window, View::Schedule, "TensileLite's default"));
  CHECK(shows_in(window, View::Summary, cycles));
  CHECK(run.result.settings == std::vector<std::string>{"mfma.pass=2"});
}

TEST_CASE("what a thread trace or unknown addresses hide is not shown as idle or zero") {
  const std::string code = "global_load_dword v0, v[2:3], off\ns_waitcnt vmcnt(0)\ns_endpgm";
  const testing::TraceFolder trace(code, testing::workgroup_of({}));
  Headless window(kWide);
  window.workspace.open(trace.path());
  settle(window.workspace);
  CHECK(shows_in(window, View::Device, "Only the traced waves are known"));
  CHECK(shows_in(window, View::Device, "HBM unknown"));
  CHECK(shows_in(window, View::Compare, "TCC_HIT unknown"));
  for (const char* text : {"idle", "0 B"}) CHECK_FALSE(shows_in(window, View::Device, text));

  window.workspace.open(trace.write("unknown.s", code));
  settle(window.workspace);
  CHECK(shows_in(window, View::Device, "XCD 7 idle"));
  for (const View view : {View::Device, View::Summary}) {
    CHECK(shows_in(window, view, "HBM unknown"));
    CHECK_FALSE(shows_in(window, view, "0 B read"));
  }
}

TEST_CASE("a sampled launch says what is real, what is estimated and where its recording ends") {
  Headless window(kWide);
  const Snippet snippet(window.workspace);
  CHECK_FALSE(shows_in(window, View::Timeline, "sampled"));
  show_altered(window.workspace, [](Result& result) { result.sampled = result.recording.truncated = true; });
  for (const View view : {View::Device, View::Summary}) CHECK(shows_in(window, view, "every workgroup was executed"));
  CHECK(shows_in(window, View::Timeline, "only the first stretch that was timed"));
}

TEST_CASE("a saved sample that left workgroups out does not claim that all ran") {
  Headless window(kWide);
  const Snippet snippet(window.workspace);
  show_altered(window.workspace, [](Result& result) {
    result.sampled = true;
    result.workgroups = 8;
    result.l2_history.clear();
    std::ranges::fill(result.xcd_stats, XcdStats{.workgroups = 1, .l2 = {.hits = 3, .misses = 1}});
  });
  CHECK(shows_in(window, View::Device, "only some workgroups ran"));
  CHECK(shows_in(window, View::Device, "XCD 0 0 B in, 0 B out 75%"));
  CHECK_FALSE(shows_in(window, View::Device, "XCD 1 0 B in"));
}

TEST_CASE("a layout's gain is a time") {
  Headless window(kWide);
  window.workspace.open(small("transpose.toml"));
  settle(window.workspace);
  window.workspace.wants_layout = true;
  shows_in(window, View::Lds, "");
  settle(window.workspace);
  CHECK(shows(window, "As it is written " + time_text(window.workspace.run().result.time_us)));
  CHECK(shows(window, "% faster."));
}

TEST_CASE("a profiler's file is set beside a cold and a warm prediction") {
  Headless window(kWide);
  const testing::ScratchFolder folder;
  const auto profile = folder.write("1_kernel_trace.csv",
                                    "Kernel_Name,Dispatch_Id,Grid_Size,Workgroup_Size,Start_Timestamp,End_Timestamp\n"
                                    "transpose,1,16384,1024,1000,4000\n");
  window.workspace.open(small("transpose.toml"), {.against = profile});
  settle(window.workspace);
  const std::string cold = fmt::format("{:.2f}", window.workspace.run().result.time_us);
  window.workspace.session.set_values(what_if_named("warm-caches").settings, "");
  settle(window.workspace);
  const std::string warm = fmt::format("{:.2f}", window.workspace.run().result.time_us);
  REQUIRE(cold != warm);
  window.workspace.session.undo();
  shows_in(window, View::Validation, "");
  settle(window.workspace);
  CHECK(shows(window, "measured warm cold"));  // A line is drawn from its right end.
  CHECK(shows(window, warm + cold + "time_us"));
}

TEST_CASE("a whole program is set beside its recording, in a table and a plot") {
  Headless window(kWide);
  const testing::ScratchFolder folder;
  const auto profile = folder.write("profile.json", read_text("tests/ui/hip/profile_format_1.json", kMiB));
  const auto trace = folder.write("1_kernel_trace.csv",
                                  "Kernel_Name,Dispatch_Id,Grid_Size,Workgroup_Size,Start_Timestamp,End_Timestamp\n"
                                  "scale,1,256,64,0,9000\nscale,2,256,64,10000,13500\nscale,3,256,64,20000,23500\n");
  window.workspace.open({.request = {.input = profile}}, {.against = trace});
  shows_in(window, View::Validation, "");
  settle(window.workspace);
  CHECK(shows(window, "3 calls together"));
  CHECK(shows(window, "Predicted against measured"));
  CHECK(shows(window, "2 scale"));
  CHECK_FALSE(shows(window, "There is no figure to plot"));
}

TEST_CASE("the progress bar follows the share that is done, and nothing else") {
  Worker worker;
  std::vector<float> fractions;
  worker.start(
      [&](const Worker::Context& context) {
        for (const double done : {0.0, 0.25}) {
          context.progress()({.workgroups_done = 9, .workgroups = 10, .done = done});
          fractions.push_back(worker.status().fraction);
        }
      },
      nullptr);
  while (worker.status().busy) worker.poll();
  CHECK(fractions == std::vector{-1.0F, 0.25F});
}

TEST_CASE("the time left follows the pace of the present run") {
  TimeLeft left;
  CHECK_FALSE(left.after(0, 100));
  CHECK_FALSE(left.after(0.25, 110));
  CHECK(left.after(0.5, 112) == 4.0);
  CHECK_FALSE(left.after(0.25, 120));
  CHECK(left.after(0.75, 130) == 5.0);
  CHECK(time_left_text(4.2) == "5 s left");
  CHECK(time_left_text(300) == "5 min left");
}

}  // namespace
}  // namespace cdnasim::gui
