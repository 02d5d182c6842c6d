#include "sim/run/mended_source.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "model/memory/vector_memory.h"
#include "sim/exec/memory/device_memory.h"
#include "sim/isa/timing_class.h"
#include "sim/isa/workgroup_ids.h"
#include "sim/run/tapped_source.h"
#include "sim/support/hash.h"

namespace cdnasim {
namespace {

class MendedSource final : public WaveSource {
 public:
  MendedSource(WaveSource& source, const Mendings& mendings, std::unique_ptr<WaveSource> owned)
      : owned_(std::move(owned)), source_(&source), mendings_(&mendings), machine_(&mendings.machine) {
    const Machine& machine = mendings.machine;
    if (!machine.mend.changes_accesses()) return;
    std::vector<bool> wanted;
    for (const Instruction& instruction : source.program().instructions) {
      timing_.push_back(timing_class(instruction, source.program().target));
      wanted.push_back(timing_.back().unit == Unit::Vmem);
    }
    xcds_.resize(machine.device.xcds);
    tapped_ = tapped(
        source, wanted, [this](int xcd, InstructionIndex index, Effects& effects) { mend(xcds_[xcd], index, effects); },
        0);
    source_ = tapped_.get();
  }

  const Program& program() const override { return source_->program(); }
  void synchronize() override { source_->synchronize(); }

  Dispatch dispatch() const override {
    Dispatch dispatch = source_->dispatch();
    if (machine_->mend.occupancy) dispatch.resources = fitting_one_more(*machine_, dispatch.resources);
    // These count an XCD's accesses, so no CU may run ahead and change their order.
    if (machine_->mend.halves_loads || machine_->mend.coalesces) {
      dispatch.reads_memory.resize(timing_.size());
      for (std::size_t index = 0; index < timing_.size(); ++index) {
        if (timing_[index].unit == Unit::Vmem) dispatch.reads_memory[index] = true;
      }
    }
    return dispatch;
  }

  std::unique_ptr<WorkgroupStream> start(std::uint64_t workgroup, const Placement& placement) override {
    return source_->start(mendings_->order(workgroup), placement);
  }

 private:
  static constexpr int kTouchBits = 20;

  struct alignas(kHostLineBytes) Counts {
    std::uint64_t loads = 0;
    std::vector<std::uint8_t> touches;  ///< Of lines, by a hash.
  };

  void mend(Counts& counts, InstructionIndex index, Effects& effects) const {
    const Machine::Mending& mend = machine_->mend;
    const MemoryShape& shape = timing_[index].memory;
    if (effects.flat_reached_lds || effects.addresses_unknown) return;
    effects.address_delay = 0;
    if (timing_[index].kind == TimingKind::CacheControl) {
      if (mend.fences) effects.latency = effects.answered = 0;
      return;
    }
    const bool load = shape.op == MemoryOp::Load;
    const bool spills = effects.footprint.count > 0 &&
                        effects.footprint.lines[0].address() >> kSlotBits == kScratchAddress >> kSlotBits;
    const bool halved = load && !spills && mend.halves_loads && random_share({counts.loads++}) < 0.5;
    if (halved || (spills && mend.spills) || (shape.op == MemoryOp::Atomic && mend.atomics)) {
      drop(shape, effects);
    } else if (mend.coalesces && !spills && shape.op != MemoryOp::Atomic) {
      coalesce(counts, shape, effects.footprint);
    }
    effects.unawaited =
        mend.loads_early && load && !effects.deferred && !std::ranges::binary_search(mendings_->steering_loads, index);
    // Its result reaches the wave only at the next sync point, however little it has left to do.
    if (effects.deferred && (mend.coalesces || mend.atomics || mend.halves_loads))
      effects.latency = effects.answered = machine_->memory.l2.latency;
  }

  void drop(const MemoryShape& shape, Effects& effects) const {
    effects.footprint.count = 0;
    effects.latency = effects.answered = 0;
    effects.address_delay = -VectorMemory::address_cycles(machine_->memory.l1, shape.bytes, {});
  }

  /// Keeps each line on one in so many of its touches, as a dense access would take it whole and only once.
  static void coalesce(Counts& counts, const MemoryShape& shape, Footprint& footprint) {
    const int dense = divide_up(kLanes * shape.bytes, kLineBytes);
    if (footprint.count <= 2 * dense) return;
    const int factor = footprint.count / dense;
    counts.touches.resize(1 << kTouchBits);
    const int touched = std::exchange(footprint.count, 0);
    for (int index = 0; index < touched; ++index) {
      const Line line = footprint.lines[index].line();
      const int touches = counts.touches[hash_bits(static_cast<std::uint64_t>(line), kTouchBits)]++;
      if ((touches + index) % factor == 0) footprint.lines[footprint.count++] = {line, LineTouch::kBothHalves};
    }
  }

  std::unique_ptr<WaveSource> owned_;
  WaveSource* source_;
  const Mendings* mendings_;
  const Machine* machine_;
  std::vector<TimingClass> timing_;
  std::vector<Counts> xcds_;
  std::unique_ptr<WaveSource> tapped_;
};

}  // namespace

StartOrder::StartOrder(const Job& job, const std::vector<std::int64_t>& lengths)
    : mend_(job.machine->mend),
      xcds_(job.machine->device.xcds),
      workgroups_(std::int64_t{job.launch.grid[0]} * job.launch.grid[1] * job.launch.grid[2]),
      longest_first_(lengths.size()) {
  std::iota(longest_first_.begin(), longest_first_.end(), 0);
  std::ranges::sort(longest_first_, {}, [&](std::uint64_t number) { return std::pair(-lengths[number], number); });
  if (mend_.group_rows == 1) return;
  const std::int64_t plane = workgroups_ / job.launch.grid[2];
  columns_ = job.launch.grid[1] > 1 ? job.launch.grid[0] : squarest_columns(plane);
  if (mend_.grid_columns > 0) columns_ = mend_.grid_columns;
  if (plane % columns_ != 0)
    throw InputError(fmt::format("mend.grid_columns = {} does not divide the grid's {} workgroups", columns_, plane));
  rows_ = plane / columns_;
}

std::uint64_t StartOrder::operator()(std::uint64_t started) const {
  if (!longest_first_.empty()) return started < longest_first_.size() ? longest_first_[started] : started;
  auto id = static_cast<std::int64_t>(started);
  if (mend_.xcd_run > 0) {
    const bool one_run = mend_.xcd_run >= workgroups_ / xcds_;
    id = one_run ? contiguous_id(id, workgroups_, xcds_) : chunked_id(id, workgroups_, xcds_, mend_.xcd_run);
  }
  const std::int64_t plane = rows_ * columns_;
  return id / plane * plane + grouped_id(id % plane, mend_.group_rows, rows_, columns_);
}

void StartOrder::renumber(Result& result) const {
  if (!mend_.changes_order()) return;
  for (WorkgroupSpan& span : result.workgroup_spans) span.workgroup = (*this)(span.workgroup);
  for (WorstLdsAccess& worst : result.worst_lds) worst.workgroup = (*this)(worst.workgroup);
  for (WaveTrace& wave : result.recording.waves) wave.workgroup = (*this)(wave.workgroup);
  std::ranges::sort(result.workgroup_spans, {}, &WorkgroupSpan::workgroup);
}

std::unique_ptr<WaveSource> mended(WaveSource& source, const Mendings& mendings, std::unique_ptr<WaveSource> owned) {
  return std::make_unique<MendedSource>(source, mendings, std::move(owned));
}

}  // namespace cdnasim
