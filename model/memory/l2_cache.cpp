#include "model/memory/l2_cache.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace cdnasim {
namespace {

constexpr std::size_t kLookAhead = 32;
constexpr std::uint32_t kMessageNumberMask = (1 << 28) - 1;

}  // namespace

L2Cache::L2Cache(const MemoryValues::L2& values, int xcd, int requests_in_flight)
    : values_(values),
      xcd_(xcd),
      hash_(values.channels, values.sets),
      read_cycles_(kLineBytes / values.read_bytes_per_cycle),
      half_write_cycles_(kHalfLineBytes / values.write_bytes_per_cycle),
      tags_(hash_.sets(), values.ways, TagArray::Kind::WithState),
      channels_(values.channels),
      arrivals_(std::bit_ceil(2U * requests_in_flight)),
      plain_hits_(values.channels) {
  stats_.channels.resize(values.channels);
}

template <Timed kTimed>
inline std::uint32_t L2Cache::send(const L2Request& request, unsigned halves, bool posted) {
  // In place: a copy would read the fields back as one vector, and stall.
  FabricMessage& message = (kTimed == Timed::Yes ? messages_ : untimed_messages_).emplace_back();
  message.sent = request.sent;
  message.line = request.line;
  message.halves = halves;
  message.op = request.op;
  message.xcd = xcd_;
  message.resident = !request.vector;
  message.posted = posted;
  return kTimed == Timed::Yes ? next_message_++ : long_ago();
}

template <Timed kTimed>
void L2Cache::write_back(L2Request& request, PhysicalLine line, unsigned halves) {
  const std::uint32_t message = send<kTimed>({.sent = request.sent, .line = line, .op = MemoryOp::Store}, halves, true);
  if constexpr (kTimed == Timed::Yes) write_backs_.push_back({&request, message});
  stats_.dirty_halves -= count_halves(halves);
}

/// The newest line is spared, as the rest of it may be about to be written.
template <Timed kTimed>
void L2Cache::clean_oldest(L2Request& request, const TagArray::Set& set) {
  for (int way = set.oldest(); way > 0; --way) {
    auto state = std::bit_cast<LineState>(set.state(way));
    if (state.dirty == 0) continue;
    write_back<kTimed>(request, set.line(way), state.dirty);
    state.dirty = 0;
    set.state(way) = std::bit_cast<std::uint32_t>(state);
    return;
  }
}

template <Timed kTimed>
[[gnu::always_inline]] inline void L2Cache::read(L2Request& request) {
  const std::uint32_t channel = hash_.channel(request.set_index);
  request.done = request.sent + channels_[channel].occupy<kTimed>(request.sent, read_cycles_) + values_.latency;
  bool hit = values_.always_hits;
  if (!hit && request.sc0 && request.sc1) {
    request.message = send<kTimed>(request, LineTouch::kBothHalves);
  } else if (!hit) {
    const TagArray::Set set = tags_[request.set_index];
    const int found = set.find(request.line);
    const int way = found < 0 ? set.oldest() : found;
    auto state = std::bit_cast<LineState>(set.state(way));
    hit = found >= 0 && (request.halves & ~state.valid) == 0;
    if (!hit) {
      if (found < 0 && state.dirty != 0) write_back<kTimed>(request, set.line(way), state.dirty);
      state = {LineTouch::kBothHalves, found < 0 ? 0U : state.dirty, send<kTimed>(request, LineTouch::kBothHalves)};
    }
    request.message = state.message;
    set.renew(way, request.line, std::bit_cast<std::uint32_t>(state));
    if (request.nt) set.demote_newest();
  }
  ++stats_.reads;
  stats_.channels[channel].count(hit);
  if (request.vector) stats_.vector_reads.count(hit);
}

template <Timed kTimed>
[[gnu::always_inline]] inline void L2Cache::write(L2Request& request) {
  const std::uint32_t channel = hash_.channel(request.set_index);
  const int halves = count_halves(request.halves);
  request.done = request.sent + channels_[channel].occupy<kTimed>(request.sent, halves * half_write_cycles_) +
                 values_.store_latency;
  bool hit = values_.always_hits;
  if (!hit) {
    const TagArray::Set set = tags_[request.set_index];
    const int found = set.find(request.line);
    const int way = found < 0 ? set.oldest() : found;
    auto state = std::bit_cast<LineState>(set.state(way));
    hit = found >= 0;
    if (!hit && state.dirty != 0) write_back<kTimed>(request, set.line(way), state.dirty);
    if (!hit) state = {.message = long_ago()};
    state.valid |= request.halves;
    // Other XCDs must see a store of device scope, so it is written through.
    if (request.sc1) {
      request.message = send<kTimed>(request, request.halves);
    } else {
      stats_.dirty_halves += count_halves(request.halves & ~state.dirty);
      state.dirty |= request.halves;
    }
    set.renew(way, request.line, std::bit_cast<std::uint32_t>(state));
    if (stats_.dirty_halves * kHalfLineBytes > values_.dirty_bytes) clean_oldest<kTimed>(request, set);
    if (request.nt) set.demote_newest();
  }
  // Each half is a request of its own, and the second finds the line that the first allocated.
  stats_.writes += halves;
  stats_.channels[channel].count(hit);
  stats_.channels[channel].hits += halves - 1;
}

