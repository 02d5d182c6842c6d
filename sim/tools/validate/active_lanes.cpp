#include "sim/tools/validate/active_lanes.h"

#include <atomic>
#include <bit>
#include <deque>

#include "sim/engine/issue_rules.h"
#include "sim/run/execution.h"

namespace cdnasim::validation {
namespace {

struct LaneCounts {
  std::vector<TimedOp> ops;
  std::atomic<std::int64_t> active = 0, all = 0;
};

class LaneCountingWave : public WaveStream {
 public:
  LaneCountingWave(WaveStream& wave, const WaveState& state, LaneCounts& counts)
      : wave_(wave), state_(state), counts_(counts), next_(wave.first()) {}
  ~LaneCountingWave() override {
    counts_.active += active_;
    counts_.all += all_;
  }

  InstructionIndex first() const override { return wave_.first(); }
  std::uint64_t state_hash() const override { return wave_.state_hash(); }

  InstructionIndex step(Cycle now, Effects& effects) override {
    if (next_ < counts_.ops.size() && counts_.ops[next_].port == Port::Vector) {
      const std::int64_t cycles = counts_.ops[next_].hold;
      active_ += cycles * std::popcount(state_.exec());
      all_ += cycles * kLanes;
    }
    return next_ = wave_.step(now, effects);
  }

 private:
  WaveStream& wave_;
  const WaveState& state_;
  LaneCounts& counts_;
  InstructionIndex next_;
  std::int64_t active_ = 0, all_ = 0;
};

struct LaneCountingWorkgroup : WorkgroupStream {
  std::unique_ptr<WorkgroupStream> counted;
  std::deque<LaneCountingWave> waves;

  WaveStream& wave(int index) override { return waves[index]; }
};

class LaneCountingSource : public WaveSource {
 public:
  LaneCountingSource(Executor& executor, LaneCounts& counts)
      : executor_(executor), counts_(counts), waves_(executor.dispatch().resources.waves) {
    // A run may start again.
    counts.active = counts.all = 0;
  }

  const Program& program() const override { return executor_.program(); }
  Dispatch dispatch() const override { return executor_.dispatch(); }
  void synchronize() override { executor_.synchronize(); }

  std::unique_ptr<WorkgroupStream> start(std::uint64_t number, const Placement& placement) override {
    auto workgroup = std::make_unique<LaneCountingWorkgroup>();
    workgroup->counted = executor_.start(number, placement);
    for (int index = 0; index < waves_; ++index) {
      WaveStream& wave = workgroup->counted->wave(index);
      workgroup->waves.emplace_back(wave, executor_.state(wave), counts_);
    }
    return workgroup;
  }

 private:
  Executor& executor_;
  LaneCounts& counts_;
  int waves_;
};

}  // namespace

double active_lane_share(const Job& job, const RunOptions& options) {
  LaneCounts counts{apply_issue_rules(*job.machine, *job.program)};
  const auto wrap = [&](WaveSource& executor) {
    return std::make_unique<LaneCountingSource>(dynamic_cast<Executor&>(executor), counts);
  };
  run_untimed(job, {.values = true, .save = false, .engine = options.engine},
              {.wrap_source = wrap, .plain_effects = true});
  return counts.all == 0 ? 0 : static_cast<double>(counts.active) / static_cast<double>(counts.all);
}

}  // namespace cdnasim::validation
