// Baselines and saved workspaces.
#include "sim/tools/schedule/generate/schedule_text.h"
#include "tests/support/error_message.h"
#include "tests/support/trace_folder.h"
#include "tests/ui/gui/inputs.h"
#include "tests/ui/gui/screen.h"
#include "ui/gui/state/workspace_file.h"

namespace cdnasim::gui {
namespace {

namespace fs = std::filesystem;

const fs::path kFirstFormat = "tests/ui/gui/version_1.cdnawork";

void open_now(Workspace& workspace, const fs::path& input) {
  workspace.open(input);
  settle(workspace);
}

void save_workspace(Workspace& workspace, const fs::path& path) {
  workspace.session.save(workspace_files(workspace.snapshot(), path));
}

TEST_CASE("a kernel of another name is compared, and kept baselines outlast changes and other inputs") {
  Headless window({1280, 720});
  Workspace& workspace = window.workspace;
  const Snippet snippet(workspace);
  open_now(workspace, snippet.folder.write("other.s", "s_nop 7\ns_sleep 1\n"));
  REQUIRE(workspace.baseline() != nullptr);
  CHECK(workspace.baseline()->title == "loop.s");
  workspace.view = View::Compare;
  CHECK(shows(window, "4 removed, 1 added"));

  click(window, "Keep this result");
  workspace.baselines.rename(workspace.session.variant().id, "sleepy");
  workspace.open_baseline(snippet.file);
  settle(workspace);
  CHECK(workspace.baseline()->title == "loop.s");
  click(window, "baseline sleepy");
  open_now(workspace, snippet.folder.write("third.s", "s_nop 0\n"));
  workspace.session.set_gpu("mi325x");
  settle(workspace);
  CHECK(workspace.name_of_baseline(*workspace.baseline()) == "sleepy");

  workspace.open_baseline(snippet.folder.path() / "absent.s");
  settle(workspace);
  CHECK_CONTAINS(workspace.session.error(), "The baseline cannot be opened");
  CHECK(workspace.baseline()->title == "other.s");
}

TEST_CASE("two thread traces are compared as they were measured, and a trace with a kernel by the mean wave") {
  const std::string code = "v_mov_b32 v0, 0\nv_mov_b32 v1, 0\ns_endpgm";
  const testing::TraceFolder slow(code, testing::workgroup_of({.stalls = {{2, 400}}})),
      fast(code, testing::workgroup_of({}));
  Headless window({1920, 1080});
  open_now(window.workspace, slow.path());
  window.workspace.view = View::Code;
  CHECK(shows(window, "Measured cycles for each"));
  open_now(window.workspace, fast.path());
  window.workspace.view = View::Compare;
  CHECK(shows(window, "faster than the baseline Baseline, measured"));
  open_now(window.workspace, fast.write("same.s", code));
  CHECK(shows(window, "By the life of the mean wave"));
}

TEST_CASE("a thread trace takes its GPU from the agent file beside it") {
  const testing::TraceFolder made("v_mov_b32 v0, 0\ns_endpgm", testing::workgroup_of({}));
  const testing::ScratchFolder folder;
  const fs::path trace = folder.path() / "ui_output_agent_7_dispatch_1";
  fs::copy(made.path(), trace);
  const auto gpu_with = [&](const std::string& row) {
    folder.write("42_agent_info.csv",
                 "Logical_Node_Id,Agent_Type,Cu_Count,Name,Product_Name\n0,CPU,64,EPYC,EPYC\n" + row);
    Workspace workspace;
    open_now(workspace, trace);
    return workspace.has_run() ? workspace.run().result.gpu : workspace.session.error();
  };
  CHECK(gpu_with("2,GPU,256,gfx950,AMD Instinct MI350X\n") == "mi350x");
  CHECK(gpu_with("2,GPU,304,gfx942,AMD Instinct MI325X\n") == "mi325x");
  CHECK(gpu_with("2,GPU,lots,gfx950,AMD Instinct MI350X\n") == "mi300x");
  // Another run's file leaves it open which is this trace's.
  folder.write("41_agent_info.csv",
               "Logical_Node_Id,Agent_Type,Cu_Count,Name,Product_Name\n2,GPU,256,gfx950,AMD Instinct MI350X\n");
  CHECK(gpu_with("2,GPU,304,gfx942,AMD Instinct MI325X\n") == "mi300x");
}

/// Doubles 64 numbers.
struct Doubling {
  explicit Doubling(Workspace& workspace) {
    workspace.open(
        Source{{.input = file, .block = Dimensions{64, 1, 1}, .arguments = {"buffer=f32,count=64,fill=index"}}});
    settle(workspace);
    REQUIRE(workspace.session.error() == "");
  }

