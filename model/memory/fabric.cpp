#include "model/memory/fabric.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace cdnasim {
namespace {

constexpr std::size_t kMessagesPrefetched = 32;

/// Addresses move on to another I/O die every 4 KiB, by the map for MI300 in Linux's drivers/ras/amd/atl/dehash.c.
constexpr std::uint32_t kLinesPerDie = 4096 / kLineBytes;

/// A line is never on its way for this many issue slots, so a longer distance to its arrival has wrapped round.
constexpr std::uint32_t kLongestFill = 1 << 14;
constexpr std::uint32_t kArrivalMask = (1 << 28) - 1;

/// Latencies go by this alone. Where a page lies is an accident, which must not change a result.
std::uint32_t within_page(PhysicalLine line) { return static_cast<std::uint32_t>(line) % kPageLines; }

}  // namespace

Fabric::Fabric(const MemoryValues& values, int xcds, std::uint32_t seed)
    : values_(values),
      seed_(seed),
      hash_(values.llc.channels, values.llc.sets),
      tags_(hash_.sets(), values.llc.ways),
      xcds_(xcds),
      channels_(values.llc.channels),
      channel_of_(values.llc.channels) {
  for (std::uint64_t number = 0; Channel& channel : channels_) channel.refresh_phase = random_share({seed, number++});
  set_clock(values.clock.peak_mhz);
}

void Fabric::inherit(TagArray earlier) {
  tags_ = std::move(earlier);
  tags_.mask_states(std::bit_cast<std::uint32_t>(LineState{LineTouch::kBothHalves, LineTouch::kBothHalves, 0}));
}

void Fabric::preload(PhysicalLine line) {
  const TagArray::Set set = tags_[hash_.set_of(line)];
  const int way = set.find(line);
  set.renew(way >= 0 ? way : set.oldest(), line,
            std::bit_cast<std::uint32_t>(LineState{.valid = LineTouch::kBothHalves}));
}

void Fabric::set_clock(double mhz) {
  ghz_ = mhz / 1000;
  refreshes_per_cycle_ = 1 / (ghz_ * values_.hbm.refresh_interval_ns);
  const auto channels = static_cast<double>(channels_.size());
  cycles_per_byte_ = {.read = ghz_ / values_.fabric.read_gb_per_s,
                      .write = ghz_ / values_.fabric.write_gb_per_s,
                      .llc = ghz_ * channels / values_.llc.gb_per_s,
                      .hbm = ghz_ * channels / (values_.hbm.peak_gb_per_s * values_.hbm.efficiency)};
}

/// The cycles to a line's slice and back. They differ with the dies that lie between it and the XCD.
inline double Fabric::distance(const FabricMessage& message) const {
  const double share = random_share({within_page(message.line) / kLinesPerDie, message.xcd, seed_});
  return ghz_ * (values_.llc.latency_ns + std::min(values_.llc.spread_ns, values_.llc.latency_ns) * (2 * share - 1));
}

/// Few reads meet a refresh, but loads return in order, so a CU with many in flight is nearly always waiting for one.
/// The bandwidth that refreshes take is part of hbm.efficiency.
inline double Fabric::refresh_wait(PhysicalLine line, double arrival) const {
  const Channel& channel = channels_[channel_of_.of(hash_.set_of(PhysicalLine{within_page(line)}))];
  const double intervals = arrival * refreshes_per_cycle_ + channel.refresh_phase;
  const double since_start =
      (intervals - static_cast<double>(static_cast<Cycle>(intervals))) * values_.hbm.refresh_interval_ns;
  return ghz_ * std::max(values_.hbm.refresh_ns - since_start, 0.0);
}

