// What a vector mnemonic computes, apart from its encoding and its modifiers.
#pragma once

#include <array>

#include "model/machine/basics.h"
#include "sim/exec/alu/mode.h"

namespace cdnasim::alu {

inline constexpr int kMaxSources = 4;
inline constexpr int kMaxDwords = 32;

/// A value of several dwords is in consecutive Lanes, a narrower one in the low bits. A flag is 0 or all ones.
struct Frame {
  std::array<const Lanes*, kMaxSources> sources{};
  Lanes* result = nullptr;  ///< Overlaps no source.
  Lanes* flags = nullptr;
  Context context;
};

/// Computes all 64 lanes, active or not.
using Kernel = void (*)(const Frame&);

using Traits = U32;
inline constexpr Traits kPreserves = 1 << 0;    ///< A result of 8 or 16 bits leaves the rest of its register.
inline constexpr Traits kHighHalf = 1 << 1;     ///< The result goes to bits 16 to 31.
inline constexpr Traits kWritesExec = 1 << 2;   ///< The flags go to EXEC too.
inline constexpr Traits kPacked = 1 << 3;       ///< Runs on the halves that op_sel picks, then on those of op_sel_hi.
inline constexpr Traits kPicksDwords = 1 << 4;  ///< Runs once, on the dwords of register pairs that op_sel picks.
inline constexpr Traits kMixed = 1 << 5;        ///< The sources in op_sel_hi, given as `control`, are f16.
inline constexpr Traits kFlushesDenormals = 1 << 6;
inline constexpr Traits kKeepsInputDenormals = 1 << 7;
inline constexpr Traits kRoundsToNearest = 1 << 8;
inline constexpr Traits kRoundsTowardZero = 1 << 9;

struct VectorOperation {
  Kernel kernel = nullptr;
  Kernel saturating_kernel = nullptr;  ///< Stands in with `clamp`, where there is one.
  Type result;                         ///< None for a comparison.
  bool sets_flags = false;
  std::array<Type, kMaxSources> sources;
  Traits traits = 0;
  U32 control = 0;

  bool is(Traits trait) const { return (traits & trait) != 0; }
  int source_count() const {
    return std::ranges::count_if(sources, [](Type type) { return type.number != Type::Number::None; });
  }
};

}  // namespace cdnasim::alu
