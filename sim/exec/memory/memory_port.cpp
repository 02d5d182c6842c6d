#include "sim/exec/memory/memory_port.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "sim/exec/wave/notes.h"
#include "sim/exec/wave/stores_needed.h"
#include "sim/support/vectorized.h"

namespace cdnasim {
namespace {

constexpr std::string_view kVerbs[] = {"reads", "writes", "updates"};

/// How far past a region's end a read is taken for a prefetch.
std::uint64_t slack_of(const Region& region) {
  return std::clamp<std::uint64_t>(region.about().size, 64 << 10, 4 << 20);
}

Extent extent_of_lanes(const Access& access) {
  Extent extent{~std::uint64_t{0}, 0};
  for_each_lane(access.reached, [&](int lane) {
    extent = {std::min(extent.low, access.addresses[lane]), std::max(extent.high, access.addresses[lane])};
  });
  return extent;
}

Poison lines_of(const Access& access, Extent extent, InstructionIndex store) {
  return {store, extent.low / kLineBytes, (extent.high + access.span() - 1) / kLineBytes};
}

bool is_timing_relevant(const Access& access, DataUse use) {
  return use == DataUse::TimingRelevant && access.transfer->op != MemoryOp::Store;
}

void refuse_poison(const std::vector<Poison>& poisons, const Access& access, Extent extent) {
  const Poison read = lines_of(access, extent, kNoInstruction);
  std::vector<InstructionIndex> stores;
  for (const Poison& poison : poisons) {
    if (poison.overlaps(read)) stores.push_back(poison.store);
  }
  if (!stores.empty()) throw StoresNeeded(std::move(stores));
}

}  // namespace

CDNASIM_VECTORIZED Extent extent_of(const LaneAddresses& addresses) {
  // Signed, because AVX2 has no unsigned comparison. A negative address is outside every region either way.
  std::int64_t low = addresses[0];
  std::int64_t high = low;
  for (const std::int64_t address : addresses) {
    low = std::min(low, address);
    high = std::max(high, address);
  }
  return {static_cast<std::uint64_t>(low), static_cast<std::uint64_t>(high)};
}

void MemoryPort::check(Access& access, Extent extent, DataUse use, Wave& wave) {
  if (access.reached == 0 || use == DataUse::Unmapped) return;
  const bool only_bounds_matter = use == DataUse::Skipped && access.transfer->op == MemoryOp::Load;
  if (only_bounds_matter && holder(extent, access.span()) != nullptr) return;
  if (access.reached != kAllLanes) extent = extent_of_lanes(access);
  if (const Region* region = holder(extent, access.span())) {
    account(access, extent, *region, use, wave);
  } else {
    check_lanes(access, use, wave);
  }
}

void MemoryPort::check_lanes(Access& access, DataUse use, Wave& wave) {
  const MemoryOp op = access.transfer->op;
  for_each_lane(access.reached, [&](int lane) {
    const std::uint64_t address = access.addresses[lane];
    const std::uint64_t last = address + (has_lane(access.clipped, lane) ? access.bytes_of(lane) : access.span()) - 1;
    const Region* region = memory_->region_near(address);
    if (region == nullptr || !region->holds(address, last)) {
      const auto describe = [&] {
        return fmt::format("lane {} {} address {:#x}, {}", lane, kVerbs[static_cast<int>(op)], address,
                           memory_->locate(address));
      };
      const bool prefetch = op == MemoryOp::Load && region != nullptr && address >= region->about().base &&
                            address < region->end() + slack_of(*region);
      if (!prefetch)
        wave.fault("outside every buffer: " + describe() +
                   unset_suspects(*wave.workgroup->program, wave.workgroup->notes->variables));
      wave.workgroup->notes->warn("read-past-buffer", wave.current, wave.workgroup->number, [&] {
        return fmt::format("in workgroup {}, {}; it reads zero", wave.workgroup->number, describe());
      });
    }
    if (region->about().watched)
      wave.workgroup->notes->variables.note(*wave.workgroup->program, address, op == MemoryOp::Load, wave.current);
    account(access, {address, address}, *region, use, wave);
  });
}

/// One entry for each store and region keeps the list short, however many stores there are between two sync points.
void MemoryPort::add_poison(const Poison& poison) {
  const auto region_of = [&](const Poison& lines) { return memory_->region_near(lines.first_line * kLineBytes); };
  for (Poison& known : poison_) {
    if (known.store == poison.store && region_of(known) == region_of(poison)) return known.widen(poison);
  }
  poison_.push_back(poison);
}

void MemoryPort::account(const Access& access, Extent extent, const Region& region, DataUse use, Wave& wave) {
  const MemoryOp op = access.transfer->op;
  if (op != MemoryOp::Load) region.note(Region::Written);
  if (use == DataUse::Skipped && op != MemoryOp::Load) add_poison(lines_of(access, extent, wave.current));
  if (!is_timing_relevant(access, use)) return;
  if (const int argument = region.about().filled_argument; argument >= 0)
    wave.workgroup->notes->filled_arguments.insert(argument);
  refuse_poison(region.poison(), access, extent);
  refuse_poison(poison_, access, extent);
}

bool MemoryPort::follows_own_write(const Footprint& footprint, std::size_t path) const {
  if (path >= written_lines_.size() || written_lines_[path].empty()) return false;
  return std::ranges::any_of(
      footprint.touches(), [&](LineTouch touch) { return std::ranges::count(written_lines_[path], touch.line()) > 0; });
}

void MemoryPort::submit(Access& access, const Footprint& footprint, DataUse use, Wave& wave) {
  const Transfer& transfer = *access.transfer;
  const std::size_t path = 2 * wave.workgroup->cu + (transfer.scalar ? 1 : 0);
  if (transfer.op == MemoryOp::Load || access.reached == 0) {
    // Vector loads return in order, so one that waits holds up the wave's later ones.
    if ((transfer.scalar || !wave.awaits_sync) && !follows_own_write(footprint, path)) {
      perform(access, *memory_);
      return finish(access, wave);
    }
  } else {
    if (path >= written_lines_.size()) written_lines_.resize(path + 1);
    for (const LineTouch touch : footprint.touches()) written_lines_[path].push_back(touch.line());
  }
  const bool returns = transfer.destination != Transfer::Destination::None;
  wave.deferred = returns;
  if (returns && !transfer.scalar) wave.awaits_sync = true;
  log_.push_back({access, wave.now, path, is_timing_relevant(access, use), returns ? &wave : nullptr,
                  returns && wave.late ? wave.late->hold(access, false) : nullptr});
}

void MemoryPort::forget(const Workgroup& workgroup) {
  for (Logged& logged : log_) {
    if (logged.receiver != nullptr && logged.receiver->workgroup == &workgroup) logged.receiver = nullptr;
  }
}

void MemoryPort::apply(Logged& logged, const Listener& listener) {
  for_each_lane(logged.timing_relevant ? logged.access.reached : 0, [&](int lane) {
    const std::uint64_t address = logged.access.addresses[lane];
    refuse_poison(memory_->region_near(address)->poison(), logged.access, {address, address});
  });
  const bool asks = logged.access.transfer->op == MemoryOp::Atomic && logged.receiver != nullptr;
  if (!asks || !listener(logged.access, *logged.receiver)) perform(logged.access, *memory_);
  if (logged.access.transfer->op != MemoryOp::Load) written_lines_[logged.path].clear();
  if (logged.receiver == nullptr) return;
  logged.receiver->awaits_sync = false;
  if (logged.held) {
    logged.held->data = logged.access.data;
  } else {
    deliver(logged.access, *logged.receiver);
  }
}

void MemoryPort::synchronize(std::span<MemoryPort* const> ports, const Listener& listener) {
  for (MemoryPort* port : ports) {
    for (const Poison& poison : port->poison_) port->memory_->region_near(poison.first_line * kLineBytes)->add(poison);
    port->poison_.clear();
  }
  std::vector<std::tuple<Cycle, std::size_t, std::size_t>> order;
  for (std::size_t xcd = 0; xcd < ports.size(); ++xcd) {
    const std::vector<Logged>& log = ports[xcd]->log_;
    for (std::size_t sequence = 0; sequence < log.size(); ++sequence)
      order.emplace_back(log[sequence].cycle, xcd, sequence);
  }
  std::ranges::sort(order);
  for (const auto& [cycle, xcd, sequence] : order) ports[xcd]->apply(ports[xcd]->log_[sequence], listener);
  for (MemoryPort* port : ports) port->log_.clear();
}

}  // namespace cdnasim