/// Returns the cycles that the message takes beyond its distance. The stages work at the same time, so the longest
/// queue sets the wait.
template <Timed kTimed>
[[gnu::always_inline]] inline double Fabric::pass_channel(const FabricMessage& message, double link_wait) {
  const std::uint32_t set_index = hash_.set_of(message.line);
  const TagArray::Set set = tags_[set_index];
  const bool by_tags = message.home == Home::ByTags;
  const int way = by_tags ? set.find(message.line) : -1;
  auto state = std::bit_cast<LineState>(way >= 0 ? set.state(way) : 0);
  const unsigned missing = message.home == Home::Llc ? 0 : message.halves & ~state.valid;
  const bool reads = message.op != MemoryOp::Store, writes = message.op != MemoryOp::Load;
  Stats& stats = xcds_[message.xcd].stats;
  if (!writes && message.vector) stats.llc_reads.count(missing == 0);
  Fetches& own = stats.requesters[message.requester];
  if (!writes) own.llc_reads.count(missing == 0);

  Channel& channel = channels_[channel_of_.of(set_index)];
  const int halves = count_halves(message.halves);
  const double llc_cycles = halves * kHalfLineBytes * cycles_per_byte_.llc;
  double wait = std::max(link_wait, channel.llc.occupy<kTimed>(message.sent, llc_cycles, ghz_ * values_.llc.queue_ns));
  if (message.op == MemoryOp::Atomic) {
    const bool same_line = std::exchange(channel.last_atomic, message.line) == message.line;
    const double ns = halves * (same_line ? values_.llc.same_line_atomic_ns : values_.llc.atomic_ns);
    wait = std::max(wait, channel.atomics.occupy<kTimed>(message.sent, ghz_ * ns));
  }

  // What turns dirty goes to HBM once, when it is evicted. That is charged now, as if it pushed out another dirty line.
  const int fetched = reads ? count_halves(missing) * kHalfLineBytes : 0;
  const int dirtied =
      writes && message.home != Home::Llc ? count_halves(message.halves & ~state.dirty) * kHalfLineBytes : 0;
  if (fetched + dirtied > 0) {
    stats.hbm.read_bytes += fetched;
    own.hbm_bytes += fetched;
    stats.hbm.write_bytes += dirtied;
    const double cycles = (fetched + dirtied) * cycles_per_byte_.hbm;
    wait = std::max(wait, channel.hbm.occupy<kTimed>(message.sent, cycles, ghz_ * values_.hbm.queue_ns));
  }
  const auto slot = static_cast<std::uint32_t>(message.sent / kIssueSlot);
  if (fetched > 0) {
    wait += ghz_ * values_.hbm.latency_ns;
    if (kTimed == Timed::Yes) wait += refresh_wait(message.line, static_cast<double>(message.sent) + wait);
    if (kTimed == Timed::Yes) state.arrival = slot + static_cast<std::uint32_t>(wait) / kIssueSlot;
  } else if (const std::uint32_t left = (state.arrival - slot) & kArrivalMask; reads && left < kLongestFill) {
    wait = std::max<double>(wait, left * kIssueSlot);
  }
  state.valid |= message.halves;
  if (writes) state.dirty |= message.halves;
  if (by_tags) set.renew(way >= 0 ? way : set.oldest(), message.line, std::bit_cast<std::uint32_t>(state));
  return wait;
}

template <Timed kTimed>
[[gnu::always_inline]] inline void Fabric::serve(FabricMessage& message) {
  const bool read = message.op == MemoryOp::Load;
  const int bytes = count_halves(message.halves) * kHalfLineBytes;
  XcdPort& xcd = xcds_[message.xcd];
  (read ? xcd.stats.link.read_bytes : xcd.stats.link.write_bytes) += bytes;
  const double per_byte = read ? cycles_per_byte_.read : cycles_per_byte_.write;
  const double queued = (read ? xcd.read : xcd.write).occupy<kTimed>(message.sent, bytes * per_byte);
  const double link_wait = std::max(0.0, queued - values_.fabric.borrowed_bytes * per_byte);
  const double wait = message.home == Home::Host ? link_wait + ghz_ * values_.host.latency_ns
                                                 : pass_channel<kTimed>(message, link_wait);
  if constexpr (kTimed == Timed::No) return;
  message.done = message.sent + static_cast<Cycle>(wait + distance(message));
  if (!read) drained_ = std::max(drained_, message.sent + static_cast<Cycle>(wait));
}

CDNASIM_VECTORIZED void Fabric::serve_ordered() {
  for (std::size_t i = 0; i < ordered_.size(); ++i) {
    if (i + kMessagesPrefetched < ordered_.size())
      tags_.prefetch(hash_.set_of(ordered_[i + kMessagesPrefetched]->line));
    serve<Timed::Yes>(*ordered_[i]);
  }
}

CDNASIM_VECTORIZED void Fabric::touch(std::span<FabricMessage> messages) {
  for (std::size_t i = 0; i < messages.size(); ++i) {
    if (i + 2 * kMessagesPrefetched < messages.size()) __builtin_prefetch(&messages[i + 2 * kMessagesPrefetched]);
    if (i + kMessagesPrefetched < messages.size()) tags_.prefetch(hash_.set_of(messages[i + kMessagesPrefetched].line));
    serve<Timed::No>(messages[i]);
  }
}

Fabric::BusyCycles Fabric::busy_cycles() const {
  BusyCycles busy;
  for (const XcdPort& xcd : xcds_)
    busy.links.insert(busy.links.end(), {xcd.read.busy_cycles(), xcd.write.busy_cycles()});
  for (const Channel& channel : channels_) {
    busy.llc.push_back(channel.llc.busy_cycles());
    busy.atomics.push_back(channel.atomics.busy_cycles());
    busy.hbm.push_back(channel.hbm.busy_cycles());
  }
  return busy;
}

void Fabric::serve(std::span<std::vector<FabricMessage>* const> by_xcd, Window window) {
  if (std::ranges::all_of(by_xcd, &std::vector<FabricMessage>::empty)) return;
  const auto for_each = [&](const auto& visit) {
    for (auto* messages : by_xcd) std::ranges::for_each(*messages, visit);
  };
  order_by_time(window, for_each, slot_starts_, ordered_);
  serve_ordered();
}

}  // namespace cdnasim
