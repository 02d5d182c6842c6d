// What analysis says about a launch as a whole.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/isa/instruction.h"
#include "sim/result/cause.h"

namespace cdnasim {

/// A named part of a launch's time.
struct TimePart {
  std::string name;
  double time_us = 0;
};

/// Cycles of one iteration in which the matrix unit idles while a wave is at one instruction, for one cause.
struct MatrixIdle {
  InstructionIndex instruction = 0;
  Cause cause = Cause::Issue;
  double cycles = 0;
};

/// Arithmetic of one type, on the matrix units or on the vector ALUs.
struct FlopCount {
  std::string type;  ///< "f16"
  bool matrix = false;
  double operations = 0;
  double peak = 0;  ///< A second, at the peak clock.
};

/// The bytes that pass between a level and the one nearer to the waves.
struct LevelBytes {
  std::string level;  ///< lds, l1, l2, llc or hbm.
  double read = 0, written = 0;
  double peak = 0;  ///< A second.
};

}  // namespace cdnasim
