#include "sim/tools/check/race_log.h"

#include <algorithm>

#include <fmt/core.h>

namespace cdnasim::check {
namespace {

std::string_view verb(LdsRole role) {
  switch (role) {
    case LdsRole::Read: return "reads";
    case LdsRole::Fill: return "loads into";
    case LdsRole::Atomic: return "updates";
    default: return "writes";
  }
}

std::string_view describe(Race::Excuse excuse) {
  switch (excuse) {
    case Race::Excuse::CounterFull: return " It is safe only because issue stalls when the counter is full.";
    case Race::Excuse::ResultUnused: return " The value read is never used.";
    case Race::Excuse::SameValue: return " With this data both store the same values, which other data may change.";
    case Race::Excuse::OwnLoadIsSlower: return " In practice the load arrives long after.";
    case Race::Excuse::PingPong:
      return " These waves run out of step, and ping-pong code relies on LDS serving the earlier read first.";
    default: return "";
  }
}

class Wording {
 public:
  Wording(const Program& program, const std::vector<InstructionFacts>& facts) : program_(program), facts_(facts) {}

  /// `race` stands for those of `group`, which share a fix.
  Finding finding(const Race& race, const std::vector<const Race*>& group) const {
    Finding finding{.kind = race.kind == Race::Kind::Lds ? "lds_race" : "missing_wait",
                    .severity = race.excuse == Race::Excuse::None ? Severity::Error : Severity::Warning,
                    .instructions = {race.first.instruction, race.second.instruction},
                    .message = race.kind == Race::Kind::Lds ? lds_message(race) : register_message(race)};
    finding.message += describe(race.excuse);
    Remedy remedy = race.remedy;
    for (const Race* other : group) {
      if (remedy.kind != Remedy::Kind::AddBarrier) remedy.count = std::min(remedy.count, other->remedy.count);
      for (const InstructionIndex index : {other->first.instruction, other->second.instruction}) {
        if (std::ranges::count(finding.instructions, index) == 0) finding.instructions.push_back(index);
      }
    }
    if (group.size() > 1) finding.message += fmt::format(" {} pairs of instructions race like this.", group.size());
    finding.fix = fix(race, remedy);
    return finding;
  }

 private:
  std::string register_message(const Race& race) const {
    const bool wraps = race.second.instruction <= race.first.instruction;
    return fmt::format("{} {} {} before the {}{} is known to have landed (wave {} of workgroup {}).",
                       mention(program_, race.second.instruction),
                       race.kind == Race::Kind::RegisterRead ? "reads" : "overwrites", register_names(race.registers),
                       mention(program_, race.first.instruction), wraps ? ", from the iteration before," : "",
                       race.first.wave, race.workgroup);
  }

  std::string lds_message(const Race& race) const {
    const bool dense = race.bytes == race.high_byte - race.low_byte + 1;
    const std::string bytes =
        fmt::format("{}LDS bytes {}-{}", dense ? "" : fmt::format("{} of ", race.bytes), race.low_byte, race.high_byte);
    const std::string text = fmt::format(
        "In workgroup {}, wave {} {} {} ({}) and wave {} {} them ({})", race.workgroup, race.first.wave,
        verb(facts_[race.first.instruction].lds_role), bytes, mention(program_, race.first.instruction),
        race.second.wave, verb(facts_[race.second.instruction].lds_role), mention(program_, race.second.instruction));
    if (race.remedy.kind == Remedy::Kind::AddBarrier) return text + ", with no barrier between.";
    if (race.first.wave == race.second.wave) return text + ", with no wait for the first.";
    return fmt::format("{}. Wave {} can pass the barrier at {} before its access is complete.", text, race.first.wave,
                       line_of(program_, race.deadline));
  }

  std::string fix(const Race& race, const Remedy& remedy) const {
    if (race.excuse == Race::Excuse::SameValue)
      return "Buffers hold zeros by default: check with fill=random. None is needed if the values are the same with "
             "any data.";
    const std::string wait = fmt::format("{}({})", name_of(remedy.counter), remedy.count);
    if (remedy.kind == Remedy::Kind::TightenWait) {
      return fmt::format("Change {}({}) at {} to {}.", name_of(remedy.counter),
                         count_of(facts_[remedy.at].timing, remedy.counter), line_of(program_, remedy.at), wait);
    }
    if (remedy.kind == Remedy::Kind::AddWait) {
      return fmt::format("Add s_waitcnt {} before {}.", wait, line_of(program_, remedy.at));
    }
    const std::string first = line_of(program_, race.first.instruction);
    if (race.first.instruction == race.second.instruction) return "Give each wave its own bytes at " + first + ".";
    const std::string add = fmt::format("Put s_waitcnt {} and s_barrier between {} and {}", wait, first,
                                        line_of(program_, race.second.instruction));
    if (remedy.at == kNoInstruction || facts_[race.first.instruction].lds_role == LdsRole::Read) return add + ".";
    return fmt::format("{}, or move the first, with its wait, above the barrier at {}.", add,
                       line_of(program_, remedy.at));
  }

  const Program& program_;
  const std::vector<InstructionFacts>& facts_;
};

/// The race that says most about a group: the one with the strictest count, or the two accesses that are nearest.
const Race& typical(const std::vector<const Race*>& group) {
  return **std::ranges::min_element(group, {}, [](const Race* race) {
    if (race->remedy.kind != Remedy::Kind::AddBarrier)
      return std::pair<std::int64_t, std::int64_t>(race->remedy.count, 0);
    return std::pair<std::int64_t, std::int64_t>(race->second.offset, -std::int64_t{race->first.offset});
  });
}

}  // namespace

bool overflows_counter(const Operation& operation, const Moment& deadline) {
  const auto younger = static_cast<int>(deadline.issued.of(operation.queue) - operation.sequence);
  return operation.queue != Queue::Scalar && younger > largest_count(counter_of(operation.queue));
}

void RaceLog::add(const Race& race) {
  const auto [place, is_new] =
      known_.try_emplace({race.first.instruction, race.second.instruction, race.excuse}, races_.size());
  if (is_new) {
    races_.push_back(race);
  } else if (Race& known = races_[place->second];
             known.remedy.at == race.remedy.at && race.remedy.count < known.remedy.count) {
    known = race;
  }
}

std::vector<Finding> RaceLog::findings(const Program& program, const std::vector<InstructionFacts>& facts) const {
  using Key = std::tuple<bool, Race::Excuse, Remedy::Kind, InstructionIndex, Counter, LdsRole>;
  std::map<Key, std::vector<const Race*>> groups;
  for (const Race& race : races_) {
    const Remedy remedy = race.excuse == Race::Excuse::SameValue ? Remedy{} : race.remedy;
    const bool lds = race.kind == Race::Kind::Lds;
    const LdsRole role = lds ? facts[race.first.instruction].lds_role : LdsRole::None;
    groups[{lds, race.excuse, remedy.kind, remedy.at, remedy.counter, role}].push_back(&race);
  }
  std::vector<Finding> findings;
  findings.reserve(groups.size());
  for (const auto& [key, group] : groups) findings.push_back(Wording(program, facts).finding(typical(group), group));
  return findings;
}

}  // namespace cdnasim::check
