// Random drafts, then hill climbing from the best few, which dwindle to one. Each candidate has a generator of its own,
// and a round's results are taken in order, so threads do not change the outcome.
#include "sim/tools/schedule/optimizer.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "sim/support/ranking.h"
#include "sim/tools/check/check.h"
#include "sim/tools/schedule/mutation.h"
#include "sim/tools/schedule/rules.h"
#include "sim/tools/schedule/timing.h"

namespace cdnasim {
namespace {

using schedule::Candidate;

constexpr int kRound = 16;
constexpr int kClimbers = 8;
constexpr double kShareOfDrafts = 0.25;

constexpr double kShareOfTrading = 0.7;
constexpr int kTriesForClean = 200;

/// A change that is this much slower at the first latency is not timed at the others.
constexpr double kHopeless = 1.005;

struct Scored {
  Candidate candidate;
  std::array<double, 3> cycles{};

  double score() const {
    return std::accumulate(cycles.begin(), cycles.end(), cycles[0]) / static_cast<double>(cycles.size() + 1);
  }
};

class Search {
 public:
  Search(const Schedule& start, const ScheduleOptions& options, const OptimizeOptions& search)
      : start_(start), search_(search), options_(options) {
    for (std::size_t i = 0; i < kLatencyFactors.size(); ++i) {
      latencies_[i] = static_cast<int>(static_cast<double>(options.latency > 0 ? options.latency : kLoadedLatency) *
                                       kLatencyFactors[i]);
      machines_[i] = schedule::one_cu_for(options, latencies_[i]);
    }
  }

  OptimizedSchedule run() {
    if (Candidate own = schedule::candidate_of(start_); schedule::settle(own)) {
      if (std::optional<Scored> timed = time(own)) climbers_.push_back(std::move(*timed));
    }
    const bool drafts = !packs() && start_.shape.direct_to_lds;
    if (!drafts && climbers_.empty()) return choose();
    for (bool wanted = true; wanted && timed_ < search_.candidates;) {
      (drafts && timed_ < search_.candidates * kShareOfDrafts) || climbers_.empty() ? draft() : climb();
      timed_ += kRound;
      rank_by<std::less<>>(climbers_, &Scored::score);
      const auto left =
          static_cast<std::size_t>(std::max(1, kClimbers - 3 * kClimbers * timed_ / (2 * search_.candidates)));
      for (std::size_t i = left; i < std::min<std::size_t>(climbers_.size(), kClimbers) &&
                                 timed_ > search_.candidates * kShareOfDrafts + kRound;
           ++i)
        retired_.push_back(climbers_[i]);
      climbers_.resize(std::min(climbers_.size(), left));
      wanted = !search_.progress || search_.progress(timed_, climbers_.empty() ? 0 : climbers_.front().score());
    }
    return choose();
  }

 private:
  bool packs() const { return start_.shape.packs(kSideA) + start_.shape.packs(kSideB) > 0; }

  /// Nothing if its packs lack wait states, or it is hopeless against `rival`.
  std::optional<Scored> time(const Candidate& candidate, const Scored* rival = nullptr) const {
    Scored scored{candidate};
    schedule::Expanded kernel = schedule::expand_loop(machines_[0], candidate.schedule, options_);
    if (packs() && !check_kernel(kernel.job, {.workgroups = 0, .advice = false}).clean()) return std::nullopt;
    for (std::size_t i = 0; i < machines_.size(); ++i) {
      kernel.job.machine = machines_[i].machine;
      scored.cycles[i] = schedule::time_steady_loop(candidate.schedule, kernel).cycles_per_iteration;
      if (rival != nullptr && scored.cycles[0] > rival->cycles[0] * kHopeless) return std::nullopt;
    }
    return scored;
  }

