// Resolves the operands and modifiers of every vector encoding: VOP1, VOP2, VOPC, VOP3, VOP3P, SDWA and DPP.
#include <string_view>
#include <utility>

#include "sim/exec/alu/families.h"
#include "sim/exec/alu/vector_instruction.h"
#include "sim/exec/alu/vector_table.h"

namespace cdnasim::alu {
namespace {

using enum Type::Number;

constexpr Field byte_field(I64 number) { return {static_cast<U8>(8 * (number & 3)), 8}; }
constexpr Field half_field(I64 number) { return {static_cast<U8>(16 * (number & 1)), 16}; }

constexpr std::pair<std::string_view, Field> kSdwaFields[] = {
    {"BYTE_0", byte_field(0)}, {"BYTE_1", byte_field(1)}, {"BYTE_2", byte_field(2)},
    {"BYTE_3", byte_field(3)}, {"WORD_0", half_field(0)}, {"WORD_1", half_field(1)},
};

std::string_view modifier_text(const Instruction& instruction, std::string_view name) {
  const Modifier* modifier = instruction.find_modifier(name);
  return modifier != nullptr ? modifier->text : std::string_view();
}

Field sdwa_field(const Instruction& instruction, std::string_view modifier) {
  for (const auto& [name, field] : kSdwaFields) {
    if (modifier_text(instruction, modifier) == name) return field;
  }
  return {};
}

class VectorBinder {
 public:
  VectorBinder(const Instruction& instruction, const VectorOperation& operation)
      : instruction_(instruction), operation_(operation), op_sel_(instruction.modifier("op_sel")) {}

  VectorInstruction bind(Target target) {
    bound_.operation = &operation_;
    bound_.context = {.control = control(), .clamp = instruction_.has("clamp"), .fnuz = traits_of(target).fnuz_fp8};
    const bool saturates = bound_.context.clamp && operation_.saturating_kernel != nullptr;
    bound_.kernel = saturates ? operation_.saturating_kernel : operation_.kernel;
    bound_.output_exponent = instruction_.has("div") ? -1 : std::min<I64>(instruction_.modifier("mul") / 2, 2);
    if (instruction_.form == Instruction::Form::Dpp) bound_.dpp.emplace(instruction_);
    bind_destinations();
    bind_sources();
    bind_result_field();
    choose_path();
    return bound_;
  }

 private:
  bool list_has(std::string_view modifier, int source, I64 absent = 0) const {
    return (instruction_.modifier(modifier, absent) >> source & 1) != 0;
  }

  U32 control() const {
    return instruction_.modifier(operation_.is(kMixed) ? "op_sel_hi" : "bitop3", operation_.control);
  }

  void bind_destinations() {
    Type result = operation_.result;
    if (operation_.is(kPacked)) result.elements = 2;
    bound_.result_dwords = result.dwords();
    if (result.number != None) {
      bound_.destination = register_at(instruction_, first_source_++, Operand::Kind::Vector, result.dwords());
    }
    if (operation_.sets_flags) {
      bound_.flag_destination = register_at(instruction_, first_source_++, Operand::Kind::Scalar, 2);
    }
    bound_.writes_exec = operation_.is(kWritesExec);
  }

  void bind_sources() {
    bound_.source_count = operation_.source_count();
    for (int i = 0; i < bound_.source_count; ++i) {
      if (operation_.is(kPacked | kPicksDwords)) {
        bound_.sources[0][i] = packed_source(i, list_has("op_sel", i), list_has("neg_lo", i));
        bound_.sources[1][i] = packed_source(i, list_has("op_sel_hi", i, -1), list_has("neg_hi", i));
      } else {
        bound_.sources[0][i] = single_source(i);
      }
    }
  }

  /// A last source that is not printed is VCC if it is a mask, and otherwise the destination.
  Source locate(int i, Type type) const {
    Source source{.slot = static_cast<Slot>(i), .dwords = static_cast<U8>(type.dwords()), .type = type};
    std::size_t position = first_source_ + i;
    const bool is_implied = i + 1 == bound_.source_count && position == instruction_.operands.size();
    if (type.number == Flag) {
      source.kind = Source::Kind::Mask;
      source.uniform =
          is_implied ? Uniform{0, Uniform::Kind::Register, kVcc} : uniform_at(instruction_, position, type);
      return source;
    }
    if (is_implied) {
      position = 0;
      source.slot = Slot::Destination;
    }
    const Operand& operand = operand_at(instruction_, position);
    if (operand.kind == Operand::Kind::Vector || type.dwords() > 2) {
      source.kind = Source::Kind::Vector;
      source.index = register_at(instruction_, position, Operand::Kind::Vector, type.dwords());
    } else {
      source.uniform = uniform_at(instruction_, position, type);
    }
    source.cleared = operand.abs ? sign_bit(type) : 0;
    source.flipped = operand.neg ? sign_bit(type) : 0;
    source.field.sign_extended = operand.sext;
    return source;
  }

