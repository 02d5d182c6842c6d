#include "sim/tools/check/race_findings.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/tools/check/global_rules.h"
#include "sim/tools/check/wait_edit.h"

namespace cdnasim::check {
namespace {

std::string_view describe(Race::Excuse excuse) {
  switch (excuse) {
    case Race::Excuse::None: break;
    case Race::Excuse::CounterFull: return " It is safe only because issue stalls when the counter is full.";
    case Race::Excuse::ResultUnused: return " In every lane that races, the value read is never used.";
    case Race::Excuse::SameValue: return " Both store the same values, even given random input.";
    case Race::Excuse::SameInPart:
      return " Both store the same values in the workgroups that were compared, but not all were (--budget).";
    case Race::Excuse::OneUpdate:
      return " They all do the same, which is right if one update for the wave is meant, as with a clamped index.";
    case Race::Excuse::NotCompared: return " Whether they store the same values could not be worked out.";
    case Race::Excuse::MayBeAtomic: return " Both may be relaxed atomics, for which either order is allowed.";
    case Race::Excuse::SameXcd: return " This works only while both workgroups run on one XCD, which nothing promises.";
    case Race::Excuse::Acquired:
      return " It is safe only if nothing has read that line through the scalar cache before.";
  }
  return "";
}

class RaceWording {
 public:
  RaceWording(const Program& program, const std::vector<InstructionFacts>& facts, const std::vector<bool>& polls)
      : program_(program), facts_(facts), polls_(polls) {}

  /// `race` stands for those of `group`, which share a fix.
  Finding finding(Race race, const std::vector<const Race*>& group) const {
    Finding finding{.severity = race.excuse == Race::Excuse::None ? Severity::Error : Severity::Warning,
                    .instructions = {race.first.instruction, race.second.instruction}};
    for (const Race* other : group) {
      if (race.remedy.kind != Remedy::Kind::AddBarrier)
        race.remedy.count = std::min(race.remedy.count, other->remedy.count);
      for (const InstructionIndex index : {other->first.instruction, other->second.instruction}) {
        if (std::ranges::count(finding.instructions, index) == 0) finding.instructions.push_back(index);
      }
    }
    if (race.between_lanes) {
      word_lanes(race, finding);
    } else if (race.kind == Race::Kind::Global) {
      word_global(race, finding);
    } else if (race.kind == Race::Kind::Lds) {
      word_lds(race, finding);
    } else {
      word_register(race, finding);
    }
    if (race.values >= Race::Values::Different) {
      const bool random = race.values == Race::Values::DifferentIfRandom;
      finding.message += fmt::format(" They store different values{}.", random ? ", given random input" : "");
    }
    finding.message += describe(race.excuse);
    if (group.size() > 1) finding.message += fmt::format(" {} pairs of instructions race like this.", group.size());
    if (race.excuse == Race::Excuse::SameValue)
      finding.fix =
          "None is needed if the values are the same with any data, which fill=random or real data can confirm. "
          "Otherwise let one wave store them.";
    if (race.excuse == Race::Excuse::ResultUnused)
      finding.fix = "None is needed, unless other data makes those lanes use the value. In that case: " + finding.fix;
    return finding;
  }

 private:
  std::string line(const Race::Party& party) const { return line_of(program_, party.instruction); }
  const MemoryShape& shape(const Race::Party& party) const { return facts_[party.instruction].timing.memory; }

  std::string_view verb(const Race& race, const Race::Party& party) const {
    constexpr std::string_view kInMemory[] = {"reads", "writes", "updates"};
    constexpr std::string_view kInLds[] = {"", "reads", "writes", "updates", "loads into"};
    return race.kind == Race::Kind::Global ? kInMemory[static_cast<int>(shape(party).op)]
                                           : kInLds[static_cast<int>(facts_[party.instruction].lds_role)];
  }

  static std::string bytes(const Race& race) {
    const bool dense = race.bytes == race.high_byte - race.low_byte + 1;
    const bool lds = race.kind == Race::Kind::Lds;
    return fmt::format("{}{}bytes {}-{}{}", dense ? "" : fmt::format("{} of ", race.bytes), lds ? "LDS " : "",
                       race.low_byte, race.high_byte, lds ? "" : " of " + race.buffer);
  }

  std::string parties(const Race& race) const {
    const bool together = race.first.workgroup == race.second.workgroup;
    const auto wave = [&](const Race::Party& party) {
      return fmt::format("{}{}", party.wave, together ? "" : fmt::format(" of workgroup {}", party.workgroup));
    };
    return fmt::format("{} {} {} {} ({}) and wave {} {} them ({})",
                       together ? fmt::format("In workgroup {}, wave", race.first.workgroup) : "Wave", wave(race.first),
                       verb(race, race.first), bytes(race), mention(program_, race.first.instruction),
                       wave(race.second), verb(race, race.second), mention(program_, race.second.instruction));
  }

