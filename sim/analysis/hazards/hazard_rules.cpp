#include "sim/analysis/hazards/hazard_rules.h"

#include <algorithm>

#include "sim/support/text.h"

namespace cdnasim::check {
namespace {

constexpr int kWideStoreBytes = 12;

RegisterSet bits(int first, int count) { return ~RegisterSet{} >> (RegisterSet{}.size() - count) << first; }

const RegisterSet kVectors = bits(kFirstVectorBit, kVectorRegisters);
const RegisterSet kScalars = bits(0, kScalarRegisters);
const RegisterSet kExecMask = bits(kExec, 2);
const RegisterSet kVccMask = bits(kVcc, 2);

bool is_mfma(const InstructionFacts& facts) { return facts.timing.unit == Unit::Mfma; }
bool is_valu(const InstructionFacts& facts) { return facts.timing.unit == Unit::Valu; }
bool named(const InstructionFacts& facts, std::string_view prefix) {
  return facts.instruction->mnemonic.starts_with(prefix);
}
bool is_transcendental(const InstructionFacts& facts) {
  return facts.timing.kind == TimingKind::Transcendental || facts.timing.kind == TimingKind::Transcendental64;
}

RegisterSet operand(const InstructionFacts& facts, std::size_t position) {
  const auto& operands = facts.instruction->operands;
  return position < operands.size() ? registers_of(operands[position]) : RegisterSet{};
}

/// The registers of operands `first` to `last`.
RegisterSet operands(const InstructionFacts& facts, int first, int last) {
  RegisterSet registers;
  for (int position = first; position <= last; ++position) registers |= operand(facts, position);
  return registers;
}

/// A sparse MFMA accumulates in its destination; its fourth operand is an index.
RegisterSet accumulator(const InstructionFacts& mfma) { return operand(mfma, mfma.timing.mfma.sparse ? 0 : 3); }
RegisterSet factors(const InstructionFacts& mfma) {
  return operands(mfma, 1, mfma.timing.mfma.sparse ? 3 : 2) | operands(mfma, 4, 5);
}

/// The scalar sources of a vector instruction, without a carry or a select mask, which the hardware forwards.
RegisterSet constants(const InstructionFacts& valu) {
  const bool takes_mask = named(valu, "v_cndmask") || named(valu, "v_addc") || named(valu, "v_subb");
  const int last = static_cast<int>(valu.instruction->operands.size()) - (takes_mask ? 2 : 1);
  return operands(valu, valu.use.destinations, last) & kScalars;
}

bool is_wide_store(const InstructionFacts& facts) {
  return facts.timing.kind == TimingKind::Vmem && facts.use.data.count() * 4 >= kWideStoreBytes;
}

/// SDWA and op_sel can put a narrow result in the upper part of its register.
bool moves_result(const InstructionFacts& valu) {
  const Instruction& instruction = *valu.instruction;
  if (const Modifier* select = instruction.find_modifier("dst_sel")) return select->text != "DWORD";
  if (named(valu, "v_fma_mixhi")) return true;
  if (named(valu, "v_pk_") || named(valu, "v_fma_mix") || named(valu, "v_dot")) return false;
  const Modifier* select = instruction.find_modifier("op_sel");
  return select != nullptr && select->text.ends_with("1]");
}

/// "hwreg(HW_REG_MODE", or empty.
std::string_view hardware_register(const InstructionFacts& facts) {
  for (const Operand& candidate : facts.instruction->operands) {
    const std::string_view name = candidate.name;
    if (name.starts_with("hwreg")) return name.substr(0, name.find_first_of(",)"));
  }
  return {};
}

MatrixPipe pipe_of(const InstructionFacts& facts) {
  if (facts.timing.mfma.pipe == MfmaShape::Pipe::Xdl) return MatrixPipe::Xdl;
  return facts.timing.mfma.pipe == MfmaShape::Pipe::Sgemm ? MatrixPipe::Sgemm : MatrixPipe::Dgemm;
}

class Matcher {
 public:
  Matcher(const InstructionFacts& first, const RegisterSet& live, const InstructionFacts& second, Target target)
      : first_(first), second_(second), live_(live), target_(target) {}

  HazardMatch match() {
    if (is_mfma(first_)) after_mfma();
    if (is_valu(first_)) after_vector_result();
    if (is_valu(first_) && (live_ & kScalars).any()) after_scalar_result();
    if (first_.timing.unit == Unit::Salu) after_salu();
    if (is_wide_store(first_)) after_wide_store();
    return worst_;
  }

 private:
  void consider(Hazard hazard, const RegisterSet& registers) {
    if (registers.none()) return;
    const WaitStates states = wait_states(hazard, target_, pipe_of(first_), first_.timing.mfma.passes);
    if (states.required > worst_.states.required) worst_ = {hazard, states, registers};
  }

  Hazard accumulation() const {
    const MfmaShape& before = first_.timing.mfma;
    const MfmaShape& after = second_.timing.mfma;
    const bool same_registers = accumulator(second_) == first_.use.writes;
    if (same_registers && before.pipe == after.pipe) {
      if (before.double_rate != after.double_rate) return Hazard::MfmaToOtherRateChain;
      if (before.passes == after.passes || first_.instruction->mnemonic == second_.instruction->mnemonic) {
        return Hazard::MfmaChain;
      }
    }
    return after.pipe == MfmaShape::Pipe::Xdl ? Hazard::MfmaToXdlAccumulator : Hazard::MfmaToWideAccumulator;
  }

