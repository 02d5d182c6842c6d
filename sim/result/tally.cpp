#include "sim/result/tally.h"

#include <algorithm>
#include <numeric>

namespace cdnasim {
namespace {

constexpr std::size_t kMostSpans = 125'000;

void add(InstructionStats& total, const InstructionStats& part) {
  total.executions += part.executions;
  total.taken += part.taken;
  total.cycles += part.cycles;
  total.busy_cycles += part.busy_cycles;
  total.lds_conflict_cycles += part.lds_conflict_cycles;
  total.lds_unaligned_cycles += part.lds_unaligned_cycles;
  total.unknown_addresses += part.unknown_addresses;
  total.lines += part.lines;
  total.idle_lanes += part.idle_lanes;
}

}  // namespace

/// An access whose addresses are unknown is taken to have no conflicts.
LdsCost Tally::add_lds_without_addresses(const Machine& machine, InstructionIndex instruction, const LdsOpcode& opcode,
                                         LdsCostCache& costs) {
  static const LdsAccess kIdle{.addresses = {Lanes{}, Lanes{{4}}}};
  const bool swizzle = opcode.addresses == 0;
  const LdsCost cost = swizzle ? LdsCost{.bank_cycles = machine.core.lds.swizzle} : costs.cost(opcode, kIdle);
  instructions[instruction].unknown_addresses += swizzle ? 0 : 1;
  lds_bank_cycles += cost.bank_cycles;
  return cost;
}

LdsCost Tally::add_lds_by_lanes(const Machine& machine, Site site, const LdsOpcode& opcode, Effects& effects,
                                LdsCostCache& costs) {
  if (opcode.addresses == 0 || effects.addresses_unknown)
    return add_lds_without_addresses(machine, site.instruction, opcode, costs);
  ShiftedLdsAccess& shifted = effects.shifted_lds;
  if (shifted.pattern != nullptr) shifted.expand(opcode.addresses, effects.lds);
  shifted.pattern = nullptr;
  const LdsCost cost = costs.cost(opcode, effects.lds);
  if (const Worst rank = rank_of(site, cost); rank.beats(worst[site.instruction])) {
    if (opcode.addresses < 2) effects.lds.addresses[1] = {};
    note_worst(rank, {site.instruction, site.workgroup, site.wave, effects.lds});
  }
  return count_lds(site.instruction, cost);
}

void Tally::note_worst(Worst rank, const WorstLdsAccess& access) {
  Worst& known = worst[access.instruction];
  rank.index = known.lost_cycles < 0 ? worst_lds.size() : known.index;
  if (rank.index == worst_lds.size()) worst_lds.emplace_back();
  worst_lds[rank.index] = access;
  known = rank;
}

void Tally::add_workgroup(const StartedWorkgroup& workgroup, Cycle end) {
  ++workgroups;
  waves += std::ssize(workgroup.waves);
  ++workgroups_by_cycles[end - workgroup.begin];
  if (spans.size() == kMostSpans) return;
  spans.push_back({workgroup.number, workgroup.placement.xcd, workgroup.placement.cu, workgroup.begin, end});
  for (const StartedWorkgroup::Wave& wave : workgroup.waves) spans.back().instructions += wave.executed;
}

void Tally::add_barrier(InstructionIndex barrier, int last_wave, std::span<const std::int64_t> lengths) {
  BarrierStats& stats = barriers[barrier];
  stats.last.resize(lengths.size());
  ++stats.last[last_wave];
  stats.most_instructions += std::ranges::max(lengths);
  stats.all_instructions += std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0});
}

void Tally::add_instructions(const Tally& other) {
  for (InstructionIndex index = 0; index < instructions.size(); ++index) {
    add(instructions[index], other.instructions[index]);
    for (const WaitEdge& edge : other.waits[index]) add_wait(edge.wait, edge.producer, edge.cycles);
    if (const Worst& theirs = other.worst[index]; theirs.beats(worst[index]))
      note_worst(theirs, other.worst_lds[theirs.index]);
  }
  for (const auto& [barrier, theirs] : other.barriers) {
    BarrierStats& stats = barriers[barrier];
    stats.instruction = barrier;
    stats.last.resize(theirs.last.size());
    std::ranges::transform(stats.last, theirs.last, stats.last.begin(), std::plus());
    stats.most_instructions += theirs.most_instructions;
    stats.all_instructions += theirs.all_instructions;
  }
}

std::vector<WorstLdsAccess> Tally::worst_lds_in_order() const {
  std::vector<WorstLdsAccess> ordered;
  for (const Worst& known : worst) {
    if (known.lost_cycles >= 0) ordered.push_back(worst_lds[known.index]);
  }
  return ordered;
}

}  // namespace cdnasim