  void word_wait(const Remedy& remedy, Finding& finding) const {
    const std::string wait = fmt::format("{}({})", name_of(remedy.counter), remedy.count);
    if (remedy.kind == Remedy::Kind::AddWait) {
      finding.fix = fmt::format("Add s_waitcnt {} before {}.", wait, line_of(program_, remedy.at));
      finding.edit = CodeEdit{.at = remedy.at, .lines = {"s_waitcnt " + wait}};
      return;
    }
    finding.fix = fmt::format("Change {}({}) at {} to {}.", name_of(remedy.counter),
                              count_of(facts_[remedy.at].timing, remedy.counter), line_of(program_, remedy.at), wait);
    finding.edit = recounted(program_, remedy.at, name_of(remedy.counter), remedy.count);
  }

  void word_register(const Race& race, Finding& finding) const {
    const bool wraps = race.second.instruction <= race.first.instruction;
    finding.kind = "missing_wait";
    finding.message = fmt::format("{} {} {} before the {}{} is known to have landed (wave {} of workgroup {}).",
                                  mention(program_, race.second.instruction),
                                  race.kind == Race::Kind::RegisterRead ? "reads" : "overwrites",
                                  register_names(race.registers), mention(program_, race.first.instruction),
                                  wraps ? ", from the iteration before," : "", race.first.wave, race.first.workgroup);
    word_wait(race.remedy, finding);
  }

  void word_lanes(const Race& race, Finding& finding) const {
    finding.kind = race.kind == Race::Kind::Lds ? "lds_race" : "global_race";
    finding.message =
        fmt::format("In wave {} of workgroup {}, several lanes of {} write to one address, in {}.", race.first.wave,
                    race.first.workgroup, mention(program_, race.first.instruction), bytes(race));
    if (race.update != Race::Update::None)
      finding.message += " Each computes its value from what was there, so only one of their updates counts.";
    finding.fix = "Give each lane its own address, let one lane store, or use an atomic.";
  }

  void word_lds(const Race& race, Finding& finding) const {
    const Remedy& remedy = race.remedy;
    finding.kind = "lds_race";
    finding.message = parties(race);
    if (remedy.kind != Remedy::Kind::AddBarrier) {
      finding.message += race.first.wave == race.second.wave
                             ? ", with no wait for the first."
                             : fmt::format(". Wave {} can pass the barrier at {} before its access is complete.",
                                           race.first.wave, line_of(program_, race.deadline));
      word_wait(remedy, finding);
      return;
    }
    finding.message += ", with no barrier between.";
    if (race.first.instruction == race.second.instruction) {
      finding.fix = "Give each wave its own bytes at " + line(race.first) + ".";
      return;
    }
    finding.fix = fmt::format("Put s_waitcnt {}({}) and s_barrier between {} and {}", name_of(remedy.counter),
                              remedy.count, line(race.first), line(race.second));
    if (remedy.at != kNoInstruction && facts_[race.first.instruction].lds_role != LdsRole::Read)
      finding.fix += ", or move the first, with its wait, above the barrier at " + line_of(program_, remedy.at);
    finding.fix += ".";
    if (std::ranges::count(polls_, true) > 0)
      finding.fix += " A flag orders them too, if it is set after one is complete and polled before the other.";
  }

