#include "model/memory/fabric.h"

#include <algorithm>
#include <cmath>

namespace cdnasim {
namespace {

constexpr std::size_t kMessagesPrefetched = 32;

}  // namespace

Fabric::Fabric(const MemoryValues& values, int xcds)
    : values_(values),
      hash_(values.llc.channels, values.llc.sets),
      tags_(hash_.sets(), values.llc.ways, TagArray::Kind::TagsOnly),
      xcds_(xcds),
      channels_(values.llc.channels),
      channel_of_(values.llc.channels) {
  set_clock(values.clock.peak_mhz);
}

void Fabric::set_clock(double mhz) {
  const double ghz = mhz / 1000;
  const auto channels = static_cast<double>(channels_.size());
  cycles_per_byte_ = {.read = ghz / values_.fabric.read_gb_per_s,
                      .write = ghz / values_.fabric.write_gb_per_s,
                      .llc = ghz * channels / values_.llc.gb_per_s,
                      .hbm = ghz * channels / (values_.hbm.peak_gb_per_s * values_.hbm.efficiency)};
  llc_latency_ = std::lround(values_.llc.latency_ns * ghz);
  hbm_latency_ = std::lround(values_.hbm.latency_ns * ghz);
}

template <Timed kTimed>
[[gnu::always_inline]] inline void Fabric::serve(FabricMessage& message) {
  const std::uint32_t set_index = hash_.set_of(message.line);
  const bool hit = tags_[set_index].use(message.line) || message.resident;
  const bool read = message.op == MemoryOp::Load;
  const int bytes = count_halves(message.halves) * kHalfLineBytes;
  const auto count = [&](Traffic& traffic) { (read ? traffic.read_bytes : traffic.write_bytes) += bytes; };
  XcdPort& xcd = xcds_[message.xcd];
  count(xcd.stats.link);
  if (read && !message.resident) xcd.stats.llc_reads.count(hit);

  // The stages work at the same time, so the longest queue sets the wait.
  Channel& channel = channels_[channel_of_.of(set_index)];
  Cycle wait = read ? xcd.read.occupy<kTimed>(message.sent, bytes * cycles_per_byte_.read)
                    : xcd.write.occupy<kTimed>(message.sent, bytes * cycles_per_byte_.write);
  wait = std::max(wait, channel.llc.occupy<kTimed>(message.sent, bytes * cycles_per_byte_.llc));
  Cycle latency = llc_latency_;
  if (!hit) {
    // A new dirty line pushes an older one out to HBM, so a write that misses costs bandwidth but no time.
    wait = std::max(wait, channel.hbm.occupy<kTimed>(message.sent, bytes * cycles_per_byte_.hbm));
    count(xcd.stats.hbm);
    if (message.op != MemoryOp::Store) latency += hbm_latency_;
  }
  message.done = message.sent + wait + (message.posted ? 0 : latency);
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
