// libFuzzer's entry points. `cdnasim-fuzz --TARGET CORPUS [-flag=value...]` adds the seeds to CORPUS and fuzzes; with
// a file for CORPUS it runs that input. With no arguments it lists the targets.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim/support/files.h"
#include "sim/support/text.h"
#include "tests/fuzz/damage.h"
#include "tests/fuzz/targets.h"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the names are the sanitizers'.
extern "C" [[gnu::weak]] char __start___sancov_cntrs[], __stop___sancov_cntrs[];
extern "C" [[gnu::weak]] std::size_t LLVMFuzzerMutate(char* bytes, std::size_t size, std::size_t room);

namespace cdnasim::fuzz {
namespace {

const FuzzTarget* fuzzed = nullptr;
std::vector<std::string> seed_inputs;
bool* reported = nullptr;  ///< Shared with the children in which the loader calls LLVM.

void* shared_pages(void* address, std::size_t bytes) {
  const int placement = address != nullptr ? MAP_FIXED : 0;
  return mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | placement, -1, 0);
}

/// Lets the fuzzer see what the children cover. The partial pages at the ends hold other data too, and stay private.
void share_coverage() {
  const std::size_t page = getpagesize();
  char* first = __start___sancov_cntrs + -reinterpret_cast<std::uintptr_t>(__start___sancov_cntrs) % page;
  shared_pages(first, (__stop___sancov_cntrs - first) / page * page);
}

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
  reported = static_cast<bool*>(shared_pages(nullptr, sizeof(bool)));
  share_coverage();
  if (std::filesystem::is_directory((*arguments)[2])) write_seeds((*arguments)[2]);
  return 0;
}

/// The parent would take a child's death for a refusal. Running out of memory there is one, by design.
extern "C" void __sanitizer_report_error_summary(const char* summary) {
  if (reported != nullptr && !contains(summary, "out-of-memory") && !contains(summary, "allocation-size-too-big")) {
    *reported = true;
  }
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
  accepts(*fuzzed, {bytes, size});
  if (*reported) std::abort();
  return 0;
}

}  // namespace cdnasim::fuzz
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
