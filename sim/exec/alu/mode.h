// The fields of the MODE register that the ALU obeys.
#pragma once

#include "sim/exec/alu/numbers.h"

namespace cdnasim::alu {

inline constexpr U32 kDx10Clamp = 1 << 8;
inline constexpr U32 kIeee = 1 << 9;
inline constexpr U32 kFp16Overflow = 1 << 23;
inline constexpr U32 kGprIndexing = 1 << 27;

enum class Rounding : U8 { NearestEven, Up, Down, TowardZero };

// Rounding and denormals each have a two-bit field for f32, and above it one that f16 and f64 share.
constexpr int rounding_shift(Type type) { return type.is_single() ? 0 : 2; }
constexpr U32 input_denormals_bit(Type type) { return 0x10U << rounding_shift(type); }
constexpr U32 output_denormals_bit(Type type) { return 0x20U << rounding_shift(type); }

/// Round to nearest even and keep all denormals, which is also how the host computes.
inline constexpr U32 kHostLikeMode = 0xf0;

/// What an operation may look at besides its operands.
struct Context {
  U32 mode = 0;
  U32 control = 0;  ///< A truth table or another constant of the row or the instruction.
  Rounding rounding = Rounding::NearestEven;
  bool clamp = false;
  bool fnuz = false;  ///< The target's 8-bit floats are the FNUZ kind.
  int lane = 0;

  bool has(U32 mode_bit) const { return (mode & mode_bit) != 0; }
};

}  // namespace cdnasim::alu
