#include "sim/tools/schedule/pipeline.h"

#include <algorithm>

#include "sim/tools/schedule/generate/operand_code.h"

namespace cdnasim::schedule {
namespace {

constexpr int kTiles = kUnrolled + 2;

Phase phase_of(int iteration) {
  if (iteration < kUnrolled) return iteration < 0 ? Phase::Prologue : Phase::Loop;
  return iteration == kUnrolled ? Phase::NoGlobalLoad : Phase::NoLoad;
}

/// All that the prologue leaves in flight: the loads of the second tile.
std::vector<Step> prologue_of(const Schedule& schedule) {
  std::vector<Step> steps;
  for (const Stream stream : {Stream::GrA, Stream::GrB}) {
    for (int entry = 0; entry < schedule.length_of(stream); ++entry) {
      if (schedule.is_load({stream, entry})) steps.push_back({stream, entry, -1});
    }
  }
  return steps;
}

}  // namespace

const Executed* Dependence::last_wait(const Schedule& schedule) const {
  if (!in_reach()) return nullptr;
  for (const Executed* at = deadline - 1; at > producer; --at) {
    if (at->step.stream == Stream::Sync && schedule.sync[at->step.entry].*count_field(counter()) != kNoCondition)
      return at;
  }
  return nullptr;
}

Pipeline::Pipeline(const Schedule& schedule) : schedule_(schedule) {
  for (int path = 0; path < schedule.code_paths; ++path) runs_.push_back(unroll(path));
  for (Run& run : runs_) index(run);
  for (const Run& run : runs_) {
    for (int tile = 1; tile < kTiles; ++tile) {
      for (const Side side : kSides) {
        for (const Run& other : runs_) add_buffer_uses(run, other, tile, side);
      }
    }
  }
  for (const Run& run : runs_) add_operands(run);
}

bool Pipeline::all_met() const { return std::ranges::all_of(dependences_, &Dependence::met); }

Pipeline::Run Pipeline::unroll(int path) const {
  Run run;
  Executed now;
  std::vector<Step> steps = prologue_of(schedule_);
  for (now.iteration = -1; now.iteration < kTiles; ++now.iteration) {
    const Phase phase = phase_of(now.iteration);
    if (now.iteration >= 0 && phase != now.phase) steps = steps_in(schedule_, phase, path);
    now.phase = phase;
    now.path = phase == Phase::Loop ? path : 0;
    for (const Step step : steps) {
      now.step = step;
      run.steps.push_back(now);
      now.issued[kLoads] += schedule_.is_load(step) ? 1 : 0;
      now.issued[kReads] += is_read(step) || family_of(step.stream) == Stream::LwA ? 1 : 0;
      if (step.stream != Stream::Sync) continue;
      now.barriers += schedule_.sync[step.entry].barrier ? 1 : 0;
      const WaitCounts counts = counts_in(schedule_, phase, step.entry);
      for (const auto& [counter, count] : {std::pair(kLoads, counts.vlcnt), std::pair(kReads, counts.dscnt)}) {
        if (count != kNoCondition) now.complete[counter] = std::max(now.complete[counter], now.issued[counter] - count);
      }
    }
  }
  return run;
}

void Pipeline::index(Run& run) const {
  run.loads.resize(kTiles);
  run.writes.resize(kTiles);
  run.reads.resize(kTiles);
  for (auto& reads : run.reads) {
    for (const Side side : kSides) reads[side].resize(schedule_.shape.reads(side));
  }
  for (const Executed& executed : run.steps) {
    const Step step = executed.step;
    const Side side = side_of(step.stream);
    if (schedule_.is_load(step)) run.loads[executed.iteration + 2][schedule_.loaded_side(side)].push_back(&executed);
    if (family_of(step.stream) == Stream::LwA) run.writes[executed.iteration + 1][side].push_back(&executed);
    if (is_read(step)) {
      const int tile = executed.iteration + (family_of(step.stream) == Stream::LrA1 ? 1 : 0);
      run.reads[tile][side][number_in_tile(schedule_.shape, step)] = &executed;
    }
    if (step.stream == Stream::Sync && schedule_.sync[step.entry].barrier) run.barriers.push_back(&executed);
  }
}

void Pipeline::add_operands(const Run& run) {
  const LoopShape& shape = schedule_.shape;
  const OperandRegisters registers(shape);
  for (const Executed& user : run.steps) {
    const auto takes = [&](Side side, const Executed* producer) {
      if (producer != nullptr) dependences_.push_back({Dependence::Kind::Operand, side, producer, &user, &user});
    };
    const Stream family = family_of(user.step.stream);
    if (family == Stream::Mfma) {
      const auto fragments = schedule_.fragments_at(user.step.entry);
      for (const Side side : kSides) {
        if (shape.packs(side) == 0)
          takes(side, run.reads[user.iteration][side][shape.last_read_of(side, fragments[side])]);
      }
    } else if (const Side side = side_of(user.step.stream); family == Stream::LwA) {
      takes(side, run.loads[user.iteration + 1][side][user.step.entry]);
    } else if (is_pack(family)) {
      const int tile = user.iteration + (family == Stream::PackA1 && shape.packs_ahead ? 1 : 0);
      const int read = registers.pack(side, number_in_tile(shape, user.step)).last_read;
      if (tile < kTiles && read >= 0) takes(side, run.reads[tile][side][read]);
    }
  }
}

/// What the waves of `other` need from those of `run`, for one operand of one K tile.
void Pipeline::add_buffer_uses(const Run& run, const Run& other, int tile, Side side) {
  const auto add = [&](Dependence::Kind kind, const Executed* producer, const Executed* consumer) {
    const Executed* barrier = consumer->barriers > 0 ? run.barriers[consumer->barriers - 1] : nullptr;
    dependences_.push_back({kind, side, producer, consumer, barrier});
  };
  const Executed* first_read = std::ranges::min(other.reads[tile][side]);
  const auto fills = schedule_.shape.direct_to_lds ? &Run::loads : &Run::writes;
  for (const Executed* load : (run.*fills)[tile][side]) add(Dependence::Kind::Filled, load, first_read);

  if (tile < schedule_.shape.buffers) return;
  const Executed* last_read = std::ranges::max(run.reads[tile - schedule_.shape.buffers][side]);
  for (const Executed* load : (other.*fills)[tile][side]) add(Dependence::Kind::Freed, last_read, load);
}

}  // namespace cdnasim::schedule
