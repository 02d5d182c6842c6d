#include "model/memory/l2_cache.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace cdnasim {
namespace {

constexpr std::size_t kLookAhead = TimeOrder<L2Request>::kLookAhead;
constexpr std::uint32_t kMessageNumberMask = (1 << 28) - 1;

/// In place, as are the other records here: a copy would read the fields back as one vector, and stall.
CDNASIM_INLINE void answer(Answers& inbox, Cycle done, std::uint32_t ticket, std::uint8_t halves) {
  Answer& added = inbox.add();
  added.done = done;
  added.ticket = ticket;
  added.halves = halves;
}

}  // namespace

L2Cache::L2Cache(const MemoryValues& values, int xcd)
    : values_(values.l2),
      ghz_(values.clock.peak_mhz / 1000),
      xcd_(xcd),
      hash_(values_.channels, values_.sets),
      read_cycles_(kLineBytes / values_.read_bytes_per_cycle),
      half_write_cycles_(kHalfLineBytes / values_.write_bytes_per_cycle),
      tags_(hash_.sets(), values_.ways),
      usual_(hash_.is_power_of_two() && values_.ways == TagArray::kBlockWays && !values_.always_hits),
      channels_(values_.channels, {.slots = RequestPool(values_.misses_per_channel)}),
      maybe_dirty_(hash_.sets()),
      arrivals_kept_(std::bit_ceil(2U * values_.channels * values_.misses_per_channel + 64)),
      arrivals_(arrivals_kept_ + 1, -kNever) {
  stats_.channels.resize(values_.channels);
}

template <Usual kUsual>
CDNASIM_INLINE bool L2Cache::is(LineRequest request) const {
  return usual_ && request.op == op_of<kUsual>(request.op) && request.vector && request.fence == Fence::None &&
         !request.policy.sc1 && request.policy.home == Home::ByTags;
}

template <Usual kUsual>
CDNASIM_INLINE L2Cache::Turn L2Cache::turn_of(LineRequest request, std::uint32_t set_index) const {
  constexpr bool kAny = kUsual == Usual::No;
  CachePolicy policy = request.policy;
  if (!kAny) policy = CachePolicy{.nt = policy.nt, .home = Home::ByTags, .partial = policy.partial};
  if (kAny && values_.always_hits) policy.home = Home::L2;
  return {request.line,
          request.halves,
          op_of<kUsual>(request.op),
          !kAny || request.vector,
          policy,
          request.requester,
          kAny ? tags_[set_index] : tags_.block(set_index),
          set_index,
          kAny ? hash_.channel(set_index) : hash_.low_bits(set_index)};
}

template <Timed kTimed>
CDNASIM_INLINE std::uint32_t L2Cache::send(const Turn& turn, unsigned halves) {
  FabricMessage& message = (kTimed == Timed::Yes ? messages_ : untimed_messages_).add();
  message.sent = turn.time;
  message.line = turn.line;
  // A vector L1 has lines of 128 bytes, and a scalar cache of 64.
  message.halves = turn.op == MemoryOp::Load && turn.vector ? LineTouch::kBothHalves : halves;
  message.op = turn.op;
  message.home = turn.policy.home;
  message.vector = turn.vector;
  message.xcd = xcd_;
  message.requester = turn.requester;
  if constexpr (kTimed == Timed::No) return long_ago();
  message.l2_channel = turn.channel;
  channels_[turn.channel].slots.take();
  return next_message_++;
}

/// Writes back a line of the turn's set, if it is dirty.
template <Timed kTimed>
CDNASIM_INLINE void L2Cache::clean(const Turn& turn, int way) {
  auto state = std::bit_cast<LineState>(turn.set.state(way));
  if (state.dirty == 0) return;
  send<kTimed>({turn.set.line(way), 0, MemoryOp::Store, true, {}, {}, turn.set, 0, turn.channel, 0, turn.time},
               state.dirty);
  stats_.dirty_halves -= count_halves(state.dirty);
  state.dirty = 0;
  turn.set.state(way) = std::bit_cast<std::uint32_t>(state);
}

