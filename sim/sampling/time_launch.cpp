#include "sim/sampling/time_launch.h"

#include <optional>

#include "sim/engine/results.h"
#include "sim/sampling/forecast.h"
#include "sim/sampling/sampler.h"

namespace cdnasim {
namespace {

/// Which of how many runs one is, for the progress that the user sees.
struct Turn {
  int number = 0;
  int of = 1;
};

/// Only the last run's recording is kept.
EngineOptions options_for(Turn turn, EngineOptions options) {
  if (turn.number + 1 < turn.of) options.record = {};
  return options;
}

/// One run of the launch on a device of its own.
class Run {
 public:
  Run(const LaunchContext& launch, WaveSource& source, const SourceMaker& fresh_source, Turn turn)
      : options_(options_for(turn, launch.options)),
        launch_{launch.machine,
                source,
                options_,
                launch.dispatch,
                launch.occupancy,
                launch.ops,
                launch.code_stays_cached,
                launch.mfmas_hold_memory},
        device_(launch_),
        forecast_(launch_, device_, fresh_source) {
    if (options_.allow_sampling && !options_.reference && source.program().descriptor.present)
      sampler_.emplace(launch_, device_, forecast_);
    if (!launch.options.progress) return;
    // Passes that run ahead report through this too. They add nothing, but the user can stop them.
    options_.progress = [this, turn, &report = launch.options.progress](const Progress&) {
      Progress progress = device_.progress();
      progress.done = (turn.number + forecast_.done()) / turn.of;
      return report(progress);
    };
  }

  Result run(const CacheContents& before, CacheContents* after) {
    device_.inherit(before);
    device_.run([&] {
      forecast_.update();
      if (sampler_) sampler_->at_sync();
    });
    if (sampler_) sampler_->finish();
    Result result = gather_results(launch_, device_);
    if (sampler_) sampler_->describe(result);
    if (!before.empty()) result.cache_state = CacheState::Warm;
    if (after != nullptr) device_.bequeath(*after);
    return result;
  }

 private:
  EngineOptions options_;
  LaunchContext launch_;
  Device device_;
  Forecast forecast_;
  std::optional<Sampler> sampler_;
};

}  // namespace

Result time_launch(const Machine& machine, WaveSource& source, const SourceMaker& fresh_source,
                   const EngineOptions& options, CacheContents* caches) {
  const LaunchContext launch = prepare_launch(machine, source, options);
  CacheContents own;
  const CacheContents& before = caches != nullptr ? *caches : own;
  const MemoryValues& memory = machine.memory;
  if (!memory.instruction_cache.starts_warm && !memory.l2.starts_warm && !memory.llc.starts_warm)
    return Run(launch, source, fresh_source, {}).run(before, caches);

  const std::int64_t warming = Run(launch, *fresh_source(), fresh_source, {0, 2}).run(before, &own).wave_instructions;
  if (!memory.instruction_cache.starts_warm) own.instructions.clear();
  if (!memory.l2.starts_warm) own.l2.clear();
  if (!memory.llc.starts_warm) own.llc.reset();
  Result result = Run(launch, source, fresh_source, {1, 2}).run(own, caches);
  result.wave_instructions += warming;
  return result;
}

}  // namespace cdnasim
