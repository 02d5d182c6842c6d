#include "model/fabric.h"

#include <algorithm>
#include <cmath>

namespace cdnasim {
namespace {

template <class Item>
double mean_busy(const std::vector<Item>& items, Link Item::* link) {
  double busy = 0;
  for (const Item& item : items) busy += (item.*link).busy_cycles();
  return busy / static_cast<double>(items.size());
}

}  // namespace

Fabric::Fabric(const MemoryValues& values, int xcds)
    : values_(values),
      places_(values.llc.channels * values.llc.sets),
      tags_(places_, values.llc.ways),
      links_(xcds),
      channels_(values.llc.channels) {
  stats_.xcds.resize(xcds);
  set_clock(values.clock.peak_mhz);
}

void Fabric::set_clock(double mhz) {
  const double ghz = mhz / 1000;
  const double channels = values_.llc.channels;
  cycles_per_byte_ = {.read = ghz / values_.fabric.read_gb_per_s,
                      .write = ghz / values_.fabric.write_gb_per_s,
                      .llc = ghz * channels / values_.llc.gb_per_s,
                      .hbm = ghz * channels / (values_.hbm.peak_gb_per_s * values_.hbm.efficiency)};
  llc_latency_ = std::lround(values_.llc.latency_ns * ghz);
  hbm_latency_ = std::lround(values_.hbm.latency_ns * ghz);
}

void Fabric::serve(std::span<std::vector<FabricMessage>* const> by_xcd, Window window) {
  if (std::ranges::all_of(by_xcd, &std::vector<FabricMessage>::empty)) return;
  const auto for_each = [&](const auto& visit) {
    for (auto* messages : by_xcd) std::ranges::for_each(*messages, visit);
  };
  order_by_time(window, for_each, slot_starts_, ordered_);
  constexpr std::size_t kLookAhead = 8;
  for (std::size_t i = 0; i < ordered_.size(); ++i) {
    if (i + kLookAhead < ordered_.size()) tags_.prefetch(hashed_place(ordered_[i + kLookAhead]->touch.line(), places_));
    serve(*ordered_[i]);
  }
}

void Fabric::serve(FabricMessage& message) {
  const Line line = message.touch.line();
  const std::uint32_t place = hashed_place(line, places_);
  const auto lookup = tags_.use(place, line);
  lookup.entry->line = line;
  const bool hit = lookup.hit || (lookup.was_empty && values_.llc.starts_warm);

  const bool read = message.op == MemoryOp::Load;
  const int bytes = message.touch.half_count() * kHalfLineBytes;
  const auto count = [&](Traffic& traffic) { (read ? traffic.read_bytes : traffic.write_bytes) += bytes; };
  count(stats_.xcds[message.xcd]);
  if (read) stats_.llc_reads.count(hit);

  // The stages work at the same time, so the longest queue sets the wait.
  XcdLinks& links = links_[message.xcd];
  Channel& channel = channels_[place % static_cast<std::uint32_t>(channels_.size())];
  Cycle wait = read ? links.read.occupy(message.sent, bytes * cycles_per_byte_.read)
                    : links.write.occupy(message.sent, bytes * cycles_per_byte_.write);
  wait = std::max(wait, channel.llc.occupy(message.sent, bytes * cycles_per_byte_.llc));
  Cycle latency = llc_latency_;
  if (!hit) {
    // A new dirty line pushes an older one out to HBM, so a write that misses costs bandwidth but no time.
    wait = std::max(wait, channel.hbm.occupy(message.sent, bytes * cycles_per_byte_.hbm));
    count(stats_.hbm);
    if (message.op != MemoryOp::Store) latency += hbm_latency_;
  }
  message.done = message.sent + wait + (message.posted ? 0 : latency);
}

double Fabric::link_busy_cycles() const {
  return std::max(mean_busy(links_, &XcdLinks::read), mean_busy(links_, &XcdLinks::write));
}
double Fabric::llc_busy_cycles() const { return mean_busy(channels_, &Channel::llc); }
double Fabric::hbm_busy_cycles() const { return mean_busy(channels_, &Channel::hbm); }

}  // namespace cdnasim
