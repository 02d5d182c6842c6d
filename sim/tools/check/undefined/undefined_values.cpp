#include "sim/tools/check/undefined/undefined_values.h"

#include <bit>

#include "sim/exec/alu/mode.h"
#include "sim/exec/registers/lanes.h"
#include "sim/exec/slice/slice.h"
#include "sim/exec/start/launch_fit.h"
#include "sim/support/text.h"

namespace cdnasim::check {
namespace {

RegisterSet unset_at_start(const Program& program, const std::vector<InstructionFacts>& facts) {
  const KernelDescriptor& descriptor = program.descriptor;
  RegisterSet unset;
  for (const InstructionFacts& instruction : facts) unset |= instruction.use.reads;
  const auto given =
      descriptor.user_sgprs + std::ranges::count(descriptor.workgroup_id, true) + (descriptor.workgroup_info ? 1 : 0);
  for (int bit = 0; bit <= kFirstVectorBit; ++bit) unset[bit] = unset[bit] && bit >= given && bit < kFlatScratch;
  return unset.reset(kSccBit).reset(kModeBit);
}

/// Lanes of a transposing read mix in groups of 16, so only a group that is all undefined stays so.
LaneMask whole_groups(LaneMask lanes) {
  LaneMask whole = 0;
  for (LaneMask group = 0xFFFF; group != 0; group <<= 16) whole |= (lanes & group) == group ? group : 0;
  return whole;
}

/// With GPR indexing, M0 holds a distance, and says which operands it moves. Compilers only copy in this way.
void move_by_index(UndefinedRegisters& registers, InstructionIndex index, const FlowRule& rule,
                   const WaveState& state) {
  const std::uint32_t m0 = state.scalars[kM0];
  const auto moved = [&](int bit, int slot) {
    return (m0 >> (12 + slot) & 1) != 0 && is_vector_bit(bit) ? bit + static_cast<int>(m0 & 0xFF) : bit;
  };
  const bool copies = rule.copies && rule.sources[0].count > 0;
  for (int dword = 0; dword < rule.result.count; ++dword) {
    const int from = copies ? moved(rule.sources[0].first + dword, 0) : 0, to = moved(rule.result.first + dword, 3);
    if (is_vector_bit(to) && from < kSccBit)
      registers.assign(to, state.exec(), copies ? registers.lanes(from) : 0, registers.origin(from, index));
  }
}

}  // namespace

FlowModel::FlowModel(const Program& program, const std::vector<InstructionFacts>& all_facts, bool by_abi)
    : facts(all_facts),
      scratch_bytes(scratch_bytes_of(program.descriptor)),
      indexes_registers(cdnasim::indexes_registers(program)) {
  std::ranges::transform(facts, std::back_inserter(rules), flow_rule);
  const auto writes_unnamed = [](const Instruction& one) { return one.mnemonic.starts_with("s_movreld"); };
  if (by_abi && !indexes_registers && std::ranges::none_of(program.instructions, writes_unnamed))
    unset = unset_at_start(program, facts);
}

int stored_register(const InstructionFacts& facts, int address) {
  const Instruction& store = *facts.instruction;
  if (facts.timing.unit != Unit::Lds)
    return *std::ranges::find_if(facts.reads, [&](int bit) { return facts.use.data[bit]; });
  const std::size_t first = facts.use.destinations + (contains(store.mnemonic, "addtid") ? 0 : 1);
  return flow_operand(store.operands[std::min(first + address, store.operands.size() - 1)]).first;
}

UndefinedValues::UndefinedValues(const FlowModel& model, int waves, std::uint32_t lds_bytes, UnwrittenReads& unwritten)
    : model_(model),
      unwritten_(unwritten),
      waves_(waves, UndefinedRegisters(model.unset)),
      lds_(Origin::Source::Lds, lds_bytes),
      scratch_(waves) {}

std::optional<UndefinedUse> UndefinedValues::before(int wave, InstructionIndex index, const WaveState& state,
                                                    Computed computed) {
  const InstructionFacts& facts = model_.facts[index];
  UndefinedRegisters& registers = waves_[wave];
  if (!facts.is_memory()) {
    if (!model_.indexes_registers || (state.mode & alu::kGprIndexing) == 0 || facts.timing.unit != Unit::Valu)
      return registers.execute(index, facts, model_.rules[index], state, computed);
    move_by_index(registers, index, model_.rules[index], state);
    return std::nullopt;
  }
  // Reading LDS cannot fault, so compilers do it ahead of the test that guards it. after() spoils the result.
  if (facts.timing.unit == Unit::Lds && (facts.lds_role == LdsRole::Read || facts.lds_role == LdsRole::None))
    return std::nullopt;
  const LaneMask active = facts.timing.unit == Unit::Smem ? kAllLanes : state.exec();
  for (const int bit : facts.reads) {
    const LaneMask lanes = registers.lanes(bit) & active;
    if (lanes != 0 && facts.use.address[bit])
      return UndefinedUse{registers.origin(bit, index), UndefinedUse::Sink::Address, std::countr_zero(lanes)};
  }
  return std::nullopt;
}

std::optional<UndefinedUse> UndefinedValues::after(int wave, InstructionIndex index, LaneMask lanes,
                                                   const LdsAccess& lds, const ReachedMemory& reached,
                                                   const PastEnd& past_end) {
  index_ = index;
  facts_ = &model_.facts[index];
  registers_ = &waves_[wave];
  results_.fill(0);
  const TimingClass& timing = facts_->timing;
  const int results = std::min<int>(facts_->writes.size(), results_.size());

  const std::optional<UndefinedUse> use = reached.global.lanes != 0 && facts_->use.data.any()
                                              ? send(timing.unit == Unit::Smem ? 1 : reached.global.lanes)
                                              : std::nullopt;
  for (int dword = 0; dword < results; ++dword) {
    const LaneMask past = timing.unit == Unit::Smem ? past_end[0] >> dword & 1 : past_end[dword % past_end.size()];
    receive(dword, past, {.reader = index, .source = Origin::Source::PastBuffer});
  }
  if (reached.scratch.lanes != 0) move_in_scratch(wave, reached.scratch);
  if (facts_->lds_role == LdsRole::Fill) {
    fill(lds, past_end);
  } else if (facts_->lds_role != LdsRole::None && lds.limit != kNoLdsAccess) {
    for (int part = 0; part < timing.lds.addresses; ++part)
      move({lds_, lds.addresses[part], lds.active, timing.lds.bytes, part});
  } else if (timing.unit == Unit::Lds && facts_->use.data.any() && results == 1) {
    exchange(lds);
  }

  for (const int bit : facts_->reads) {
    const LaneMask astray = timing.unit == Unit::Lds ? registers_->lanes(bit) & lanes : 0;
    for (int dword = 0; astray != 0 && facts_->use.address[bit] && dword < results; ++dword)
      receive(dword, astray, registers_->origin(bit, index));
  }
  for (int dword = 0; dword < results; ++dword) {
    LaneMask undefined = results_[dword];
    if (timing.unit == Unit::Lds && facts_->lds_role == LdsRole::Read && !facts_->lane_wise)
      undefined = whole_groups(undefined);
    registers_->assign(facts_->writes[dword], timing.unit == Unit::Smem ? kAllLanes : lanes, undefined,
                       result_origins_[dword]);
  }
  return use;
}

void UndefinedValues::receive(int dword, LaneMask lanes, const Origin& origin) {
  if (lanes == 0) return;
  results_[dword] |= lanes;
  result_origins_[dword] = origin;
}

std::optional<UndefinedUse> UndefinedValues::send(LaneMask lanes) const {
  std::optional<UndefinedUse> use;
  bool only_copied = true, in_every_lane = true;
  LaneMask all_undefined = lanes;
  for (const int bit : facts_->reads) {
    if (!facts_->use.data[bit]) continue;
    const LaneMask undefined = registers_->lanes(bit) & lanes;
    all_undefined &= undefined;
    if (undefined == 0) continue;
    const Origin origin = registers_->origin(bit, index_);
    only_copied &= !origin.computed && origin.source < Origin::Source::PastLds;
    in_every_lane &= undefined == lanes;
    if (!use || origin.in_memory()) use = {origin, UndefinedUse::Sink::Output, std::countr_zero(undefined)};
  }
  if (!use || !only_copied || all_undefined != 0) return use;
  if (!use->origin.in_memory()) return in_every_lane ? std::nullopt : use;
  use->sink = UndefinedUse::Sink::Padding;
  return use;
}

void UndefinedValues::move_in_scratch(int wave, const ReachedLanes& scratch) {
  if (!scratch_[wave]) scratch_[wave].emplace(Origin::Source::Scratch, std::size_t{model_.scratch_bytes} * kLanes);
  Lanes addresses;
  for (int lane = 0; lane < kLanes; ++lane) addresses[lane] = scratch.addresses[lane] + lane * model_.scratch_bytes;
  move({*scratch_[wave], addresses, scratch.lanes, scratch.bytes[0]});
}

void UndefinedValues::move(const Place& place) {
  const bool in_ds = facts_->timing.unit == Unit::Lds;
  const bool updates = in_ds ? facts_->lds_role == LdsRole::Atomic : facts_->timing.memory.op == MemoryOp::Atomic;
  if (updates) return update(place);
  const bool stores = in_ds ? facts_->lds_role == LdsRole::Write : facts_->timing.memory.op == MemoryOp::Store;
  stores ? store(place) : load(place);
}

void UndefinedValues::load(const Place& place) {
  const int dwords = divide_up(place.bytes, 4);
  std::optional<std::uint64_t> unwritten;
  for_each_lane(place.memory.undefined_lanes(place.addresses, place.lanes, place.bytes), [&](int lane) {
    for (int dword = 0; dword < dwords; ++dword) {
      const std::uint64_t address = std::uint64_t{place.addresses[lane]} + 4 * dword;
      const std::optional<Origin> origin = place.memory.origin(address, std::min(place.bytes, 4), index_);
      if (!origin) continue;
      receive(place.part * dwords + dword, lane_bit(lane), *origin);
      if (origin->reader == index_ && !unwritten)
        unwritten = &place.memory == &lds_ ? address : address % model_.scratch_bytes;
    }
  });
  if (unwritten) unwritten_[index_] = *unwritten;
}

void UndefinedValues::store(const Place& place) {
  place.memory.define(place.addresses, place.lanes, place.bytes);
  const int first = stored_register(*facts_, place.part);
  for (int dword = 0; 4 * dword < place.bytes; ++dword) {
    for_each_lane(registers_->lanes(first + dword) & place.lanes, [&](int lane) {
      place.memory.spoil(std::uint64_t{place.addresses[lane]} + 4 * dword, std::min(place.bytes, 4),
                         registers_->origin(first + dword, index_));
    });
  }
}

void UndefinedValues::update(const Place& place) {
  load(place);
  const std::string& name = facts_->instruction->mnemonic;
  if (contains(name, "wrxchg") || contains(name, "_swap")) return store(place);
  const int first = stored_register(*facts_, 0);
  for (int dword = 0; 4 * dword < place.bytes; ++dword) {
    for_each_lane((results_[dword] | registers_->lanes(first + dword)) & place.lanes, [&](int lane) {
      Origin origin =
          has_lane(results_[dword], lane) ? result_origins_[dword] : registers_->origin(first + dword, index_);
      origin.computed = true;
      place.memory.spoil(std::uint64_t{place.addresses[lane]} + 4 * dword, 4, origin);
    });
  }
}

void UndefinedValues::fill(const LdsAccess& lds, const PastEnd& past_end) {
  const int bytes = std::max<int>(facts_->timing.memory.bytes, 4);
  if (lds.limit != kNoLdsAccess) lds_.define(lds.addresses[0], lds.active, bytes);
  for (int dword = 0; 4 * dword < bytes; ++dword) {
    for_each_lane(past_end[dword], [&](int lane) {
      lds_.spoil(lds.addresses[0][lane] + 4 * dword, 4, {.reader = index_, .source = Origin::Source::PastBuffer});
    });
  }
}

void UndefinedValues::exchange(const LdsAccess& lds) {
  const int bit = flow_operand(facts_->instruction->operands.back()).first;
  const LaneMask undefined = registers_->lanes(bit) & lds.active;
  if (undefined == 0) return;
  const bool pushes = facts_->instruction->mnemonic == "ds_permute_b32";
  for_each_lane(lds.active, [&](int lane) {
    const int partner = static_cast<int>(lds.addresses[0][lane] / 4 % kLanes);
    if (has_lane(undefined, pushes ? lane : partner))
      receive(0, lane_bit(pushes ? partner : lane), registers_->origin(bit, index_));
  });
}

}  // namespace cdnasim::check