  /// Times, for each slot of a round, the first clean candidate that `propose` makes.
  template <class Propose, class Rival>
  std::array<std::optional<Scored>, kRound> play_round(const Propose& propose, const Rival& rival) const {
    std::array<std::optional<Scored>, kRound> results;
    tbb::parallel_for(0, kRound, [&](int slot) {
      std::seed_seq seeds{search_.seed, search_.seed >> 32, static_cast<std::uint64_t>(timed_ + slot)};
      std::mt19937_64 random(seeds);
      for (int tries = 0; tries < kTriesForClean; ++tries) {
        Candidate candidate = propose(slot, random);
        if (!schedule::settle(candidate)) continue;
        results[slot] = time(candidate, rival(slot));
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
    const auto worst = [&](int /*slot*/) { return climbers_.size() > 1 ? &climbers_.back() : nullptr; };
    for (std::optional<Scored>& result : play_round(propose, worst)) {
      if (result) climbers_.push_back(std::move(*result));
    }
  }

  /// Equal scores move on too, to cross the plateaus. Towards the end, nothing is traded against the first latency,
  /// which is the one that is reported.
  bool accepts(const Scored& climber, const Scored& changed) const {
    const bool ending = timed_ > search_.candidates * kShareOfTrading;
    if (ending && changed.cycles[0] != climber.cycles[0]) {
      return changed.cycles[0] < climber.cycles[0] && changed.score() < climber.score() * kHopeless;
    }
    return changed.score() <= climber.score();
  }

  void climb() {
    const auto propose = [&](int slot, std::mt19937_64& random) {
      Candidate candidate = climbers_[slot % climbers_.size()].candidate;
      do {
        schedule::mutate(candidate, random);
      } while (random() % 2 == 0);
      return candidate;
    };
    const auto parent = [&](int slot) { return &climbers_[slot % climbers_.size()]; };
    for (std::size_t slot = 0; std::optional<Scored>& result : play_round(propose, parent)) {
      Scored& climber = climbers_[slot++ % climbers_.size()];
      if (result && accepts(climber, *result)) climber = std::move(*result);
    }
  }

  OptimizedSchedule choose() const {
    std::vector<Scored> finalists;
    if (schedule::check_order(start_).empty() && schedule::check_waits(start_).empty()) {
      if (std::optional<Scored> given = time({start_})) finalists.push_back(std::move(*given));
    }
    const std::size_t given = finalists.size();
    finalists.insert(finalists.end(), climbers_.begin(), climbers_.end());
    finalists.insert(finalists.end(), retired_.begin(), retired_.end());
    if (finalists.empty()) throw InputError(start_.file, 0, "the search found no clean schedule for this kernel");
    ScheduleOptions loop = options_;
    loop.whole_launch = false;
    std::vector<double> cycles(finalists.size());
    tbb::parallel_for(std::size_t{0}, finalists.size(), [&](std::size_t i) {
      cycles[i] = schedule::time_schedule(finalists[i].candidate.schedule, loop).cycles_per_iteration;
    });
    const auto best = static_cast<std::size_t>(std::ranges::min_element(cycles) - cycles.begin());
    return {finalists[best].candidate.schedule, best >= given, latencies_, finalists[best].cycles};
  }

  const Schedule& start_;
  const OptimizeOptions& search_;
  const ScheduleOptions& options_;
  std::array<int, 3> latencies_{};
  std::array<Job, 3> machines_;
  std::vector<Scored> climbers_;  ///< Best first.
  std::vector<Scored> retired_;

  int timed_ = 0;
};

}  // namespace

OptimizedSchedule optimize_schedule(const Schedule& schedule, const ScheduleOptions& options,
                                    const OptimizeOptions& search) {
  validate(schedule);
  tbb::task_arena arena(options.threads > 0 ? options.threads : tbb::task_arena::automatic);
  OptimizedSchedule found = arena.execute([&] { return Search(schedule, options, search).run(); });
  found.report = evaluate_schedule(found.schedule, options);
  return found;
}

}  // namespace cdnasim
