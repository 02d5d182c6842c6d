#include "sim/tools/check/global_races.h"

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/exec/host/heap.h"
#include "sim/exec/host/host.h"
#include "sim/exec/memory/memory_port.h"
#include "sim/exec/start/launch_memory.h"

namespace cdnasim::check {
namespace {

std::uint64_t last_byte(const ReachedLanes& reached, int lane) {
  const int bytes = reached.bytes[lane];
  return reached.addresses[lane] + bytes - 1 + (bytes - 1) / 4 * (reached.dword_stride - 4);
}

/// The host takes part in the protocols of printf and malloc, which the checker does not see. Their atomics must not
/// order the kernel's own accesses either.
bool is_shared_with_host(std::uint64_t base) {
  return base == kHostcallAddress || base == kPrintfAddress || base >> kSlotBits == Heap::kAddress >> kSlotBits;
}

}  // namespace

GlobalRaces::GlobalRaces(Pass& pass, Ordering& ordering, BarrierWatch& barriers)
    : pass_(pass),
      ordering_(ordering),
      barriers_(barriers),
      rules_{pass.subject.facts, pass.steers, pass.subject.tests_before_store, ordering,
             static_cast<std::uint32_t>(pass.subject.job.machine->device.xcds)} {}

PastEnd GlobalRaces::access(const IssuedAccess& issued) {
  PastEnd past_end{};
  const LaneMask lanes = lanes_to_record(issued, past_end);
  if (lanes == 0) return past_end;

  const MemoryShape& shape = issued.facts.timing.memory;
  Role role = shape.op == MemoryOp::Store ? Role::Write : Role::Atomic;
  if (shape.op == MemoryOp::Load) role = issued.steers && is_coherent(issued.facts) ? Role::Poll : Role::Read;
  Accessor accessor = ordering_.accessor(issued.by.wave, issued.number, role, pass_.may_poll);
  const LaneAddresses& addresses = pass_.reached.global.addresses;
  const bool in_grid_barrier = addresses[std::countr_zero(lanes)] >> kSlotBits == kGridSyncAddress >> kSlotBits;
  if (role == Role::Read && !in_grid_barrier) ordering_.fill_l1();
  accessor.bulk = addresses[std::countr_zero(lanes)] != addresses[std::bit_width(lanes) - 1];
  Shadow& shadow = pass_.global;
  current_ = shadow.begin(std::move(accessor), *this);
  touch(issued, lanes, role);
  if (role == Role::Write && is_coherent(issued.facts)) note_tests_before(issued.by.instruction);
  for (const Shadow::Clash& clash : shadow.clashes()) report(clash);

  // Scattered atomics in code that could not use what they hand over would only cost time.
  const bool takes_over = role != Role::Read || shape.policy.sc0 || !shadow.clashes().empty();
  if (issued.steers && takes_over && (pass_.may_acquire || shadow.saw_one_history())) {
    for (Handover& handover : shadow.handovers(pass_.joiner)) {
      if (in_grid_barrier) {
        ordering_.acquire_from_grid(issued.by.wave, issued.number, std::move(handover));
      } else {
        ordering_.acquire(issued.by.wave, issued.number, std::move(handover));
      }
      pass_.outcome.handed_over = true;
    }
  }
  return past_end;
}

LaneMask GlobalRaces::lanes_to_record(const IssuedAccess& issued, PastEnd& past_end) {
  const ReachedLanes& reached = pass_.reached.global;
  const DeviceMemory& memory = pass_.executor.memory();
  if (reached.lanes == kAllLanes && reached.dword_stride == 4) {
    const Extent extent = extent_of(reached.addresses);
    const Region* region = memory.region_near(extent.low);
    if (region->holds(extent.low, extent.high + 15)) return note_use(*region, issued) ? kAllLanes : 0;
  }

  LaneMask recorded = 0, outside = 0;
  const Region* region = nullptr;
  bool records = false;
  for_each_lane(reached.lanes, [&](int lane) {
    const std::uint64_t address = reached.addresses[lane];
    if (region == nullptr || !region->holds(address, address)) {
      region = memory.region_near(address);
      records = note_use(*region, issued);
    }
    if (last_byte(reached, lane) < region->end()) {
      recorded |= records ? lane_bit(lane) : 0;
      return;
    }
    outside |= lane_bit(lane);
    for (int dword = 0; 4 * dword < reached.bytes[lane]; ++dword) {
      if (address + dword * reached.dword_stride >= region->end()) past_end[dword] |= lane_bit(lane);
    }
  });
  if (outside != 0) note_stray(issued.by, std::countr_zero(outside), false);
  return recorded;
}

/// Returns whether accesses to the region are recorded.
bool GlobalRaces::note_use(const Region& region, const IssuedAccess& issued) {
  Subject& subject = pass_.subject;
  const std::uint64_t base = region.about().base;
  if (is_shared_with_host(base)) return false;
  if (issued.facts.timing.memory.op != MemoryOp::Load && subject.written.insert(base).second &&
      pass_.unrecorded.contains(base))
    throw ReadsNeeded();
  const bool holds_data = base >= buffer_address(0) && base != subject.job.program->image_base;
  if (holds_data && issued.facts.timing.memory.op == MemoryOp::Load) subject.read.insert(base);
  if (issued.steers) subject.steering.insert(base);
  if (subject.written.contains(base)) return true;
  pass_.unrecorded.insert(base);
  return false;
}

void GlobalRaces::note_stray(const Witness& by, int lane, bool faults) {
  auto& strays = pass_.outcome.defects.strays;
  if (!faults && strays.contains(by.instruction)) return;
  strays[by.instruction] = {.witness = by,
                            .lane = lane,
                            .writes = pass_.subject.facts[by.instruction].timing.memory.op != MemoryOp::Load,
                            .faults = faults,
                            .place = pass_.executor.memory().locate(pass_.reached.global.addresses[lane])};
}

/// An address that is near no buffer more likely comes from a wrong launch, and stays a fault.
void GlobalRaces::explain_fault(const Witness& by) {
  const ReachedLanes& reached = pass_.reached.global;
  for (LaneMask left = reached.lanes; left != 0; left &= left - 1) {
    const int lane = std::countr_zero(left);
    const Region* region = pass_.executor.memory().region_near(reached.addresses[lane]);
    if (region != nullptr && !region->holds(reached.addresses[lane], last_byte(reached, lane)))
      return note_stray(by, lane, true);
  }
}

void GlobalRaces::touch(const IssuedAccess& issued, LaneMask lanes, Role role) {
  const ReachedLanes& reached = pass_.reached.global;
  const auto bytes_of = [&](int lane) { return reached.bytes[lane]; };
  if (issued.unused != nullptr)
    return touch_used(pass_.global, reached.addresses, lanes, *issued.unused, reached.dword_stride, bytes_of);
  const bool compares = role == Role::Write && pass_.plan.values;
  if (!compares && reached.dword_stride == 4) {
    pass_.outcome.effort += touch_lanes(pass_.global, reached.addresses, lanes, bytes_of);
    return;
  }
  for_each_lane(lanes, [&](int lane) {
    const int bytes = reached.bytes[lane];
    const auto values = compares ? issued.stored(0, lane, bytes) : std::array<StoredByte, 16>{};
    for (int first = 0; first < bytes; first += 4, ++pass_.outcome.effort) {
      const std::uint64_t address = reached.addresses[lane] + first / 4 * reached.dword_stride;
      const int size = std::min(4, bytes - first);
      compares ? pass_.global.touch(address, std::span(values).subspan(first, size))
               : pass_.global.touch(address, size);
    }
  });
}

void GlobalRaces::note_tests_before(InstructionIndex store) {
  for (const InstructionIndex read : pass_.global.own_reads()) {
    const CachePolicy& policy = pass_.subject.facts[read].timing.memory.policy;
    if (policy.sc0 && policy.sc1 && pass_.steers[read] && pass_.subject.loads.leads_straight(read, store))
      pass_.subject.tests_before_store.insert(read);
  }
}

bool GlobalRaces::races_with(const Accessor& earlier) {
  barriers_.share(earlier, pass_.global.accessor(current_));
  return rules_.judge(earlier, pass_.global.accessor(current_)).gap != Gap::None;
}

void GlobalRaces::report(const Shadow::Clash& clash) {
  const Accessor &earlier = pass_.global.accessor(clash.earlier), &later = pass_.global.accessor(current_);
  const bool between_lanes = clash.earlier == current_;
  GlobalVerdict verdict = between_lanes ? GlobalVerdict{} : rules_.judge(earlier, later);
  const MemoryShape& shape = pass_.subject.facts[later.instruction].timing.memory;
  if (between_lanes && shape.policy.sc0 != shape.policy.sc1) verdict.excuse = Race::Excuse::MayBeAtomic;
  const Region& region = *pass_.executor.memory().region_near(clash.low_byte);
  Race race{.kind = Race::Kind::Global,
            .excuse = verdict.excuse,
            .gap = verdict.gap,
            .between_lanes = between_lanes,
            .first = {earlier.instruction, earlier.wave, earlier.workgroup, pass_.steers[earlier.instruction]},
            .second = {later.instruction, later.wave, later.workgroup, pass_.steers[later.instruction]},
            .low_byte = clash.low_byte - region.about().base,
            .high_byte = std::min(clash.high_byte, region.end() - 1) - region.about().base,
            .bytes = clash.bytes,
            .buffer = region.about().name};
  if (earlier.role == Role::Write && later.role == Role::Write) race.values = pass_.values_of(clash);
  if (const ReachedLanes& reached = pass_.reached.global; between_lanes)
    race.update =
        pass_.update_by(later.instruction, pass_.global, repeat_last_address(reached.addresses, reached.lanes));
  pass_.outcome.races.add(race);
  ++pass_.outcome.effort;
}

}  // namespace cdnasim::check