template <Timed kTimed>
CDNASIM_INLINE bool L2Cache::read(Turn& turn) {
  const TagArray::Set set = turn.set;
  const unsigned fetched = turn.vector ? LineTouch::kBothHalves : turn.halves;
  const int way = set.find(turn.line);
  if (way < 0) {
    clean<kTimed>(turn, set.oldest());
    turn.message = send<kTimed>(turn, fetched);
    set.renew(set.oldest(), turn.line, std::bit_cast<std::uint32_t>(LineState{fetched, 0, turn.message}));
    return false;
  }
  auto state = std::bit_cast<LineState>(set.state(way));
  const bool hit = (turn.halves & ~state.valid) == 0;
  if (!hit) [[unlikely]] {
    state.valid |= fetched;
    state.message = send<kTimed>(turn, fetched);
  }
  turn.message = state.message;
  set.renew(way, turn.line, std::bit_cast<std::uint32_t>(state));
  return hit;
}

template <Timed kTimed>
CDNASIM_INLINE bool L2Cache::write(Turn& turn) {
  const TagArray::Set set = turn.set;
  const int found = set.find(turn.line);
  const int way = found < 0 ? set.oldest() : found;
  if (found < 0) clean<kTimed>(turn, way);
  auto state = found < 0 ? LineState{.message = long_ago()} : std::bit_cast<LineState>(set.state(way));
  state.valid |= turn.halves;
  // Other XCDs must see a store of device scope, so it is written through.
  if (turn.policy.sc1) {
    turn.message = send<kTimed>(turn, turn.halves);
  } else {
    stats_.dirty_halves += count_halves(turn.halves & ~state.dirty);
    state.dirty |= turn.halves;
    maybe_dirty_[turn.set_index] = 1;
  }
  set.renew(way, turn.line, std::bit_cast<std::uint32_t>(state));
  if (stats_.dirty_halves * kHalfLineBytes > values_.dirty_bytes) {
    // The newest line is spared, as the rest of it may be about to be written.
    const int oldest = set.oldest_with(std::bit_cast<std::uint32_t>(LineState{.dirty = LineTouch::kBothHalves}));
    if (oldest > 0) clean<kTimed>(turn, oldest);
  }
  return found >= 0;
}

template <Timed kTimed>
CDNASIM_INLINE void L2Cache::look_up(Turn& turn) {
  const MemoryOp op = turn.op;
  const CachePolicy policy = turn.policy;
  const bool load = op == MemoryOp::Load;
  bool hit = policy.home == Home::L2;
  // The L2s are not coherent with each other, so atomics and loads of system scope go beyond them.
  const bool passes = policy.home != Home::ByTags || op == MemoryOp::Atomic || (load && policy.sc0 && policy.sc1);
  if (!passes) {
    hit = load ? read<kTimed>(turn) : write<kTimed>(turn);
    if (policy.nt) turn.set.demote_newest();
  } else if (!hit) {
    const std::uint32_t message = send<kTimed>(turn, turn.halves);
    // A store with unknown addresses stands for one that is written back later.
    if (op != MemoryOp::Store || policy.sc1) turn.message = message;
  }

  HitCounts& counts = stats_.channels[turn.channel];
  HitCounts& own = stats_.requesters[turn.requester];
  counts.count(hit);
  own.count(hit);
  if (load) {
    ++stats_.reads;
    if (turn.vector) stats_.vector_reads.count(hit);
    return;
  }
  // Each half is a request of its own. A store's second finds the line that its first allocated.
  (op == MemoryOp::Store ? stats_.writes : stats_.atomics) += count_halves(turn.halves);
  if (turn.halves != LineTouch::kBothHalves) return;
  counts.count(hit || op == MemoryOp::Store);
  own.count(hit || op == MemoryOp::Store);
}

CDNASIM_INLINE double L2Cache::cycles_of(const Turn& turn) const {
  if (turn.op == MemoryOp::Load) return read_cycles_;
  if (turn.op == MemoryOp::Atomic) return count_halves(turn.halves) * values_.atomic_cycles;
  return count_halves(turn.halves) * (half_write_cycles_ + (turn.policy.partial ? values_.merge_cycles : 0));
}

