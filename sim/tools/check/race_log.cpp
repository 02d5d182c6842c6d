#include "sim/tools/check/race_log.h"

namespace cdnasim::check {

bool overflows_counter(const Operation& operation, const Moment& deadline) {
  const auto younger = static_cast<int>(deadline.issued.of(operation.queue) - operation.sequence);
  return operation.queue != Queue::Scalar && younger > largest_count(counter_of(operation.queue));
}

void RaceLog::add(const Race& race) {
  const Key key{
      race.first.instruction, race.second.instruction, race.kind, race.excuse, race.values, race.update, race.gap,
      race.between_lanes,     race.initialises};
  const auto [place, is_new] = known_.try_emplace(key, races_.size());
  if (is_new) {
    races_.push_back(race);
  } else if (Race& known = races_[place->second];
             known.remedy.at == race.remedy.at && race.remedy.count < known.remedy.count) {
    known = race;
  }
  races_[place->second].last_workgroups =
      race.last_workgroups.value_or(std::array{race.first.workgroup, race.second.workgroup});
}

}  // namespace cdnasim::check
