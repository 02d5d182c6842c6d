#include "model/memory/fabric.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace cdnasim {
namespace {

constexpr std::size_t kMessagesPrefetched = TimeOrder<FabricMessage>::kLookAhead;

/// A line is never on its way for this many issue slots, so a longer distance to its arrival has wrapped round.
constexpr std::uint32_t kLongestFill = 1 << 14;
constexpr std::uint32_t kArrivalMask = (1 << 28) - 1;

/// Latencies go by this alone. Where a page lies is an accident, which must not change a result.
std::uint32_t within_page(PhysicalLine line) { return static_cast<std::uint32_t>(line) % kPageLines; }

}  // namespace

Fabric::Fabric(const MemoryValues& values, int xcds, std::uint32_t seed)
    : values_(values),
      hash_(values.llc.channels, values.llc.sets),
      tags_(hash_.sets(), values.llc.ways),
      usual_(hash_.is_power_of_two() && values.llc.ways == TagArray::kBlockWays),
      xcds_(xcds),
      channels_(values.llc.channels),
      spread_ns_(std::min(values.llc.spread_ns, values.llc.latency_ns)) {
  // The way to a line's slice differs with the dies that lie between it and the XCD.
  for (std::uint64_t xcd = 0; xcd < xcds_.size(); ++xcd) {
    for (std::uint64_t die = 0; float& nearness : xcds_[xcd].nearness)
      nearness = static_cast<float>(2 * random_share({die++, xcd, seed}) - 1);
  }
  for (std::uint64_t channel = 0; channel < channels_.size(); ++channel)
    refresh_phases_.push_back(random_share({seed, channel}));
  for (std::uint32_t line = 0; line < kPageLines; ++line)
    refresh_channels_.push_back(hash_.channel(hash_.set_of(PhysicalLine{line})));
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
  cycles_ = {.borrowed_read = values_.fabric.borrowed_bytes * cycles_per_byte_.read,
             .borrowed_write = values_.fabric.borrowed_bytes * cycles_per_byte_.write,
             .llc_queue = ghz_ * values_.llc.queue_ns,
             .hbm_queue = ghz_ * values_.hbm.queue_ns,
             .hbm_latency = ghz_ * values_.hbm.latency_ns};
}

/// Few reads meet a refresh, but loads return in order, so a CU with many in flight is nearly always waiting for one.
/// The bandwidth that refreshes take is part of hbm.efficiency.
CDNASIM_INLINE double Fabric::refresh_wait(PhysicalLine line, double arrival) const {
  const double intervals = arrival * refreshes_per_cycle_ + refresh_phases_[refresh_channels_[within_page(line)]];
  const double since_start =
      (intervals - static_cast<double>(static_cast<Cycle>(intervals))) * values_.hbm.refresh_interval_ns;
  return ghz_ * std::max(values_.hbm.refresh_ns - since_start, 0.0);
}

/// Returns the cycles that the message takes beyond its distance. The stages work at the same time, so the longest
/// queue sets the wait.
template <Timed kTimed, Usual kUsual>
CDNASIM_INLINE double Fabric::pass_channel(const FabricMessage& message, Stats& stats, double link_wait) {
  constexpr bool kAny = kUsual == Usual::No;
  const MemoryOp op = op_of<kUsual>(message.op);
  const Home home = kAny ? message.home : Home::ByTags;
  const unsigned halves = kUsual == Usual::Load ? LineTouch::kBothHalves : message.halves;
  const Cycle sent = message.sent;
  const TagArray::Set set = kAny ? tags_[message.set_index] : tags_.block(message.set_index);
  Channel& channel = channels_[kAny ? hash_.channel(message.set_index) : hash_.low_bits(message.set_index)];
  const int way = home == Home::ByTags ? set.find(message.line) : -1;
  auto state = std::bit_cast<LineState>(way >= 0 ? set.state(way) : 0);
  // The state takes long to work out, and the host need not wait for it to move the others.
  if (way >= 0) set.renew(way, message.line, 0);
  if (way < 0 && home == Home::ByTags) set.renew(set.oldest(), message.line, 0);
  const unsigned missing = home == Home::Llc ? 0 : halves & ~state.valid;
  const bool reads = op != MemoryOp::Store, writes = op != MemoryOp::Load;
  const int fetched = reads ? count_halves(missing) * kHalfLineBytes : 0;
  if (reads) {
    Fetches& own = stats.requesters[message.requester];
    if (!writes && (!kAny || message.vector)) stats.llc_reads.count(missing == 0);
    if (!writes) own.llc_reads.count(missing == 0);
    own.hbm_bytes += fetched;
    stats.hbm.read_bytes += fetched;
  }

  const double llc_cycles = count_halves(halves) * kHalfLineBytes * cycles_per_byte_.llc;
  double wait = std::max(link_wait, channel.llc.occupy<kTimed>(sent, llc_cycles, cycles_.llc_queue));
  if (op == MemoryOp::Atomic) {
    const bool same_line = std::exchange(channel.last_atomic, message.line) == message.line;
    const double ns = count_halves(halves) * (same_line ? values_.llc.same_line_atomic_ns : values_.llc.atomic_ns);
    wait = std::max(wait, channel.atomics.occupy<kTimed>(sent, ghz_ * ns));
  }

  // What turns dirty goes to HBM once, when it is evicted. That is charged now, as if it pushed out another dirty line.
  const int dirtied = writes && home != Home::Llc ? count_halves(halves & ~state.dirty) * kHalfLineBytes : 0;
  if (fetched + dirtied > 0) {
    stats.hbm.write_bytes += dirtied;
    const double cycles = (fetched + dirtied) * cycles_per_byte_.hbm;
    wait = std::max(wait, channel.hbm.occupy<kTimed>(sent, cycles, cycles_.hbm_queue));
  }
  const auto slot = static_cast<std::uint32_t>(static_cast<std::uint64_t>(sent) / kIssueSlot);
  if (fetched > 0) {
    wait += cycles_.hbm_latency;
    if (kTimed == Timed::Yes) wait += refresh_wait(message.line, static_cast<double>(sent) + wait);
    if (kTimed == Timed::Yes) state.arrival = slot + static_cast<std::uint32_t>(wait) / kIssueSlot;
  } else if (const std::uint32_t left = (state.arrival - slot) & kArrivalMask; reads) {
    wait = std::max<double>(wait, left < kLongestFill ? left * kIssueSlot : 0);
  }
  state.valid |= halves;
  if (writes) state.dirty |= halves;
  if (home == Home::ByTags) set.state(0) = std::bit_cast<std::uint32_t>(state);
  return wait;
}

