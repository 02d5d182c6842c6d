#include "sim/tools/check/verdicts.h"

#include <algorithm>

namespace cdnasim::check {
namespace {

constexpr std::size_t kLongestLoopEntry = 48;

/// For a loop that no wave had to enter, because the value that it read was good enough.
bool leads_to_compare_and_swap(const std::vector<InstructionFacts>& facts, InstructionIndex read) {
  for (std::size_t index = read + 1; index < std::min(read + kLongestLoopEntry, facts.size()); ++index) {
    if (facts[index].timing.kind == TimingKind::Barrier || facts[index].timing.kind == TimingKind::End) break;
    if (is_compare_and_swap(facts[index]))
      return (facts[index].lds_role == LdsRole::None) == (facts[read].lds_role == LdsRole::None);
  }
  return false;
}

/// Nothing if the stores turn out to be harmless in a way that nobody needs to hear of.
std::optional<Race> with_values(Race race, const Compared& compared) {
  bool same = false;
  for (const Race& other : compared.races.races()) {
    if (other.pair() != race.pair()) continue;
    same = true;
    if (other.values < Race::Values::Different) continue;
    race.values = other.values;
    return other.gap == race.gap && other.excuse == race.excuse ? other : race;
  }
  if (race.update != Race::Update::None) {
    race.excuse = race.update == Race::Update::OneAddress ? Race::Excuse::OneUpdate : Race::Excuse::None;
    return race;
  }
  if (same && (race.between_lanes || race.excuse == Race::Excuse::MayBeAtomic)) return std::nullopt;
  race.excuse = compared.complete ? Race::Excuse::SameValue : Race::Excuse::SameInPart;
  if (!same) race.excuse = Race::Excuse::NotCompared;
  return race;
}

}  // namespace

bool is_synchronisation(const Race& race, const Subject& subject) {
  if (race.kind != Race::Kind::Lds && race.kind != Race::Kind::Global) return false;
  const auto excuses = [&](const Race::Party& reader, const Race::Party& other) {
    const InstructionIndex read = reader.instruction;
    const InstructionFacts& writer = subject.facts[other.instruction];
    const bool atomic = writer.lds_role == LdsRole::Atomic || writer.timing.memory.op == MemoryOp::Atomic;
    if (atomic && subject.seeds[read]) return true;
    if (is_compare_and_swap(writer) && reader.steers && leads_to_compare_and_swap(subject.facts, read)) return true;
    // A flag that may not have been cleared yet is no flag.
    const bool polls = subject.polls[read] || (reader.steers && subject.flags.contains(race.low_byte));
    return race.kind == Race::Kind::Lds && polls && !race.initialises;
  };
  return excuses(race.first, race.second) || excuses(race.second, race.first);
}

std::vector<Race> real_races(const Subject& subject, const RaceLog& found, const Compared& compared) {
  std::vector<Race> races;
  for (const Race& race : found.races()) {
    if (is_synchronisation(race, subject)) continue;
    const std::optional<Race> real = race.values == Race::Values::Unknown ? with_values(race, compared) : race;
    if (real) races.push_back(*real);
  }
  std::set<decltype(Race().pair())> errors;
  for (const Race& race : races) {
    if (race.excuse == Race::Excuse::None) errors.insert(race.pair());
  }
  std::erase_if(races,
                [&](const Race& race) { return race.excuse != Race::Excuse::None && errors.contains(race.pair()); });
  return races;
}

}  // namespace cdnasim::check
