// Small things to open.
#pragma once

#include <doctest/doctest.h>

#include "sim/support/installation.h"
#include "tests/support/scratch_folder.h"
#include "tests/ui/gui/headless.h"

namespace cdnasim::gui {

// 32 lanes that are 128 bytes apart all use bank 0.
inline constexpr std::string_view kSnippet = R"(	v_lshlrev_b32 v1, 7, v0
	ds_read_b32 v2, v1
	s_nop 7
	s_waitcnt lgkmcnt(0)
	v_add_u32 v3, v2, v2
)";

struct Snippet {
  explicit Snippet(Workspace& opened_in, const std::string& name = "loop.s") : file(folder.write(name, kSnippet)) {
    opened_in.open(Source{{.input = file, .registers = {"v0=lane"}}});
    settle(opened_in);
    REQUIRE(opened_in.session.error() == "");
  }

  testing::ScratchFolder folder;
  std::filesystem::path file;
};

inline Source small(const char* example) {
  return {{.input = data_folder() / "kernels" / example, .grid = Dimensions{4, 4, 1}}};
}

/// A schedule with a launch of one tile.
inline Source small_schedule(const std::filesystem::path& file) {
  return {.request = {.input = file}, .schedule = {.gemm = GemmShape{256, 96, 512}}};
}

/// Writes a file so that its time stamp differs, however coarse the file system's clock is.
inline void rewrite(const std::filesystem::path& file, std::string_view text) {
  const auto stamp = last_write_time(file);
  write_file(file, text);
  last_write_time(file, stamp + std::chrono::seconds(1));
}

}  // namespace cdnasim::gui
