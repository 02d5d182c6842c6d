#include "sim/engine/dispatcher.h"

#include <algorithm>
#include <set>

#include "sim/support/hash.h"

namespace cdnasim {

Dispatcher::Dispatcher(const XcdContext& context)
    : context_(&context),
      engine_free_(context.launch.machine.device.shader_engines),
      resuming_(context.launch.machine.device.cus_per_xcd) {
  const auto& pinned = context.launch.dispatch.pinned;
  for (std::uint64_t number = 0; number < pinned.size(); ++number) {
    if (pinned[number].xcd != context.xcd) continue;
    pinned_.resize(std::max<std::size_t>(pinned_.size(), pinned[number].cu + 1));
    pinned_[pinned[number].cu].push_back(number);
  }
}

int Dispatcher::cus_needed() const {
  const LaunchContext& launch = context_->launch;
  if (!launch.dispatch.pinned.empty()) return static_cast<int>(pinned_.size());
  int cus = 0;
  while (cus < launch.machine.device.cus_per_xcd && workgroup_at(cus) < launch.dispatch.workgroups) ++cus;
  return cus;
}

std::uint64_t Dispatcher::workgroup_at(std::uint64_t position) const {
  return position * context_->launch.machine.device.xcds + context_->xcd;
}

std::optional<std::uint64_t> Dispatcher::take_next() {
  if (workgroup_at(started_) >= context_->launch.dispatch.workgroups) return std::nullopt;
  return workgroup_at(started_++);
}

void Dispatcher::resume(StartedWorkgroup workgroup) {
  resuming_[workgroup.placement.cu].push_back(std::move(workgroup));
}

bool Dispatcher::start_one(ComputeUnit& cu, Cycle now) {
  const LaunchContext& launch = context_->launch;
  if (!launch.dispatch.pinned.empty()) return start_pinned(cu);
  std::deque<StartedWorkgroup>& resuming = resuming_[cu.index()];
  if (resuming.empty() && workgroup_at(started_) >= launch.dispatch.workgroups) return false;
  auto placement = cu.find_room();
  if (!placement) return false;

  // CUs run through a window one after another, so the dispatcher's and the shader engine's time is shared out from
  // the window's start.
  const CoreValues::Dispatch& values = launch.machine.core.dispatch;
  const double turn = std::max(free_, static_cast<double>(context_->window.begin));
  free_ = turn + values.workgroup_interval;
  Cycle& free = engine_free_[placement->shader_engine];
  free = std::max(free, context_->window.begin);
  // The hardware launches in order, so a freed slot may have to wait for the turn of its shader engine.
  const double share = now > 0 ? random_share({workgroup_at(started_), static_cast<std::uint64_t>(values.seed)}) : 0;
  Cycle start = std::max({free, static_cast<Cycle>(turn), now + static_cast<Cycle>(share * values.jitter)});
  const int interval = values.wave_interval;
  for (Placement::Wave& wave : placement->waves) {
    wave.not_before = start;
    start += interval;
    free += interval;
  }
  if (resuming.empty()) {
    cu.start(StartedWorkgroup::start(launch.source, *take_next(), std::move(*placement)));
  } else {
    resuming.front().placement = std::move(*placement);
    cu.start(std::move(resuming.front()));
    resuming.pop_front();
  }
  return true;
}

bool Dispatcher::start_pinned(ComputeUnit& cu) {
  constexpr std::size_t kLookAhead = 64;
  auto& queue = pinned_[cu.index()];
  std::set<std::pair<int, int>> promised;
  for (std::size_t position = 0; position < std::min(queue.size(), kLookAhead); ++position) {
    const std::uint64_t number = queue[position];
    const Placement& placement = context_->launch.dispatch.pinned[number];
    bool first_in_its_slots = true;
    for (const Placement::Wave& wave : placement.waves)
      first_in_its_slots &= promised.emplace(wave.simd, wave.slot).second;
    if (!first_in_its_slots || !cu.slots_are_free(placement)) continue;
    queue.erase(queue.begin() + static_cast<std::ptrdiff_t>(position));
    cu.start(StartedWorkgroup::start(context_->launch.source, number, placement));
    return true;
  }
  return false;
}

}  // namespace cdnasim
