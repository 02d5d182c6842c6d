// What a kernel does with its inputs, judged without running it.
#pragma once

#include <cstdint>
#include <map>

#include "sim/isa/program.h"

namespace cdnasim {

struct InputUse {
  enum Role : std::uint16_t {
    Read = 1 << 0,     ///< A pointer that memory is read through.
    Written = 1 << 1,  ///< Likewise written.
    Atomic = 1 << 2,
    HoldsAddresses = 1 << 3,  ///< What is read through it reaches an address or a branch.
    Address = 1 << 4,         ///< A value that reaches a memory address.
    LdsAddress = 1 << 5,
    BufferSize = 1 << 6,
    Loop = 1 << 7,       ///< Reaches a branch that repeats or leaves a loop.
    Condition = 1 << 8,  ///< Reaches another branch, or EXEC.
    Float = 1 << 9,      ///< A source of floating-point arithmetic, as it is.
    Used = 1 << 10,
  };
  std::uint16_t roles = 0;

  bool has(int any_of) const { return (roles & any_of) != 0; }
  bool is_pointer() const { return has(Read | Written | Atomic); }
};

/// By dword of the argument segment; in a snippet, by the RegisterSet bit of each register that it reads before
/// writing. A pointer's roles are on its first dword. One pass over the code finds them, so some can be missed.
std::map<int, InputUse> trace_inputs(const Program& program);

}  // namespace cdnasim
