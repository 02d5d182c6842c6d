// Finding one's way: jumps, bookmarks, sorting, scrolling, and text that fits.
#include "tests/ui/gui/inputs.h"
#include "tests/ui/gui/screen.h"
#include "ui/gui/shell/commands.h"
#include "ui/gui/widgets/transcript.h"

namespace cdnasim::gui {
namespace {

std::string csv_of(Headless& window, const std::string& table) {
  std::string text;
  letters_on(window);
  request_table(table, [&](const Sheet& sheet) { text = csv_text(sheet); });
  letters_on(window);
  return text;
}

TEST_CASE("a jump can be taken back and made again, and a bookmark keeps its zoom") {
  Workspace workspace;
  const Snippet snippet(workspace);
  const auto where = [&] {
    workspace.update();
    return std::pair(workspace.view, workspace.selection.instruction);
  };
  workspace.jump_to(InstructionIndex{4});
  CHECK(where() == std::pair(View::Code, 4U));
  workspace.go_to(InstructionIndex{0});
  where();
  workspace.travel(-1);
  CHECK(where() == std::pair(View::Code, 4U));
  workspace.travel(-1);
  CHECK(where() == std::pair(View::Summary, 1U));
  CHECK_FALSE(workspace.can_travel(-1));
  workspace.travel(1);
  CHECK(where() == std::pair(View::Code, 4U));

  workspace.range = {50, 90};
  workspace.toggle_bookmark();
  workspace.select(0);
  workspace.visit_next_bookmark(1);
  CHECK(where() == std::pair(View::Timeline, 4U));
  CHECK(workspace.range == TimeRange{50, 90});
}

TEST_CASE("a workgroup opens at the cycle that was clicked") {
  Workspace workspace;
  workspace.open(small("transpose.toml"));
  settle(workspace);
  const WorkgroupSpan span = *workspace.run().device.find(5);
  workspace.show_cu({span.xcd, span.cu}, 5, (span.begin + span.end) / 2);
  settle(workspace);
  CHECK(workspace.selection.cursor == (span.begin + span.end) / 2);
  CHECK(workspace.run().result.recording.waves.at(workspace.selection.wave).workgroup == 5);
}

TEST_CASE("opening a schedule leaves an empty validation view") {
  Workspace workspace;
  const Snippet snippet(workspace);
  workspace.view = View::Validation;
  workspace.open(small_schedule(data_folder() / "kernels/schedules/nt_draft.py"));
  settle(workspace);
  CHECK(workspace.view == View::Schedule);
}

TEST_CASE("the assembly sorts by a column, and any rows under a heading are a table") {
  Headless window({1920, 1080});
  const Snippet snippet(window.workspace);
  window.workspace.view = View::Code;
  click(window, "Sort by Conflict");
  const std::string assembly = csv_of(window, "Assembly");
  CHECK(assembly.starts_with("Line,Instruction,Source,Runs (all waves),Time (cycles/run),"));
  CHECK(split(assembly, '\n').at(1).starts_with("2,\"ds_read_b32 v2, v1\""));

  window.workspace.duplicate_selected();
  settle(window.workspace);
  window.workspace.view = View::Compare;
  CHECK(contains(csv_of(window, "By cause"), "waiting for LDS,"));
}

TEST_CASE("opening the change pane keeps the code where it was scrolled to") {
  Headless window({1280, 720});
  window.workspace.open(small("transpose.toml"));
  settle(window.workspace);
  window.workspace.view = View::Code;
  letters_on(window);
  const int scrolled = window.workspace.page("assembly scroll");
  REQUIRE(scrolled > 0);
  click(window, "Try a change");
  letters_on(window);
  CHECK(window.workspace.page("assembly scroll") == scrolled);
}

TEST_CASE("at 1280x720, no words or figures are cut in the views of a kernel and its baseline") {
  Headless window({1280, 720});
  for (const char* example : {"transpose.toml", "transpose_padded.toml"}) {
    window.workspace.open(small(example));
    settle(window.workspace);
  }
  for (const View view : {View::Code, View::Lds, View::Timeline, View::Schedule, View::Compare}) {
    window.workspace.view = view;
    letters_on(window);
    REQUIRE(drawn_texts().size() > 30);
    for (const DrawnText& piece : drawn_texts()) CHECK_MESSAGE(!piece.cut, piece.text, " in ", name_of(view));
  }
}

TEST_CASE("a line never breaks inside a number or before its unit, and box-drawing letters are drawn") {
  const Headless window({640, 400});
  const std::string text = "It takes 1,234.56 µs in 4,096.5 cycles";
  for (int width = 90; width < 300; ++width) {
    std::string rows;
    for (const std::string_view row : wrapped_rows(text, static_cast<float>(width), Font::Text))
      rows.append(row).push_back('|');
    CHECK_MESSAGE((contains(rows, "1,234.56 µs") && contains(rows, "4,096.5")), rows);
  }
  for (const Font font : {Font::Text, Font::SmallMono}) CHECK(font_of(font)->FindGlyphNoFallback(u'┼') != nullptr);
  CHECK(font_for_message("k.hip:2: error\n  foo(\n      ^") == Font::SmallMono);
}

TEST_CASE("the palette finds a command by its words or by an option that a message names") {
  Headless window({1280, 720});
  const Snippet snippet(window.workspace);
  letters_on(window);
  const std::vector<NamedCommand> all = all_commands(window.workspace, {});
  const auto first_for = [&](std::string_view query) { return commands_for(query, all, window.workspace).at(0); };
  CHECK(first_for("--full").name == "Edit the launch…");
  CHECK(first_for("CONFLICT finding").name == "Show the finding: LDS bank conflict");
  CHECK(commands_for("no such words", all, window.workspace).empty());
  first_for("lds.latency=70").run();
  settle(window.workspace);
  CHECK(window.workspace.run().changes == std::vector<std::string>{"set lds.latency=70"});
}

}  // namespace
}  // namespace cdnasim::gui
