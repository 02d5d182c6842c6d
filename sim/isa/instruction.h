// One machine instruction, as LLVM prints it, taken apart.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cdnasim {

/// A position in Program::instructions.
using InstructionIndex = std::uint32_t;
inline constexpr InstructionIndex kNoInstruction = ~InstructionIndex{0};

// Scalar registers are numbered as in the encoding. Vector registers are v0 to v255, then a0 to a255.
inline constexpr int kFlatScratch = 102;
inline constexpr int kXnackMask = 104;
inline constexpr int kVcc = 106;
inline constexpr int kFirstTtmp = 108;
inline constexpr int kM0 = 124;
inline constexpr int kExec = 126;
inline constexpr int kScalarRegisters = 128;
inline constexpr int kFirstAgpr = 256;
inline constexpr int kVectorRegisters = 512;

struct Operand {
  enum class Kind : std::uint8_t {
    Scalar,   ///< `count` scalar registers from `index`.
    Vector,   ///< `count` VGPRs or AGPRs from `index`.
    Integer,  ///< An inline integer, a literal's bits or an immediate, as printed.
    Real,     ///< An inline float such as 1.0, whose bits depend on the operand's type.
    Named,    ///< src_scc, src_shared_base, hwreg(...), sendmsg(...), gpr_idx(...) and the like.
    Off,
  };

  Kind kind = Kind::Off;
  std::uint8_t count = 0;
  std::uint16_t index = 0;
  bool neg = false;
  bool abs = false;
  bool sext = false;
  std::int64_t integer = 0;
  double real = 0;
  std::string name;
};

/// What follows the operands: `offen`, `offset:16`, `op_sel:[0,1]`, `dst_sel:WORD_1`, `vmcnt(3)`.
struct Modifier {
  std::string name;
  std::string text;        ///< After the colon or inside the parentheses; empty for a flag.
  std::int64_t value = 1;  ///< A number; or a list, first entry lowest, in 1 bit each (quad_perm: 2 bits).
};

struct SourceLocation {
  int file = -1;  ///< In Program::source_files; -1 if unknown.
  int line = 0;
  int calls = -1;  ///< In Program::inline_stacks; -1 unless the code was inlined.
};

struct Instruction {
  std::string text;                                                              ///< As LLVM prints it.
  std::string mnemonic;                                                          ///< Without _e32, _e64, _dpp or _sdwa.
  enum class Form : std::uint8_t { Plain, Vop3, Dpp, Sdwa } form = Form::Plain;  ///< Vop3 means the _e64 suffix.
  std::vector<Operand> operands;                                                 ///< In printed order.
  std::vector<Modifier> modifiers;

  std::uint64_t address = 0;  ///< In the code object.
  int size = 4;
  InstructionIndex branch_target = kNoInstruction;  ///< Of s_branch, s_cbranch_* and s_call_b64.
  int line = 0;                                     ///< In Program::listing, from 1.
  SourceLocation source;

  const Modifier* find_modifier(std::string_view name) const {
    for (const Modifier& candidate : modifiers) {
      if (candidate.name == name) return &candidate;
    }
    return nullptr;
  }
  bool has(std::string_view name) const { return find_modifier(name) != nullptr; }
  std::int64_t modifier(std::string_view name, std::int64_t absent = 0) const {
    const Modifier* found = find_modifier(name);
    return found != nullptr ? found->value : absent;
  }
};

/// Takes apart one line as LLVM's disassembler prints it. Sets text, mnemonic, form, operands and modifiers.
/// Throws InputError.
Instruction parse_instruction(std::string_view text);

}  // namespace cdnasim
