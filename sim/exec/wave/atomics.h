// What the atomic instructions of LDS and memory compute.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace cdnasim {

struct Atomic {
  /// The value that replaces `old`. A compare-and-swap takes the new value first, as memory instructions do.
  std::uint64_t (*update)(std::uint64_t old, std::uint64_t first, std::uint64_t second) = nullptr;
  int bytes = 4;
};

/// By what follows "ds_" in a mnemonic, without "_rtn": "add_u32".
std::optional<Atomic> lds_atomic(std::string_view name);

/// By what follows "_atomic_" in a mnemonic: "add_x2".
std::optional<Atomic> memory_atomic(std::string_view name);

}  // namespace cdnasim
