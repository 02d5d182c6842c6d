#include "sim/sampling/forecast.h"

#include <algorithm>

#include "sim/exec/untimed/pass.h"
#include "sim/support/error.h"

namespace cdnasim {
namespace {

constexpr int kSyncsPerLook = 16;
constexpr std::int64_t kSuspiciouslyLongWave = 20'000;

/// A workgroup is run ahead only once the run has taken this many times as many instructions as its wave.
constexpr std::int64_t kRunOverWave = 64;

// The instructions run so far, as shares of what is worth sampling. After the first, making another source costs little
// beside the run; after the second, the user has waited for seconds.
constexpr double kWorthOneAhead = 1.0 / 60;
constexpr double kWorthAllAhead = 0.5;

double resident_workgroups(const LaunchContext& launch) {
  const auto room = static_cast<std::uint64_t>(launch.occupancy.workgroups_per_cu) * launch.machine.cus();
  return static_cast<double>(std::min(launch.dispatch.workgroups, room));
}

}  // namespace

Forecast::Forecast(const LaunchContext& launch, const Device& device, const SourceMaker& fresh_source)
    : launch_(&launch), device_(&device), fresh_source_(&fresh_source), suspicious_length_(kSuspiciouslyLongWave) {}

void Forecast::update() {
  if (++syncs_ % kSyncsPerLook != 0 || launch_->dispatch.workgroups == 1) return;
  const Progress progress = device_->progress();
  const double waited = static_cast<double>(progress.wave_instructions) / launch_->options.least_sampled_cost;
  const bool in_first_round = static_cast<double>(progress.workgroups_done) < resident_workgroups(*launch_);
  if (!independent_) {
    const bool wanted = launch_->options.progress && in_first_round && !ran_all_ahead_;
    if (wanted && waited > kWorthAllAhead) run_all_ahead();
    return;
  }
  const bool unknown = in_first_round && workgroup_length_ == 0 && waited > kWorthOneAhead;
  // Finding the longest wave means looking at them all.
  if (!unknown && (progress.wave_instructions < kRunOverWave * suspicious_length_ || progress.cycle < next_look_))
    return;
  const Wave* longest = device_->liveness().longest;
  if (longest == nullptr) return;
  next_look_ = progress.cycle + (suspicious_length_ - longest->executed) * kIssueSlot;
  const bool suspicious =
      longest->executed >= suspicious_length_ && progress.wave_instructions >= kRunOverWave * longest->executed;
  if (unknown || suspicious) run_one_ahead(*longest);
}

void Forecast::run_one_ahead(const Wave& wave) {
  const UntimedResult alone = run_untimed_pass(launch_->machine, *(*fresh_source_)(),
                                               {.max_instructions = launch_->options.max_instructions,
                                                .only_workgroup = wave.workgroup->number,
                                                .progress = launch_->options.progress});
  independent_ = !alone.depends_on_timing;
  if (!independent_) return;
  if (workgroup_length_ == 0) workgroup_length_ = static_cast<double>(alone.wave_instructions);
  suspicious_length_ = std::max({suspicious_length_, 2 * alone.wave_instructions, 2 * wave.executed});
}

void Forecast::run_all_ahead() {
  ran_all_ahead_ = true;
  const EngineOptions& options = launch_->options;
  try {
    launch_length_ = static_cast<double>(run_untimed_pass(launch_->machine, *(*fresh_source_)(),
                                                          {.threads = options.threads,
                                                           .max_instructions = options.max_instructions,
                                                           .first_workgroups = options.first_workgroups,
                                                           .progress = options.progress})
                                             .wave_instructions);
  } catch (const KernelFault&) {
    // In another order there may be no fault, so only the timed run can tell.
    launch_length_ = 0;
  }
}

double Forecast::done() const {
  constexpr double kAlmost = 0.99;
  const Progress progress = device_->progress();
  const auto workgroups = static_cast<double>(progress.workgroups);
  const auto ended = static_cast<double>(progress.workgroups_done);
  const double resident = std::min(resident_workgroups(*launch_), workgroups - ended);
  const double length = launch_length_ > 0 ? launch_length_ : workgroup_length_ * workgroups;
  if (length == 0) return ended < resident ? 0 : (ended + resident / 2) / workgroups;
  // Workgroups may be unlike the one that was run ahead, so those that have ended and started set the bounds.
  const double started = (ended + resident) / workgroups;
  return std::clamp(static_cast<double>(progress.wave_instructions) / length, kAlmost * ended / workgroups,
                    kAlmost * started);
}

}  // namespace cdnasim
