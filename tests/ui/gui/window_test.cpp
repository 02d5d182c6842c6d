// The real window: opening, editing, saving, running a program and taking a screenshot.
#include <stb_image.h>

#include "tests/ui/gui/close_button.h"
#include "tests/ui/gui/driver.h"

namespace cdnasim::gui {
namespace {

TEST_CASE("a user opens a file, selects its conflict, steps, edits, runs again and undoes") {
  const Desktop desktop;
  Driver window(desktop, {desktop.folder.path() / "absent.toml"});
  CHECK_CONTAINS(window.get("error"), "absent.toml");

  window.key("ctrl+o");
  window.enter(small_transpose(desktop.folder));
  window.expect("kernel", "transpose");
  window.expect("busy", "false");
  const std::int64_t cycles = window.number("cycles");

  window.click("show lds_bank_conflict");
  window.expect("view", "lds");
  const std::string read = window.get("instruction"), line = window.get("line");
  CHECK_CONTAINS(read, "ds_read_b32");
  window.click("bank row 0");
  CHECK(eventually([&] { return window.get("instruction").starts_with("ds_write_b32"); }));
  window.key("n");
  window.expect("instruction", read);

  window.click("view timeline");
  window.expect("view", "timeline");
  const std::int64_t cursor = window.number("cursor"), visible = window.number("visible_cycles");
  window.key("shift+Right");
  window.expect("cursor", std::to_string(cursor + 1));
  window.key("Right");
  CHECK(eventually([&] { return window.get("instruction") != read; }));
  window.key("Left");
  window.expect("cursor", std::to_string(cursor));
  window.point_at("tracks");
  window.xdotool({"click", "4"});
  CHECK(eventually([&] { return window.number("visible_cycles") < visible; }));

  window.key("2");
  window.expect("view", "code");
  window.key("Return");
  window.enter("s_nop 0");
  window.expect("step", "1");
  window.expect("busy", "false");
  CHECK(window.get("line") == line);
  CHECK(window.number("conflicting_instructions") == 0);
  CHECK(window.number("baseline_cycles") == cycles);
  CHECK(window.number("cycles") < cycles);

  window.key("ctrl+z");
  window.expect("cycles", std::to_string(cycles));
  window.key("t");
  window.click("new define");
  window.enter("PITCH=33");
  window.expect("conflicting_instructions", "0");

  window.point_at("changes");
  window.xdotool({"mousedown", "1", "mousemove", "640", "300", "mouseup", "1"});
  CHECK(window.quits());
  CHECK_CONTAINS(text_or_nothing(desktop.folder.path() / "cdnasim/gui.ini"), "\nchanges = 0.5\n");
}

TEST_CASE("Ctrl+S spares the HIP source and asks before replacing, and neither way of quitting drops an edit") {
  const Desktop desktop;
  const std::string source = "#include <hip/hip_runtime.h>\n__global__ void mine() { __syncthreads(); }\n";
  const auto hip = desktop.folder.write("mine.hip", source), assembly = desktop.folder.write("mine.s", "s_nop 1\n");
  Driver window(desktop, {hip, "--view", "code"});
  window.expect("kernel", "mine");
  window.key("ctrl+d");
  window.expect("step", "1");
  window.expect("unsaved", "true");

  window.key("ctrl+s");
  window.type("mine.hip");
  window.point_at("problem");
  CHECK(text_or_nothing(hip) == source);
  window.type("mine.s");
  window.point_at("Replace");
  window.key("Return");
  window.key("Escape");
  window.expect("at Replace", "");
  CHECK(text_or_nothing(assembly) == "s_nop 1\n");

  window.key("ctrl+q");
  window.expect("asking", "quitting");
  window.click("Keep editing");
  window.expect("asking", "");
  window.key("F1");
  window.point_at("Close");
  press_close_button(desktop.display);
  window.expect("asking", "quitting");
  window.click("Save first…");
  window.type("mine.s");
  window.click("Replace");
  CHECK(window.exits());
  CHECK_CONTAINS(text_or_nothing(assembly), ".amdhsa_kernel");
}

TEST_CASE("a program runs from the command line and from the form, with each argument as it is") {
  const Desktop desktop;
  Driver window(desktop, {"--", "test", "a b", "=", "--view"});
  window.expect("view", "program");
  window.expect("exit_status", "1");

  window.key("ctrl+r");
  window.click("program arguments");
  window.type("$a *");
  window.xdotool({"key", "equal", "Return", "type", "--delay", "2", "$a *"});
  window.click("Run");
  window.expect("exit_status", "0");

  window.click("Run a program…");
  window.click("Browse…");
  window.type(desktop.folder.path() / "absent");
  window.click("Run");
  CHECK(eventually([&] { return contains(window.get("error"), "absent: cannot run"); }));
}

TEST_CASE("an option that names a file to write spares a file of another kind") {
  const testing::ScratchFolder folder;
  const auto hip = folder.write("mine.hip", "// Mine.\n");
  for (const char* option : {"--screenshot", "--state-file"}) {
    const ProcessOutput output = run_process({"env", "-u", "DISPLAY", kProgram, option, hip});
    CHECK(output.status == 2);
    CHECK_CONTAINS(output.err, "another kind of file");
  }
}

TEST_CASE("a screenshot has the size asked for, also with no fonts") {
  const Desktop desktop;
  const std::string png = desktop.folder.path() / "lds.png";
  desktop.folder.write("Inter-Regular.otf", "OTTO is not enough");
  const ProcessOutput output =
      run_process(desktop.environment + Command{"CDNASIM_FONTS=" + desktop.folder.path().string(), kProgram,
                                                small_transpose(desktop.folder), "--view", "lds", "--size", "1400x800",
                                                "--screenshot", png});
  CHECK(output.status == 0);
  CHECK_CONTAINS(output.err, "is missing or damaged");
  int width = 0, height = 0, channels = 0;
  unsigned char* pixels = stbi_load(png.c_str(), &width, &height, &channels, 3);
  REQUIRE(pixels != nullptr);
  CHECK(width == 1400);
  CHECK(height == 800);
  int hot = 0;
  for (int i = 0; i < width * height; ++i) hot += pixels[3 * i] > 200 && pixels[3 * i + 2] < 100;
  stbi_image_free(pixels);
  CHECK(hot > 2000);  // The tower of colliding lanes.
}

TEST_CASE("no display, or a view that does not exist, gives a message") {
  const ProcessOutput blind = run_process({"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", kProgram});
  CHECK(blind.status == 2);
  CHECK_CONTAINS(blind.err, "cannot open a display");
  CHECK_CONTAINS(run_process({kProgram, "--view", "banks"}).err, "the views are summary, code");
}

}  // namespace
}  // namespace cdnasim::gui
