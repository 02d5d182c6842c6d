// What is fuzzed. libFuzzer (`./dev fuzz`) and the seeded test drive the same targets.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cdnasim::fuzz {

struct FuzzTarget {
  std::string_view name;
  void (*use)(std::string_view input);
  std::vector<std::string> (*seeds)();  ///< Reads the source tree, which must be the current folder.
};

std::span<const FuzzTarget> targets();

/// False if the input was refused, or its kernel could not finish. Any other exception is a fault, and escapes.
bool accepts(const FuzzTarget& target, std::string_view input);

}  // namespace cdnasim::fuzz
