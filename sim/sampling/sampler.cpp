#include "sim/sampling/sampler.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "sim/sampling/fast_forward.h"

namespace cdnasim {
namespace {

/// A timed interval lasts this many periods, so that each wave goes through all its steps, and at least a few trips to
/// memory under load.
constexpr double kPeriodsPerInterval = 2;
constexpr double kPeriodsToSettle = 1.5;
constexpr double kShortestInterval = 4096;

// As shares of the launch's cost. A smaller interval is not worth its bookkeeping, and a larger one too coarse: a
// change in the work shows only after an interval's length of it has been skipped.
constexpr double kSmallestInterval = 0.001;
constexpr double kLargestInterval = 0.035;
constexpr double kLongestFastForward = 0.125;

/// What costs as much to simulate as one instruction.
constexpr double kWaveCyclesPerCost = 128;

constexpr double kPaceTolerance = 0.03;
constexpr double kStretchPerDisagreement = 1.1;

// Of one fast-forward.
constexpr int kFewestChunks = 2;
constexpr int kMostChunks = 36;
constexpr int kGrowth = 3;

/// Timing the rest is cheaper than starting again, so sampling stops this far short of what finish refuses.
constexpr double kMarginToStop = 1.5;

/// What the seams may add to or take from the skipped time, unseen. From sampled runs beside full ones.
constexpr double kBiasOfSkipping = 0.03;

/// A fast-forward may pass through a few chunks that are only roughly like a known pace, as between two rounds of
/// workgroups, for as long as all such doubt stays under this share of the time.
constexpr double kDoubtAllowed = 0.0075;
constexpr double kFarthestChunk = 4;
constexpr double kFarthestFirstChunk = 1.5;
constexpr int kMostFarChunks = 4;

}  // namespace

Sampler::Sampler(LaunchContext& launch, Device& device, const Forecast& forecast)
    : launch_(&launch), device_(&device), forecast_(&forecast), most_chunks_(kFewestChunks), skipped_(launch) {}

/// What all that has been executed would have cost to time.
double Sampler::cost() const {
  std::int64_t cost = 0;
  for (const auto& xcd : device_->xcds()) {
    const Tally& tally = xcd->tally();
    cost += tally.stepped + tally.stepped_untimed + tally.l1.reads.requests() + tally.l1.write_requests / 2 +
            tally.l1.atomic_requests;
  }
  return static_cast<double>(cost) + cost_of_waiting_;
}

/// The engine looks at every resident wave in every window, whether it can issue or not.
void Sampler::add_cost_of_waiting() {
  std::int64_t waves = 0;
  for (const auto& xcd : device_->xcds())
    waves +=
        static_cast<std::int64_t>(xcd->dispatcher().started()) * launch_->dispatch.resources.waves - xcd->tally().waves;
  const Cycle now = device_->now() + device_->skipped();
  cost_of_waiting_ += static_cast<double>(waves * (now - std::exchange(waited_until_, now))) / kWaveCyclesPerCost;
}

double Sampler::expected_cost() const {
  const double done = forecast_->done();
  return done > 0 ? cost() / done : cost();
}

/// Not before the first interval's worth has run, since a launch starts unlike it goes on.
bool Sampler::is_worth_sampling() const {
  const double least = launch_->options.least_sampled_cost;
  return cost() >= kLargestInterval * least && expected_cost() >= least && expected_cost() - cost() >= least / 2;
}

bool Sampler::depends_on_timing(const Interval& interval) const {
  const std::vector<bool>& depends = launch_->dispatch.depends_on_timing;
  const Numbers executions = interval.total_executions();
  for (std::size_t index = 0; index < depends.size(); ++index) {
    if (depends[index] && executions[index] > 0) return true;
  }
  return device_->liveness().spinning != nullptr;
}

void Sampler::give_up() {
  if (device_->skipped() > 0) throw SamplingFailed();
  phase_ = Phase::Off;
}

void Sampler::at_sync() {
  if (phase_ == Phase::Off || device_->now() < phase_end_) return;
  if (!forecast_->independent()) return give_up();
  add_cost_of_waiting();
  device_->settle();
  if (phase_ == Phase::Timing) return end_interval();
  if (phase_ == Phase::Waiting) {
    phase_end_ = device_->now() + static_cast<Cycle>(kShortestInterval);
    if (!is_worth_sampling()) return;
    book_.emplace(*launch_, Interval::so_far(*launch_, *device_));
    if (depends_on_timing(book_->overall().timed())) return give_up();
  }
  begin_interval();
}

void Sampler::begin_interval() {
  for (std::size_t index = 0; index < launch_->ops.size(); ++index)
    launch_->ops[index].effort = static_cast<float>(book_->overall().efforts()[index]);
  mark_ = Interval::so_far(*launch_, *device_);
  cost_at_mark_ = cost();
  census_.emplace(*device_);
  phase_ = Phase::Timing;
  // Waves often march in step, so only whole periods hold each instruction equally often.
  const double period = std::max(book_->overall().period(), 1.0);
  phase_end_ = device_->now() +
               std::llround(period * std::round(stretch_ * std::max(kShortestInterval / period, kPeriodsPerInterval)));
}

/// Whether the interval went at a known pace. Sets how long the next ones and the next fast-forward may be.
bool Sampler::judge(const Interval& timed, double share) {
  const PaceBook::Match known = book_->nearest(timed);
  const double error = known.distance <= 1 ? known.pace->cycles_of(timed) / timed.cycles - 1 : HUGE_VAL;
  const bool agrees = std::abs(error) <= kPaceTolerance;
  if (!chunks_.empty() && agrees) most_chunks_ = std::min(kGrowth * most_chunks_, kMostChunks);
  if (known.distance <= 1 && std::abs(error) > 2 * kPaceTolerance)
    most_chunks_ = std::max(most_chunks_ / kGrowth, kFewestChunks);
  if (!agrees && share < kLargestInterval / 4) stretch_ *= kStretchPerDisagreement;
  if (agrees) stretch_ = std::max(stretch_ / kStretchPerDisagreement, 1.0);
  return agrees;
}

void Sampler::end_interval() {
  const double share = (cost() - cost_at_mark_) / expected_cost();
  if (share < kSmallestInterval) {
    phase_end_ = device_->now() + (device_->now() - std::llround(mark_.cycles)) / 4;
    return;
  }
  Interval timed = Interval::so_far(*launch_, *device_) - mark_;
  if (depends_on_timing(timed)) return give_up();
  const Census census(*device_);
  if (census.workgroups.empty() || timed.cycles <= 0) return begin_interval();
  timed.cu_cycles = timed.cycles * (census_->active_cus + census.active_cus) / 2;
  timed.workgroup_cycles =
      timed.cycles * static_cast<double>(census_->workgroups.size() + census.workgroups.size()) / 2;

  agreements_ = judge(timed, share) ? agreements_ + 1 : 0;
  const Numbers executions = timed.total_executions();
  const double effort = (executions * book_->overall().efforts()).sum();
  // Untimed, a slot never stands empty, so the time for which the dispatcher leaves it so counts as its waves'.
  const double vacant = executions[launch_->ops.size()] * launch_->machine.core.dispatch.jitter / 2;
  const double wave_cycles = (executions * Pace(*launch_, timed).efforts()).sum() + vacant;
  speeds_.update(*census_, census, effort / wave_cycles);
  const Pace& pace = book_->add(timed);
  skipped_.add(std::exchange(chunks_, {}), *book_);
  const auto elapsed = static_cast<double>(device_->now() + device_->skipped());
  const double launch_over_elapsed = expected_cost() / cost();
  if (skipped_.has_drifted() || skipped_.is_unsound(mark_, elapsed, launch_over_elapsed)) throw SamplingFailed();
  if (skipped_.has_drifted(kMarginToStop) || skipped_.is_unsound(mark_, elapsed, launch_over_elapsed / kMarginToStop)) {
    phase_ = Phase::Off;
    return;
  }
  if (agreements_ < agreements_wanted_ || share > kLargestInterval) return begin_interval();

  fast_forward(pace, timed, std::min(most_chunks_, static_cast<int>(kLongestFastForward / share)));
  // A seam bunches the requests, and the deep queues beyond L2 take a while to even them out.
  phase_ = Phase::Settling;
  phase_end_ = device_->now() + std::llround(std::max(kShortestInterval, kPeriodsToSettle * book_->overall().period()));
}

void Sampler::fast_forward(const Pace& pace, const Interval& timed, int most_chunks) {
  if (!code_) code_.emplace(launch_->source.program(), launch_->dispatch);
  // No instruction is skipped before it has been timed.
  std::vector<double> efforts(launch_->ops.size());
  for (std::size_t index = 0; index < efforts.size(); ++index)
    efforts[index] = book_->overall().has_timed(index) ? pace.efforts()[index] : HUGE_VAL;
  code_->set_efforts(efforts);
  const auto elapsed = static_cast<double>(device_->now() + device_->skipped());
  Interval before = Interval::so_far(*launch_, *device_);
  const auto take_work = [&] {
    Interval after = Interval::so_far(*launch_, *device_);
    Interval work = after - before;
    before = std::move(after);
    work.cycles = timed.cycles;
    work.workgroup_cycles = timed.workgroup_cycles;
    return work;
  };

  FastForward skip(*launch_, *device_, *code_, pace, book_->overall(), speeds_);
  double doubt = skipped_.doubt();
  for (int far_chunks = 0; std::ssize(chunks_) < most_chunks && far_chunks < kMostFarChunks;) {
    const bool goes_on = skip.advance(timed.cycles);
    if (skip.depended_on_timing()) throw SamplingFailed();
    const Chunk& chunk = chunks_.emplace_back(take_work(), *book_);
    // Hit rates that were steady and change with the very first skip hang on an order that only timing gives.
    const bool first = device_->skipped() == 0 && chunks_.size() == 1;
    if (first && goes_on && pace.interleaving_distance(chunk.work) > kFarthestFirstChunk) throw SamplingFailed();
    doubt += chunk.doubt();
    far_chunks = chunk.distance > 1 ? far_chunks + 1 : 0;
    if (!goes_on || chunk.distance > kFarthestChunk || (far_chunks > 0 && doubt > kDoubtAllowed * elapsed)) break;
  }
  skip.seek();
  if (skip.depended_on_timing()) throw SamplingFailed();
  chunks_.back() = Chunk(chunks_.back().work + take_work(), *book_);

  // Work that changes as soon as it is skipped has phases too short for sampling.
  const bool fruitless = chunks_.size() <= kFewestChunks && chunks_.back().distance > 1;
  agreements_wanted_ = fruitless ? 2 * agreements_wanted_ : 1;
  agreements_ = 0;

  double cycles = 0;
  for (Chunk& chunk : chunks_) {
    cycles += chunk.cycles;
    chunk.can_drift = speeds_.are_long_lived();
  }
  skip.finish(std::max<Cycle>(std::llround(cycles), 1));
}

void Sampler::finish() {
  provisional_cycles_ = device_->skipped();
  if (provisional_cycles_ == 0) return;
  const Interval all = Interval::so_far(*launch_, *device_);
  skipped_.add(std::exchange(chunks_, {}), *book_);
  const double elapsed = static_cast<double>(device_->now()) + skipped_.cycles();
  if (depends_on_timing(all) || skipped_.has_drifted() || skipped_.is_unsound(all, elapsed, 1)) throw SamplingFailed();
  device_->skip(std::llround(skipped_.cycles()) - provisional_cycles_);
  skipped_.add_stalls(*device_);
}

void Sampler::describe(Result& result) const {
  if (provisional_cycles_ == 0) return;
  const auto cycles = static_cast<double>(result.cycles);
  const double scale = cycles / (cycles - skipped_.cycles() + static_cast<double>(provisional_cycles_));
  const auto scaled = [&](Cycle cycle) {
    return std::min<Cycle>(std::llround(static_cast<double>(cycle) * scale), result.cycles);
  };
  for (WorkgroupSpan& span : result.workgroup_spans) {
    span.begin = scaled(span.begin);
    span.end = scaled(span.end);
  }
  for (L2Sample& sample : result.l2_history) sample.cycle = scaled(sample.cycle);
  const double timed =
      static_cast<double>(result.wave_instructions) / static_cast<double>(result.counters.at("SQ_INSTS"));
  result.code_miss_cycles = std::min<Cycle>(std::llround(static_cast<double>(result.code_miss_cycles) / timed),
                                            result.wave_cycles.of(Cause::Fetch));
  result.sampled = true;
  result.noise = std::hypot(skipped_.uncertainty(), kBiasOfSkipping * skipped_.cycles()) / cycles;
  result.assumptions.push_back(fmt::format(
      "Sampled: every instruction was executed and counted, and {:.0f}% of them were timed. The others take the time "
      "of timed ones that are like them. --full times all.",
      100 * timed));
}

}  // namespace cdnasim