CDNASIM_INLINE void L2Cache::postpone(const L2Request& request, Cycle done, std::size_t first_message,
                                      std::size_t messages, int latency) {
  Pending& added = pending_.add();
  added.reply = request.reply;
  added.done = done;
  added.ticket = request.ticket;
  added.first_message = first_message;
  added.messages = messages;
  added.latency = latency;
  added.halves = request.halves;
}

/// False if the request's turn lies beyond the window.
template <Usual kUsual>
CDNASIM_INLINE bool L2Cache::take_turn(const L2Request& request) {
  Turn turn = turn_of<kUsual>(request, request.set_index);
  Channel& channel = channels_[turn.channel];
  const Cycle ready = std::max(std::max(request.sent, window_.begin), channel.slots.next_vacancy(window_.end));
  const double start = std::max(channel.free, static_cast<double>(ready));
  turn.time = static_cast<Cycle>(start);
  if (turn.time >= window_.end) return false;
  channel.free = start + cycles_of(turn);
  channel.busy += cycles_of(turn);
  turn.message = long_ago();
  look_up<Timed::Yes>(turn);

  const int load_latency = turn.vector ? values_.latency : values_.scalar_latency;
  const Cycle done = turn.time + (turn.op == MemoryOp::Load ? load_latency : values_.store_latency);
  if constexpr (kUsual == Usual::Store) {
    answer(*request.reply, done, request.ticket, request.halves);
    return true;
  }
  if (const std::uint32_t index = (turn.message - first_unanswered_) & kMessageNumberMask;
      index < next_message_ - first_unanswered_) {
    postpone(request, done, index, 1, load_latency);
    return true;
  }
  // Most have arrived, and their times have long left the host's cache.
  const bool under_way =
      ((turn.message - first_under_way_) & kMessageNumberMask) < first_unanswered_ - first_under_way_;
  const Cycle arrival = arrivals_[under_way ? turn.message & (arrivals_kept_ - 1) : arrivals_kept_];
  answer(*request.reply, std::max(done, arrival + load_latency), request.ticket, request.halves);
  return true;
}

template <Usual kUsual>
CDNASIM_INLINE void L2Cache::serve_or_queue(const L2Request& request) {
  const Turn turn = turn_of<kUsual>(request, request.set_index);
  Ring<L2Request>& queue = turn.vector ? channels_[turn.channel].vector : channels_[turn.channel].scalar;
  if (!queue.empty() || !take_turn<kUsual>(request)) queue.push(request);
}

/// An L2 carries out one fence at a time. Its own lines stay valid, as the fabric keeps those of local memory coherent.
void L2Cache::serve_fence(const L2Request& request) {
  const bool writes_back = request.fence == Fence::WriteBack;
  fences_free_ = std::max(fences_free_, request.sent) +
                 std::lround(ghz_ * (writes_back ? values_.write_back_ns : values_.invalidate_ns));
  const auto first = static_cast<std::uint32_t>(messages_.size());
  for (std::uint32_t set = 0; writes_back && stats_.dirty_halves > 0 && set < hash_.sets(); ++set) {
    if (std::exchange(maybe_dirty_[set], 0) == 0) continue;
    Turn turn = turn_of<Usual::No>(request, set);
    turn.time = request.sent;
    for (int way = 0; way < values_.ways; ++way) clean<Timed::Yes>(turn, way);
  }
  postpone(request, fences_free_ + values_.latency, first, messages_.size() - first, values_.latency);
}

CDNASIM_INLINE void L2Cache::serve_queued() {
  for (Channel& channel : channels_) {
    for (Ring<L2Request>* queue : {&channel.scalar, &channel.vector}) {
      idle_ = idle_ && queue->empty();
      for (; !queue->empty(); queue->pop()) {
        tags_.prefetch((*queue)[queue->first() + kLookAhead / 2].set_index);
        const L2Request& request = queue->front();
        if (!(is<Usual::Load>(request) ? take_turn<Usual::Load>(request) : take_turn<Usual::No>(request))) break;
      }
    }
  }
}

