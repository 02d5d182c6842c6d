// Applying a fix, and what the window says of an edit's outputs.
#include "sim/launch/launch.h"
#include "tests/support/error_message.h"
#include "tests/ui/gui/inputs.h"
#include "tests/ui/gui/screen.h"
#include "ui/gui/state/file_tasks.h"
#include "ui/gui/state/launch_draft.h"

namespace cdnasim::gui {
namespace {

constexpr std::string_view kSumming = R"(#include <hip/hip_runtime.h>
extern "C" __global__ void sum(const float* terms, float* total, int count) {
  float so_far = 0;
#pragma unroll 1
  for (int i = 0; i < count; ++i) so_far += terms[i * 64 + threadIdx.x];
  total[threadIdx.x] = so_far;
})";

/// Its input is all zeros, with which any sum looks right.
std::filesystem::path summing_launch(const testing::ScratchFolder& folder) {
  folder.write("sum.hip", kSumming);
  return folder.write("sum.toml", R"(format = 1
code = "sum.hip"
grid = [1, 1, 1]
block = [64, 1, 1]
args = [{ buffer = "f32", count = 4096 }, { buffer = "f32", count = 64 }, { i32 = 16 }])");
}

bool has_errors(const Run& run) { return std::ranges::count(run.findings, Severity::Error, &Finding::severity) > 0; }

TEST_CASE("a padding that is tried takes the time of the padded kernel, and can be taken back") {
  Headless window({1280, 1000});
  Workspace& workspace = window.workspace;
  workspace.open(small("transpose.toml"));
  settle(workspace);
  const Cycle conflicting = workspace.run().result.cycles;
  workspace.view = View::Lds;
  workspace.wants_layout = true;
  window.frame();
  settle(workspace);
  CHECK(shows(window, "[32] becomes [33]"));
  click(window, "Try the padding");
  settle(workspace);
  const auto tried = workspace.shared_run();
  CHECK(tried->result.counters.at("SQ_LDS_BANK_CONFLICT") == 0);
  CHECK(tried->result.resources.lds_bytes == 32 * 33 * 4);
  CHECK(shows(window, "32-way"));  // In the baseline's heatmap.
  click(window, "Take it back");
  settle(workspace);
  CHECK(workspace.run().result.cycles == conflicting);

  workspace.session.set_define("PITCH", "33");
  settle(workspace);
  CHECK(tried->result.time_us == doctest::Approx(workspace.run().result.time_us).epsilon(0.03));
}

TEST_CASE("each array of a layout moves up by what those before it have grown") {
  const LayoutAdvice advice{.lds_bytes = 768, .arrays = {{0, 256}, {256, 512}, {512, 768}}};
  const LdsRemap remap = remap_of(advice, {{.range = {256, 512}, .map = {.paddings = {{128, 4}}}}});
  REQUIRE(remap.moves.size() == 2);
  CHECK(remap.moves[0](384) == 388);
  CHECK(remap.moves[1](512) == 528);
  CHECK(remap.extra_bytes == 16);
}

TEST_CASE("a wait or an s_nop that the checker asks for is applied in one click") {
  std::string code, mended;
  SUBCASE("a missing wait, after a label") {
    code = "ds_read_b32 v2, v1\nuse: v_add_u32 v3, v2, v2\n";
    mended = "ds_read_b32 v2, v1\nuse:\ns_waitcnt lgkmcnt(0)\nv_add_u32 v3, v2, v2\n";
  }
  SUBCASE("a wait that is too loose") {
    code = "ds_read_b32 v2, v1\nds_read_b32 v4, v1\ns_waitcnt vmcnt(3) lgkmcnt(1)\nv_add_u32 v3, v4, v2\n";
    mended = "ds_read_b32 v2, v1\nds_read_b32 v4, v1\ns_waitcnt lgkmcnt(0) vmcnt(3)\nv_add_u32 v3, v4, v2\n";
  }
  SUBCASE("missing wait states") {  // The ISA guide asks for four between these.
    code = "v_readfirstlane_b32 s4, v1\nv_readlane_b32 s5, v1, s4\n";
    mended = "v_readfirstlane_b32 s4, v1\ns_nop 3\nv_readlane_b32 s5, v1, s4\n";
  }
  Headless window({1280, 1000});
  const testing::ScratchFolder folder;
  window.workspace.open(Source{{.input = folder.write("loop.s", code), .registers = {"v1=lane*4"}}});
  settle(window.workspace);
  REQUIRE(has_errors(window.workspace.run()));
  click(window, "Apply the fix");
  settle(window.workspace);
  CHECK(window.workspace.run().program().listing == mended);
  CHECK_FALSE(has_errors(window.workspace.run()));
}

TEST_CASE_FIXTURE(testing::ScratchFolder,
                  "a drag in a kernel's loop takes along what depends on it, and places the wait") {
  Headless window({2200, 1400});
  window.workspace.open(
      write("loop.s",
            "v_lshlrev_b32 v1, 8, v0\ns_mov_b32 s0, 8\ntop:\n"
            "v_mfma_f32_16x16x16_f16 a[0:3], v[4:5], v[4:5], a[0:3]\n"
            "v_mfma_f32_16x16x16_f16 a[4:7], v[4:5], v[4:5], a[4:7]\n"
            "v_mfma_f32_16x16x16_f16 a[8:11], v[4:5], v[4:5], a[8:11]\n"
            "v_xor_b32 v1, 8, v1\nds_read_b64 v[6:7], v1\ns_waitcnt lgkmcnt(0)\nv_add_u32 v2, v6, v2\n"
            "s_sub_u32 s0, s0, 1\ns_cmp_eq_u32 s0, 0\ns_cbranch_scc0 top\ns_endpgm\n"));
  settle(window.workspace);
  window.workspace.view = View::Schedule;
  click(window, "line 8");
  CHECK(shows(window, "bank"));
  for (const auto& [name, down] : {std::pair("line 8", false), {"line 8", true}, {"line 4", true}, {"line 4", false}}) {
    ImGui::GetIO().MousePos = landmarks().at(name);
    ImGui::GetIO().MouseDown[ImGuiMouseButton_Left] = down;
    window.frame();
  }
  settle(window.workspace);
  const std::string& listing = window.workspace.run().program().listing;
  CHECK_CONTAINS(listing, "a[0:3]\nv_xor_b32 v1, 8, v1\nds_read_b64 v[6:7], v1\nv_mfma");
  CHECK_CONTAINS(listing, "a[8:11]\ns_waitcnt lgkmcnt(0)\nv_add_u32");
  CHECK(window.workspace.run().instruction(window.workspace.selection.instruction).mnemonic == "ds_read_b64");
}

TEST_CASE("a schedule's wait is mended in one click") {
  Headless window({1280, 1000});
  Workspace& workspace = window.workspace;
  workspace.open(small_schedule(data_folder() / "kernels/schedules/nt_merged.py"));
  settle(workspace);
  workspace.session.edit_schedule("", [](Schedule& schedule) {
    std::ranges::find_if(schedule.sync, [](const SyncOp& sync) { return sync.dscnt >= 0; })->dscnt = kMaxLgkmcnt;
  });
  settle(workspace);
  CHECK(shows(window, "it has errors, so its time is no win"));
  for (int fixes = 0; fixes < 4 && !workspace.run().schedule_report->clean(); ++fixes) {
    click(window, "Apply the fix");
    settle(workspace);
  }
  CHECK(workspace.run().schedule_report->clean());
}

TEST_CASE("deleting the accumulating add is no win, even on zeros, and a harmless edit is said to be one") {
  Headless window({1920, 1080});
  Workspace& workspace = window.workspace;
  const testing::ScratchFolder folder;
  workspace.open(summing_launch(folder));
  settle(workspace);
  const InstructionIndex add = find_instruction(workspace.run().program(), "v_add_f32", kNoInstruction, 1);
  workspace.select(add);
  workspace.erase_selected();
  settle(workspace);
  CHECK(workspace.run().is_wrong());
  CHECK(shows(window, "In total, 64 of 64 elements are wrong"));
  for (const View view : {View::Summary, View::Compare}) {
    workspace.view = view;
    CHECK(shows(window, "outputs differ, so its time is no win"));
    CHECK_FALSE(shows(window, "than the baseline"));
    CHECK_FALSE(shows(window, "from the baseline"));
  }
  workspace.session.undo();
  settle(workspace);
  workspace.select(find_instruction(workspace.run().program(), "s_waitcnt", kNoInstruction, 1));
  workspace.duplicate_selected();
  settle(workspace);
  CHECK(shows(window, "outputs unchanged"));

  workspace.session.undo();
  settle(workspace);
  workspace.select(find_instruction(workspace.run().program(), "vmcnt", kNoInstruction, 1));
  workspace.erase_selected();
  settle(workspace);
  CHECK(shows(window, "it has errors, so its time is no win"));

  workspace.session.undo();
  const Snippet snippet(workspace);
  workspace.duplicate_selected();
  settle(workspace);
  CHECK(workspace.run().outputs.verdict == OutputCheck::Verdict::Unknown);
}

TEST_CASE("the launch editor names the parameters, overrides only what is changed, and saves a launch file") {
  const testing::ScratchFolder folder;
  const Request request{.input = summing_launch(folder)};
  LaunchDraft draft = draft_launch(request, list_kernels(request), 0);
  REQUIRE(draft.arguments.size() == 3);
  CHECK(draft.arguments[2].name == "count");
  CHECK(draft.applied_to(request).arguments.empty());
  CHECK_FALSE(draft.applied_to(request).grid);

  draft.arguments[2].amount = "many";
  CHECK(testing::error_message([&] { draft.launch(); }).starts_with("count: "));
  draft.arguments[2].amount = "32";
  draft.arguments[0].given.buffer->fill = BufferSpec::Fill::Constant;
  draft.arguments[0].data = "0.5";
  draft.grid = "2x3";
  Workspace workspace;
  const FileTask task = launch_task(draft.launch(), request.input, workspace);
  CHECK_CONTAINS(testing::error_message([&] { task.files(folder.write("gpu.toml", "base = 'mi300x'")); }),
                 "other than a launch");
  task.write(task.files(folder.path() / "more"));
  for (const Launch& launch : {read_launch(folder.path() / "more.toml"), prepare(draft.applied_to(request)).launch}) {
    CHECK(launch.grid == Dimensions{2, 3, 1});
    CHECK(launch.arguments[2].bits == 32);
    CHECK(launch.arguments[0].buffer->constant == 0x3F000000);
  }
}

TEST_CASE("the launch editor warms the caches of a launch file, and keeps its edits") {
  Headless window({1280, 720});
  Workspace& workspace = window.workspace;
  const testing::ScratchFolder folder;
  workspace.open(summing_launch(folder));
  settle(workspace);
  workspace.duplicate_selected();
  settle(workspace);
  click(window, "edit the launch");
  for (int stage = 0; stage < 2; ++stage) {
    window.frame();
    settle(workspace);
  }
  click(window, "Warm caches");
  click(window, "Sample a large launch");
  click(window, "Run");
  settle(workspace);
  CHECK(workspace.run().changes == std::vector<std::string>{"what if: warm-caches"});
  CHECK(workspace.run().edited);
  CHECK(workspace.session.variant().source->samples == false);
}

}  // namespace
}  // namespace cdnasim::gui
