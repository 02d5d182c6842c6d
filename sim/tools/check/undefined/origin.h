// Where an undefined value comes from, and where it does harm.
#pragma once

#include <cstdint>

#include "sim/isa/instruction.h"

namespace cdnasim::check {

struct Origin {
  enum class Source : std::uint8_t { Register, Lds, Scratch, PastLds, PastBuffer };

  InstructionIndex reader = kNoInstruction;  ///< The first instruction to read it, once one has.
  std::uint16_t unset_register = 0;
  Source source = Source::Register;
  bool computed = false;  ///< More was done with it than copying.

  bool in_memory() const { return source != Source::Register; }

  /// Compilers leave registers unset on purpose, and move them about, but do not compute on them.
  bool may_be_on_purpose() const { return !in_memory() && !computed; }
};

struct UndefinedUse {
  /// Padding is a part of a wide store that was only copied, beside a part that is defined.
  enum class Sink : std::uint8_t { Output, Address, Branch, Padding };

  Origin origin;
  Sink sink = Sink::Output;
  int lane = -1;  ///< If it is about one.
};

}  // namespace cdnasim::check
