// Hill climbing from the loop's own order. Each candidate has a generator of its own, and a round's results are taken
// in order, so threads do not change the outcome.
#include "sim/tools/schedule/loop/loop_search.h"

#include <algorithm>
#include <random>

#include <oneapi/tbb/parallel_for.h>

namespace cdnasim::reorder {
namespace {

constexpr int kOrdersInRound = 4;

/// The climb is noted this many times. Its later steps may only suit the replay, so the launch judges them all.
constexpr int kSnapshots = 3;

/// A long loop with many waves gets fewer candidates: each may replay about this many instructions in an iteration.
constexpr std::size_t kUsualWork = 4000;

constexpr int kAges[] = {0, 4, 8, 16, 24, 48, 96, 1 << 20};

class OrderChanger {
 public:
  OrderChanger(const LoopBody& body, Arrangement& arrangement, std::seed_seq& seeds)
      : body_(body), arrangement_(arrangement), order_(arrangement.order), random_(seeds) {}

  void change() {
    do {
      const int choice = below(16);
      if (choice == 0) {
        arrangement_.ages[below(2)] = kAges[below(std::size(kAges))];
      } else {
        const std::vector<int> run = pick_run(choice < 6);
        choice < 11 ? shift(run) : spread(run);
      }
    } while (below(3) == 0);
  }

 private:
  /// The standard distributions differ between libraries, and a seed must give one result.
  int below(std::size_t count) { return static_cast<int>(random_() % count); }
  int distance() { return (1 + below(std::size_t{2} << below(7))) * (below(2) == 0 ? 1 : -1); }
  int position_of(int node) const { return static_cast<int>(std::ranges::find(order_, node) - order_.begin()); }

  int kind_of(int node) const {
    const check::InstructionFacts& facts = body_.facts(body_.nodes()[node].instruction);
    return 2 * static_cast<int>(facts.timing.unit) + (facts.is_memory() && facts.use.writes.none() ? 1 : 0);
  }

  /// Consecutive nodes of one kind. Each kind is as likely, since the few memory instructions matter most.
  std::vector<int> pick_run(bool single) {
    std::map<int, std::vector<int>> kinds;
    for (const int node : order_) {
      if (!body_.stretches()[body_.nodes()[node].stretch].fixed) kinds[kind_of(node)].push_back(node);
    }
    const std::vector<int>& all = std::next(kinds.begin(), below(kinds.size()))->second;
    const std::size_t length = single ? 1 : std::min<std::size_t>(all.size(), 2 + below(std::size_t{2} << below(5)));
    const auto first = all.begin() + below(all.size() - length + 1);
    return {first, first + static_cast<std::ptrdiff_t>(length)};
  }

  void shift(std::vector<int> run) {
    const int by = distance();
    if (by > 0) std::ranges::reverse(run);
    for (const int node : run) body_.move(order_, position_of(node), position_of(node) + by);
  }

  void spread(const std::vector<int>& run) {
    const int low = position_of(run.front()) + (below(2) == 0 ? distance() : 0);
    const int high = std::max(low, position_of(run.back()) + (below(3) != 0 ? distance() : 0));
    const int gaps = std::max(1, static_cast<int>(run.size()) - 1);
    for (int i = gaps; i >= 0 && run.size() > 1; --i)
      body_.move(order_, position_of(run[i]), low + (high - low) * i / gaps);
    for (int i = 0; i < std::ssize(run); ++i) body_.move(order_, position_of(run[i]), low + (high - low) * i / gaps);
  }

  const LoopBody& body_;
  Arrangement& arrangement_;
  Order& order_;
  std::mt19937_64 random_;
};

struct TimedOrder {
  Arrangement arrangement;
  double cycles = 0;
};

}  // namespace

std::vector<std::vector<Slot>> search_orders(const LoopBody& body, const LoopReplay& replay,
                                             const OptimizeOptions& options) {
  if (std::ranges::all_of(body.stretches(),
                          [](const Stretch& stretch) { return stretch.end_node - stretch.first_node < 2; }))
    return {};
  const LoopWriter writer(body);
  double to_beat = replay.cycles_of(writer.own_slots());
  TimedOrder best{{body.own_order()}};
  best.cycles = replay.cycles_of(writer.slots_of(best.arrangement));
  const std::size_t work = std::max(kUsualWork, body.nodes().size() * replay.waves());
  const int rounds = std::max(kSnapshots, static_cast<int>(options.candidates * kUsualWork / work) / kOrdersInRound);

  std::vector<std::vector<Slot>> found;
  for (int round = 1; round <= rounds; ++round) {
    std::array<TimedOrder, kOrdersInRound> tried;
    tbb::parallel_for(0, kOrdersInRound, [&](int slot) {
      std::seed_seq seeds{options.seed, options.seed >> 32, static_cast<std::uint64_t>(round * kOrdersInRound + slot)};
      tried[slot] = best;
      OrderChanger(body, tried[slot].arrangement, seeds).change();
      tried[slot].cycles = replay.cycles_of(writer.slots_of(tried[slot].arrangement));
    });
    // Equal times move on too, to cross the plateaus.
    if (TimedOrder& winner = *std::ranges::min_element(tried, {}, &TimedOrder::cycles); winner.cycles <= best.cycles)
      best = std::move(winner);
    const bool wanted = !options.progress || options.progress(options.candidates / rounds * round, best.cycles);
    const bool noted = round == rounds || round == rounds / 3 || round == rounds / 10 || !wanted;
    if (noted && best.cycles < to_beat) {
      found.insert(found.begin(), writer.slots_of(best.arrangement));
      to_beat = best.cycles;
    }
    if (!wanted) break;
  }
  return found;
}

}  // namespace cdnasim::reorder
