// Stretches of code whose branches only choose what registers get, as in the maths library's tanh.
#pragma once

#include <map>
#include <vector>

#include "sim/tools/check/unused/use_rules.h"

namespace cdnasim::check {

/// Whichever way a wave goes from `start`, it only computes, and comes to one instruction with the EXEC that it had.
/// So the data that decides the way is used only if one of `writes` is.
struct Detour {
  InstructionIndex start = 0;
  RegisterSet writes;  ///< On any of the ways, apart from EXEC.
};

/// By the instruction at which the ways meet. Outer ones come first.
using Detours = std::multimap<InstructionIndex, Detour>;

Detours find_detours(const std::vector<InstructionFacts>& facts, const std::vector<UseRule>& rules);

}  // namespace cdnasim::check
