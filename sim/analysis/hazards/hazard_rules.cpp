#include "sim/analysis/hazards/hazard_rules.h"

#include <algorithm>

#include "sim/isa/mnemonic.h"
#include "sim/support/text.h"

namespace cdnasim::check {
namespace {

constexpr int kWideStoreBytes = 12;

/// As far back as LLVM is sure to look, so that its own clauses pass.
constexpr InstructionIndex kClauseReach = 5;

/// These compute with the old value of their destination. Others that read it only keep part of it.
constexpr std::string_view kComputingWithDestination[] = {"v_mac_",   "v_fmac_",   "v_dot2c_", "v_dot4c_",
                                                          "v_dot8c_", "v_smfmac_", "v_swap",   "v_permlane"};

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

/// The registers that a vector instruction computes with.
RegisterSet inputs(const InstructionFacts& valu) {
  return operands(valu, in_family(valu.instruction->mnemonic, kComputingWithDestination) ? 0 : valu.use.destinations,
                  5);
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

bool is_packed(const InstructionFacts& valu) {
  return named(valu, "v_pk_") || named(valu, "v_fma_mix") || named(valu, "v_dot");
}

/// SDWA and op_sel can put a narrow result in the upper part of its register.
bool moves_result(const InstructionFacts& valu) {
  const Instruction& instruction = *valu.instruction;
  if (const Modifier* select = instruction.find_modifier("dst_sel")) return select->text != "DWORD";
  const Modifier* select = instruction.find_modifier("op_sel");
  return select != nullptr && !is_packed(valu) && select->text.ends_with("1]");
}

/// Conversions to 8 bits or fewer choose the byte to write with one more bit of op_sel.
bool places_bytes(const InstructionFacts& valu) {
  const std::string& name = valu.instruction->mnemonic;
  if (contains(name, "pk_fp4_")) return true;
  return (contains(name, "_fp8_") || contains(name, "_bf8_")) && (valu.instruction->modifier("op_sel") & 4) != 0;
}

/// LLVM keeps the first bit of op_sel_hi where other instructions have the op_sel of their destination.
bool seems_to_move_result(const InstructionFacts& valu) {
  return is_packed(valu) && (valu.instruction->modifier("op_sel_hi", named(valu, "v_pk_") ? 1 : 0) & 1) != 0;
}

bool writes_memory(const InstructionFacts& facts) {
  return facts.timing.memory.op != MemoryOp::Load || facts.timing.memory.to_lds;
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
  Matcher(const InstructionFacts& first, const RegisterSet& live, const InstructionFacts& second, int elapsed,
          Target target)
      : first_(first), second_(second), live_(live), elapsed_(elapsed), target_(target) {}

  HazardMatch match() {
    if (is_mfma(first_)) after_mfma();
    if (is_valu(first_)) after_vector_result();
    if (is_valu(first_) && (live_ & kScalars).any()) after_scalar_result();
    if (first_.timing.unit == Unit::Salu) after_salu();
    if (is_wide_store(first_)) after_wide_store();
    if (first_.is_memory() && is_dpp())
      consider(Hazard::LoadToDpp, live_ & kVectors & operands(second_, 0, 5), Basis::Llvm);
    return worst_;
  }

 private:
  void consider(Hazard hazard, const RegisterSet& registers, Basis basis = Basis::Both) {
    if (registers.none()) return;
    WaitStates states = wait_states(hazard, target_, pipe_of(first_), first_.timing.mfma.passes);
    if (basis != Basis::Both) states.certain = 0;
    const auto rank = [&](WaitStates one) { return std::pair(one.certain > elapsed_, one.required); };
    if (rank(states) > rank(worst_.states)) worst_ = {hazard, states, registers, basis};
  }

  bool is_dpp() const { return second_.instruction->form == Instruction::Form::Dpp; }

  void after_mfma_in_accumulator() {
    const MfmaShape& before = first_.timing.mfma;
    const MfmaShape& after = second_.timing.mfma;
    const RegisterSet read = live_ & accumulator(second_);
    const Hazard overlap =
        after.pipe == MfmaShape::Pipe::Xdl ? Hazard::MfmaToXdlAccumulator : Hazard::MfmaToWideAccumulator;
    if (accumulator(second_) != first_.use.writes) return consider(overlap, read);

    // LLVM takes any MFMA on the very same registers for the next link of a chain. The guide wants the same passes too.
    const bool same_opcode = first_.instruction->mnemonic == second_.instruction->mnemonic;
    if (same_opcode || before.pipe != MfmaShape::Pipe::Dgemm) consider(Hazard::MfmaChain, read);
    if (before.pipe == after.pipe && before.double_rate != after.double_rate) {
      consider(Hazard::MfmaToOtherRateChain, read, before.double_rate ? Basis::Both : Basis::Guide);
    } else if (!same_opcode && (before.pipe != after.pipe || before.passes != after.passes)) {
      consider(overlap, read, Basis::Guide);
    }
  }

  void after_mfma() {
    if (is_mfma(second_)) {
      after_mfma_in_accumulator();
      return consider(Hazard::MfmaToRead, live_ & factors(second_));
    }
    if (is_valu(second_)) {
      consider(Hazard::MfmaToRead, live_ & inputs(second_));
      consider(Hazard::LateF64Overwrite, live_ & second_.use.writes, Basis::Guide);
      if (is_dpp()) consider(Hazard::MfmaToRead, live_ & second_.use.writes, Basis::Llvm);
      if (named(second_, "v_fma_f64") || named(second_, "v_fmac_f64"))
        consider(Hazard::F64MfmaToFma, second_.use.writes, Basis::Llvm);
    } else if (second_.is_memory()) {
      consider(Hazard::MfmaToMemory, live_ & (second_.use.address | second_.use.data));
      consider(Hazard::MfmaToMemory, live_ & second_.use.reads, Basis::Llvm);
    }
    // A load's data arrives long after, and the guide asks nothing for it.
    const Basis basis = is_valu(second_) ? Basis::Both : Basis::Llvm;
    consider(Hazard::MfmaToOverwrite, live_ & second_.use.writes, basis);
    consider(Hazard::AccumulatorOverwritten, accumulator(first_) & second_.use.writes & kVectors, basis);
  }

  void after_dot_product(const RegisterSet& result) {
    const RegisterSet used = result & (second_.use.reads | second_.use.writes);
    if (is_mfma(second_)) return consider(Hazard::DotToOther, used, Basis::Guide);
    if (first_.instruction->mnemonic != second_.instruction->mnemonic) return consider(Hazard::DotToOther, used);
    consider(Hazard::DotToOther, result & operands(second_, 1, 2));
    // To LLVM, each encoding is an opcode of its own.
    if (first_.instruction->form != second_.instruction->form) consider(Hazard::DotToOther, used, Basis::Llvm);
  }

  /// Results that are not forwarded to the next instruction. LLVM counts a load into LDS as a vector instruction.
  void after_slow_result(const RegisterSet& result) {
    const RegisterSet read = result & second_.use.reads, written = result & second_.use.writes;
    const RegisterSet computed = second_.is_memory() ? RegisterSet{} : result & inputs(second_);
    if (is_transcendental(first_) && !is_transcendental(second_)) {
      consider(Hazard::TranscendentalToValu, computed);
      // LLVM does not know that this one reads its destination.
      consider(Hazard::TranscendentalToValu, read, named(second_, "v_pk_fmac") ? Basis::Guide : Basis::Llvm);
    }
    if (moves_result(first_)) consider(Hazard::PartialResultToValu, computed);
    if (moves_result(first_) || places_bytes(first_)) {
      consider(Hazard::PartialResultToValu, read, Basis::Llvm);
      consider(Hazard::PartialResultOverwritten, written, Basis::Llvm);
    }
    if (seems_to_move_result(first_)) consider(Hazard::PackedResultToValu, read | written, Basis::Llvm);
  }

  void after_vector_result() {
    const RegisterSet result = live_ & kVectors;
    const RegisterSet read = result & second_.use.reads;
    if (named(first_, "v_dot")) {
      after_dot_product(result);
    } else if (is_mfma(second_)) {
      consider(Hazard::ValuToMfma, read);
    }
    if (is_valu(second_) || is_mfma(second_) || second_.timing.memory.to_lds) after_slow_result(result);
    if (is_dpp()) {
      // Only the first source goes through the lane crossbar, and AITER's kernels leave no gap before the second.
      consider(Hazard::ValuToDpp, result & operand(second_, second_.use.destinations));
      consider(Hazard::ValuToDpp, result & inputs(second_), Basis::BothButUnheeded);
      consider(Hazard::ResultUnderDpp, result & second_.use.writes, Basis::Llvm);
    }
    if (named(second_, "v_permlane")) consider(Hazard::ValuToPermlane, read);
    if (named(second_, "v_readlane") || named(second_, "v_readfirstlane")) consider(Hazard::ValuToReadlane, read);
  }

  void after_scalar_result() {
    const RegisterSet exec = live_ & kExecMask;
    const RegisterSet read = live_ & kScalars & ~kExecMask & second_.use.reads;
    if (second_.timing.unit == Unit::Vmem) {
      consider(Hazard::ScalarResultToMemory, read);
      consider(Hazard::ExecToMemory, exec, Basis::Llvm);
    }
    if (is_mfma(second_)) consider(Hazard::ExecToMfma, exec);
    if (!is_valu(second_) && !is_mfma(second_)) return;
    consider(Hazard::ScalarResultToValu, live_ & constants(second_));
    consider(Hazard::ScalarResultToMask, live_ & kScalars & (read | inputs(second_)), Basis::Llvm);
    if (named(second_, "v_readlane") || named(second_, "v_writelane")) {
      consider(Hazard::ScalarResultToLaneSelect, live_ & operand(second_, 2));
    }
    if (named(second_, "v_permlane")) {
      // LLVM overlooks the longer encodings of a class test.
      const bool overlooked =
          contains(first_.instruction->mnemonic, "_class_") && first_.instruction->form != Instruction::Form::Plain;
      if (named(first_, "v_cmp")) consider(Hazard::ExecToLaneAccess, exec, overlooked ? Basis::Guide : Basis::Both);
    } else if (contains(second_.instruction->mnemonic, "lane")) {
      consider(Hazard::ExecToLaneAccess, exec);
    }
    if (is_dpp()) consider(Hazard::ExecToDpp, exec);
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
    if (second_.timing.memory.to_lds) {
      // The guide lists only global and scratch loads, and hipBLASLt's loops leave no gap before a buffer load.
      consider(Hazard::M0ToUse, m0, named(second_, "buffer_load") ? Basis::Llvm : Basis::Both);
    } else if (contains(second_.instruction->mnemonic, "_addtid") || named(second_, "s_movrel") ||
               named(second_, "s_sendmsg")) {
      consider(Hazard::M0ToUse, m0);
    } else if (named(second_, "ds_gws") || named(second_, "s_ttracedata")) {
      consider(Hazard::M0ToUse, m0, Basis::Llvm);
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
  int elapsed_;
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
  if (first.is_memory()) return of(Hazard::LoadToDpp);
  if (named(first, "s_setreg")) return of(Hazard::SetRegisterToUse);
  return first.use.writes[kM0] ? of(Hazard::M0ToUse) : 0;
}

HazardMatch match_hazard(const InstructionFacts& first, const RegisterSet& live, const InstructionFacts& second,
                         int elapsed, Target target) {
  return Matcher(first, live, second, elapsed, target).match();
}

std::pair<InstructionIndex, HazardMatch> match_clause(const std::vector<InstructionFacts>& facts,
                                                      InstructionIndex second, Target target) {
  const InstructionFacts& last = facts[second];
  if (last.timing.unit != Unit::Smem && last.timing.unit != Unit::Vmem) return {};
  RegisterSet loaded, reads = last.use.reads;
  for (InstructionIndex back = 1; back <= std::min(second, kClauseReach); ++back) {
    const InstructionIndex first = second - back;
    if (facts[first].timing.unit != last.timing.unit) break;
    loaded |= facts[first].use.writes;
    reads |= facts[first].use.reads;
    const RegisterSet registers = writes_memory(last) ? loaded : (loaded | last.use.writes) & reads;
    if (loaded.none() || registers.none()) continue;
    const Hazard hazard = writes_memory(last) ? Hazard::ClauseStoresAfterLoad : Hazard::ClauseOverwritesSource;
    return {first, {hazard, {.required = wait_states(hazard, target).required}, registers, Basis::Xnack}};
  }
  return {};
}

}  // namespace cdnasim::check
