#include "sim/tools/check/unused_races.h"

#include <algorithm>
#include <optional>
#include <set>

#include "sim/tools/check/verdicts.h"

namespace cdnasim::check {
namespace {

/// The party that loads into registers, if the race is an error that it could be let off.
const Race::Party* reader_of(const Race& race, const Subject& subject) {
  if (race.kind < Race::Kind::Lds || race.excuse != Race::Excuse::None || is_synchronisation(race, subject))
    return nullptr;
  for (const Race::Party* party : {&race.first, &race.second}) {
    const InstructionFacts& facts = subject.facts[party->instruction];
    const bool loads =
        race.kind == Race::Kind::Lds ? facts.lds_role == LdsRole::Read : facts.timing.memory.op == MemoryOp::Load;
    if (loads && !facts.writes.empty()) return party;
  }
  return nullptr;
}

bool has_unused_lanes(const Race::Party& reader, const UnusedReadTable& table) {
  const UnusedReads* reads = table.of(reader.workgroup);
  return reads != nullptr &&
         std::ranges::count((*reads)[reader.wave], reader.instruction, &UnusedRead::instruction) > 0;
}

/// What a wave uses is known only afterwards. So the first try goes by the workgroups that are known, and the second by
/// what the first saw. A try counts only if it left out no lane that was used.
std::optional<RaceLog> search_again(Subject& subject, const Search& search, FollowedLoads& loads) {
  Plan plan = search.plan;
  plan.followed = &loads;
  for (const bool last : {false, true}) {
    Outcome again = run_pass(subject, plan);
    loads.expected = std::move(again.unused);
    const auto is_open = [&](const Race& race) { return reader_of(race, subject) != nullptr; };
    const bool settles = again.as_expected || (!again.misled && std::ranges::none_of(again.races.races(), is_open));
    if (!settles && !last) continue;
    const bool stopped = again.cut_short || again.fault;
    if (again.misled || (stopped && again.coverage.wave_instructions < search.wave_instructions)) break;
    return std::move(again.races);
  }
  return std::nullopt;
}

}  // namespace

RaceLog excuse_unused_reads(Subject& subject, const RaceLog& races, const std::vector<Search>& searches) {
  std::vector<bool> followed(subject.facts.size());
  std::set<std::uint64_t> witnesses;
  for (const Race& race : races.races()) {
    if (const Race::Party* reader = reader_of(race, subject)) {
      followed[reader->instruction] = true;
      witnesses.insert(reader->workgroup);
    }
  }
  if (witnesses.empty()) return races;

  // A short pass shows most races to be real.
  FollowedLoads loads{
      .facts = subject.facts, .rules = use_rules(subject.facts, !subject.flow), .followed = std::move(followed)};
  const Plan look{
      .first = {witnesses.begin(), witnesses.end()}, .limit = searches.front().plan.limit, .followed = &loads};
  loads.expected = run_pass(subject, look).unused;
  std::vector<bool> doubtful;
  for (const Race& race : races.races()) {
    const Race::Party* reader = reader_of(race, subject);
    doubtful.push_back(reader != nullptr && has_unused_lanes(*reader, loads.expected));
  }
  if (std::ranges::count(doubtful, true) == 0) return races;

  RaceLog verdicts;
  for (std::size_t index = 0; const Race& race : races.races()) {
    if (!doubtful[index++]) verdicts.add(race);
  }
  for (const Search& search : searches) {
    const std::optional<RaceLog> left = search_again(subject, search, loads);
    if (!left) return races;
    for (const Race& race : left->races()) {
      if (race.kind >= Race::Kind::Lds && race.values == Race::Values::NotStores) verdicts.add(race);
    }
  }
  // Where the same two instructions still race, that error hides the warning.
  for (std::size_t index = 0; Race race : races.races()) {
    race.excuse = Race::Excuse::ResultUnused;
    if (doubtful[index++]) verdicts.add(race);
  }
  return verdicts;
}

}  // namespace cdnasim::check
