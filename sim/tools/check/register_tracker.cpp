#include "sim/tools/check/register_tracker.h"

namespace cdnasim::check {

void RegisterTracker::execute(const std::vector<InstructionFacts>& facts, LaneMask lanes, std::uint32_t issued) {
  const InstructionFacts& current = facts[history_->now().instruction];
  const auto touches = [&](int bit, const Operation& load) {
    return bit < kFirstVectorBit || !current.lane_wise || (load.lanes & lanes) != 0;
  };

  for (const int bit : current.reads) {
    if (loading_[bit] == 0) continue;
    Operation& load = history_->operation(loading_[bit]);
    if (!touches(bit, load)) continue;
    require(facts, load, Race::Kind::RegisterRead, issued);
    loading_[bit] = 0;
  }

  for (const int bit : current.writes) {
    if (loading_[bit] != 0) {
      Operation& load = history_->operation(loading_[bit]);
      if (issued == 0 && !touches(bit, load)) continue;
      const bool in_order =
          issued != 0 && load.queue != Queue::Scalar && load.queue == history_->operation(issued).queue;
      if (!in_order && touches(bit, load)) require(facts, load, Race::Kind::RegisterOverwritten, issued);
    }
    loading_[bit] = issued;
  }
}

void RegisterTracker::require(const std::vector<InstructionFacts>& facts, Operation& load, Race::Kind kind,
                              std::uint32_t issued) {
  Moment now = history_->now();
  if (WaveHistory::require(load, now) || load.reported) return;
  load.reported = true;

  // A wait would go before the instruction, and so before its own operation.
  if (issued != 0) --now.issued.of(history_->operation(issued).queue);
  const RegisterUse& use = facts[now.instruction].use;
  log_->add(
      {.kind = kind,
       .excuse = overflows_counter(load, now) ? Race::Excuse::CounterFull : Race::Excuse::None,
       .first = {load.instruction, wave_, workgroup_},
       .second = {now.instruction, wave_, workgroup_},
       .registers = facts[load.instruction].use.writes & (kind == Race::Kind::RegisterRead ? use.reads : use.writes),
       .deadline = now.instruction,
       .remedy = history_->remedy(load, now)});
}

}  // namespace cdnasim::check
