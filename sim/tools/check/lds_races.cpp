#include "sim/tools/check/lds_races.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/support/hash.h"
#include "sim/support/text.h"

namespace cdnasim::check {
namespace {

constexpr std::size_t kMaxClashesOfPair = 1024;

Role role_in_lds(LdsRole role) {
  if (role == LdsRole::Read) return Role::Read;
  return role == LdsRole::Atomic ? Role::Atomic : Role::Write;
}

/// Loads from the same address are taken to bring the same bytes, and loads from others different ones.
std::array<StoredByte, 16> marks_of_load(const ReachedLanes& source, int lane) {
  std::array<StoredByte, 16> marks{};
  if (has_lane(source.lanes, lane)) marks.fill(0x8000 | hash_bits(source.addresses[lane], 15));
  return marks;
}

}  // namespace

void LdsRaces::access(const IssuedAccess& issued, const LdsAccess& where) {
  const InstructionFacts& facts = issued.facts;
  const bool fills = facts.lds_role == LdsRole::Fill;
  const std::uint32_t bytes = fills ? std::max<int>(facts.timing.memory.bytes, 4) : facts.timing.lds.bytes;
  const Role role = role_in_lds(facts.lds_role);
  current_ = shadow_.begin(ordering_.accessor(issued.by.wave, issued.number, role, pass_.may_poll), *this);

  const bool two = !fills && facts.timing.lds.addresses == 2 &&
                   (issued.unused != nullptr || where.addresses[0][0] != where.addresses[1][0]);
  for (int part = 0; part < (two ? 2 : 1); ++part) {
    const Lanes& addresses = where.addresses[part];
    const LaneMask lanes = lanes_inside(issued, addresses, where.active, bytes);
    if (issued.unused != nullptr) {
      touch_used(shadow_, addresses, lanes, std::span(*issued.unused).subspan(part * divide_up(bytes, 4U)), 4,
                 [bytes](int) { return bytes; });
    } else if (role == Role::Write && pass_.plan.values) {
      touch_values(issued, part, addresses, lanes, bytes);
    } else if (lanes == kAllLanes && addresses.back() != addresses.front() + (kLanes - 1) * bytes) {
      shadow_.touch_each(addresses, bytes);
    } else {
      touch_lanes(shadow_, addresses, lanes, [bytes](int) { return bytes; });
    }
  }

  for (const Shadow::Clash& clash : shadow_.clashes()) {
    if (clash.earlier == current_ && !issued.data_known) continue;
    const Accessor& earlier = shadow_.accessor(clash.earlier);
    auto& known = found_[{earlier.instruction, issued.by.instruction}];
    if (known.size() == kMaxClashesOfPair) continue;
    known.push_back({clash, current_, deadline_for(earlier, shadow_.accessor(current_))});
    if (clash.earlier == current_)
      known.back().update =
          pass_.update_by(issued.by.instruction, shadow_, repeat_last_address(where.addresses[0], where.active));
  }
  // A plain read that turns out to be no poll is reported, so what it seems to order need not be.
  if (issued.steers && (role == Role::Atomic || !shadow_.clashes().empty())) {
    for (Handover& handover : shadow_.handovers(pass_.joiner)) {
      ordering_.acquire(issued.by.wave, issued.number, std::move(handover));
      pass_.outcome.handed_over = true;
    }
  }
}

LaneMask LdsRaces::lanes_inside(const IssuedAccess& issued, const Lanes& addresses, LaneMask active,
                                std::uint32_t bytes) {
  const std::uint32_t end = allocated_ < bytes ? 0 : allocated_ - bytes + 1;
  int strays = 0;
  for (const std::uint32_t address : addresses) strays += address >= end ? 1 : 0;
  LaneMask outside = 0;
  for_each_lane(strays > 0 ? active : 0, [&](int lane) { outside |= addresses[lane] >= end ? lane_bit(lane) : 0; });
  auto& known = pass_.outcome.defects.strays;
  if (outside != 0 && !known.contains(issued.by.instruction)) {
    const int lane = std::countr_zero(outside);
    known[issued.by.instruction] = {
        .witness = issued.by,
        .space = Stray::Space::Lds,
        .lane = lane,
        .writes = issued.facts.lds_role != LdsRole::Read,
        .place =
            fmt::format("LDS bytes {}-{}, but {} bytes are allocated", static_cast<std::int32_t>(addresses[lane]),
                        std::int64_t{static_cast<std::int32_t>(addresses[lane])} + bytes - 1, with_commas(allocated_))};
  }
  return active & ~outside;
}

void LdsRaces::touch_values(const IssuedAccess& issued, int part, const Lanes& addresses, LaneMask lanes, int bytes) {
  const bool loaded = issued.facts.lds_role == LdsRole::Fill && issued.data_known;
  for_each_lane(lanes, [&](int lane) {
    const auto values = loaded ? marks_of_load(pass_.reached.global, lane) : issued.stored(part, lane, bytes);
    shadow_.touch(addresses[lane], std::span(values).first(bytes));
  });
}

Moment LdsRaces::deadline_for(const Accessor& earlier, const Accessor& later) {
  const WaveHistory& owner = waves_[earlier.wave];
  if (earlier.wave == later.wave) return owner.now();
  const std::uint32_t epoch = operation(later).epoch;
  return epoch > 0 ? owner.entering(epoch) : Moment{};
}

bool LdsRaces::races_with(const Accessor& earlier) {
  const Accessor& later = shadow_.accessor(current_);
  if (earlier.wave == later.wave && earlier.queue == later.queue) return false;
  barriers_.share(earlier, later);
  if (WaveHistory::require(operation(earlier), deadline_for(earlier, later))) return false;
  return earlier.sequence > ordering_.known(later.wave, earlier).complete.of(earlier.queue);
}

Race LdsRaces::race_of(const Found& found) {
  const Shadow::Clash& clash = found.clash;
  const Accessor *first = &shadow_.accessor(clash.earlier), *second = &shadow_.accessor(found.later);
  const bool concurrent = first->wave != second->wave && operation(*first).epoch == operation(*second).epoch;
  if (concurrent && operation(*second).offset < operation(*first).offset) std::swap(first, second);
  const auto party = [&](const Accessor& access) {
    return Race::Party{access.instruction, access.wave, access.workgroup, pass_.steers[access.instruction],
                       operation(access).offset};
  };
  Race race{.kind = Race::Kind::Lds,
            .excuse = concurrent || first != second ? excuse_for(found) : Race::Excuse::None,
            .update = found.update,
            .between_lanes = first == second,
            .initialises = clash.initialises,
            .first = party(*first),
            .second = party(*second),
            .low_byte = clash.low_byte,
            .high_byte = clash.high_byte,
            .bytes = clash.bytes,
            .deadline = found.deadline.instruction};
  if (first->role == Role::Write && second->role == Role::Write) race.values = pass_.values_of(clash);

  const Operation& before = operation(*first);
  const WaveHistory& owner = waves_[first->wave];
  if (concurrent) {
    const InstructionIndex barrier = before.epoch > 0 ? owner.entering(before.epoch).instruction : kNoInstruction;
    race.remedy = {Remedy::Kind::AddBarrier, barrier, counter_of(before.queue), 0};
  } else if (!race.between_lanes) {
    race.remedy = owner.remedy(before, found.deadline);
  }
  return race;
}

Race::Excuse LdsRaces::excuse_for(const Found& found) {
  const Accessor &earlier = shadow_.accessor(found.clash.earlier), &later = shadow_.accessor(found.later);
  if (earlier.wave != later.wave && operation(earlier).epoch == operation(later).epoch) return Race::Excuse::None;
  return overflows_counter(operation(earlier), found.deadline) ? Race::Excuse::CounterFull : Race::Excuse::None;
}

void LdsRaces::report() {
  for (const auto& [pair, all] : found_) {
    for (const Found& found : all) pass_.outcome.races.add(race_of(found));
  }
}

}  // namespace cdnasim::check
