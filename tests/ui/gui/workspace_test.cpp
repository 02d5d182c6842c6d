#include "sim/formats/saved/saved_trace.h"
#include "sim/support/installation.h"
#include "sim/tools/schedule/schedule_report.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/trace_folder.h"
#include "tests/ui/gui/inputs.h"

namespace cdnasim::gui {
namespace {

/// Dear ImGui aborts on misuse, so this finds what a hover or a narrow pane would do to a user.
void draw_every_view(Headless& window) {
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  for (int view = 0; view < std::ssize(kViewNames); ++view) {
    window.workspace.view = static_cast<View>(view);
    for (int place = 0; place < 40; ++place) {
      ImGui::GetIO().MousePos = {size.x * (place % 8 + 0.5F) / 8, size.y * (place % 5 + 0.5F) / 5};
      CHECK(window.frame() > 0);
    }
  }
}

TEST_CASE("a run opens on its conflict, and the heatmap shows the one crowded bank") {
  Workspace workspace;
  const Snippet snippet(workspace);
  CHECK(workspace.selection.instruction == 1);
  const BankRow& row = workspace.run().lds.rows().at(0);
  CHECK(row.depths[0] == 32);
  CHECK(std::ranges::count(row.depths, 0) == kMaxShownBanks - 1);
  REQUIRE(workspace.event() != nullptr);
  CHECK(workspace.run().lds.lost_cycles(*workspace.event()) == 62);
  workspace.jump_to(workspace.run().findings.at(0));
  CHECK(workspace.view == View::Lds);
}

TEST_CASE("an edit runs beside the baseline, can be undone, and reaches the file only when saved") {
  Workspace workspace;
  const Snippet snippet(workspace);
  const Cycle before = workspace.run().result.cycles;
  workspace.select(0);
  workspace.replace_selected("v_lshlrev_b32 v1, 2, v0");
  settle(workspace);
  CHECK(workspace.run().code.conflicts.empty());
  CHECK(workspace.run().result.cycles < before);
  REQUIRE(workspace.baseline() != nullptr);
  CHECK(workspace.baseline()->result.cycles == before);
  CHECK(read_file(snippet.file, kMiB) == kSnippet);

  workspace.session.undo();
  settle(workspace);
  CHECK(workspace.run().result.cycles == before);
  workspace.session.redo();
  settle(workspace);
  workspace.session.save(
      workspace.session.files_for(suggested_save_path(workspace.run(), workspace.session.variant())));
  CHECK(read_file(snippet.file, kMiB) == std::string(kSnippet).replace(kSnippet.find('7'), 1, "2"));
}

TEST_CASE("moves that are made faster than they run carry the same instruction, past a wait and into a race") {
  Workspace workspace;
  const Snippet snippet(workspace);
  workspace.move_selected(1);
  workspace.move_selected(1);
  settle(workspace);
  CHECK(workspace.selection.instruction == 3);
  CHECK(workspace.run().instruction(3).mnemonic == "ds_read_b32");
  CHECK(workspace.run().findings.at(0).severity == Severity::Error);
}

TEST_CASE("a change that fails says why and keeps the last good run") {
  Workspace workspace;
  const Snippet snippet(workspace);
  const std::uint64_t good = workspace.run().id;
  const auto failure = [&](const std::function<void()>& change) {
    change();
    settle(workspace);
    CHECK(workspace.run().id == good);
    return workspace.session.error();
  };
  CHECK_CONTAINS(failure([&] { workspace.replace_selected("ds_reed v1"); }), "loop.s:2");
  CHECK_CONTAINS(failure([&] { workspace.session.set_values({"lds.sighs=1"}, ""); }), "lds.sighs");
  CHECK_CONTAINS(failure([&] { workspace.session.set_gpu("mi999"); }), "mi999");
  CHECK_CONTAINS(failure([&] { workspace.open(snippet.folder.path() / "absent.toml"); }), "absent.toml");
  CHECK(failure([&] {
          workspace.erase_selected();
          workspace.cancel();
        }) == "");
  CHECK(workspace.session.steps().size() == 1);
}

TEST_CASE("a file that changes on disk is reloaded") {
  Workspace workspace;
  const Snippet snippet(workspace);
  CHECK_FALSE(workspace.session.follow_files());
  rewrite(snippet.file, std::string(kSnippet) + "\ts_nop 3\n");
  CHECK(workspace.session.follow_files());
  settle(workspace);
  CHECK(workspace.run().program().instructions.size() == 6);
  CHECK(workspace.baseline() != nullptr);
}

TEST_CASE("the padded transpose opens against the plain one, and a define or another CU runs again") {
  Workspace workspace;
  for (const char* example : {"transpose.toml", "transpose_padded.toml"}) {
    workspace.open(small(example));
    settle(workspace);
  }
  REQUIRE(workspace.baseline() != nullptr);
  CHECK(workspace.run().code.conflicts.empty());
  CHECK(workspace.comparison().wave_cycles.change() < 0);

  workspace.session.set_define("PITCH", "32");
  settle(workspace);
  CHECK(workspace.run().result.cycles == workspace.baseline()->result.cycles);

  const std::string source = workspace.run().program().source_of(workspace.run().code.conflicts.at(0));
  workspace.select(workspace.run().code.conflicts[0]);
  workspace.duplicate_selected();
  settle(workspace);
  CHECK(workspace.run().lds.rows().size() == 3);
  CHECK(workspace.run().program().source_of(workspace.selection.instruction) == source);

  const WorkgroupSpan span = *workspace.run().device.find(11);
  workspace.show_cu({span.xcd, span.cu}, 11);
  settle(workspace);
  CHECK(workspace.timeline().cu() == CuId{span.xcd, span.cu});
  CHECK(workspace.run().result.recording.waves.at(workspace.selection.wave).workgroup == 11);
}

TEST_CASE("a schedule opens in its view, and losing its waits gives errors") {
  Headless window({1280, 720});
  Workspace& workspace = window.workspace;
  workspace.open(data_folder() / "kernels/schedules/nt_merged.py");
  settle(workspace);
  CHECK(workspace.view == View::Schedule);
  CHECK(workspace.run().schedule_report->clean());
  workspace.session.edit_schedule("", [](Schedule& schedule) {
    for (SyncOp& sync : schedule.sync) sync.dscnt = sync.barrier ? kNoCondition : kMaxLgkmcnt;
  });
  settle(workspace);
  CHECK_FALSE(workspace.run().schedule_report->clean());
  draw_every_view(window);
}

TEST_CASE("a saved trace opens with its heatmap, and is never shown as a measurement") {
  Workspace workspace;
  const Snippet snippet(workspace);
  save_trace(snippet.folder.path() / "run.cdnatrace", workspace.run().result);
  workspace.open(snippet.folder.path() / "run.cdnatrace");
  settle(workspace);
  CHECK(workspace.run().title == "run.cdnatrace");
  CHECK(workspace.run().lds.rows().at(0).depths[0] == 32);
  CHECK_FALSE(workspace.session.can_edit());
  workspace.session.set_gpu("mi325x");
  settle(workspace);
  CHECK(workspace.run().result.gpu == "mi325x");
  CHECK_FALSE(workspace.run().measured);
}

TEST_CASE("a thread trace opens above its prediction, with the line that differs most first") {
  const testing::TraceFolder trace("v_mov_b32 v0, 0\nv_mov_b32 v1, 0\ns_endpgm",
                                   testing::workgroup_of({.stalls = {{2, 400}}}));
  Headless window({1280, 720});
  window.workspace.open(trace.path());
  settle(window.workspace);
  CHECK(window.workspace.view == View::Validation);
  const Run& run = window.workspace.run();
  REQUIRE(run.measured);
  CHECK(std::ranges::count(run.findings, "idle_cus", &Finding::kind) == 0);
  CHECK(run.instruction(run.measured->difference.lines.at(0).b).line == 2);
  window.workspace.select(2);
  const Selection twin =
      counterpart(run.result.recording, run.measured->run->result.recording, window.workspace.selection);
  CHECK(twin.instruction == 2);
  CHECK(twin.cursor - window.workspace.selection.cursor > 300);
  draw_every_view(window);
}

TEST_CASE("code that cannot run without arguments asks for them") {
  Workspace workspace;
  workspace.open(data_folder() / "kernels/transpose.hip");
  settle(workspace);
  CHECK(workspace.wants_launch_form);
}

TEST_CASE("text is drawn whole, whatever marks it holds") {
  const Headless window({640, 400});
  const auto vertices = [](const Draw& draw) {
    ImGui::NewFrame();
    ImGui::SetNextWindowSize({600, 300});
    ImGui::Begin("text");
    const int before = ImGui::GetWindowDrawList()->VtxBuffer.Size;
    draw();
    const int added = ImGui::GetWindowDrawList()->VtxBuffer.Size - before;
    ImGui::End();
    ImGui::Render();
    return added;
  };
  using Widget = void (*)(std::string_view);
  for (const Widget widget : std::initializer_list<Widget>{
           [](std::string_view text) { paragraph(text); }, [](std::string_view text) { heading(text); },
           [](std::string_view text) { button(text); }, [](std::string_view text) { menu_item(text); }}) {
    CHECK(vertices([&] { widget("k%s%n##1"); }) - vertices([&] { widget("k"); }) == 7 * 4);
  }
}

TEST_CASE("every view draws at any size, with the mouse anywhere") {
  Headless window({1280, 720});
  const Snippet snippet(window.workspace, "100%s##.s");
  window.workspace.duplicate_selected();
  settle(window.workspace);
  for (const ImVec2 size : {ImVec2{1280, 720}, {640, 400}, {90, 60}}) {
    ImGui::GetIO().DisplaySize = size;
    window.workspace.preferences.numbers["show changes"] = size.x < 1000;
    draw_every_view(window);
  }
}

}  // namespace
}  // namespace cdnasim::gui
