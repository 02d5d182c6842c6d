// One LDS instruction described by formulas of the lane, with no kernel around it.
#pragma once

#include <string>

#include "model/lds/lds_banks.h"

namespace cdnasim {

/// The formulas are C integer expressions in `lane`.
struct LdsFormulas {
  /// A mnemonic, and the offsets that assembly would give it: "ds_read2_b32 offset1:33".
  /// A two-address opcode with no offsets takes `offset1:1`.
  std::string opcode;
  std::string address;  ///< In bytes.
  std::string active;   ///< Lanes for which it is zero take no part. Empty: all do.
};

/// Reads OPCODE:EXPR. Throws InputError.
LdsFormulas parse_lds_access(const std::string& text);

struct LdsPattern {
  std::string mnemonic;
  LdsOpcode opcode;
  LdsAccess access;
};

/// Throws InputError for an opcode that the machine lacks, a bad formula, or an address outside its LDS.
LdsPattern lds_pattern(const Machine& machine, const LdsFormulas& formulas);

struct BankAnalysis {
  std::string gpu;
  LdsPattern pattern;
  LdsExplanation explanation;
};

/// Which lanes collide on which bank. Throws as lds_pattern does.
BankAnalysis analyse_banks(const Machine& machine, const LdsFormulas& formulas);

}  // namespace cdnasim
