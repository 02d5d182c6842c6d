#include "sim/tools/layout/lds_collector.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "model/lds/lds_banks.h"
#include "sim/support/error.h"
#include "sim/support/text.h"
#include "sim/tools/layout/search.h"

namespace cdnasim {
namespace {

constexpr std::size_t kMostRecent = 8192;
constexpr std::size_t kAccessesKept = 100'000;
constexpr std::size_t kLeastBinCapacity = 1024;

template <class Value>
std::uint64_t hash_of(const Value& value, std::size_t bytes = sizeof(Value)) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(&value), bytes});
}

std::uint64_t hash_of_access(InstructionIndex index, const LdsAccess& access, int addresses) {
  return hash_of(
      std::array<std::uint64_t, 3>{index, access.active, hash_of(access.addresses, addresses * sizeof(Lanes))});
}

bool loads_into_lds(const TimingClass& timing) { return timing.unit == Unit::Vmem && timing.memory.to_lds; }

}  // namespace

LdsAccess access_in_range(const Effects& effects, const LdsOpcode& opcode) {
  LdsAccess kept{};
  if (effects.shifted_lds.pattern != nullptr) {
    effects.shifted_lds.expand(opcode.addresses, kept);
    kept.limit = LdsAccess().limit;
    return kept;
  }
  const LdsAccess& access = effects.lds;
  for (int lane = 0; lane < kLanes; ++lane) {
    const bool inside =
        access.addresses[0][lane] < access.limit && (opcode.addresses < 2 || access.addresses[1][lane] < access.limit);
    if ((access.active >> lane & 1) == 0 || !inside) continue;
    kept.active |= LaneMask{1} << lane;
    for (int which = 0; which < opcode.addresses; ++which) kept.addresses[which][lane] = access.addresses[which][lane];
  }
  return kept;
}

LdsCollector::LdsCollector(const Machine& machine, const Program& program, const std::vector<TimingClass>& timing)
    : machine_(machine),
      program_(program),
      timing_(timing),
      bin_capacity_(std::max<std::size_t>(
          kAccessesKept / (1 + std::ranges::count(timing, Unit::Lds, &TimingClass::unit)), kLeastBinCapacity)),
      recent_(machine.device.xcds) {}

LdsUse LdsCollector::use_of(InstructionIndex index, const Effects& effects) const {
  const TimingClass& timing = timing_[index];
  LdsUse use{.opcode = timing.lds,
             .count = 0,
             .site = static_cast<int>(index),
             .slab = loads_into_lds(timing) || contains(program_.instructions[index].mnemonic, "addtid")};
  if (loads_into_lds(timing)) use.opcode = {.bytes = std::max<std::uint8_t>(timing.memory.bytes, 4)};
  use.access = access_in_range(effects, use.opcode);
  return use;
}

void LdsCollector::add(int xcd, InstructionIndex index, const Effects& effects) {
  if (effects.addresses_unknown) {
    throw InputError(fmt::format("{}: {}: its addresses are unknown; give its registers with --register",
                                 program_.where(index), program_.instructions[index].mnemonic));
  }
  Recent& recent = recent_.at(xcd);
  if (recent.uses.size() >= kMostRecent) merge(recent);
  const ShiftedLdsAccess& shifted = effects.shifted_lds;
  if (shifted.pattern == nullptr) {
    const LdsUse use = use_of(index, effects);
    recent.uses.try_emplace(hash_of_access(index, use.access, use.opcode.addresses), use).first->second.count += 1;
    return;
  }
  // A pattern stays where it is, so an access that was seen before is known without a look at its lanes.
  const std::uint64_t key = hash_of(std::array<std::uint64_t, 4>{
      index, reinterpret_cast<std::uintptr_t>(shifted.pattern), shifted.shifts[0], shifted.shifts[1]});
  auto found = recent.uses.find(key);
  if (found == recent.uses.end()) found = recent.uses.emplace(key, use_of(index, effects)).first;
  found->second.count += 1;
}

double LdsCollector::lost_by(const LdsUse& use) const {
  return lost_cycles(machine_, use, {}).value_or(LostCycles{}).total();
}

void LdsCollector::merge(Recent& recent) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, use] : recent.uses) {
    if (use.access.active == 0) continue;
    if (!use.slab && !addresses_memory(program_.instructions[use.site].mnemonic, use.opcode)) {
      permute_conflicts_ += std::llround(use.count) * lds_cost(machine_, use.opcode, use.access).conflict_cycles;
      continue;
    }
    const double lost = lost_by(use);
    Bin& bin = bins_[{use.site, lost > 0}];
    bin.weight += lost > 0 ? lost : use.count;
    const auto [entry, added] = bin.kept.try_emplace(hash_of_access(use.site, use.access, use.opcode.addresses), use);
    if (!added) entry->second.count += use.count;
    if (bin.kept.size() <= bin_capacity_) continue;
    bin.kept.erase(std::prev(bin.kept.end()));
    bin.thinned = true;
  }
  recent.uses.clear();
}

LdsCollector::Collected LdsCollector::finish() {
  for (Recent& recent : recent_) merge(recent);
  Collected collected{.permute_conflicts = permute_conflicts_};
  for (const auto& [place, bin] : bins_) {
    double kept_weight = 0;
    for (const auto& [hash, use] : bin.kept) kept_weight += place.second ? lost_by(use) : use.count;
    for (const auto& [hash, use] : bin.kept) collected.uses.emplace_back(use).count *= bin.weight / kept_weight;
    collected.thinned |= bin.thinned;
  }
  bins_.clear();
  return collected;
}

}  // namespace cdnasim
