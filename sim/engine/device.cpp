#include "sim/engine/device.h"

#include <algorithm>
#include <exception>

#include <fmt/core.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "model/clock.h"
#include "sim/support/error.h"

namespace cdnasim {
namespace {

constexpr int kWindowsPerWatch = 16;
constexpr std::int64_t kWorkWorthThreads = 400;

/// Longer than any trip to memory and back, so a flag that was stored before the spinning began has been seen.
constexpr Cycle kDeadlockCycles = 50'000;

/// No request that is sent in a window can end a wait within it. A wait issues one slot before its answer.
Cycle window_cycles(const Machine& machine) {
  return std::min(machine.memory.l2.latency, machine.memory.l2.store_latency) / kIssueSlot * kIssueSlot - kIssueSlot;
}

void add_activity(const LaunchContext& launch, Xcd& xcd, const Fabric& fabric, Activity& activity) {
  for (std::size_t index = 0; index < launch.ops.size(); ++index) {
    const TimingClass& timing = launch.ops[index].timing;
    const auto executions = static_cast<double>(xcd.tally().instructions[index].executions);
    if (timing.unit == Unit::Mfma) {
      const MfmaShape& shape = timing.mfma;
      activity.add_products(shape.input_bits,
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
    : launch_(&launch), fabric_(launch.machine.memory, launch.machine.device.xcds) {
  fabric_.set_clock(sustained_mhz(launch.machine.memory, 0, 1));
  auto used =
      std::min<std::uint64_t>(launch.only_workgroup ? 1 : launch.dispatch.workgroups, launch.machine.device.xcds);
  for (const Placement& placement : launch.dispatch.pinned) used = std::max<std::uint64_t>(used, placement.xcd + 1);
  for (int number = 0; number < static_cast<int>(used); ++number)
    xcds_.push_back(std::make_unique<Xcd>(launch, number));
}

void Device::inherit(Device& earlier) {
  const MemoryValues& values = launch_->machine.memory;
  if (values.llc.starts_warm) fabric_.inherit(earlier.fabric_);
  if (!values.l2.starts_warm) return;
  for (const auto& xcd : earlier.xcds_) xcds_[xcd->number()]->l2().inherit(xcd->l2());
}

void Device::run(const LongWaveCallback& on_long_wave) {
  on_long_wave_ = on_long_wave;
  const int cores = tbb::info::default_concurrency();
  const int wanted = launch_->options.threads > 0 ? launch_->options.threads : cores;
  const int threads = std::min({wanted, cores, static_cast<int>(xcds_.size())});
  threaded_ = threads > 1;
  if (threaded_) {
    tbb::task_arena(threads).execute([this] { run_windows(); });
  } else {
    run_windows();
  }
}

void Device::run_windows() {
  const Cycle length = window_cycles(launch_->machine);
  std::int64_t steps = 0;
  bool busy = false;
  for (Cycle begin = 0, windows = 1; begin != kNever; ++windows) {
    const Window window{begin, begin + length};
    run_xcds(window, threaded_ && busy);
    meet(window);

    const std::int64_t earlier_steps = std::exchange(steps, stepped());
    const auto messages = static_cast<std::int64_t>(messages_.front()->size() * xcds_.size());
    busy = xcds_.size() > 1 && steps - earlier_steps + messages > kWorkWorthThreads;
    if (launch_->sample && stopped_.empty() && steps >= launch_->sample->instructions_on_all_xcds) narrow_to_sample();
    if (window.end >= next_clock_update_) update_clock(window.end);
    if (windows % kWindowsPerWatch == 0) watch(window.end);
    begin = kNever;
    for (const auto& xcd : xcds_) begin = std::min(begin, std::max(window.end, xcd->next_event()));
  }
  if (launch_->sample && stopped_.empty()) throw SamplingFailed();
}

void Device::meet(Window window) {
  messages_.clear();
  for (const auto& xcd : xcds_) messages_.push_back(&xcd->messages());
  fabric_.serve(messages_, window);
  launch_->source.meet();
}

void Device::narrow_to_sample() {
  fabric_.stand_in_for(static_cast<int>(xcds_.size()));
  stopped_.swap(xcds_);
  xcds_.push_back(std::move(stopped_[launch_->sample->xcd]));
  std::erase(stopped_, nullptr);
}

double Device::picojoules() const {
  Activity activity;
  for (const auto& xcd : xcds_) add_activity(*launch_, *xcd, fabric_, activity);
  return energy_pj(launch_->machine.memory.power, activity);
}

/// The hardware's clock follows power slowly, so it is that of the average so far.
void Device::update_clock(Cycle now) {
  const double stands_for = static_cast<double>(xcds_.size() + stopped_.size()) / static_cast<double>(xcds_.size());
  fabric_.set_clock(sustained_mhz(launch_->machine.memory, stands_for * picojoules(), now));
  next_clock_update_ = now + std::max<Cycle>(now / 8, 1000);
}

std::int64_t Device::stepped() const {
  std::int64_t steps = 0;
  for (const auto& xcd : xcds_) steps += xcd->tally().stepped;
  for (const auto& xcd : stopped_) steps += xcd->tally().stepped;
  return steps;
}

void Device::run_xcds(Window window, bool in_parallel) {
  const auto run_one = [&](std::size_t number) {
    if (xcds_[number]->next_event() < window.end) xcds_[number]->run(window);
  };
  if (!in_parallel) {
    for (std::size_t number = 0; number < xcds_.size(); ++number) run_one(number);
    return;
  }
  // The fault of the first XCD is reported, as it would be on one thread.
  std::vector<std::exception_ptr> faults(xcds_.size());
  const auto run_keeping_fault = [&](std::size_t number) {
    try {
      run_one(number);
    } catch (...) {
      faults[number] = std::current_exception();
    }
  };
  tbb::parallel_for(std::size_t{0}, xcds_.size(), run_keeping_fault, tbb::static_partitioner());
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
}

void Device::watch(Cycle now) {
  Liveness liveness;
  for (const auto& xcd : xcds_) {
    for (const auto& cu : xcd->cus()) cu->add_liveness(liveness);
  }
  Progress state{.workgroups = launch_->sample ? launch_->sample->workgroups_run() : launch_->dispatch.workgroups,
                 .cycle = now,
                 .wave_instructions = stepped()};
  for (const auto& xcd : xcds_) state.workgroups_done += xcd->tally().workgroups;
  if (launch_->options.progress && !launch_->options.progress(state)) throw Cancelled();

  if (on_long_wave_ && liveness.longest != nullptr)
    on_long_wave_(liveness.longest->workgroup->number, liveness.longest->executed);

  const bool all_spinning = liveness.working == 0 && liveness.spinning != nullptr;
  all_spinning_since_ = all_spinning ? std::min(all_spinning_since_, now) : kNever;
  if (now - all_spinning_since_ < kDeadlockCycles) return;
  const Wave& wave = *liveness.spinning;
  std::string message = fmt::format(
      "{}: deadlock: wave {} of workgroup {} is in an endless loop that changes nothing, and every other wave is in "
      "one too or waits at a barrier",
      launch_->source.program().where(wave.next), wave.index, wave.workgroup->number);
  if (!launch_->only_workgroup) {
    message += fmt::format(". {} of {} workgroups have ended, and the GPU holds {} at once", state.workgroups_done,
                           state.workgroups, launch_->occupancy.workgroups_per_cu * launch_->machine.cus());
  }
  throw KernelFault(message);
}

}  // namespace cdnasim
