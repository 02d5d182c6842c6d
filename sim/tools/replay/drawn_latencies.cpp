#include "sim/tools/replay/drawn_latencies.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "sim/formats/thread_trace/duration_distribution.h"
#include "sim/support/hash.h"
#include "sim/tools/replay/address_delays.h"

namespace cdnasim {
namespace {

using thread_trace::DurationDistribution;
using thread_trace::ObservedDuration;

/// An instruction's executions are cut into phases, in the order of time.
constexpr std::size_t kMostPhases = 16;
constexpr std::size_t kFewestInPhase = 32;

/// Accesses that are in flight together meet the same queues, and are slow or fast together. Were each drawn by itself,
/// every wait and barrier would get the worst of many. So this many in a row on a CU share their luck.
constexpr std::uint64_t kDrawnTogether = 32;

struct Draw {
  const ObservedDuration* observed = nullptr;
  const Event* event = nullptr;
  AccessTimes* times = nullptr;
  double shared_luck = 0, own_luck = 0;
};

/// For each instruction, in the order of time.
std::map<InstructionIndex, std::vector<Draw>> draws_of(const ThreadTrace& trace, std::uint64_t seed,
                                                       Latencies& latencies) {
  const auto& waves = trace.measured.recording.waves;
  std::vector<Draw> draws;
  draws.reserve(trace.durations.size());
  for (const ObservedDuration& it : trace.durations)
    draws.push_back({&it, &waves[it.wave].events[it.event], &latencies[it.wave][it.event]});
  std::ranges::sort(draws, {}, [](const Draw& draw) { return std::pair(draw.event->issue(), draw.observed); });

  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> accesses_by_cu;
  std::map<InstructionIndex, std::vector<Draw>> by_instruction;
  for (Draw& draw : draws) {
    const std::uint64_t xcd = waves[draw.observed->wave].xcd, cu = waves[draw.observed->wave].cu;
    draw.shared_luck = random_share({seed, xcd, cu, accesses_by_cu[{xcd, cu}]++ / kDrawnTogether});
    draw.own_luck = random_share({seed, draw.observed->wave, draw.observed->event});
    by_instruction[draw.event->instruction].push_back(draw);
  }
  return by_instruction;
}

/// Positions in `draws`, from the luckiest on.
std::vector<std::size_t> ranked(std::span<const Draw> draws, double Draw::* luck) {
  std::vector<std::size_t> order(draws.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t position) { return std::pair(draws[position].*luck, position); });
  return order;
}

std::uint32_t delay_of(const Event* event, const AddressDelays& delays) {
  const auto found = delays.find(event);
  return found != delays.end() ? found->second : 0;
}

/// Deals out evenly spaced quantiles, so that the seed changes who gets which, but not their sum.
void draw_phase(std::span<const Draw> draws, const AddressDelays& delays) {
  std::vector<DurationDistribution::Sample> samples;
  for (const Draw& draw : draws) samples.push_back({draw.observed->cycles, draw.observed->known, draw.event->latency});
  const DurationDistribution distribution(std::move(samples));
  for (double rank = 0.5; const std::size_t position : ranked(draws, &Draw::shared_luck)) {
    AccessTimes& times = *draws[position].times;
    times.latency = times.answered = distribution.quantile(rank++ / static_cast<double>(draws.size()));
  }
  for (std::size_t donor = 0; const std::size_t position : ranked(draws, &Draw::own_luck))
    draws[position].times->address_delay = delay_of(draws[donor++].event, delays);
}

}  // namespace

Latencies latencies_for(const ThreadTrace& trace, const MemoryValues& recorded_on, std::uint64_t seed) {
  const bool exact = trace.durations.empty();
  const AddressDelays delays = unexplained_address_delays(recorded_on, trace.measured, exact);
  Latencies latencies;
  for (const WaveTrace& wave : trace.measured.recording.waves) {
    auto& own = latencies.emplace_back(wave.events.size());
    if (!exact) continue;
    std::ranges::transform(wave.events, own.begin(), [&](const Event& event) {
      return AccessTimes{.latency = event.latency, .address_delay = delay_of(&event, delays)};
    });
  }
  for (const auto& [instruction, draws] : draws_of(trace, seed, latencies)) {
    const std::size_t phases = std::clamp<std::size_t>(draws.size() / kFewestInPhase, 1, kMostPhases);
    for (std::size_t phase = 0; phase < phases; ++phase) {
      const std::size_t first = draws.size() * phase / phases;
      draw_phase(std::span(draws).subspan(first, draws.size() * (phase + 1) / phases - first), delays);
    }
  }
  return latencies;
}

}  // namespace cdnasim
