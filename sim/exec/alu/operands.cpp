#include "sim/exec/alu/operands.h"

#include <numbers>
#include <string_view>
#include <utility>

#include "sim/support/minifloat.h"
#include "sim/support/text.h"

namespace cdnasim::alu {
namespace {

using enum Type::Number;

constexpr U64 kApertureLimit = 0xffffffff;

constexpr std::pair<std::string_view, Uniform> kNamedSources[] = {
    {"src_scc", {.kind = Uniform::Kind::Scc}},
    {"src_vccz", {.kind = Uniform::Kind::VccZero}},
    {"src_execz", {.kind = Uniform::Kind::ExecZero}},
    {"src_shared_base", {kSharedAperture}},
    {"src_shared_limit", {kSharedAperture | kApertureLimit}},
    {"src_private_base", {kPrivateAperture}},
    {"src_private_limit", {kPrivateAperture | kApertureLimit}},
};

/// An inline float has the operand's own format, in the first element only. An integer operand gets f32 or f64.
U64 inline_float(double value, Type type) {
  // The hardware's 1/(2 pi) is one place below the nearest double.
  if (type.element_bits == 64) {
    return value > 0 && value < std::numbers::inv_pi ? 0x3fc45f306dc9c882 : std::bit_cast<U64>(value);
  }
  if (type.number == Float && type.element_bits == 16) return kF16.encode(value);
  const U32 single = std::bit_cast<U32>(static_cast<float>(value));
  return type.number == BFloat ? single >> 16 : single;
}

/// An inline integer is already sign-extended. A literal has 32 bits, which are the high half of an f64.
U64 integer_constant(const Instruction& instruction, I64 value, Type type) {
  if (type.element_bits != 64) return value;
  if (type.number == Signed) return static_cast<I32>(value);
  // Only the spelling tells a small literal from an inline integer.
  const bool is_literal = value > 64 || contains(instruction.text, " 0x") || contains(instruction.text, "(0x");
  return type.number == Float && is_literal ? static_cast<U64>(value) << 32 : value;
}

}  // namespace

const Operand& operand_at(const Instruction& instruction, std::size_t position) {
  if (position >= instruction.operands.size()) throw Malformed();
  return instruction.operands[position];
}

int register_at(const Instruction& instruction, std::size_t position, Operand::Kind kind, int count) {
  const Operand& operand = operand_at(instruction, position);
  if (operand.kind != kind || operand.count != count) throw Malformed();
  return operand.index;
}

Uniform uniform_at(const Instruction& instruction, std::size_t position, Type type) {
  const Operand& operand = operand_at(instruction, position);
  if (operand.kind == Operand::Kind::Integer) return {integer_constant(instruction, operand.integer, type)};
  if (operand.kind == Operand::Kind::Real) return {inline_float(operand.real, type)};
  for (const auto& [name, source] : kNamedSources) {
    if (operand.name == name) return source;
  }
  const int index = register_at(instruction, position, Operand::Kind::Scalar, type.dwords());
  return {.kind = Uniform::Kind::Register, .index = static_cast<U8>(index)};
}

}  // namespace cdnasim::alu
