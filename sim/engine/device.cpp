#include "sim/engine/device.h"

#include <algorithm>
#include <exception>

#include <fmt/core.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "sim/support/error.h"

namespace cdnasim {
namespace {

constexpr int kWindowsPerWatch = 16;
constexpr std::int64_t kInstructionsWorthThreads = 400;

/// Longer than any trip to memory and back, so a flag that was stored before the spinning began has been seen.
constexpr Cycle kDeadlockCycles = 50'000;

/// No request that is sent in a window can be answered within it.
Cycle window_cycles(const Machine& machine) {
  return std::min(machine.memory.l2.latency, machine.memory.l2.store_latency) / kIssueSlot * kIssueSlot;
}

}  // namespace

Device::Device(const LaunchContext& launch)
    : launch_(&launch), fabric_(launch.machine.memory, launch.machine.device.xcds) {
  const MemoryValues::Clock& clock = launch.machine.memory.clock;
  clock_mhz_ = clock.mhz > 0 ? clock.mhz : clock.peak_mhz;
  fabric_.set_clock(clock_mhz_);
  auto used = std::min<std::uint64_t>(launch.dispatch.workgroups, launch.machine.device.xcds);
  for (const Placement& placement : launch.dispatch.pinned) used = std::max<std::uint64_t>(used, placement.xcd + 1);
  for (int number = 0; number < static_cast<int>(used); ++number)
    xcds_.push_back(std::make_unique<Xcd>(launch, number));
}

void Device::run() {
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
  std::vector<std::vector<FabricMessage>*> messages;
  messages.reserve(xcds_.size());
  for (const auto& xcd : xcds_) messages.push_back(&xcd->messages());

  std::int64_t stepped = 0;
  bool busy = false;
  for (Cycle begin = 0, windows = 1; begin != kNever; ++windows) {
    const Window window{begin, begin + length};
    run_xcds(window, threaded_ && busy);
    fabric_.serve(messages, window);
    launch_->source.meet();

    const std::int64_t before = std::exchange(stepped, 0);
    begin = kNever;
    for (const auto& xcd : xcds_) {
      begin = std::min(begin, std::max(window.end, xcd->next_event()));
      stepped += xcd->tally().stepped;
    }
    busy = stepped - before + static_cast<std::int64_t>(messages.front()->size() * xcds_.size()) >
           kInstructionsWorthThreads;
    if (windows % kWindowsPerWatch == 0) watch(window.end);
  }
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
    for (const ComputeUnit& cu : xcd->cus()) cu.add_liveness(liveness);
  }
  longest_wave_ = liveness.longest_wave;
  const Progress state = progress(now);
  if (launch_->options.progress && !launch_->options.progress(state)) throw Cancelled();

  const bool all_spinning = liveness.working == 0 && liveness.spinning != nullptr;
  all_spinning_since_ = all_spinning ? std::min(all_spinning_since_, now) : kNever;
  if (now - all_spinning_since_ < kDeadlockCycles) return;
  const Wave& wave = *liveness.spinning;
  throw KernelFault(fmt::format(
      "{}: deadlock: wave {} of workgroup {} is in an endless loop that changes nothing, and every other wave is in "
      "one too or waits at a barrier. {} of {} workgroups have ended, and the GPU holds {} at once",
      launch_->source.program().where(wave.next), wave.index, wave.workgroup->number, state.workgroups_done,
      state.workgroups, launch_->occupancy.workgroups_per_cu * launch_->machine.cus()));
}

Progress Device::progress(Cycle now) const {
  Progress state{.workgroups = launch_->dispatch.workgroups, .cycle = now, .longest_wave = longest_wave_};
  for (const auto& xcd : xcds_) {
    state.workgroups_done += xcd->tally().workgroups;
    state.wave_instructions += xcd->tally().stepped;
  }
  return state;
}

}  // namespace cdnasim
