// How long a user waits for a small answer. HIP comes from the compile cache in the median run.
#include <fmt/core.h>

#include "sim/run/run.h"
#include "sim/support/files.h"
#include "tests/bench/bench.h"

namespace cdnasim::bench {

void run_latency_bench() {
  const auto row = [](const char* what, const Arguments& arguments, const char* target = "") {
    print_row(what, fmt::format("{:.3f} s", time_cdnasim(arguments).seconds), target);
  };
  const TemporaryFolder folder;
  write_file(folder.path() / "copy.s", prepare({.input = shipped("copy.toml")}).program->listing);
  row("run: the copy kernel from assembly, 1,024 waves",
      {"run", folder.path() / "copy.s", "--grid", "256", "--block", "256", "--arg", "buffer=f32,count=65536", "--arg",
       "buffer=f32,count=65536", "--arg", "u32=65536"},
      "under 0.1");
  row("run: kernels/transpose.toml", {"run", shipped("transpose.toml")});
  row("run: kernels/gemm.toml", {"run", shipped("gemm.toml")});
  row("layout: kernels/transpose.toml", {"layout", shipped("transpose.toml")}, "under 2");
  row("layout: kernels/gemm.toml -D SWIZZLE=2", {"layout", shipped("gemm.toml"), "-D", "SWIZZLE=2"}, "under 2");
}

}  // namespace cdnasim::bench
