// Reads the A and B operands of a matrix instruction as floats, which hold every input type but f64 exactly.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "sim/exec/registers/wave_state.h"

namespace cdnasim {

inline constexpr int kMaxItems = 32;

/// Indexed by `position`.
struct alignas(64) Items : std::array<float, kMaxItems * kLanes> {};

struct ItemFormat {
  enum class Kind : std::uint8_t { F32, Xf32, F16, Bf16, Table };

  Kind kind;
  int bits;
  const std::array<float, 256>* values = nullptr;  ///< Of each pattern of 8 bits or fewer.

  /// Whether the product of two such values can neither overflow nor underflow a float.
  bool has_exact_products() const { return kind == Kind::F16 || kind == Kind::Table; }
};

/// By its name in a mnemonic: "bf16", "fp8".
std::optional<ItemFormat> item_format(std::string_view name, Target target);

/// By its number in the cbsz or blgp field of an f8f6f4 instruction.
std::optional<ItemFormat> mixed_format(std::int64_t number);

struct Factor {
  ItemFormat format;
  int first_register = 0;
  int items = 0;

  // Lane l reads lane ((l + rotation) & kept) | chosen.
  int rotation = 0;
  int kept = kLanes - 1;
  int chosen = 0;

  void read(const WaveState& state, Items& out) const;
};

}  // namespace cdnasim