CDNASIM_VECTORIZED void L2Cache::serve(L2Requests& requests, Window window) {
  if (requests.empty() && idle_) return;
  window_ = window;
  idle_ = requests.empty();
  // Which of a CU's two paths was stepped first depends on how far it ran ahead, so scalar requests win every tie.
  const std::span ordered = order_.sort(window, requests.size(), [&](const auto& add) __attribute__((always_inline)) {
    for (const AddressHash hash = hash_; L2Request& request : requests) {
      request.set_index = hash.set_of(request.line);
      add(request, request.vector);
    }
  });
  for (const L2Request* request : std::span(ordered.data(), kLookAhead)) tags_.prefetch(request->set_index);
  serve_queued();
  for (L2Request* const& next : ordered) {
    tags_.prefetch((&next)[kLookAhead]->set_index);
    const L2Request& request = *next;
    if (is<Usual::Load>(request)) {
      serve_or_queue<Usual::Load>(request);
    } else if (is<Usual::Store>(request)) {
      serve_or_queue<Usual::Store>(request);
    } else {
      request.fence != Fence::None ? serve_fence(request) : serve_or_queue<Usual::No>(request);
    }
  }
  requests.clear();
}

CDNASIM_VECTORIZED void L2Cache::complete() {
  if (!messages_.empty()) {
    for (Channel& channel : channels_) channel.slots.catch_up(window_.end);
  }
  const std::uint32_t kept = arrivals_kept_ - 1;
  for (std::uint32_t number = std::exchange(first_unanswered_, next_message_);
       const FabricMessage& message : messages_) {
    arrivals_[number++ & kept] = message.done;
    channels_[message.l2_channel].slots.give_back(message.done);
  }
  std::uint32_t under_way = std::min(next_message_ - first_under_way_, kept);
  while (under_way > 0 && arrivals_[(next_message_ - under_way) & kept] <= window_.end) --under_way;
  first_under_way_ = next_message_ - under_way;

  for (const Pending& pending : pending_) {
    Cycle done = pending.done;
    const FabricMessage* message = messages_.begin() + pending.first_message;
#pragma GCC unroll 1
    for (const FabricMessage* end = message + pending.messages; message != end; ++message)
      done = std::max(done, message->done + pending.latency);
    answer(*pending.reply, done, pending.ticket, pending.halves);
  }
  pending_.clear();
  messages_.clear();
}

template <Usual kUsual>
CDNASIM_INLINE void L2Cache::touch(LineRequest request, std::uint32_t set_index) {
  Turn turn = turn_of<kUsual>(request, set_index);
  channels_[turn.channel].busy += cycles_of(turn);
  look_up<Timed::No>(turn);
}

CDNASIM_VECTORIZED void L2Cache::touch(std::span<const LineRequest> requests) {
  if (requests.empty()) return;
  set_indices_.resize(std::max(set_indices_.size(), requests.size() + kLookAhead));
  std::uint32_t* const set_indices = set_indices_.data();
  const AddressHash hash = hash_;
  for (std::size_t i = 0; i < requests.size(); ++i) set_indices[i] = hash.set_of(requests[i].line);
  for (std::size_t i = 0; i < kLookAhead; ++i) tags_.prefetch(set_indices[i]);
  for (std::size_t i = 0; i < requests.size(); ++i) {
    tags_.prefetch(set_indices[i + kLookAhead]);
    const LineRequest request = requests[i];
    is<Usual::Load>(request) ? touch<Usual::Load>(request, set_indices[i]) : touch<Usual::No>(request, set_indices[i]);
  }
}

void L2Cache::inherit(TagArray earlier) {
  tags_ = std::move(earlier);
  tags_.mask_states(std::bit_cast<std::uint32_t>(LineState{.valid = LineTouch::kBothHalves}));
}

std::vector<double> L2Cache::busy_cycles() const {
  std::vector<double> busy(channels_.size());
  std::ranges::transform(channels_, busy.begin(), &Channel::busy);
  return busy;
}

}  // namespace cdnasim
