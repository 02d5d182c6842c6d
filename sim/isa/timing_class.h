// How an instruction uses the hardware. This follows from its text and needs no semantics.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/lds/lds_access.h"
#include "model/memory/footprint.h"
#include "sim/isa/instruction.h"

namespace cdnasim {

/// The issue categories: a SIMD starts at most one instruction of each in a slot.
enum class Unit : std::uint8_t { Valu, Mfma, Salu, Smem, Lds, Vmem, Branch, Internal };
inline constexpr int kUnits = 8;

enum class TimingKind : std::uint8_t {
  Valu,
  ValuSlow,  ///< Lane swaps, conversions to narrow floats and mixed-precision multiply-adds.
  Transcendental,
  Transcendental64,
  PackedF32,
  Mfma,
  Salu,
  Smem,
  Lds,
  Vmem,
  CacheControl,  ///< buffer_inv and buffer_wbl2.
  Branch,
  Nop,
  Sleep,
  WaitCount,
  Barrier,
  SetPriority,
  Message,  ///< Internal instructions that take a slot and nothing else.
  End,
};

/// A SIMD has a main vector pipe and a second for simple operations, so two of its waves can issue in one slot.
enum class Pairing : std::uint8_t {
  Never,
  Wide,     ///< 64-bit and multiplying integer operations: joins a Light one, but nothing joins it.
  Main,     ///< Needs the main pipe.
  Integer,  ///< Simple: runs in either, and takes the main one if that is free.
  Light,    ///< Simple f32 operations and moves: runs in either, and leaves the main one free.
};

struct MfmaShape {
  enum class Pipe : std::uint8_t { Xdl, Sgemm, Dgemm } pipe = Pipe::Xdl;
  std::uint8_t m = 0, n = 0, k = 0, blocks = 1;
  std::uint8_t passes = 0;      ///< Of four cycles each.
  std::uint8_t input_bits = 0;  ///< Of the wider of A and B.
  bool integer = false;
  bool sparse = false;
  bool scaled = false;
  bool double_rate = false;  ///< The shapes that CDNA4 adds.
};

struct MemoryShape {
  MemoryOp op = MemoryOp::Load;
  std::uint8_t bytes = 0;  ///< For each lane, or in all for a scalar access.
  bool to_lds = false;
  bool flat = false;  ///< Counts in both vmcnt and lgkmcnt.
  bool scratch = false;
  CachePolicy policy{};
  Fence fence = Fence::None;  ///< Only with the scope of the device or the system; a narrower one has nothing to do.
};

inline constexpr int kMaxVmcnt = 63;
inline constexpr int kMaxLgkmcnt = 15;

struct TimingClass {
  TimingKind kind = TimingKind::Valu;
  Unit unit = Unit::Valu;
  bool writes_scalar = false;  ///< A vector instruction that writes an SGPR, VCC or EXEC.
  bool reads_scalar = false;   ///< A vector instruction with an SGPR or VCC as a source.
  Pairing pairing = Pairing::Never;
  std::uint8_t immediate = 0;  ///< Of s_nop, s_sleep and s_setprio.
  std::uint8_t vmcnt = kMaxVmcnt;
  std::uint8_t lgkmcnt = kMaxLgkmcnt;
  MfmaShape mfma;
  LdsOpcode lds;
  MemoryShape memory;
};

TimingClass timing_class(const Instruction& instruction, Target target);

/// Nothing if `mnemonic` is no LDS instruction.
std::optional<LdsOpcode> lds_opcode(std::string_view mnemonic);

std::string_view name_of(Unit unit);

}  // namespace cdnasim
