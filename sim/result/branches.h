#pragma once

#include "sim/isa/program.h"
#include "sim/result/recording.h"

namespace cdnasim {

/// Whether the branch that is event number `position` of `wave` was taken.
inline bool takes_branch(const Program& program, const WaveTrace& wave, std::size_t position) {
  const InstructionIndex branch = wave.events[position].instruction;
  if (!program.instructions[branch].mnemonic.starts_with("s_cbranch")) return true;
  return position + 1 < wave.events.size() && wave.events[position + 1].instruction != branch + 1;
}

}  // namespace cdnasim
