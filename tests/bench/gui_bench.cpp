// The window's benchmark is a program of its own, since it links ImGui.
#include <filesystem>

#include <fmt/core.h>

#include "sim/support/installation.h"
#include "tests/bench/bench.h"

namespace cdnasim::bench {

void run_gui_bench() {
  const std::filesystem::path program = program_folder() / "cdnasim-gui-bench";
  if (std::filesystem::exists(program)) {
    fmt::print("{}", time_process({program}, 1).output.out);
  } else {
    print_row("cdnasim-gui-bench", "not built");
  }
}

}  // namespace cdnasim::bench
