// Which of the hazards in model/core/wait_states.h two instructions have.
#pragma once

#include "model/core/wait_states.h"
#include "sim/analysis/hazards/instruction_facts.h"

namespace cdnasim::check {

/// Who asks for the wait states. Without `Both`, it is never an error to leave them out.
enum class Basis : std::uint8_t { Both, Llvm, Guide, BothButUnheeded, Xnack };

struct HazardMatch {
  Hazard hazard = Hazard::MfmaChain;
  WaitStates states;  ///< Zero if there is no hazard.
  RegisterSet registers;
  Basis basis = Basis::Both;
};

/// The most wait states that any later instruction could need after this one.
int hazard_reach(const InstructionFacts& first, Target target);

/// The worst hazard, if `elapsed` issue slots lie between: an error before a warning, then the one that needs the most
/// wait states. `live` are the results of `first` that nothing has replaced since.
HazardMatch match_hazard(const InstructionFacts& first, const RegisterSet& live, const InstructionFacts& second,
                         int elapsed, Target target);

/// A clause is a run of scalar, or of vector, memory instructions. With XNACK on, a page fault replays all of it.
/// Gives the hazard that `second` adds to its clause, and the instruction that it has it with.
std::pair<InstructionIndex, HazardMatch> match_clause(const std::vector<InstructionFacts>& facts,
                                                      InstructionIndex second, Target target);

}  // namespace cdnasim::check
