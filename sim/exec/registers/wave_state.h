// The registers of one wave.
#pragma once

#include <array>
#include <cstdint>

#include "model/machine/basics.h"
#include "sim/exec/registers/pattern.h"
#include "sim/isa/instruction.h"

namespace cdnasim {

// A flat address is in LDS or in scratch if its high half is that of the aperture.
inline constexpr std::uint64_t kSharedAperture = std::uint64_t{0x10000} << 32;
inline constexpr std::uint64_t kPrivateAperture = std::uint64_t{0x20000} << 32;

/// The MODE bit that s_setvskip sets. While it is set, vector instructions do nothing.
inline constexpr std::uint32_t kVectorSkipBit = 1U << 28;

struct WaveState {
  /// The VGPRs that the program names, then its AGPRs from `first_agpr`. The workgroup owns the storage.
  Lanes* vectors = nullptr;
  Patterned* patterned = nullptr;  ///< One for each of `vectors`, if the run shares patterns.
  int first_agpr = 0;
  int vector_count = 0;

  bool scc = false;
  std::uint32_t mode = 0;
  std::uint32_t hardware_id = 0;  ///< HW_REG_HW_ID
  std::uint32_t xcd = 0;          ///< HW_REG_XCC_ID
  alignas(16) std::array<std::uint32_t, kScalarRegisters> scalars{};

  Lanes& vector(int index) const { return vectors[index < kFirstAgpr ? index : index - kFirstAgpr + first_agpr]; }

  /// The lanes of a VGPR, or of an AGPR by its slot in `vectors`, even if it is kept as a pattern.
  const Lanes& written_out(int slot) const {
    if (patterned != nullptr && patterned[slot].unwritten) patterned[slot].write_out(vectors[slot]);
    return vectors[slot];
  }

  std::uint64_t scalar_pair(int index) const { return scalars[index] | std::uint64_t{scalars[index + 1]} << 32; }
  void set_scalar_pair(int index, std::uint64_t value) {
    scalars[index] = static_cast<std::uint32_t>(value);
    scalars[index + 1] = static_cast<std::uint32_t>(value >> 32);
  }
  LaneMask exec() const { return scalar_pair(kExec); }
};

}  // namespace cdnasim
