#include "sim/engine/device.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/core/clock.h"
#include "sim/support/error.h"
#include "sim/support/workers.h"

namespace cdnasim {
namespace {

constexpr int kWindowsPerWatch = 16;
constexpr Cycle kLongestRunAhead = 4096;
constexpr std::int64_t kWorkWorthThreads = 400;

/// Longer than any trip to memory and back, so a flag that was stored before the spinning began has been seen.
constexpr Cycle kDeadlockCycles = 50'000;

/// No request that is sent in a window can end a wait within it. A wait issues one slot before its answer.
Cycle window_cycles(const Machine& machine) {
  const MemoryValues::L2& l2 = machine.memory.l2;
  return std::min({l2.latency, l2.scalar_latency, l2.store_latency}) / kIssueSlot * kIssueSlot - kIssueSlot;
}

void add_activity(const LaunchContext& launch, Xcd& xcd, const Fabric& fabric, Activity& activity) {
  for (std::size_t index = 0; index < launch.ops.size(); ++index) {
    const TimingClass& timing = launch.ops[index].timing;
    const auto executions = static_cast<double>(xcd.tally().instructions[index].executions);
    if (timing.unit == Unit::Mfma) {
      const MfmaShape& shape = timing.mfma;
      activity.add_products(shape.input_bits, shape.integer,
                            executions * shape.m * shape.n * shape.k * shape.blocks / (shape.sparse ? 2 : 1));
    }
    if (timing.unit == Unit::Lds) activity.lds_bytes += executions * kLanes * timing.lds.bytes * timing.lds.addresses;
    if (timing.memory.to_lds) activity.lds_bytes += executions * kLanes * timing.memory.bytes;
  }
  const L2Cache::Stats& l2 = xcd.l2().stats();
  activity.l2_bytes += static_cast<double>(l2.reads * kLineBytes + (l2.writes + l2.atomics) * kHalfLineBytes);
  const Fabric::Traffic& hbm = fabric.stats(xcd.number()).hbm;
  activity.hbm_bytes += static_cast<double>(hbm.read_bytes + hbm.write_bytes);
}

}  // namespace

Device::Device(const LaunchContext& launch)
    : launch_(&launch), fabric_(launch.machine.memory, launch.machine.device.xcds, launch.machine.core.dispatch.seed) {
  fabric_.set_clock(sustained_mhz(launch.machine.memory, 0, 1));
  auto used = std::min<std::uint64_t>(launch.dispatch.workgroups, launch.machine.device.xcds);
  for (const Placement& placement : launch.dispatch.pinned) used = std::max<std::uint64_t>(used, placement.xcd + 1);
  for (int number = 0; number < static_cast<int>(used); ++number)
    xcds_.push_back(std::make_unique<Xcd>(launch, number));
  if (!launch.options.record.cus.empty() && !launch.dispatch.buffers.empty())
    l2_history_.emplace(launch.dispatch.buffers);
}

void Device::inherit(const CacheContents& caches) {
  if (caches.llc) fabric_.inherit(*caches.llc);
  for (const auto& xcd : xcds_) xcd->inherit(caches);
}

void Device::bequeath(CacheContents& caches) {
  caches.llc = std::move(fabric_.tags());
  for (const auto& xcd : xcds_) xcd->bequeath(caches);
}

/// Even a launch on fresh data has usually run before, and its arguments have just been written.
void Device::preload() {
  for (const TimedOp& op : launch_->ops) fabric_.preload(physical(op.code_line));
  const auto last = static_cast<std::uint64_t>(launch_->ops.back().code_line);
  for (int ahead = 1; ahead <= launch_->machine.memory.instruction_cache.prefetch_lines; ++ahead)
    fabric_.preload(physical(Line{last + ahead}));
  const auto [first, bytes] = launch_->dispatch.arguments;
  for (std::uint64_t offset = 0; offset < bytes; offset += kLineBytes)
    fabric_.preload(physical(LineTouch::whole(first + offset).line()));
}

void Device::run(const std::function<void()>& at_sync) {
  preload();
  with_workers(launch_->options.threads, xcds_.size(), [&](bool threaded) {
    threaded_ = threaded;
    run_windows(at_sync);
  });
  settle();
}

void Device::run_windows(const std::function<void()>& at_sync) {
  const Cycle length = window_cycles(launch_->machine);
  // The clock follows the instructions counted so far, so none may be run ahead of its next update.
  const auto clock_update = [&](Cycle earliest) {
    return round_up(std::max(earliest, next_clock_update_ - skipped()), length);
  };
  std::int64_t steps = 0;
  bool busy = false;
  for (Cycle begin = 0, windows = 1; begin != kNever; ++windows) {
    const Window window{begin, begin + length};
    if (l2_history_) l2_history_->catch_up(begin + skipped(), xcds_);
    const Cycle horizon =
        launch_->options.reference ? window.end : std::min(window.end + kLongestRunAhead, clock_update(window.end));
    run_each_in_steps(
        xcds_.size(), threaded_ && busy, [&](std::size_t number) { xcds_[number]->run_cus(window, horizon); },
        [&](std::size_t number) { xcds_[number]->run_l2(window); });
    synchronize(window);
    now_ = window.end;

    const std::int64_t earlier_steps = std::exchange(steps, stepped());
    const auto messages = static_cast<std::int64_t>(messages_.front()->size() * xcds_.size());
    busy = xcds_.size() > 1 && steps - earlier_steps + messages > kWorkWorthThreads;
    if (at_sync) at_sync();
    if (now_ + skipped() >= next_clock_update_) update_clock();
    if (windows % kWindowsPerWatch == 0) watch();
    begin = kNever;
    for (const auto& xcd : xcds_) begin = std::min(begin, std::max(window.end, xcd->next_event()));
    // Windows lie on a fixed grid, so that it makes no difference which of them are left out as idle.
    if (begin != kNever) begin = std::min(begin / length * length, clock_update(window.end + length) - length);
  }
}

void Device::synchronize(Window window) {
  messages_.clear();
  for (const auto& xcd : xcds_) messages_.push_back(&xcd->messages());
  fabric_.serve(messages_, window);
  launch_->source.synchronize();
}

void Device::run_untimed(const std::function<void(std::size_t)>& task) {
  run_each_then(xcds_.size(), threaded_, task, [&](std::size_t number) {
    FabricMessages& messages = xcds_[number]->l2().untimed_messages();
    fabric_.touch(messages);
    messages.clear();
  });
  launch_->source.synchronize();
}

void Device::skip(Cycle cycles) {
  for (const auto& xcd : xcds_) xcd->skip(cycles);
  if (l2_history_) l2_history_->pass_over(now_ + skipped());
}

double Device::picojoules() const {
  Activity activity;
  for (const auto& xcd : xcds_) add_activity(*launch_, *xcd, fabric_, activity);
  return energy_pj(launch_->machine.memory.power, activity);
}

/// The hardware's clock follows power slowly, so it is that of the average so far.
void Device::update_clock() {
  const Cycle elapsed = now_ + skipped();
  for (const auto& xcd : xcds_) xcd->context().runs.count();
  fabric_.set_clock(sustained_mhz(launch_->machine.memory, picojoules(), elapsed));
  next_clock_update_ = elapsed + std::max<Cycle>(elapsed / 8, 1000);
}

std::int64_t Device::stepped() const {
  std::int64_t steps = 0;
  for (const auto& xcd : xcds_) steps += xcd->tally().stepped;
  return steps;
}

Liveness Device::liveness() const {
  Liveness liveness;
  for (const auto& xcd : xcds_) {
    for (const auto& cu : xcd->cus()) cu->add_liveness(liveness);
  }
  return liveness;
}

void Device::settle() {
  for (const auto& xcd : xcds_) {
    xcd->context().runs.clear();
    for (const auto& cu : xcd->cus()) cu->settle();
  }
}

Progress Device::progress() const {
  Progress state{.workgroups = launch_->dispatch.workgroups, .cycle = now_ + skipped()};
  for (const auto& xcd : xcds_) {
    state.workgroups_done += xcd->tally().workgroups;
    state.wave_instructions += xcd->tally().stepped + xcd->tally().stepped_untimed;
  }
  state.done = static_cast<double>(state.workgroups_done) / static_cast<double>(state.workgroups);
  return state;
}

void Device::report_progress() const {
  if (launch_->options.progress && !launch_->options.progress(progress())) throw Cancelled();
}

void Device::watch() {
  report_progress();
  Liveness waves;
  for (const auto& xcd : xcds_) {
    for (auto cu = xcd->cus().begin(); waves.working == 0 && cu != xcd->cus().end(); ++cu) (*cu)->add_liveness(waves);
  }
  const bool all_spinning = waves.working == 0 && waves.spinning != nullptr;
  all_spinning_since_ = all_spinning ? std::min(all_spinning_since_, now_) : kNever;
  if (now_ - all_spinning_since_ < kDeadlockCycles) return;
  const Wave& wave = *waves.spinning;
  const Progress state = progress();
  report_deadlock(launch_->source.program(), wave.next, wave.workgroup->number, wave.index,
                  fmt::format(". {} of {} workgroups have ended, and the GPU holds {} at once", state.workgroups_done,
                              state.workgroups, launch_->occupancy.workgroups_per_cu * launch_->machine.cus()));
}

}  // namespace cdnasim