  static std::string source(const std::string& statement) {
    return "#include <hip/hip_runtime.h>\nextern \"C\" __global__ void twice(float* x) {\n  " + statement + "\n}\n";
  }

  testing::ScratchFolder folder;
  fs::path file = folder.write("twice.hip", source("x[threadIdx.x] *= 2;"));
};

TEST_CASE("code that changes on disk is held to the baseline's outputs") {
  Workspace workspace;
  const Doubling kernel(workspace);
  for (const auto& [statement, verdict] :
       {std::pair("x[threadIdx.x] *= 3;", OutputCheck::Verdict::Different),
        {"\n x[63 - threadIdx.x] += x[63 - threadIdx.x];", OutputCheck::Verdict::Same}}) {
    write_file(kernel.file, Doubling::source(statement));
    workspace.session.reload();
    settle(workspace);
    CHECK(workspace.run().outputs.verdict == verdict);
  }
}

TEST_CASE("a workspace's edits open although their source is broken, and earlier baselines stay") {
  Workspace workspace;
  const Doubling kernel(workspace);
  workspace.session.edit_listing("Pad", [&](Listing& listing) {
    listing.insert_after(workspace.run().program().instructions[0].line, "s_nop 13");
    return 1;
  });
  settle(workspace);
  const fs::path saved = kernel.folder.path() / "day.cdnawork";
  workspace.session.save(workspace_files(workspace.snapshot(), saved));
  write_file(kernel.file, "no longer code");

  Workspace later;
  const Snippet other(later);
  later.keep_baseline(later.shared_run());
  const std::uint64_t kept = later.run().variant->id;
  open_now(later, saved);
  REQUIRE(later.session.error() == "");
  CHECK(later.run().program().instructions[1].text == "s_nop 13");
  CHECK(later.run().outputs.verdict == OutputCheck::Verdict::Unknown);
  CHECK(later.baselines.find(kept) != nullptr);
}

TEST_CASE("a workspace of format 1 opens with its edits, layout, baselines and place") {
  Workspace workspace;
  open_now(workspace, kFirstFormat);
  REQUIRE(workspace.session.error() == "");
  CHECK(workspace.run().lds.rows().size() == 2);
  CHECK(workspace.run().code.conflicts.empty());
  CHECK(workspace.run().changes ==
        std::vector<std::string>{"set lds.latency=70", "LDS layout offset + offset / 128 * 4"});
  CHECK(workspace.name_of_baseline(*workspace.baseline()) == "as written");
  CHECK(workspace.baseline()->code.conflicts.size() == 1);
  CHECK(workspace.view == View::Timeline);
  CHECK(workspace.selection.instruction == 2);
  CHECK(workspace.range == TimeRange{40, 100});
  CHECK(workspace.bookmarks.at(0).name == "the second read");
  CHECK_FALSE(workspace.session.has_unsaved_edits());
  workspace.session.undo();
  settle(workspace);
  CHECK(workspace.run().lds.rows().size() == 1);
}

TEST_CASE("a damaged or newer workspace is refused with its cause, and replaces nothing") {
  Workspace workspace;
  const Snippet snippet(workspace);
  workspace.toggle_bookmark();
  const std::string good = read_text(kFirstFormat, kMiB);
  const auto error_with = [&](const std::string& before, const std::string& after) {
    std::string text = good;
    open_now(workspace, snippet.folder.write("bad.cdnawork", text.replace(text.rfind(before), before.size(), after)));
    return workspace.session.error();
  };
  CHECK_CONTAINS(error_with("\"cdnasim_workspace\": 1", "\"cdnasim_workspace\": 2"), "format 2 is newer");
  CHECK_CONTAINS(error_with("}", ""), "bad.cdnawork: it is damaged");
  CHECK_CONTAINS(error_with("\"period\": 128", "\"period\": 0"), "'period' is out of range");
  CHECK_CONTAINS(error_with("\"position\": ", "\"position\": 9"), "'position' is out of range");
  CHECK_CONTAINS(error_with("\"steps\": [", "\"steps\": 3, \"x\": ["), "'steps' has a value of the wrong kind");
  CHECK_CONTAINS(error_with("version_1.s", "gone.toml"), "gone.toml");
  CHECK(workspace.run().title == "loop.s");
  CHECK(workspace.bookmarks.at(0).name == "ds_read_b32");
  CHECK_CONTAINS(testing::error_message([&] { save_workspace(workspace, snippet.file); }), "another kind of file");
}

TEST_CASE("a workspace moves with its files or without them, and keeps its edits when the code has changed") {
  const testing::ScratchFolder elsewhere;
  Workspace workspace;
  const Snippet snippet(workspace);
  workspace.duplicate_selected();
  save_workspace(workspace, snippet.folder.path() / "day");  // The edit is still running.
  fs::copy(snippet.folder.path() / "day.cdnawork", elsewhere.path());
  for (const bool with_code : {false, true}) {
    if (with_code) elsewhere.write("loop.s", "s_nop 0\n");
    Workspace later;
    open_now(later, elsewhere.path() / "day.cdnawork");
    REQUIRE(later.session.error() == "");
    CHECK(equivalent(later.session.variant().source->request.input,
                     with_code ? elsewhere.path() / "loop.s" : snippet.file));
    CHECK(later.run().program().instructions.size() == 6);
    CHECK(contains(joined(later.run().result.assumptions), "The code has changed since") == with_code);
  }
}

TEST_CASE("a saved baseline keeps its code when the source changes, and says if its time changes even so") {
  const testing::ScratchFolder folder;
  const auto code = folder.write("loop.s", "s_sleep 20\n");
  const auto launch = folder.write("loop.toml", "format = 1\ncode = 'loop.s'\n");
  Workspace workspace, later;
  open_now(workspace, launch);
  rewrite(code, "s_nop 0\n");
  workspace.follow_files();
  settle(workspace);
  save_workspace(workspace, folder.path() / "day");
  open_now(later, folder.path() / "day.cdnawork");
  CHECK(later.session.error() == "");
  CHECK(later.baseline()->instruction(0).text == "s_sleep 20");
  CHECK(later.comparison().time.verdict == TimeVerdict::Faster);

  rewrite(launch, "format = 1\ncode = 'loop.s'\ntrips = 9\n");
  open_now(later, folder.path() / "day.cdnawork");
  CHECK_CONTAINS(later.session.error(), "when it was saved, and takes");
}

TEST_CASE("an edited schedule comes back from a workspace") {
  const testing::ScratchFolder folder;
  Workspace workspace, later;
  workspace.open(small_schedule(data_folder() / "kernels/schedules/nt_draft.py"));
  settle(workspace);
  workspace.session.edit_schedule("Move", [](Schedule& schedule) { move_instruction(schedule, Stream::GrB, 0, 28); });
  settle(workspace);
  save_workspace(workspace, folder.path() / "day");
  open_now(later, folder.path() / "day.cdnawork");
  REQUIRE(later.session.error() == "");
  CHECK(print_schedule(*later.run().schedule) == print_schedule(*workspace.run().schedule));
  CHECK(later.run().result.cycles == workspace.run().result.cycles);
  CHECK(later.baseline()->result.cycles == workspace.baseline()->result.cycles);
}

}  // namespace
}  // namespace cdnasim::gui