template <Timed kTimed>
void L2Cache::atomic(L2Request& request) {
  const std::uint32_t channel = hash_.channel(request.set_index);
  const int halves = count_halves(request.halves);
  request.done = request.sent + channels_[channel].occupy<kTimed>(request.sent, halves * values_.atomic_cycles) +
                 values_.store_latency;
  // The L2s are not coherent with each other, so atomics are carried out beyond them.
  if (!values_.always_hits) request.message = send<kTimed>(request, request.halves);
  stats_.atomics += halves;
  (values_.always_hits ? stats_.channels[channel].hits : stats_.channels[channel].misses) += halves;
}

template <Timed kTimed>
[[gnu::always_inline]] inline void L2Cache::serve(L2Request& request) {
  switch (request.op) {
    case MemoryOp::Load: read<kTimed>(request); break;
    case MemoryOp::Store: write<kTimed>(request); break;
    case MemoryOp::Atomic: atomic<kTimed>(request); break;
  }
}

CDNASIM_VECTORIZED void L2Cache::serve_ordered() {
  for (std::size_t i = 0; i < ordered_.size(); ++i) {
    if (i + kLookAhead < ordered_.size()) tags_.prefetch(ordered_[i + kLookAhead]->set_index);
    serve<Timed::Yes>(*ordered_[i]);
  }
}

CDNASIM_VECTORIZED void L2Cache::touch(std::span<const LineRequest> requests) {
  if (requests.empty()) return;
  // Copies, which stay in registers although the loops store words.
  const AddressHash hash = hash_;
  const TagArray::View tags = tags_.view();
  std::uint32_t* const plain_hits = plain_hits_.data();
  set_indices_.resize(std::max(set_indices_.size(), requests.size() + kLookAhead));
  std::uint32_t* const set_indices = set_indices_.data();
  hash.sets_of(requests, set_indices);
  for (std::size_t i = 0; i < kLookAhead / 2; ++i) tags.prefetch(set_indices[i]);

  for (std::size_t i = 0; i < requests.size(); ++i) {
    tags.prefetch(set_indices[i + kLookAhead / 2]);
    const LineRequest request = requests[i];
    // Most are reads that hit, for which read() does no more than this.
    if (request.op == MemoryOp::Load && request.vector && !request.sc1 && !request.nt) {
      const TagArray::Set set = tags[set_indices[i]];
      const int way = set.find(request.line);
      if (way >= 0 && (request.halves & ~std::bit_cast<LineState>(set.state(way)).valid) == 0) {
        set.renew(way, request.line, set.state(way));
        ++plain_hits[hash.channel(set_indices[i])];
        continue;
      }
    }
    L2Request whole{.set_index = set_indices[i]};
    request.fill(whole);
    serve<Timed::No>(whole);
  }
  for (int channel = 0; channel < values_.channels; ++channel) {
    const std::uint32_t hits = std::exchange(plain_hits[channel], 0);
    channels_[channel].occupy<Timed::No>(0, hits * read_cycles_);
    stats_.reads += hits;
    stats_.channels[channel].hits += hits;
    stats_.vector_reads.hits += hits;
  }
}

void L2Cache::serve(L2Requests& requests, Window window) {
  if (requests.empty()) return;
  for (L2Request& request : requests) {
    request.set_index = hash_.set_of(request.line);
    request.message = long_ago();
  }
  // Which of a CU's two paths was stepped first depends on how far it ran ahead, so that must not break a tie.
  const auto scalar_first = [&](const auto& visit) {
    for (const bool vector : {false, true}) {
      for (L2Request& request : requests) {
        if (request.vector == vector) visit(request);
      }
    }
  };
  order_by_time(window, scalar_first, slot_starts_, ordered_);
  serve_ordered();
}

Cycle L2Cache::arrival(std::uint32_t message) const {
  const bool remembered = ((next_message_ - message) & kMessageNumberMask) < arrivals_.size();
  return arrivals_[remembered ? message & (arrivals_.size() - 1) : 0] * static_cast<Cycle>(remembered);
}

void L2Cache::complete(L2Requests& requests) {
  for (std::uint32_t number = next_message_ - messages_.size(); const FabricMessage& message : messages_) {
    arrivals_[number++ & (arrivals_.size() - 1)] = message.done + values_.latency;
  }
  for (L2Request& request : requests) request.done = std::max(request.done, arrival(request.message));
  for (const auto& [request, message] : write_backs_) request->done = std::max(request->done, arrival(message));
  write_backs_.clear();
  messages_.clear();
}

void L2Cache::inherit(TagArray earlier) {
  tags_ = std::move(earlier);
  for (std::uint32_t set_index = 0; set_index < hash_.sets(); ++set_index) {
    for (int way = 0; way < values_.ways; ++way) {
      std::uint32_t& state = tags_[set_index].state(way);
      state = std::bit_cast<std::uint32_t>(
          LineState{.valid = std::bit_cast<LineState>(state).valid, .message = long_ago()});
    }
  }
}

std::vector<double> L2Cache::busy_cycles() const {
  std::vector<double> busy(channels_.size());
  std::ranges::transform(channels_, busy.begin(), &Link::busy_cycles);
  return busy;
}

}  // namespace cdnasim