template <Timed kTimed, Usual kUsual>
CDNASIM_INLINE void Fabric::serve(FabricMessage& message) {
  const bool read = op_of<kUsual>(message.op) == MemoryOp::Load;
  const int bytes = kUsual == Usual::Load ? kLineBytes : count_halves(message.halves) * kHalfLineBytes;
  XcdPort& xcd = xcds_[message.xcd];
  (read ? xcd.stats.link.read_bytes : xcd.stats.link.write_bytes) += bytes;
  const double per_byte = read ? cycles_per_byte_.read : cycles_per_byte_.write;
  const double queued = (read ? xcd.read : xcd.write).occupy<kTimed>(message.sent, bytes * per_byte);
  const double link_wait = std::max(0.0, queued - (read ? cycles_.borrowed_read : cycles_.borrowed_write));
  const double wait = kUsual == Usual::No && message.home == Home::Host
                          ? link_wait + ghz_ * values_.host.latency_ns
                          : pass_channel<kTimed, kUsual>(message, xcd.stats, link_wait);
  if constexpr (kTimed == Timed::No) return;
  const double distance =
      ghz_ * (values_.llc.latency_ns + spread_ns_ * xcd.nearness[within_page(message.line) / kLinesPerDie]);
  message.done = message.sent + static_cast<Cycle>(wait + distance);
  if (!read) drained_ = std::max(drained_, message.sent + static_cast<Cycle>(wait));
}

template <Timed kTimed>
CDNASIM_INLINE void Fabric::serve(FabricMessage& message) {
  const bool usual = usual_ && message.home == Home::ByTags && message.vector;
  if (usual && message.op == MemoryOp::Load) return serve<kTimed, Usual::Load>(message);
  if (usual && message.op == MemoryOp::Store) return serve<kTimed, Usual::Store>(message);
  serve<kTimed, Usual::No>(message);
}

CDNASIM_VECTORIZED void Fabric::serve(std::span<FabricMessages* const> by_xcd, Window window) {
  std::size_t count = 0;
  for (const FabricMessages* messages : by_xcd) count += messages->size();
  if (count == 0) return;
  const std::span ordered = order_.sort(window, count, [&](const auto& add) __attribute__((always_inline)) {
    for (const AddressHash hash = hash_; const FabricMessages* messages : by_xcd) {
      for (FabricMessage& message : *messages) {
        message.set_index = hash.set_of(message.line);
        add(message, false);
      }
    }
  });
  for (FabricMessage* const& next : ordered) {
    tags_.prefetch((&next)[kMessagesPrefetched]->set_index);
    serve<Timed::Yes>(*next);
  }
}

CDNASIM_VECTORIZED void Fabric::touch(std::span<FabricMessage> messages) {
  for (const AddressHash hash = hash_; FabricMessage& message : messages) message.set_index = hash.set_of(message.line);
  for (std::size_t i = 0; i < messages.size(); ++i) {
    tags_.prefetch(messages[std::min(i + kMessagesPrefetched, messages.size() - 1)].set_index);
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

}  // namespace cdnasim
