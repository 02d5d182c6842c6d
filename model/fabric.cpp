#include "model/fabric.h"

#include <algorithm>
#include <cmath>

namespace cdnasim {

Fabric::Fabric(const MemoryValues& values, int xcds)
    : values_(values),
      hash_(values.llc.channels, values.llc.sets),
      tags_(hash_.places(), values.llc.ways, TagArray::Kind::TagsOnly),
      xcds_(xcds),
      channels_(values.llc.channels),
      channel_of_(values.llc.channels) {
  set_clock(values.clock.peak_mhz);
}

void Fabric::inherit(Fabric& earlier) {
  tags_ = std::move(earlier.tags_);
  stand_in_.sharing = earlier.stand_in_.sharing;
  stand_in_.next_line = earlier.stand_in_.next_line;
}

/// A buffer that has hardly been read yet is taken to be shared as the others are.
void Fabric::measure_sharing(int xcds) {
  constexpr std::int64_t kEnoughReads = 256;
  HitCounts all;
  for (const HitCounts& reads : reads_by_area_) all += reads;
  for (const HitCounts& reads : reads_by_area_) {
    const double hit_rate = (reads.hits + reads.misses < kEnoughReads ? all : reads).hit_rate();
    stand_in_.sharing.push_back({.readers_per_line = 1 / std::max(1 - hit_rate, 1.0 / xcds)});
  }
}

void Fabric::stand_in_for(int xcds) {
  stand_in_.xcds = xcds;
  if (stand_in_.sharing.empty()) measure_sharing(xcds);
  channels_.resize(divide_up<std::size_t>(channels_.size(), xcds));
  channel_of_ = Modulus(channels_.size());
  set_clock(mhz_);
}

void Fabric::set_clock(double mhz) {
  mhz_ = mhz;
  const double ghz = mhz / 1000;
  const auto channels = static_cast<double>(channels_.size() * stand_in_.xcds);
  cycles_per_byte_ = {.read = ghz / values_.fabric.read_gb_per_s,
                      .write = ghz / values_.fabric.write_gb_per_s,
                      .llc = ghz * channels / values_.llc.gb_per_s,
                      .hbm = ghz * channels / (values_.hbm.peak_gb_per_s * values_.hbm.efficiency)};
  llc_latency_ = std::lround(values_.llc.latency_ns * ghz);
  hbm_latency_ = std::lround(values_.hbm.latency_ns * ghz);
}

/// After a miss of the XCD that stands for all: whether one of the others would have brought the line.
bool Fabric::others_fetched(const FabricMessage& message) {
  Sharing& sharing = stand_in_.sharing[area_of(message.line)];
  const double users = message.op == MemoryOp::Load ? sharing.readers_per_line : 1;
  for (stand_in_.lines_due += stand_in_.xcds / users - 1; stand_in_.lines_due >= 1; stand_in_.lines_due -= 1) {
    const TagArray::Set set = tags_[Modulus(hash_.places()).of(stand_in_.next_line++)];
    set.renew(set.oldest(), PhysicalLine{});
  }
  // The XCD that is ahead takes every miss until that has slowed it down, for about as many lines as it has in flight.
  // Evenly spread misses would hold up every load, since loads return in order.
  constexpr std::uint32_t kLinesPerTurn = 4096;
  return sharing.lines++ % kLinesPerTurn >= kLinesPerTurn / users;
}

[[gnu::always_inline]] inline void Fabric::serve(FabricMessage& message) {
  const std::uint32_t place = hash_.place(message.line);
  const bool hit =
      tags_[place].use(message.line) || message.resident || (stand_in_.xcds > 1 && others_fetched(message));
  const bool read = message.op == MemoryOp::Load;
  const int bytes = count_halves(message.halves) * kHalfLineBytes;
  const auto count = [&](Traffic& traffic) { (read ? traffic.read_bytes : traffic.write_bytes) += bytes; };
  XcdPort& xcd = xcds_[message.xcd];
  count(xcd.stats.link);
  if (read && !message.resident) {
    xcd.stats.llc_reads.count(hit);
    reads_by_area_[area_of(message.line)].count(hit);
  }

  // The stages work at the same time, so the longest queue sets the wait.
  Channel& channel = channels_[channel_of_.of(place)];
  Cycle wait = read ? xcd.read.occupy(message.sent, bytes * cycles_per_byte_.read)
                    : xcd.write.occupy(message.sent, bytes * cycles_per_byte_.write);
  wait = std::max(wait, channel.llc.occupy(message.sent, bytes * cycles_per_byte_.llc));
  Cycle latency = llc_latency_;
  if (!hit) {
    // A new dirty line pushes an older one out to HBM, so a write that misses costs bandwidth but no time.
    wait = std::max(wait, channel.hbm.occupy(message.sent, bytes * cycles_per_byte_.hbm));
    count(xcd.stats.hbm);
    if (message.op != MemoryOp::Store) latency += hbm_latency_;
  }
  message.done = message.sent + wait + (message.posted ? 0 : latency);
}

CDNASIM_VECTORIZED void Fabric::serve_ordered() {
  constexpr std::size_t kLookAhead = 32;
  for (std::size_t i = 0; i < ordered_.size(); ++i) {
    if (i + kLookAhead < ordered_.size()) tags_.prefetch(hash_.place(ordered_[i + kLookAhead]->line));
    serve(*ordered_[i]);
  }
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
