#include "model/l2_cache.h"

#include <algorithm>
#include <bit>

namespace cdnasim {

L2Cache::L2Cache(const MemoryValues::L2& values, int xcd)
    : values_(values),
      xcd_(xcd),
      hash_(values.channels, values.sets),
      read_cycles_(kLineBytes / values.read_bytes_per_cycle),
      half_write_cycles_(kHalfLineBytes / values.write_bytes_per_cycle),
      tags_(hash_.places(), values.ways),
      channels_(values.channels) {
  stats_.channels.resize(values.channels);
}

void L2Cache::serve(L2Requests& requests, Window window) {
  if (requests.empty()) return;
  order_by_time(window, [&](const auto& visit) { std::ranges::for_each(requests, visit); }, slot_starts_, ordered_);
  for (L2Request* request : ordered_) {
    const std::uint32_t place = hash_.place(request->touch.line());
    switch (request->op) {
      case MemoryOp::Load: read(*request, place); break;
      case MemoryOp::Store: write(*request, place); break;
      case MemoryOp::Atomic: atomic(*request, place); break;
    }
  }
}

void L2Cache::read(L2Request& request, std::uint32_t place) {
  const std::uint32_t channel = hash_.channel(place);
  request.done = request.sent + channels_[channel].occupy(request.sent, read_cycles_) + values_.latency;
  const LineTouch whole{request.touch.line(), LineTouch::kBothHalves};
  bool hit = values_.always_hits;
  if (!hit && request.policy.sc0 && request.policy.sc1) {
    send(request, MemoryOp::Load, whole);
  } else if (!hit) {
    Tags::Entry* entry = allocate(request, place).entry;
    LineState& state = entry->state;
    hit = (request.touch.halves() & ~state.valid) == 0;
    if (!hit) {
      const std::size_t message = send(request, MemoryOp::Load, whole);
      state.valid = LineTouch::kBothHalves;
      state.filled = -1 - static_cast<Cycle>(message);
      fills_.push_back({entry, message});
    } else if (state.filled < 0) {
      waiting_.push_back({&request, static_cast<std::size_t>(-1 - state.filled)});
    } else {
      request.done = std::max<Cycle>(request.done, state.filled);
    }
  }
  ++stats_.reads;
  stats_.channels[channel].count(hit);
  if (request.vector) stats_.vector_reads.count(hit);
}

void L2Cache::write(L2Request& request, std::uint32_t place) {
  const std::uint32_t channel = hash_.channel(place);
  const int halves = request.touch.half_count();
  request.done =
      request.sent + channels_[channel].occupy(request.sent, halves * half_write_cycles_) + values_.store_latency;
  bool hit = values_.always_hits;
  if (!hit) {
    const auto lookup = allocate(request, place);
    LineState& state = lookup.entry->state;
    hit = lookup.hit;
    state.valid |= request.touch.halves();
    // Other XCDs must see a store of device scope, so it is written through.
    if (request.policy.sc1) {
      send(request, MemoryOp::Store, request.touch);
    } else {
      stats_.dirty_halves += std::popcount(request.touch.halves() & ~state.dirty);
      state.dirty |= request.touch.halves();
    }
  }
  // Each half is a request of its own, and the second finds the line that the first allocated.
  stats_.writes += halves;
  stats_.channels[channel].count(hit);
  stats_.channels[channel].hits += halves - 1;
}

void L2Cache::atomic(L2Request& request, std::uint32_t place) {
  const std::uint32_t channel = hash_.channel(place);
  const int halves = request.touch.half_count();
  request.done =
      request.sent + channels_[channel].occupy(request.sent, halves * values_.atomic_cycles) + values_.store_latency;
  // The L2s are not coherent with each other, so atomics are carried out beyond them.
  if (!values_.always_hits) send(request, MemoryOp::Atomic, request.touch);
  stats_.atomics += halves;
  (values_.always_hits ? stats_.channels[channel].hits : stats_.channels[channel].misses) += halves;
}

L2Cache::Tags::Lookup L2Cache::allocate(L2Request& request, std::uint32_t place) {
  const Line line = request.touch.line();
  const auto lookup = tags_.use(place, line);
  if (!lookup.hit) {
    if (const unsigned dirty = lookup.entry->state.dirty; dirty != 0) {
      send(request, MemoryOp::Store, {lookup.entry->line, dirty}, true);
      stats_.dirty_halves -= std::popcount(dirty);
    }
    *lookup.entry = {line, {}};
  }
  if (request.policy.nt) tags_.demote(place, line, false);
  return lookup;
}

std::size_t L2Cache::send(L2Request& request, MemoryOp op, LineTouch touch, bool posted) {
  waiting_.push_back({&request, messages_.size()});
  messages_.push_back(
      {.sent = request.sent, .touch = touch, .op = op, .xcd = static_cast<std::uint8_t>(xcd_), .posted = posted});
  return messages_.size() - 1;
}

void L2Cache::complete() {
  const auto arrival = [&](std::size_t message) { return messages_[message].done + values_.latency; };
  for (const auto& [request, message] : waiting_) request->done = std::max(request->done, arrival(message));
  for (const auto& [entry, message] : fills_) {
    if (entry->state.filled == -1 - static_cast<Cycle>(message)) entry->state.filled = arrival(message);
  }
  waiting_.clear();
  fills_.clear();
  messages_.clear();
}

void L2Cache::inherit(L2Cache& earlier) {
  tags_ = std::move(earlier.tags_);
  for (Tags::Entry& entry : tags_.entries()) entry.state = {.valid = entry.state.valid};
}

double L2Cache::busy_cycles() const {
  double busy = 0;
  for (const Link& channel : channels_) busy += channel.busy_cycles();
  return busy / values_.channels;
}

}  // namespace cdnasim
