// No way of saving or leaving loses the user's work.
#include "sim/tools/schedule/generate/schedule_text.h"
#include "tests/support/error_message.h"
#include "tests/ui/gui/inputs.h"
#include "tests/ui/gui/screen.h"

namespace cdnasim::gui {
namespace {

using testing::error_message;
using testing::ScratchFolder;

void save_as(Workspace& workspace, const std::filesystem::path& path) {
  workspace.session.save(workspace.session.files_for(path));
}

std::string refusal(const Workspace& workspace, const std::filesystem::path& path) {
  return error_message([&] { workspace.session.files_for(path); });
}

std::size_t instructions(const Workspace& workspace) { return workspace.run().program().instructions.size(); }

TEST_CASE("assembly is never written over, or named as, another kind of file") {
  Workspace workspace;
  const Snippet snippet(workspace);
  const ScratchFolder& folder = snippet.folder;
  for (const char* name : {"mine.hip", "launch.toml", "loop.py", "k.hsaco", "run.cdnatrace"})
    CHECK_CONTAINS(refusal(workspace, folder.write(name, "mine")), "another kind of file");
  CHECK_CONTAINS(refusal(workspace, folder.path() / "new.hip"), "another kind of file");
  create_symlink(folder.path() / "mine.hip", folder.path() / "link.s");
  CHECK_CONTAINS(refusal(workspace, folder.path() / "link.s"), "another kind of file");
  CHECK_CONTAINS(refusal(workspace, folder.write("object.s", std::string("ELF\0", 4))), "other than assembly");
  folder.write("other.s.toml", "base = 'mi300x'");
  CHECK_CONTAINS(refusal(workspace, folder.path() / "other.s"), "other.s.toml");

  CHECK(workspace.session.files_for(snippet.file).front().replaces);
  const SavedFile fresh = workspace.session.files_for(folder.path() / "fresh").front();
  CHECK(fresh.path.filename() == "fresh.s");
  CHECK_FALSE(fresh.replaces);
}

TEST_CASE("saved assembly reopens with its launch") {
  Workspace workspace;
  workspace.open(small("transpose_padded.toml"));
  settle(workspace);
  workspace.duplicate_selected();
  settle(workspace);
  const Result edited = workspace.run().result;
  const ScratchFolder folder;
  save_as(workspace, folder.path() / "mine.s");

  Workspace later;
  later.open(folder.path() / "mine.s");
  settle(later);
  REQUIRE(later.session.error() == "");
  CHECK(later.run().result.workgroups == 4 * 4);
  CHECK(later.run().result.counters == edited.counters);
  CHECK(later.session.files_for(folder.path() / "mine.s").size() == 1);  // The launch file is right as it is.
}

TEST_CASE("assembly keeps its defines and registers when it is edited and saved, even before the edit has run") {
  const ScratchFolder folder;
  Workspace workspace;
  const auto file = folder.write("loop.s", "v_lshlrev_b32 v2, SHIFT, v1\nds_read_b32 v3, v2\n");
  workspace.open(Source{{.input = file, .defines = {"SHIFT=7"}, .registers = {"v1=lane"}}});
  settle(workspace);
  workspace.duplicate_selected();
  save_as(workspace, folder.path() / "copy.s");
  settle(workspace);
  CHECK(workspace.session.error() == "");
  CHECK_FALSE(workspace.session.has_unsaved_edits());
  workspace.open(folder.path() / "copy.s");
  settle(workspace);
  REQUIRE(workspace.run().lds.rows().size() == 2);
  CHECK(workspace.run().lds.rows()[1].depths[0] == 32);
}

TEST_CASE("a schedule is saved with its comments, and never over other Python") {
  const ScratchFolder folder;
  Workspace workspace;
  const auto file =
      folder.write("mine.py", "# Mine.\n" + read_text(data_folder() / "kernels/schedules/nt_draft.py", kMiB));
  workspace.open(small_schedule(file));
  settle(workspace);
  workspace.session.edit_schedule("Move", [](Schedule& schedule) { move_instruction(schedule, Stream::GrB, 0, 28); });
  settle(workspace);
  CHECK(workspace.session.has_unsaved_edits());
  CHECK_CONTAINS(refusal(workspace, folder.path() / "mine.s"), "another kind of file");
  CHECK_CONTAINS(refusal(workspace, folder.write("train.py", "import torch\n")), "other code");
  CHECK_CONTAINS(refusal(workspace, folder.write("all.py", "def a():\n  optSchedule = {}\n")), "other code");
  save_as(workspace, file);
  CHECK(read_text(file, kMiB).starts_with("# Mine.\n"));
  CHECK(read_schedule(file, {}).find(Stream::GrB)->lists[0][0] == 28);
  CHECK_FALSE(workspace.session.has_unsaved_edits());
}

TEST_CASE("every way of leaving unsaved edits asks first") {
  Headless window({1280, 720});
  Workspace& workspace = window.workspace;
  const Snippet snippet(workspace);
  workspace.duplicate_selected();
  settle(workspace);
  std::function<void()> leave;
  SUBCASE("quitting") {
    leave = [&] { workspace.quit(); };
  }
  SUBCASE("opening") {
    leave = [&] { workspace.open(snippet.folder.write("other.s", "s_nop 0\n")); };
  }
  SUBCASE("reloading") {
    leave = [&] { workspace.session.reload(); };
  }
  SUBCASE("a define") {
    leave = [&] { workspace.session.set_define("A", "1"); };
  }
  SUBCASE("another target") {
    leave = [&] { workspace.session.set_gpu("mi355x"); };
  }
  const auto left = [&] {
    settle(workspace);
    return workspace.quits() || instructions(workspace) != 6;
  };

  leave();
  click(window, "Keep editing");
  CHECK_FALSE(left());
  CHECK_FALSE(shows(window, "Save the edits before"));
  leave();
  click(window, "Save first…");
  click(window, "Cancel");
  CHECK_FALSE(left());
  click(window, "Discard the edits");
  CHECK(left());
  CHECK(read_file(snippet.file, kMiB) == kSnippet);
}

TEST_CASE("edits that are undone, saved or kept by a change are not asked about") {
  Workspace workspace;
  const Snippet snippet(workspace);
  workspace.duplicate_selected();
  settle(workspace);
  workspace.session.undo();
  CHECK_FALSE(workspace.session.has_unsaved_edits());
  workspace.session.redo();
  workspace.session.set_gpu("mi325x");
  settle(workspace);
  CHECK(workspace.run().result.gpu == "mi325x");
  CHECK(workspace.session.has_unsaved_edits());

  workspace.quit();
  CHECK_CONTAINS(error_message([&] { save_as(workspace, snippet.folder.path() / "absent/copy.s"); }), "cannot write");
  CHECK_FALSE(workspace.quits());
  save_as(workspace, snippet.folder.path() / "copy.s");
  CHECK(workspace.quits());
}

TEST_CASE("a file that changes on disk does not replace unsaved edits, and the result is marked stale") {
  Headless window({1280, 720});
  Workspace& workspace = window.workspace;
  const Snippet snippet(workspace);
  workspace.duplicate_selected();
  settle(workspace);
  rewrite(snippet.file, "s_nop 3\n");
  workspace.session.follow_files();
  settle(workspace);
  CHECK(instructions(workspace) == 6);
  CHECK(shows(window, "Stale: loop.s has changed on disk"));

  workspace.session.reload();
  click(window, "Discard the edits");
  settle(workspace);
  CHECK(instructions(workspace) == 1);
  CHECK_FALSE(shows(window, "Stale"));
  workspace.session.undo();
  CHECK(shows(window, "Stale: loop.s has changed on disk"));
}

}  // namespace
}  // namespace cdnasim::gui
