// Random programs, compiled as HIP and simulated, against the same source compiled for the host and run there.
// CDNASIM_SEED chooses other programs.
#include <cstdlib>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "sim/support/process.h"
#include "sim/support/text.h"
#include "tests/end_to_end/differential/kernel_output.h"
#include "tests/end_to_end/differential/random_program.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {
namespace {

constexpr int kPrograms = 6;
constexpr int kGroups = 8;
constexpr int kThreads = kGroups * kLanes;
constexpr std::size_t kValues = std::size_t{kPrograms} * kStatements * kThreads;

Values run_on_host(const std::filesystem::path& source) {
  const std::string program = source.parent_path() / "host";
  const ProcessOutput compiled =
      run_process({"clang++-22", "-x", "c++", "-std=c++20", "-w", "-fexcess-precision=16", source, "-o", program});
  REQUIRE_MESSAGE(compiled.status == 0, compiled.err);
  return values_in(run_process({program}).out);
}

/// Reports the first difference in each program, since the later ones may only follow from it.
void compare(const Values& found, const Values& expected, const RandomPrograms& programs) {
  REQUIRE(expected.size() == kValues);
  REQUIRE(found.size() == expected.size());
  for (std::size_t program = 0; program < kPrograms; ++program) {
    for (std::size_t i = program * kStatements * kThreads; i < (program + 1) * kStatements * kThreads; ++i) {
      if (found[i] == expected[i]) continue;
      FAIL_CHECK(fmt::format("thread {} of program {} gives {:#x}, not {:#x}, in {}", i % kThreads, program, found[i],
                             expected[i], programs.statements[i / kThreads]));
      break;
    }
  }
}

TEST_CASE("random programs give the host's values on both targets") {
  const char* chosen = std::getenv("CDNASIM_SEED");
  const RandomPrograms programs =
      random_programs(parse_integer(chosen != nullptr ? chosen : "").value_or(1), kPrograms);
  const std::string sizes =
      fmt::format("#define PROGRAMS {}\n#define STATEMENTS {}\n#define THREADS {}\n", kPrograms, kStatements, kThreads);
  const ScratchFolder folder;
  const std::filesystem::path source = folder.write(
      "random.hip", sizes + read_text("tests/end_to_end/differential/harness.hip", kMiB) + programs.source);

  const Values expected = run_on_host(source);
  for (const std::string gpu : {"mi300x", "mi355x"}) {
    INFO(gpu);
    compare(kernel_output(source, gpu, {kGroups, kPrograms, 1}, kValues), expected, programs);
  }
}

}  // namespace
}  // namespace cdnasim::testing
