// A working day in the real window: finding a conflict, fixing it, comparing, sharing, and coming back to it.
#include <stb_image.h>

#include "tests/ui/gui/driver.h"

namespace cdnasim::gui {
namespace {

/// What the day's exports must hold, however they were asked for.
void check_exports(const std::filesystem::path& folder) {
  CHECK(text_or_nothing(folder / "counters.csv").starts_with("Counter,Total,Per wave,Baseline,Change\n"));
  // 64 waves each read one column, whose two halves take 32 passes in place of one.
  CHECK_CONTAINS(text_or_nothing(folder / "counters.csv"), "\nSQ_LDS_BANK_CONFLICT,0,0,3968,-1\n");
  CHECK_CONTAINS(text_or_nothing(folder / "report.html"), "<html");
  CHECK_CONTAINS(text_or_nothing(folder / "report.html"), "LDS layout offset + offset / 128 * 4");
  int width = 0, height = 0, channels = 0;
  CHECK(stbi_info((folder / "view.png").c_str(), &width, &height, &channels) == 1);
  CHECK(std::pair(width, height) == std::pair(1280, 1000));
}

TEST_CASE("with the mouse, a user finds a conflict, applies the padding, compares and exports") {
  const Desktop desktop;
  const std::filesystem::path& folder = desktop.folder.path();
  const Driver window(desktop, {small_transpose(desktop.folder)});
  window.click("show lds_bank_conflict");
  window.click("Fix the layout");
  window.click("Try the padding");
  window.expect("conflicting_instructions", "0");
  window.expect("verdict", "faster");
  window.expect("busy", "false");
  window.click("Copy");
  CHECK(eventually([&] { return contains(window.get("copied"), "unsigned lds_offset(unsigned offset)"); }));

  window.click("baseline");
  window.expect("view", "compare");
  window.click("Counters");
  window.point_at("Sort by Total");
  window.xdotool({"click", "3"});
  window.click("Export as CSV…");
  window.write_as(folder / "counters.csv");
  for (const auto& [item, file] :
       {std::pair("Export the HTML report…", "report.html"), {"Export a PNG of the view…", "view.png"}}) {
    window.click("share");
    window.click(item);
    window.write_as(folder / file);
  }
  check_exports(folder);
  window.click("back");
  window.expect("view", "lds");
}

TEST_CASE("with no mouse, a user does the same, and reaches a define and a what-if") {
  const Desktop desktop;
  const std::filesystem::path& folder = desktop.folder.path();
  const Driver window(desktop, {small_transpose(desktop.folder)});
  window.tab_to("Find a fix");
  window.key("ctrl+c");
  CHECK(eventually([&] { return contains(window.get("copied"), "32-way bank conflict"); }));
  window.key("Return");
  window.await("Try the padding");
  window.tab_to("Try the padding");
  window.key("space");
  window.expect("conflicting_instructions", "0");
  window.expect("verdict", "faster");
  window.expect("busy", "false");

  window.key("9");
  window.await("Counters");
  window.tab_to("Counters");
  window.key("Return");
  window.await("Sort by Total");
  window.command("csv counters");
  window.write_as(folder / "counters.csv");
  window.key("ctrl+e");
  window.write_as(folder / "report.html");
  window.command("png");
  window.write_as(folder / "view.png");
  check_exports(folder);

  window.key("t");
  window.await("new define");
  window.tab_to("new define");
  window.enter("PITCH=34");
  window.expect("changes", "define PITCH=34");
  window.expect("busy", "false");
  window.tab_to("perfect-l2");
  window.key("Return");
  window.expect("changes", "what if: perfect-l2; define PITCH=34");
}

TEST_CASE("a saved workspace opens to the same picture") {
  const Desktop desktop;
  const std::filesystem::path &folder = desktop.folder.path(), saved = folder / "day.cdnawork";
  const auto take_pictures = [&](const Driver& window, const std::string& when) {
    for (const char* view : {"timeline", "code", "compare"}) {
      if (window.get("view") != view) window.command(std::string("view: ") + view);
      window.expect("view", view);
      window.expect("busy", "false");
      window.command("png");
      window.write_as(folder / (when + view + ".png"));
    }
  };
  {
    Driver window(desktop, {small_transpose(desktop.folder), "--view", "code"});
    window.key("b");
    window.command("what if: perfect-l2");
    window.expect("step", "1");
    window.expect("busy", "false");
    window.xdotool({"key", "Down", "ctrl+d"});
    window.expect("outputs", "same");
    window.expect("busy", "false");
    window.xdotool({"key", "t", "4", "w", "w", "m", "bracketleft", "Right", "Right", "Right", "bracketright"});
    REQUIRE(eventually([&] { return window.number("measured_cycles") > 0; }));
    window.key("ctrl+shift+s");
    window.write_as(saved);
    take_pictures(window, "before");
    CHECK(window.quits());
  }
  remove(folder / "cdnasim/gui.ini");
  const Driver window(desktop, {saved});
  window.expect("view", "timeline");
  CHECK(window.get("baseline") == "small.toml");
  take_pictures(window, "after");
  for (const std::string view : {"timeline", "code", "compare"})
    CHECK_MESSAGE(
        (text_or_nothing(folder / ("after" + view + ".png")) == text_or_nothing(folder / ("before" + view + ".png"))),
        view);
}

}  // namespace
}  // namespace cdnasim::gui