  void word_global(const Race& race, Finding& finding) const {
    const bool reads_write = shape(race.first).op != MemoryOp::Load && shape(race.second).op != MemoryOp::Store;
    const bool stale = reads_write && race.gap >= Gap::WriteBack;
    const std::string first = line(race.first), second = line(race.second);
    const auto say = [&](std::string_view cause, std::string fix) {
      finding.message = fmt::format("{}{}", parties(race), cause);
      finding.fix = std::move(fix);
    };
    finding.kind = stale ? "stale_read" : "global_race";
    switch (race.gap) {
      case Gap::None:
      case Gap::Order: word_unordered(race, finding); break;
      case Gap::Wait:
        say(". A flag or counter lies between them, but it can overtake the first.",
            fmt::format("Add s_waitcnt {}(0) after {}, in every wave that runs it, before the barrier or the flag that "
                        "follows. In HIP, set the flag with release order at agent scope.",
                        facts_[race.first.instruction].timing.unit == Unit::Smem ? "lgkmcnt" : "vmcnt", first));
        break;
      case Gap::WriteBack:
        say(". A flag or counter lies between them, but the store can stay in its XCD's L2, which other XCDs do not "
            "see.",
            fmt::format(
                "Give the store at {} sc1 and wait for it, or put buffer_wbl2 sc1 and s_waitcnt vmcnt(0) before "
                "the flag is set. In HIP that is __threadfence(), or release order at agent scope.",
                first));
        break;
      case Gap::WriteBackWait:
        say(". The flag or counter between them can overtake the buffer_wbl2 that writes the data back.",
            "Add s_waitcnt vmcnt(0) after buffer_wbl2 sc1, before the flag is set.");
        break;
      case Gap::Invalidate:
        say(". The data has been released, but the load can hit an old copy in its CU's L1.",
            fmt::format("Give the load at {} sc1, or put buffer_inv sc1 between the wait for the flag and the load. In "
                        "HIP that is __threadfence(), or acquire order at agent scope.",
                        second));
        break;
      case Gap::ScalarInvalidate:
        say(". The scalar cache does not see stores, so the load can hit an old copy.",
            fmt::format("Give the load at {} glc, put s_dcache_inv before it, or use a vector load. In HIP, read the "
                        "value with an atomic load, or through a pointer that is not __restrict__.",
                        second));
        break;
    }
  }

  void word_unordered(const Race& race, Finding& finding) const {
    const bool together = race.first.workgroup == race.second.workgroup;
    const MemoryOp a = shape(race.first).op, b = shape(race.second).op;
    finding.message = parties(race) + (together ? ", with no barrier between." : ", and nothing orders the two.");
    const auto coherent = [&](const Race::Party& party) { return is_coherent(facts_[party.instruction]); };
    const auto polls = [&](const Race::Party& party) {
      return polls_[party.instruction] || (party.steers && shape(party).op == MemoryOp::Load && coherent(party));
    };
    if (race.excuse != Race::Excuse::MayBeAtomic && (polls(race.first) || polls(race.second))) {
      const Race::Party& narrow = coherent(race.first) ? race.second : race.first;
      finding.kind = "stale_read";
      finding.message += " If this is a flag, a cache can hide its change for ever.";
      finding.fix = fmt::format(
          "Give {} sc1. In HIP, use an atomic load and store at agent scope. If it is data, order the two with a flag "
          "or a barrier.",
          mention(program_, narrow.instruction));
      return;
    }
    const std::string order = together
                                  ? fmt::format("s_barrier between {} and {}", line(race.first), line(race.second))
                                  : "a release, a flag and an acquire at agent scope between them, or use two launches";
    const std::string_view owner = together ? "wave" : "workgroup";
    if (race.first.instruction == race.second.instruction) {
      finding.fix = fmt::format("Give each {} its own bytes at {}, or let one of them store.", owner, line(race.first));
    } else if (a == MemoryOp::Atomic || b == MemoryOp::Atomic) {
      finding.fix = fmt::format("Put {}.", order);
    } else {
      finding.fix = fmt::format("Give each {} its own bytes, or use an atomic if they {} one value. Otherwise put {}.",
                                owner, a == b ? "all set" : "update", order);
    }
  }

  const Program& program_;
  const std::vector<InstructionFacts>& facts_;
  const std::vector<bool>& polls_;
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

std::vector<Finding> race_findings(const std::vector<Race>& races, const Program& program,
                                   const std::vector<InstructionFacts>& facts, const std::vector<bool>& polls) {
  using Key =
      std::tuple<Race::Kind, bool, Race::Excuse, Gap, std::string, Remedy::Kind, InstructionIndex, Counter, LdsRole>;
  std::map<Key, std::vector<const Race*>> groups;
  for (const Race& race : races) {
    const bool same = race.excuse == Race::Excuse::SameValue || race.excuse == Race::Excuse::SameInPart;
    const Remedy remedy = same || race.between_lanes ? Remedy{} : race.remedy;
    const Race::Kind kind = race.kind == Race::Kind::RegisterOverwritten ? Race::Kind::RegisterRead : race.kind;
    const LdsRole role = kind == Race::Kind::Lds ? facts[race.first.instruction].lds_role : LdsRole::None;
    auto& group = groups[{kind, race.between_lanes, race.excuse, race.gap, race.buffer, remedy.kind, remedy.at,
                          remedy.counter, role}];
    if (std::ranges::none_of(group, [&](const Race* known) { return known->pair() == race.pair(); }))
      group.push_back(&race);
  }
  std::vector<Finding> findings;
  findings.reserve(groups.size());
  for (const auto& [key, group] : groups)
    findings.push_back(RaceWording(program, facts, polls).finding(typical(group), group));
  return findings;
}

}  // namespace cdnasim::check
