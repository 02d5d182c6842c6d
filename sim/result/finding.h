#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/machine/basics.h"
#include "sim/isa/instruction.h"

namespace cdnasim {

enum class Severity : std::uint8_t { Error, Warning, Advice };

constexpr std::string_view name_of(Severity severity) {
  if (severity == Severity::Error) return "error";
  return severity == Severity::Warning ? "warning" : "advice";
}

/// Instructions that go before one of the program's, or in its place.
struct CodeEdit {
  InstructionIndex at = 0;
  bool replaces = false;
  std::vector<std::string> lines;
};

/// Something that the user should know about their kernel, in plain words.
struct Finding {
  std::string kind;  ///< "lds_bank_conflict"
  Severity severity = Severity::Advice;
  std::vector<InstructionIndex> instructions;
  std::string message;
  std::string fix;
  std::string what_if;      ///< The what-if that prices it, if there is one.
  Cycle cost = -1;          ///< The cycles of the launch that it costs; negative until priced.
  double cost_us = -1;      ///< The time that it costs, likewise.
  double estimate_us = -1;  ///< What its fix would gain, judged from one run; negative if it is not about time.

  /// Carries out the fix, where that is a wait or an s_nop. Only the checker gives one.
  std::optional<CodeEdit> edit;
};

}  // namespace cdnasim
