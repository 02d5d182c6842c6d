// The roofline, the memory chart and the Device view's pictures.
#include "tests/ui/gui/screen.h"

namespace cdnasim::gui {
namespace {

TEST_CASE("a remap is tried on the open kernel, and the pictures show it against the baseline") {
  Headless window({1280, 1000});
  window.workspace.open("kernels/gemm.toml");
  settle(window.workspace);
  window.workspace.view = View::Device;
  CHECK(shows(window, "What each L2 holds, of 4 MiB"));
  click(window, "Grid and buffers");
  // Workgroups go round the XCDs, so all of them need every row of A. With one run each, it is B that they share.
  CHECK(shows(window, "a, 8 MiB: 8.0 XCDs read each line"));
  click(window, "one run");
  settle(window.workspace);
  CHECK(shows(window, "a, 8 MiB: 1.0 XCDs read each line"));
  CHECK(shows(window, "b, 8 MiB: 8.0 XCDs read each line"));

  window.workspace.view = View::Summary;
  click(window, "Roofline and memory");
  for (const char* text : {"peak 1.31 PFLOP/s", "hollow: the baseline", "the same bytes as before"})
    CHECK_MESSAGE(shows(window, text), text);
  click(window, "Lines, loop and loads");
  CHECK(shows(window, "Why the matrix unit idles"));
}

}  // namespace
}  // namespace cdnasim::gui
