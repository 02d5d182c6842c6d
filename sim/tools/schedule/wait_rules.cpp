#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "sim/isa/timing_class.h"
#include "sim/tools/schedule/pipeline.h"
#include "sim/tools/schedule/rules.h"

namespace cdnasim::schedule {
namespace {

using Kind = Dependence::Kind;
using Group = std::vector<const Dependence*>;

/// Where a fault shows. One that shows in the steady state is not reported again for the others.
enum class When : std::uint8_t { Steady, FirstIteration, NoGlobalLoad, NoLoad };

When when_of(const Dependence& dependence) {
  if (dependence.producer->phase == Phase::Prologue) return When::FirstIteration;
  if (dependence.consumer->phase == Phase::Loop) return When::Steady;
  return dependence.consumer->phase == Phase::NoLoad ? When::NoLoad : When::NoGlobalLoad;
}

/// The instruction that the finding names: the load of a race, or else the MFMA.
const Executed& culprit(const Dependence& dependence) {
  return *(dependence.kind == Kind::Filled ? dependence.producer : dependence.consumer);
}

std::string message_of(const Schedule& schedule, const Dependence& first, const ScheduleFinding& finding) {
  constexpr const char* kWhen[] = {"", "In the first iteration, ", "In the last iteration but one (NGL), ",
                                   "In the last iteration (NLL), "};
  const char* when = kWhen[static_cast<int>(when_of(first))];
  const std::string positions = first.producer->phase == Phase::Prologue
                                    ? fmt::format("the prologue's {}", schedule.name_of(first.producer->step.stream))
                                    : list_positions(schedule, finding.positions);
  const std::string others = list_positions(schedule, finding.others);
  const char side = side_letter(first.side);
  if (first.kind == Kind::Operand) {
    return fmt::format("{}{} may use {} before it has arrived: no wait covers {}.", when, positions, side, others);
  }
  if (first.kind == Kind::Filled) {
    return fmt::format("{}{} may still be loading {} when another wave reads that tile, from {} on (read after write).",
                       when, positions, side, others);
  }
  return fmt::format("{}{} may overwrite {} while another wave still reads that buffer, up to {} (write after read).",
                     when, positions, side, others);
}

std::string fix_out_of_reach(const Schedule& schedule, const Dependence& first) {
  const std::string producer = schedule.describe(first.producer->step);
  const std::string consumer = schedule.describe(first.consumer->step);
  if (first.kind == Kind::Operand) return fmt::format("Move {} before {}, with a wait.", producer, consumer);
  if (first.kind == Kind::Filled) {
    return fmt::format("Add a wait for these loads and a barrier before {}.", consumer);
  }
  const bool read_comes_first =
      first.producer->iteration < first.consumer->iteration || first.producer->step.index < first.consumer->step.index;
  if (read_comes_first) return fmt::format("Put a dscnt wait and a barrier between {} and {}.", producer, consumer);
  return fmt::format("Move these loads after {} and a dscnt wait and barrier that follow it.", producer);
}

SyncOp with_count(SyncOp wait, int counter, int count) {
  wait.*count_field(counter) = count;
  return wait;
}

std::string fix_of(const Schedule& schedule, const Group& group, std::optional<SyncEdit>& edit) {
  const Dependence& first = *group.front();
  if (!first.in_reach()) return fix_out_of_reach(schedule, first);
  const Executed* wait = first.last_wait(schedule);
  const Executed& point = wait != nullptr ? *wait : *first.deadline;
  int count = first.count_at(point);
  for (const Dependence* other : group) {
    const Executed* same = wait != nullptr ? other->last_wait(schedule) : other->deadline;
    if (other->in_reach() && same != nullptr && same->step.entry == point.step.entry) {
      count = std::min(count, other->count_at(*same));
    }
  }

  const char* name = counter_name(first.counter());
  if (wait == nullptr) {
    const std::string where = point.step.stream == Stream::Mfma ? fmt::format("at {}", point.step.index - 1)
                                                                : "before " + schedule.describe(point.step);
    edit = {.op = with_count({}, first.counter(), count),
            .index = point.step.index - (point.step.stream == Stream::Mfma ? 1 : 0)};
    return fmt::format("Add SWaitCnt({}={}) {}.", name, count, where);
  }
  const int written = schedule.sync[wait->step.entry].*count_field(first.counter());
  if (first.counter() == kLoads && wait->phase != Phase::Loop) {
    return fmt::format("Set {} to at least {}.", wait->phase == Phase::NoLoad ? "nllshift" : "nglshift",
                       written - count);
  }
  if (wait->phase == Phase::NoLoad) return "Set nllZeroDscnt.";
  edit = {wait->step.entry, with_count(schedule.sync[wait->step.entry], first.counter(), count)};
  return fmt::format("Change {} of {} from {} to {}.", name, schedule.describe(wait->step), written, count);
}

ScheduleFinding finding_of(const Schedule& schedule, const Group& group) {
  constexpr const char* kKinds[] = {"missing_wait", "read_after_write", "write_after_read"};
  const Dependence& first = *group.front();
  ScheduleFinding finding{.kind = kKinds[static_cast<int>(first.kind)]};
  finding.fix = fix_of(schedule, group, finding.edit);
  for (const Dependence* dependence : group) {
    add_position(finding.positions, culprit(*dependence).position());
    add_position(finding.others,
                 (first.kind == Kind::Filled ? dependence->consumer : dependence->producer)->position());
  }
  finding.message = message_of(schedule, first, finding);
  if (const Executed* wait = first.last_wait(schedule)) finding.others.push_back(wait->position());
  return with_lines(schedule, finding);
}

/// What a wait or barrier stalls for in an iteration, on the path where that is most.
double stall_of(const ScheduleTiming& timing, int entry) {
  double most = 0;
  for (const std::vector<StepTiming>& path : timing.paths) {
    for (const StepTiming& timed : path) {
      if (timed.step.stream == Stream::Sync && timed.step.entry == entry) most = std::max(most, timed.stall);
    }
  }
  return most;
}

/// Gives one count of a wait another value, if the schedule stays safe with it.
bool try_count(Schedule& schedule, int entry, int counter, int tried) {
  int& count = schedule.sync[entry].*count_field(counter);
  const int before = std::exchange(count, tried);
  if (before != kNoCondition && Pipeline(schedule).all_met()) return true;
  count = before;
  return false;
}

}  // namespace

std::vector<ScheduleFinding> check_waits(const Schedule& schedule) {
  const Pipeline pipeline(schedule);
  std::map<std::tuple<When, Kind, Side, Stream>, Group> groups;
  for (const Dependence& dependence : pipeline.dependences()) {
    if (dependence.met()) continue;
    groups[{when_of(dependence), dependence.kind, dependence.side, dependence.producer->step.stream}].push_back(
        &dependence);
  }

  std::vector<ScheduleFinding> findings;
  std::set<std::tuple<Kind, Side, int>> reported;
  for (auto& [key, group] : groups) {
    const auto identity = [](const Dependence* one) {
      return std::tuple(one->kind, one->side, culprit(*one).step.entry);
    };
    std::erase_if(group, [&](const Dependence* one) { return reported.contains(identity(one)); });
    if (group.empty()) continue;
    findings.push_back(finding_of(schedule, group));
    for (const Dependence* one : group) reported.insert(identity(one));
  }
  return findings;
}

std::vector<ScheduleFinding> advise_on_sync(const Schedule& schedule, const ScheduleTiming& timing) {
  constexpr std::size_t kMostAdvised = 64;
  std::vector<ScheduleFinding> findings;
  const auto advise = [&](int entry, const std::string& verdict, const std::string& fix,
                          const std::optional<SyncOp>& op) {
    const Step step{Stream::Sync, entry, schedule.find(Stream::Sync)->on(0)[entry]};
    const std::string what = schedule.describe(step);
    findings.push_back(with_lines(schedule, {.kind = schedule.sync[entry].barrier ? "needless_barrier" : "strict_wait",
                                             .severity = Severity::Advice,
                                             .positions = {{0, step}},
                                             .message = fmt::format("T{} {}. It stalls for {:.0f} cycles an iteration.",
                                                                    what.substr(1), verdict, stall_of(timing, entry)),
                                             .fix = fix,
                                             .edit = SyncEdit{entry, op}}));
  };

  // Barriers go first, since a wait may be there only for one of them. Then whole counts, and then the rest is raised.
  // What costs nothing stays as it is, so that no advice rests on a change that is not given.
  const auto stalls = [&](int entry) { return stall_of(timing, entry) >= 1; };
  Schedule relaxed = schedule;
  const int entries = static_cast<int>(std::min(schedule.sync.size(), kMostAdvised));
  for (int entry = 0; entry < entries; ++entry) {
    if (!stalls(entry) || !std::exchange(relaxed.sync[entry].barrier, false)) continue;
    relaxed.sync[entry].barrier = !Pipeline(relaxed).all_met();
    if (!relaxed.sync[entry].barrier) advise(entry, "is not needed", "Remove it.", std::nullopt);
  }
  for (int entry = 0; entry < entries; ++entry) {
    if (!stalls(entry)) continue;
    for (const int counter : {kReads, kLoads}) try_count(relaxed, entry, counter, kNoCondition);
  }
  for (int entry = 0; entry < entries; ++entry) {
    if (!stalls(entry)) continue;
    for (const int counter : {kReads, kLoads}) {
      const int& loosest = relaxed.sync[entry].*count_field(counter);
      while (loosest < (counter == kLoads ? kMaxVmcnt : kMaxLgkmcnt) &&
             try_count(relaxed, entry, counter, loosest + 1)) {
      }
      const int written = schedule.sync[entry].*count_field(counter);
      if (loosest == written) continue;
      const char* verdict = loosest == kNoCondition ? "does not need its" : "is stricter than needed with";
      advise(entry, fmt::format("{} {}={}", verdict, counter_name(counter), written),
             fmt::format("Set {}={}.", counter_name(counter), loosest),
             with_count(schedule.sync[entry], counter, loosest));
    }
  }
  return findings;
}

}  // namespace cdnasim::schedule