  void after_mfma() {
    if (is_mfma(second_)) {
      consider(accumulation(), live_ & accumulator(second_));
      consider(Hazard::MfmaToRead, live_ & factors(second_));
    } else if (is_valu(second_)) {
      consider(Hazard::MfmaToRead, live_ & second_.use.reads);
      consider(Hazard::MfmaToOverwrite, live_ & second_.use.writes);
      consider(Hazard::AccumulatorOverwritten, accumulator(first_) & second_.use.writes & kVectors);
    } else if (second_.is_memory()) {
      consider(Hazard::MfmaToMemory, live_ & (second_.use.address | second_.use.data));
    }
  }

  void after_vector_result() {
    const RegisterSet result = live_ & kVectors;
    const RegisterSet read = result & second_.use.reads;
    if (named(first_, "v_dot")) {
      const bool chained = first_.instruction->mnemonic == second_.instruction->mnemonic;
      consider(Hazard::DotToOther, chained ? result & operands(second_, 1, 2) : read);
      if (!chained && is_valu(second_)) consider(Hazard::DotToOther, result & second_.use.writes);
    }
    if (is_mfma(second_)) consider(Hazard::ValuToMfma, read);
    if (!is_valu(second_)) return;
    if (second_.instruction->form == Instruction::Form::Dpp) {
      consider(Hazard::ValuToDpp, result & operand(second_, second_.use.destinations));
    }
    if (named(second_, "v_permlane")) consider(Hazard::ValuToPermlane, read);
    if (named(second_, "v_readlane") || named(second_, "v_readfirstlane")) consider(Hazard::ValuToReadlane, read);
    const RegisterSet sources = result & operands(second_, second_.use.destinations, 4);
    if (is_transcendental(first_) && !is_transcendental(second_)) consider(Hazard::TranscendentalToValu, sources);
    if (moves_result(first_)) consider(Hazard::PartialResultToValu, sources);
  }

  void after_scalar_result() {
    const RegisterSet exec = live_ & kExecMask;
    if (second_.timing.unit == Unit::Vmem) {
      consider(Hazard::ScalarResultToMemory, live_ & kScalars & ~kExecMask & second_.use.reads);
    }
    if (is_mfma(second_)) consider(Hazard::ExecToMfma, exec);
    if (!is_valu(second_)) return;
    consider(Hazard::ScalarResultToValu, live_ & constants(second_));
    if (named(second_, "v_readlane") || named(second_, "v_writelane")) {
      consider(Hazard::ScalarResultToLaneSelect, live_ & operand(second_, 2));
    }
    if (contains(second_.instruction->mnemonic, "lane")) consider(Hazard::ExecToLaneAccess, exec);
    if (second_.instruction->form == Instruction::Form::Dpp) consider(Hazard::ExecToDpp, exec);
    if (named(second_, "v_div_fmas")) consider(Hazard::VccToDivFmas, live_ & kVccMask);
    for (const Operand& source : second_.instruction->operands) {
      if (source.name.ends_with("z")) consider(Hazard::MaskToZeroFlag, live_ & registers_of(source));
    }
  }

  void after_salu() {
    if (named(first_, "s_setreg") && hardware_register(first_) == hardware_register(second_)) {
      consider(Hazard::SetRegisterToUse, bits(kModeBit, 1));
    }
    const RegisterSet m0 = live_ & bits(kM0, 1) & second_.use.reads;
    if (second_.lds_role == LdsRole::Fill) {
      consider(named(second_, "buffer_") ? Hazard::M0ToBufferLoad : Hazard::M0ToUse, m0);
    } else if (second_.timing.unit == Unit::Lds || named(second_, "s_movrel") || named(second_, "s_sendmsg")) {
      consider(Hazard::M0ToUse, m0);
    }
  }

  void after_wide_store() {
    if (!is_valu(second_) && !is_mfma(second_)) return;
    const bool scalar_offset = contains(first_.instruction->mnemonic, "buffer_") &&
                               first_.instruction->operands.back().kind == Operand::Kind::Scalar;
    consider(scalar_offset ? Hazard::OffsetStoreDataOverwritten : Hazard::StoreDataOverwritten,
             first_.use.data & second_.use.writes);
  }

  const InstructionFacts& first_;
  const InstructionFacts& second_;
  const RegisterSet& live_;
  Target target_;
  HazardMatch worst_;
};

}  // namespace

int hazard_reach(const InstructionFacts& first, Target target) {
  const auto of = [&](Hazard hazard) {
    return wait_states(hazard, target, pipe_of(first), first.timing.mfma.passes).required;
  };
  if (is_mfma(first)) return std::max(of(Hazard::MfmaToRead), of(Hazard::MfmaToMemory));
  if (is_valu(first)) return of((first.use.writes & kScalars).any() ? Hazard::ExecToDpp : Hazard::DotToOther);
  if (is_wide_store(first)) return of(Hazard::StoreDataOverwritten);
  if (named(first, "s_setreg")) return of(Hazard::SetRegisterToUse);
  return first.use.writes[kM0] ? of(Hazard::M0ToUse) : 0;
}

HazardMatch match_hazard(const InstructionFacts& first, const RegisterSet& live, const InstructionFacts& second,
                         Target target) {
  return Matcher(first, live, second, target).match();
}

}  // namespace cdnasim::check
