// Which of the hazards in model/core/wait_states.h two instructions have.
#pragma once

#include "model/core/wait_states.h"
#include "sim/analysis/hazards/instruction_facts.h"

namespace cdnasim::check {

struct HazardMatch {
  Hazard hazard = Hazard::MfmaChain;
  WaitStates states;  ///< Zero if there is no hazard.
  RegisterSet registers;
};

/// The most wait states that any later instruction could need after this one.
int hazard_reach(const InstructionFacts& first, Target target);

/// The hazard that needs the most wait states. `live` are the results of `first` that nothing has replaced since.
HazardMatch match_hazard(const InstructionFacts& first, const RegisterSet& live, const InstructionFacts& second,
                         Target target);

}  // namespace cdnasim::check
