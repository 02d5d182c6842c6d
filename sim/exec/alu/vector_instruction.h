// A vector instruction with its operands and modifiers resolved. Running it fetches the sources, calls the
// operation's kernel on all lanes and writes back the active ones.
#pragma once

#include <optional>

#include "sim/exec/alu/dpp.h"
#include "sim/exec/alu/operands.h"
#include "sim/exec/alu/vector_operation.h"

namespace cdnasim::alu {

/// Some bits of a dword, as SDWA and op_sel choose them.
struct Field {
  U8 offset = 0;
  U8 width = 32;
  bool sign_extended = false;

  bool is_whole() const { return width == 32; }
};

struct Source {
  enum class Kind : U8 { Vector, Uniform, Mask };

  Uniform uniform;
  Kind kind = Kind::Uniform;
  Slot slot = Slot::Source0;
  U8 dwords = 1;
  U16 index = 0;  ///< Of a vector register.

  Type type;
  Field field;
  U32 cleared = 0;  ///< Sign bits of the last dword, for abs.
  U32 flipped = 0;  ///< The same for neg.

  bool is_modified() const { return !field.is_whole() || (cleared | flipped) != 0; }
};

struct VectorInstruction {
  Kernel kernel = nullptr;
  Context context;
  bool is_plain = false;  ///< Has no modifier, and so takes the short path in the usual mode.
  U32 mode_bits = 0;      ///< The bits of MODE that can make it leave that path.
  U8 source_count = 0;
  U8 result_dwords = 0;
  U16 destination = 0;
  I16 flag_destination = -1;
  bool writes_exec = false;

  /// The second set is for the high half of a packed operation.
  std::array<std::array<Source, kMaxSources>, 2> sources;
  const VectorOperation* operation = nullptr;
  std::optional<Dpp> dpp;
  int output_exponent = 0;  ///< Of mul:2, mul:4 and div:2.
  Field result_field;
  bool preserves = false;  ///< Keeps the bits outside `result_field`.

  void operator()(WaveState& wave) const;
};

}  // namespace cdnasim::alu
