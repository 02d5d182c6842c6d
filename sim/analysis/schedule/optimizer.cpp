// Random drafts, then hill climbing from the best few, which dwindle to one. Each candidate has a generator of its own,
// and a round's results are taken in order, so threads do not change the outcome.
#include "sim/analysis/schedule/optimizer.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "sim/analysis/schedule/mutation.h"
#include "sim/analysis/schedule/rules.h"
#include "sim/analysis/schedule/timing.h"
#include "sim/support/ranking.h"

namespace cdnasim {
namespace {

using schedule::Candidate;

constexpr int kRound = 16;
constexpr int kClimbers = 8;
constexpr double kShareOfDrafts = 0.15;
constexpr int kTriesForClean = 200;
constexpr int kSearchIterations = schedule::kUnsteadyIterations + 4;
constexpr int kFinalIterations = schedule::kUnsteadyIterations + 20;

/// A change that is this much slower at the first latency is not timed at the others.
constexpr double kHopeless = 1.02;

struct Scored {
  Candidate candidate;
  std::array<double, 3> cycles{};

  double score() const {
    return std::accumulate(cycles.begin(), cycles.end(), 0.0) / static_cast<double>(cycles.size());
  }
};

class Search {
 public:
  Search(const Schedule& start, const ScheduleOptions& options, const OptimizeOptions& search)
      : start_(start), search_(search), product_(options.gemm.value_or(schedule::usual_product(start.shape))) {
    product_.k = std::max(product_.k, (kFinalIterations + 2) * start.shape.tile.k);
    for (std::size_t i = 0; i < kLatencyFactors.size(); ++i) {
      latencies_[i] = static_cast<int>(options.latency * kLatencyFactors[i]);
      machines_[i] = schedule::one_cu_for(options, latencies_[i]);
    }
  }

  OptimizedSchedule run() {
    if (Candidate own = schedule::candidate_of(start_); schedule::settle(own)) climbers_.push_back(*time(own));
    for (bool wanted = true; wanted && timed_ < search_.candidates;) {
      timed_ < search_.candidates* kShareOfDrafts || climbers_.empty() ? draft() : climb();
      timed_ += kRound;
      rank_by<std::less<>>(climbers_, &Scored::score);
      const auto left =
          static_cast<std::size_t>(std::max(1, kClimbers - 3 * kClimbers * timed_ / (2 * search_.candidates)));
      climbers_.resize(std::min(climbers_.size(), left));
      wanted = !search_.progress || search_.progress(timed_, climbers_.empty() ? 0 : climbers_.front().score());
    }
    return choose();
  }

 private:
  /// Nothing if it is hopeless against `rival`.
  std::optional<Scored> time(const Candidate& candidate, const Scored* rival = nullptr,
                             int iterations = kSearchIterations) const {
    Scored scored{candidate};
    schedule::Expanded kernel = schedule::expand(machines_[0], candidate.schedule, product_, iterations);
    for (std::size_t i = 0; i < machines_.size(); ++i) {
      kernel.job.machine = machines_[i].machine;
      scored.cycles[i] = schedule::time_steady_loop(candidate.schedule, kernel).cycles_per_iteration;
      if (rival != nullptr && scored.cycles[0] > rival->cycles[0] * kHopeless) return std::nullopt;
    }
    return scored;
  }

  /// Times, for each slot of a round, the first clean candidate that `propose` makes.
  template <class Propose>
  std::array<std::optional<Scored>, kRound> play_round(const Propose& propose, bool against_climbers) const {
    std::array<std::optional<Scored>, kRound> results;
    tbb::parallel_for(0, kRound, [&](int slot) {
      std::seed_seq seeds{search_.seed, search_.seed >> 32, static_cast<std::uint64_t>(timed_ + slot)};
      std::mt19937_64 random(seeds);
      for (int tries = 0; tries < kTriesForClean; ++tries) {
        Candidate candidate = propose(slot, random);
        if (!schedule::settle(candidate)) continue;
        results[slot] = time(candidate, against_climbers ? &climbers_[slot % climbers_.size()] : nullptr);
        return;
      }
    });
    return results;
  }

  void draft() {
    const Candidate blank = schedule::candidate_of(start_);
    const auto propose = [&](int /*slot*/, std::mt19937_64& random) {
      return schedule::random_candidate(blank, random);
    };
    for (std::optional<Scored>& result : play_round(propose, false)) {
      if (result) climbers_.push_back(std::move(*result));
    }
  }

  void climb() {
    const auto propose = [&](int slot, std::mt19937_64& random) {
      Candidate candidate = climbers_[slot % climbers_.size()].candidate;
      do {
        schedule::mutate(candidate, random);
      } while (random() % 2 == 0);
      return candidate;
    };
    for (std::size_t slot = 0; std::optional<Scored>& result : play_round(propose, true)) {
      // Equal scores move on too, to cross the plateaus.
      Scored& climber = climbers_[slot++ % climbers_.size()];
      if (result && result->score() <= climber.score()) climber = std::move(*result);
    }
  }

  /// The search's short runs can flatter a schedule, so the last word goes to a longer one.
  OptimizedSchedule choose() const {
    std::optional<Scored> given;
    if (schedule::check_order(start_).empty() && schedule::check_waits(start_).empty()) {
      given = time({start_}, nullptr, kFinalIterations);
    }
    const auto found = climbers_.empty() ? std::nullopt : time(climbers_.front().candidate, nullptr, kFinalIterations);
    if (!found && !given) throw InputError(start_.file, 0, "the search found no clean schedule for this kernel");
    const bool improved = found && (!given || found->score() < given->score());
    const Scored& best = improved ? *found : *given;
    return {best.candidate.schedule, improved, latencies_, best.cycles};
  }

  const Schedule& start_;
  const OptimizeOptions& search_;
  GemmShape product_;
  std::array<int, 3> latencies_{};
  std::array<Job, 3> machines_;
  std::vector<Scored> climbers_;  ///< Best first.
  int timed_ = 0;
};

}  // namespace

OptimizedSchedule optimize_schedule(const Schedule& schedule, const ScheduleOptions& options,
                                    const OptimizeOptions& search) {
  validate(schedule);
  tbb::task_arena arena(options.threads > 0 ? options.threads : tbb::task_arena::automatic);
  return arena.execute([&] { return Search(schedule, options, search).run(); });
}

}  // namespace cdnasim
