#include "sim/tools/schedule/sync_placement.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "sim/isa/timing_class.h"
#include "sim/tools/schedule/pipeline.h"

namespace cdnasim::schedule {
namespace {

using Kind = Dependence::Kind;

constexpr int kMostChanges = 256;

/// SYNC is the first key, so a wait at an index comes straight after that MFMA.
int index_of_wait(const Dependence& dependence) {
  return dependence.deadline->step.index - (dependence.deadline->step.stream == Stream::Mfma ? 1 : 0);
}

/// The first step at `index` in the iteration of the dependence's deadline, or the producer if that comes later.
const Executed* start_of_index(const Dependence& dependence, int index) {
  const Executed* at = dependence.deadline;
  for (; at > dependence.producer; --at) {
    const Executed& before = at[-1];
    const bool earlier =
        before.step.index < index || (before.step.index == index && before.step.stream == Stream::Mfma);
    if (earlier || before.iteration < at->iteration) break;
  }
  return at;
}

/// Barriers first, then the waits that they need, then the operands' in program order; the last iteration last.
const Dependence* next_unmet(const Pipeline& pipeline) {
  const Dependence* next = nullptr;
  const auto urgency = [](const Dependence& one) {
    return std::tuple(one.in_reach(), one.consumer->phase == Phase::NoLoad, one.kind == Kind::Operand,
                      one.consumer->step.index);
  };
  for (const Dependence& dependence : pipeline.dependences()) {
    if (!dependence.met() && (next == nullptr || urgency(dependence) < urgency(*next))) next = &dependence;
  }
  return next;
}

bool add_barrier(Schedule& schedule, const Dependence& need) {
  const int index = need.consumer->step.index;
  const bool too_late = need.producer->iteration >= need.consumer->iteration && need.producer->step.index >= index;
  if (need.kind == Kind::Operand || too_late) return false;
  add_sync(schedule, {.barrier = true}, index);
  return true;
}

/// The count, as the loop has it, of a wait at `index` that covers `need`. Negative if none does.
int count_for(const Schedule& schedule, const Dependence& need, int index) {
  const Executed& point = *start_of_index(need, index);
  const int count = need.count_at(point);
  return count >= 0 && need.counter() == kLoads && point.phase != Phase::Loop ? count + schedule.ngl_shift : count;
}

bool add_wait(Schedule& schedule, const Pipeline& pipeline, const Dependence& need, int age) {
  const int index = index_of_wait(need);
  const int counter = need.counter();
  int count = std::min(count_for(schedule, need, index), counter == kLoads ? kMaxVmcnt - 1 : kMaxLgkmcnt - 1);
  if (count < 0) return false;
  for (const Dependence& other : pipeline.dependences()) {
    if (other.met() || !other.in_reach() || other.counter() != counter || other.deadline->phase == Phase::NoLoad)
      continue;
    const int waited = (other.deadline->iteration - other.producer->iteration) * schedule.shape.mfmas() + index -
                       other.producer->step.index;
    const bool rides_along = counter == kReads && index_of_wait(other) > index && waited >= age;
    if (index_of_wait(other) != index && !rides_along) continue;
    if (const int needed = count_for(schedule, other, index); needed >= 0) count = std::min(count, needed);
  }

  const std::vector<int>& indices = schedule.find(Stream::Sync)->lists.front();
  auto entry = std::ranges::find(indices, index) - indices.begin();
  if (entry == std::ssize(indices) || schedule.sync[entry].barrier) entry = add_sync(schedule, {}, index);
  SyncOp& wait = schedule.sync[entry];
  wait.*count_field(counter) = count;
  return true;
}

/// Says in each wait's comment which streams rely on it.
void describe_waits(Schedule& schedule, const Pipeline& pipeline) {
  std::vector<std::set<std::string_view>> streams(schedule.sync.size());
  for (const Dependence& dependence : pipeline.dependences()) {
    const Executed* wait = nullptr;
    for (Dependence earlier = dependence; earlier.met() && earlier.consumer->phase == Phase::Loop;
         earlier.deadline = wait) {
      wait = earlier.last_wait(schedule);
    }
    if (wait != nullptr && dependence.last_wait(schedule) == wait)
      streams[wait->step.entry].insert(schedule.name_of(dependence.producer->step.stream));
  }
  for (std::size_t entry = 0; entry < streams.size(); ++entry) {
    if (!streams[entry].empty()) schedule.sync[entry].comment = fmt::format("for {}", fmt::join(streams[entry], ", "));
  }
}

}  // namespace

bool place_sync(Schedule& schedule, int age) {
  for (int entry = static_cast<int>(schedule.sync.size()) - 1; entry >= 0; --entry) {
    if (!schedule.sync[entry].barrier) remove_sync(schedule, entry);
  }
  schedule.ngl_shift = schedule.nll_shift = schedule.shape.loads();
  schedule.nll_zero_dscnt = false;

  for (int change = 0; change < kMostChanges; ++change) {
    const Pipeline pipeline(schedule);
    const Dependence* need = next_unmet(pipeline);
    if (need == nullptr) {
      describe_waits(schedule, pipeline);
      return true;
    }
    if (!need->in_reach()) {
      if (!add_barrier(schedule, *need)) return false;
    } else if (need->deadline->phase == Phase::NoLoad && !schedule.nll_zero_dscnt) {
      schedule.nll_zero_dscnt = true;
    } else if (!add_wait(schedule, pipeline, *need, age)) {
      return false;
    }
  }
  return false;
}

}  // namespace cdnasim::schedule
