// libFuzzer's entry points. `cdnasim-fuzz --TARGET CORPUS [-flag=value...]` adds the seeds to CORPUS and fuzzes; with
// a file for CORPUS it runs that input. With no arguments it lists the targets.
#include <cstdlib>
#include <filesystem>

#include <fmt/core.h>

#include "sim/load/isolation/tasks.h"
#include "sim/support/files.h"
#include "tests/fuzz/damage.h"
#include "tests/fuzz/targets.h"

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's.
extern "C" [[gnu::weak]] std::size_t LLVMFuzzerMutate(char* bytes, std::size_t size, std::size_t room);

namespace cdnasim::fuzz {
namespace {

const FuzzTarget* fuzzed = nullptr;
std::vector<std::string> seed_inputs;

void choose_target(int count, char** arguments) {
  for (const FuzzTarget& candidate : targets()) {
    if (count > 2 && arguments[1] == fmt::format("--{}", candidate.name)) fuzzed = &candidate;
  }
  if (fuzzed != nullptr) return;
  for (const FuzzTarget& candidate : targets()) fmt::print("{}\n", candidate.name);
  std::exit(count > 1 ? 2 : 0);
}

void write_seeds(const std::filesystem::path& corpus) {
  seed_inputs = fuzzed->seeds();
  for (int number = 0; const std::string& seed : seed_inputs) {
    write_file(corpus / fmt::format("seed-{}", number++), seed);
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  choose_target(*count, *arguments);
  if (std::filesystem::is_directory((*arguments)[2])) write_seeds((*arguments)[2]);
  return 0;
}

/// A corpus soon holds mostly inputs that are refused, so some changes start again from a sound one.
extern "C" std::size_t LLVMFuzzerCustomMutator(char* bytes, std::size_t size, std::size_t room, unsigned choice) {
  std::mt19937 random(choice);
  if (random() % 3 != 0) return LLVMFuzzerMutate(bytes, size, room);
  const bool afresh = !seed_inputs.empty() && random() % 2 == 0;
  return damaged(afresh ? seed_inputs[random() % seed_inputs.size()] : std::string(bytes, size), random)
      .copy(bytes, room);
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  // Under the sanitizers, starting one for each input would take most of the time.
  static const auto one_process = load::hold_llvm_process();
  accepts(*fuzzed, {bytes, size});
  return 0;
}

}  // namespace cdnasim::fuzz
// NOLINTEND(readability-identifier-naming)
