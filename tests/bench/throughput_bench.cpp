// Wave instructions stepped in a second, with all timing and caches on: beside llvm-mca on the same main loop, beside
// the last release, on two threads, and untimed.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/run/execution.h"
#include "sim/support/files.h"
#include "sim/support/installation.h"
#include "tests/bench/bench.h"

namespace cdnasim::bench {
namespace {

constexpr int kMcaInstructions = 1'000'000;

/// Writes the hottest loop of `run` to `file`, and returns its length.
int write_main_loop(const nlohmann::json& run, const std::filesystem::path& file) {
  const nlohmann::json& loop = run["loops"].at(0);
  std::string text;
  int length = 0;
  for (const nlohmann::json& instruction : run["instructions"]) {
    if (instruction["line"] < loop["first_line"] || instruction["line"] > loop["last_line"]) continue;
    text += instruction["text"].get<std::string>() + "\n";
    ++length;
  }
  write_file(file, text);
  return length;
}

enum class Peer : std::uint8_t { Mca, Release };

void time_launch(std::string_view name, const std::string& launch, Peer peer) {
  const auto full = [&](const char* threads) {
    return Arguments{"run", launch, "--full", "--json", "--threads", threads};
  };
  const auto run_as = [](std::string program, Arguments arguments) {
    arguments.insert(arguments.begin(), std::move(program));
    return time_process(arguments, 1);
  };
  const std::string cdnasim = program_folder() / "cdnasim";
  Timed one, two = run_as(cdnasim, full("2"));
  const double stepped = two.json()["simulated"]["wave_instructions"];
  std::vector<std::function<void()>> tasks{
      [&] { one = run_as(cdnasim, full("1")); }, [&] { two = run_as(cdnasim, full("2")); },
      [&] { run_untimed(prepare({.input = launch}), {.save = false, .engine = {.threads = 1}}); }};

  const TemporaryFolder folder;
  const std::filesystem::path loop = folder.path() / "loop.s";
  const int length = peer == Peer::Mca ? write_main_loop(two.json(), loop) : 1, iterations = kMcaInstructions / length;
  if (peer == Peer::Mca) {
    tasks.emplace_back([&] {
      run_as("llvm-mca-22",
             {"-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942", fmt::format("-iterations={}", iterations), loop});
    });
  } else if (!released_cdnasim().empty()) {
    run_as(released_cdnasim(), {"run", launch, "--grid", "1"});  // Compiles it.
    tasks.emplace_back([&] { run_as(released_cdnasim(), full("1")); });
  }

  const std::vector<double> seconds = time_in_turns(tasks);
  const double rate = stepped / seconds[0];
  const auto times = [](double ratio) { return fmt::format("{:.2f} times", ratio); };
  print_row(fmt::format("{}: {:.1f} million wave instructions in {:.2f} s", name, stepped / 1e6, seconds[0]),
            fmt::format("{:.1f} million/s", rate / 1e6));
  if (peer == Peer::Mca) print_row("  over llvm-mca 22", times(rate / (iterations * length / seconds[3])), "35");
  if (peer == Peer::Release)
    print_row("  over the last release", tasks.size() > 3 ? times(seconds[3] / seconds[0]) : "not built", "2");
  print_row("  the untimed pass over that", times(seconds[0] / seconds[2]), "6");
  print_row("  two threads over one", times(seconds[0] / seconds[1]), "1.85");
  print_row("  results on two threads", two.output.out == one.output.out ? "identical" : "DIFFERENT");
  print_row("  peak memory", fmt::format("{:.0f} MB", std::max(one.peak_mb(), two.peak_mb())), "under 1000");
}

}  // namespace

void run_throughput_bench() {
  const std::filesystem::path own = std::filesystem::path(PROJECT_FOLDER) / "tests/bench",
                              build = program_folder() / "..";
  if (const std::filesystem::path python = build / "triton-env/bin/python"; exists(python)) {
    const TemporaryFolder folder;
    time_process(
        {"env", "PYTHONPATH=" + (build / "python").string(), python, "-B", own / "triton_kernels.py", folder.path()},
        1);
    time_launch("Triton matmul", folder.path() / "matmul.toml", Peer::Mca);
    time_launch("Triton attention", folder.path() / "attention.toml", Peer::Mca);
  } else {
    print_row("Triton matmul and attention", "no Triton");
  }
  time_launch("HIP GEMM", shipped("gemm_4096.toml"), Peer::Mca);
  for (const std::string name : {"copy", "triad", "gather", "reduction"})
    time_launch(name, own / (name + ".toml"), Peer::Release);
}

}  // namespace cdnasim::bench
