// What the checker needs to know about each instruction, worked out once.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/isa/program.h"
#include "sim/isa/register_use.h"
#include "sim/isa/timing_class.h"

namespace cdnasim::check {

enum class LdsRole : std::uint8_t { None, Read, Write, Atomic, Fill };  // Fill: a load from memory into LDS.

struct InstructionFacts {
  const Instruction* instruction = nullptr;
  TimingClass timing;
  RegisterUse use;
  std::vector<std::uint16_t> reads;  ///< Bits of a RegisterSet. Of a load, not the destination that it partly keeps.
  std::vector<std::uint16_t> writes;
  bool keeps_part = false;           ///< It writes only part of its destination.
  bool lane_wise = false;            ///< Each active lane touches its own registers and no others.
  LdsRole lds_role = LdsRole::None;  ///< Of a flat instruction: if it reaches LDS.

  bool is_memory() const { return timing.unit == Unit::Lds || timing.unit == Unit::Vmem || timing.unit == Unit::Smem; }
};

std::vector<InstructionFacts> facts_of(const Program& program);

/// "line 12", with the source line if there is one: "line 230 (gemm.hip:41)".
std::string line_of(const Program& program, InstructionIndex index);

/// "ds_read_b128 at line 12"
std::string mention(const Program& program, InstructionIndex index);

}  // namespace cdnasim::check
