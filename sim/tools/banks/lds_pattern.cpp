#include "sim/tools/banks/lds_pattern.h"

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/isa/timing_class.h"
#include "sim/support/error.h"
#include "sim/support/formula.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

LdsOpcode opcode_named(const std::string& mnemonic, const Machine& machine) {
  if (const auto opcode = lds_opcode(mnemonic)) {
    if (has_opcode(machine.target, mnemonic)) return *opcode;
    throw InputError(fmt::format("{} exists on {}, but {} is {}; choose another --gpu", mnemonic,
                                 name_of(first_target_with(mnemonic)), machine.name, name_of(machine.target)));
  }
  static const std::vector<std::string> common{
      "ds_read_u8",   "ds_read_u16",   "ds_read_b32",   "ds_read_b64",   "ds_read_b96",  "ds_read_b128",
      "ds_read2_b32", "ds_read2_b64",  "ds_write_b8",   "ds_write_b16",  "ds_write_b32", "ds_write_b64",
      "ds_write_b96", "ds_write_b128", "ds_write2_b32", "ds_write2_b64", "ds_add_f32",   "ds_read_b64_tr_b16"};
  throw InputError(fmt::format("'{}' is not an LDS opcode{}", mnemonic, suggestion(mnemonic, common)));
}

/// What each of the instruction's addresses adds to the lane's, in bytes.
std::array<std::int64_t, 2> offsets_of(const std::vector<std::string_view>& words, const LdsPattern& pattern) {
  const bool paired = pattern.opcode.addresses == 2;
  const std::int64_t scale = paired ? pattern.opcode.bytes * (contains(pattern.mnemonic, "st64") ? 64 : 1) : 1;
  const std::int64_t largest = paired ? 0xFF : 0xFFFF;
  std::array<std::int64_t, 2> offsets{0, words.size() == 1 ? scale : 0};
  for (const std::string_view word : std::span(words).subspan(1)) {
    const auto parts = split(word, ':');
    const bool second = paired && parts[0] == "offset1";
    const bool known = second || parts[0] == (paired ? "offset0" : "offset");
    const auto value = known && parts.size() == 2 ? parse_integer(parts[1]) : std::nullopt;
    if (!value || *value < 0 || *value > largest) {
      throw InputError(fmt::format("{} takes {} from 0 to {}, not '{}'", pattern.mnemonic,
                                   paired ? "offset0:N and offset1:N" : "offset:N", largest, word));
    }
    offsets[second ? 1 : 0] = *value * scale;
  }
  return offsets;
}

}  // namespace

LdsPattern lds_pattern(const Machine& machine, const LdsFormulas& formulas) {
  const std::string text = lower_case(trim(formulas.opcode));
  auto words = split(text, ' ');
  LdsPattern pattern{.mnemonic = std::string(words[0])};
  pattern.opcode = opcode_named(pattern.mnemonic, machine);
  std::erase(words, std::string_view{});
  const auto offsets = offsets_of(words, pattern);

  const Formula address(formulas.address, {"lane"});
  const Formula active(trim(formulas.active).empty() ? "1" : formulas.active, {"lane"});
  for (int lane = 0; lane < kLanes; ++lane) {
    if (active(lane) == 0) continue;
    pattern.access.active |= LaneMask{1} << lane;
    const std::int64_t base = address(lane);
    for (int which = 0; which < pattern.opcode.addresses; ++which) {
      if (base < -offsets[which] || base > machine.lds.size - pattern.opcode.bytes - offsets[which]) {
        throw InputError(fmt::format("lane {} has address {}{}, outside the {} bytes of LDS on {}", lane, base,
                                     offsets[which] != 0 ? fmt::format(" + {}", offsets[which]) : "",
                                     with_commas(machine.lds.size), machine.name));
      }
      pattern.access.addresses[which][lane] = base + offsets[which];
    }
  }
  return pattern;
}

BankAnalysis analyse_banks(const Machine& machine, const LdsFormulas& formulas) {
  const LdsPattern pattern = lds_pattern(machine, formulas);
  return {machine.name, pattern, explain_lds(machine, pattern.opcode, pattern.access)};
}

LdsFormulas parse_lds_access(const std::string& text) {
  // The opcode's own offsets, as in "ds_read2_b32 offset1:8:4*lane", hold colons too.
  for (std::size_t colon = text.find(':'); colon != std::string::npos; colon = text.find(':', colon + 1)) {
    const std::string opcode = text.substr(0, colon);
    if (!opcode.ends_with(" offset") && !opcode.ends_with(" offset0") && !opcode.ends_with(" offset1"))
      return {.opcode = opcode, .address = text.substr(colon + 1)};
  }
  throw InputError(fmt::format("--access: expected OPCODE:EXPR, not '{}'", text));
}

}  // namespace cdnasim
