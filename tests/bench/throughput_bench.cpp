// Wave instructions stepped in a second, with all timing and caches on, beside llvm-mca on the same main loop.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/support/files.h"
#include "tests/bench/bench.h"

namespace cdnasim::bench {
namespace {

constexpr int kMcaInstructions = 1'000'000;

/// llvm-mca's instructions a second on the hottest loop of `run`.
double mca_rate(const nlohmann::json& run) {
  const nlohmann::json& loop = run["loops"].at(0);
  std::string text;
  int length = 0;
  for (const nlohmann::json& instruction : run["instructions"]) {
    if (instruction["line"] < loop["first_line"] || instruction["line"] > loop["last_line"]) continue;
    text += instruction["text"].get<std::string>() + "\n";
    ++length;
  }
  const TemporaryFolder folder;
  write_file(folder.path() / "loop.s", text);
  const int iterations = kMcaInstructions / length;
  const Timed mca = time_process({"timeout", "120", "llvm-mca-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942",
                                  fmt::format("-iterations={}", iterations), folder.path() / "loop.s"});
  return iterations * length / mca.seconds;
}

std::string millions(double rate) { return fmt::format("{:.2f} million/s", rate / 1e6); }

}  // namespace

void run_throughput_bench() {
  const auto gemm = [](const char* threads) {
    return time_cdnasim({"run", shipped("gemm_4096.toml"), "--full", "--threads", threads});
  };
  const Timed one = gemm("1");
  const nlohmann::json run = one.json();
  const double stepped = run["simulated"]["wave_instructions"];
  const double peer = mca_rate(run);
  print_row("4096-cubed GEMM, --full: wave instructions stepped", fmt::format("{:.1f} million", stepped / 1e6));
  print_row("cdnasim, one thread", millions(stepped / one.seconds));
  print_row("llvm-mca 22, on the GEMM's main loop", millions(peer));
  print_row("cdnasim over llvm-mca", fmt::format("{:.1f} times", stepped / one.seconds / peer), "25");

  const Timed two = gemm("2");
  print_row("two threads over one", fmt::format("{:.2f} times", one.seconds / two.seconds), "1.7");
  print_row("results on two threads", two.output.out == one.output.out ? "identical" : "DIFFERENT");
  print_row("peak memory", fmt::format("{:.0f} MB", std::max(one.peak_mb(), two.peak_mb())), "under 1000");
}

}  // namespace cdnasim::bench