  static U32 sign_bit(Type type) { return 1U << (type.element_bits - 1) % 32; }

  Source single_source(int i) const {
    const Type type = operation_.is(kMixed) && list_has("op_sel_hi", i) ? F16::kType : operation_.sources[i];
    Source source = locate(i, type);
    if (instruction_.form == Instruction::Form::Sdwa && i < 2 && type.dwords() == 1) {
      const Field field = sdwa_field(instruction_, i == 0 ? "src0_sel" : "src1_sel");
      source.field = {field.offset, field.width, source.field.sign_extended};
    } else if (type.bits() == 8 && op_sel_ % 4 != 0) {
      source.field = byte_field(op_sel_);
    } else if (type.bits() == 16 && list_has("op_sel", i)) {
      source.field = half_field(1);
    }
    // The float dot products negate the halves of a source one by one.
    if (type.is_float() && list_has("neg_lo", i)) source.flipped ^= sign_bit(type);
    if (type.is_float() && type.elements == 2 && list_has("neg_hi", i)) source.flipped ^= sign_bit(type) << 16;
    return source;
  }

  Source packed_source(int i, bool high, bool negated) const {
    const Type element = operation_.sources[i];
    Source source = locate(i, {element.number, element.element_bits, 2});
    source.type = element;
    source.dwords = 1;
    if (negated) source.flipped ^= sign_bit(element);
    if (high && element.element_bits == 16) {
      source.field = half_field(1);
    } else if (high) {
      ++source.index;
      ++source.uniform.index;
      source.uniform.constant >>= 32;
    }
    return source;
  }

  void bind_result_field() {
    if (bound_.result_dwords != 1 || operation_.is(kPacked)) return;
    if (instruction_.form == Instruction::Form::Sdwa) {
      const std::string_view unused = modifier_text(instruction_, "dst_unused");
      bound_.result_field = sdwa_field(instruction_, "dst_sel");
      bound_.result_field.sign_extended = unused == "UNUSED_SEXT";
      bound_.preserves = unused == "UNUSED_PRESERVE";
    } else if (operation_.is(kPreserves)) {
      // In op_sel the destination follows the sources, but a byte is always chosen by entries 2 and 3.
      const bool high = operation_.is(kMixed) ? operation_.is(kHighHalf) : list_has("op_sel", bound_.source_count);
      bound_.result_field = operation_.result.bits() == 8 ? byte_field(op_sel_ >> 2) : half_field(high ? 1 : 0);
      bound_.preserves = true;
    }
  }

  void choose_path() {
    bound_.is_plain = !operation_.is(kPacked | kFlushesDenormals | kRoundsTowardZero) && !bound_.dpp &&
                      bound_.output_exponent == 0 && !(bound_.context.clamp && operation_.result.is_float()) &&
                      bound_.result_field.is_whole() && bound_.result_dwords <= 2;
    bound_.mode_bits = kGprIndexing;
    if (const Type result = operation_.result; result.is_float()) {
      bound_.mode_bits |= 3 << rounding_shift(result) | output_denormals_bit(result);
    }
    for (const Source& source : bound_.sources[0]) {
      if (source.is_modified()) bound_.is_plain = false;
      if (source.type.is_float()) bound_.mode_bits |= input_denormals_bit(source.type);
    }
  }

  const Instruction& instruction_;
  const VectorOperation& operation_;
  I64 op_sel_;
  std::size_t first_source_ = 0;
  VectorInstruction bound_;
};

}  // namespace

Computation bind_lanewise(const Instruction& instruction, Target target) {
  const VectorOperation* operation = VectorTable::find(instruction.mnemonic);
  if (operation == nullptr) return {};
  return VectorBinder(instruction, *operation).bind(target);
}

}  // namespace cdnasim::alu
