#include "model/memory/l2_cache.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace cdnasim {
namespace {

constexpr std::size_t kLookAhead = 24;
constexpr std::uint32_t kMessageNumberMask = (1 << 28) - 1;

/// A vector L1 has lines of 128 bytes, and a scalar cache of 64.
unsigned fetched_by(LineRequest load) { return load.vector ? LineTouch::kBothHalves : load.halves; }

/// In place, as are the other records here: a copy would read the fields back as one vector, and stall.
void answer(Answers& inbox, Cycle done, std::uint32_t ticket, std::uint8_t halves) {
  Answer& added = inbox.emplace_back();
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
      channels_(values_.channels, {.slots = RequestPool(values_.misses_per_channel)}),
      maybe_dirty_(hash_.sets()),
      arrivals_(std::bit_ceil(2U * values_.channels * values_.misses_per_channel + 64)) {
  stats_.channels.resize(values_.channels);
}

template <Timed kTimed>
inline std::uint32_t L2Cache::send(const Turn& turn, unsigned halves) {
  FabricMessage& message = (kTimed == Timed::Yes ? messages_ : untimed_messages_).emplace_back();
  message.sent = turn.time;
  message.line = turn.request.line;
  message.halves = halves;
  message.op = turn.request.op;
  message.home = turn.request.policy.home;
  message.vector = turn.request.vector;
  message.xcd = xcd_;
  message.requester = turn.request.requester;
  if constexpr (kTimed == Timed::No) return long_ago();
  message.l2_channel = hash_.channel(turn.set_index);
  channels_[message.l2_channel].slots.take();
  return next_message_++;
}

/// Writes back a line of the turn's set, if it is dirty.
template <Timed kTimed>
inline void L2Cache::clean(const Turn& turn, int way) {
  const TagArray::Set set = tags_[turn.set_index];
  auto state = std::bit_cast<LineState>(set.state(way));
  if (state.dirty == 0) return;
  const LineRequest write_back{.line = set.line(way), .op = MemoryOp::Store};
  send<kTimed>({write_back, turn.set_index, 0, turn.time}, state.dirty);
  stats_.dirty_halves -= count_halves(state.dirty);
  state.dirty = 0;
  set.state(way) = std::bit_cast<std::uint32_t>(state);
}

template <Timed kTimed>
[[gnu::always_inline]] inline bool L2Cache::read(Turn& turn) {
  const LineRequest request = turn.request;
  const TagArray::Set set = tags_[turn.set_index];
  const int found = set.find(request.line);
  const int way = found < 0 ? set.oldest() : found;
  auto state = std::bit_cast<LineState>(set.state(way));
  const bool hit = found >= 0 && (request.halves & ~state.valid) == 0;
  if (!hit) {
    if (found < 0) clean<kTimed>(turn, way);
    if (found < 0) state = {};
    state.valid |= fetched_by(request);
    state.message = send<kTimed>(turn, fetched_by(request));
  }
  turn.message = state.message;
  set.renew(way, request.line, std::bit_cast<std::uint32_t>(state));
  if (request.policy.nt) set.demote_newest();
  return hit;
}

template <Timed kTimed>
[[gnu::always_inline]] inline bool L2Cache::write(Turn& turn) {
  const LineRequest request = turn.request;
  const TagArray::Set set = tags_[turn.set_index];
  const int found = set.find(request.line);
  const int way = found < 0 ? set.oldest() : found;
  if (found < 0) clean<kTimed>(turn, way);
  auto state = found < 0 ? LineState{.message = long_ago()} : std::bit_cast<LineState>(set.state(way));
  state.valid |= request.halves;
  // Other XCDs must see a store of device scope, so it is written through.
  if (request.policy.sc1) {
    turn.message = send<kTimed>(turn, request.halves);
  } else {
    stats_.dirty_halves += count_halves(request.halves & ~state.dirty);
    state.dirty |= request.halves;
    maybe_dirty_[turn.set_index] = true;
  }
  set.renew(way, request.line, std::bit_cast<std::uint32_t>(state));
  if (stats_.dirty_halves * kHalfLineBytes > values_.dirty_bytes) {
    // The newest line is spared, as the rest of it may be about to be written.
    int oldest = set.oldest();
    while (oldest > 0 && std::bit_cast<LineState>(set.state(oldest)).dirty == 0) --oldest;
    if (oldest > 0) clean<kTimed>(turn, oldest);
  }
  if (request.policy.nt) set.demote_newest();
  return found >= 0;
}

template <Timed kTimed>
[[gnu::always_inline]] inline void L2Cache::look_up(Turn& turn) {
  const LineRequest request = turn.request;
  const MemoryOp op = request.op;
  const auto policy = request.policy;
  const unsigned halves = request.halves;
  const bool load = op == MemoryOp::Load;
  bool hit = values_.always_hits || policy.home == Home::L2;
  // The L2s are not coherent with each other, so atomics and loads of system scope go beyond them.
  const bool passes = policy.home != Home::ByTags || op == MemoryOp::Atomic || (load && policy.sc0 && policy.sc1);
  if (!hit && !passes) {
    hit = load ? read<kTimed>(turn) : write<kTimed>(turn);
  } else if (!hit) {
    const std::uint32_t message = send<kTimed>(turn, load ? fetched_by(request) : halves);
    // A store with unknown addresses stands for one that is written back later.
    if (op != MemoryOp::Store || policy.sc1) turn.message = message;
  }

  HitCounts& counts = stats_.channels[hash_.channel(turn.set_index)];
  HitCounts& own = stats_.requesters[request.requester];
  counts.count(hit);
  own.count(hit);
  if (load) {
    ++stats_.reads;
    if (request.vector) stats_.vector_reads.count(hit);
    return;
  }
  // Each half is a request of its own. A store's second finds the line that its first allocated.
  (op == MemoryOp::Store ? stats_.writes : stats_.atomics) += count_halves(halves);
  if (halves != LineTouch::kBothHalves) return;
  counts.count(hit || op == MemoryOp::Store);
  own.count(hit || op == MemoryOp::Store);
}

inline double L2Cache::cycles_of(LineRequest request) const {
  if (request.op == MemoryOp::Load) return read_cycles_;
  if (request.op == MemoryOp::Atomic) return count_halves(request.halves) * values_.atomic_cycles;
  return count_halves(request.halves) * (half_write_cycles_ + (request.policy.partial ? values_.merge_cycles : 0));
}

inline void L2Cache::postpone(const L2Request& request, Cycle done, std::size_t first_message, std::size_t messages,
                              int latency) {
  Pending& added = pending_.emplace_back();
  added.reply = request.reply;
  added.done = done;
  added.ticket = request.ticket;
  added.first_message = first_message;
  added.messages = messages;
  added.latency = latency;
  added.halves = request.halves;
}

/// False if the request's turn lies beyond the window.
[[gnu::always_inline]] inline bool L2Cache::take_turn(Channel& channel, const L2Request& request) {
  const Cycle ready = std::max({request.sent, window_.begin, channel.slots.next_vacancy(window_.end)});
  const double start = std::max(channel.free, static_cast<double>(ready));
  if (start >= static_cast<double>(window_.end)) return false;
  channel.free = start + cycles_of(request);
  channel.busy += cycles_of(request);
  Turn turn{request, request.set_index, long_ago(), static_cast<Cycle>(start)};
  look_up<Timed::Yes>(turn);

  const int load_latency = request.vector ? values_.latency : values_.scalar_latency;
  Cycle done = turn.time + (request.op == MemoryOp::Load ? load_latency : values_.store_latency);
  const std::uint32_t age = (next_message_ - turn.message) & kMessageNumberMask;
  if (age > 0 && age <= messages_.size() && age < arrivals_.size()) {
    postpone(request, done, messages_.size() - age, 1, load_latency);
    return true;
  }
  if (age < arrivals_.size()) done = std::max(done, arrivals_[turn.message & (arrivals_.size() - 1)] + load_latency);
  answer(*request.reply, done, request.ticket, request.halves);
  return true;
}

/// An L2 carries out one fence at a time. Its own lines stay valid, as the fabric keeps those of local memory coherent.
void L2Cache::serve_fence(const L2Request& request) {
  const bool writes_back = request.fence == Fence::WriteBack;
  fences_free_ = std::max(fences_free_, request.sent) +
                 std::lround(ghz_ * (writes_back ? values_.write_back_ns : values_.invalidate_ns));
  const auto first = static_cast<std::uint32_t>(messages_.size());
  for (std::uint32_t set = 0; writes_back && stats_.dirty_halves > 0 && set < hash_.sets(); ++set) {
    for (int way = 0; maybe_dirty_[set] && way < values_.ways; ++way)
      clean<Timed::Yes>({{}, set, 0, request.sent}, way);
    maybe_dirty_[set] = false;
  }
  postpone(request, fences_free_ + values_.latency, first, messages_.size() - first, values_.latency);
}

CDNASIM_VECTORIZED void L2Cache::serve_ordered() {
  for (Channel& channel : channels_) {
    for (Ring<L2Request>* queue : {&channel.scalar, &channel.vector}) {
      idle_ = idle_ && queue->empty();
      for (; !queue->empty() && take_turn(channel, queue->front()); queue->pop())
        tags_.prefetch((*queue)[queue->first() + kLookAhead / 2].set_index);
    }
  }
  for (const L2Request* request : std::span(ordered_).first(std::min(kLookAhead, ordered_.size())))
    tags_.prefetch(request->set_index);
  for (std::size_t i = 0; i < ordered_.size(); ++i) {
    if (i + kLookAhead < ordered_.size()) tags_.prefetch(ordered_[i + kLookAhead]->set_index);
    const L2Request& request = *ordered_[i];
    Channel& channel = channels_[hash_.channel(request.set_index)];
    Ring<L2Request>& queue = request.vector ? channel.vector : channel.scalar;
    if (request.fence != Fence::None) {
      serve_fence(request);
    } else if (!queue.empty() || !take_turn(channel, request)) {
      queue.push(request);
    }
  }
}

void L2Cache::serve(L2Requests& requests, Window window) {
  if (requests.empty() && idle_) return;
  window_ = window;
  idle_ = requests.empty();
  scalar_requests_.clear();
  for (L2Request& request : requests) {
    request.set_index = hash_.set_of(request.line);
    if (!request.vector) scalar_requests_.push_back(&request);
  }
  // Which of a CU's two paths was stepped first depends on how far it ran ahead, so that must not break a tie.
  const auto scalar_first = [&](const auto& visit) {
    for (L2Request* request : scalar_requests_) visit(*request);
    for (L2Request& request : requests) {
      if (request.vector) visit(request);
    }
  };
  order_by_time(window, scalar_first, slot_starts_, ordered_);
  serve_ordered();
  requests.clear();
}

void L2Cache::complete() {
  if (!messages_.empty()) {
    for (Channel& channel : channels_) channel.slots.catch_up(window_.end);
  }
  for (std::uint32_t number = next_message_ - messages_.size(); const FabricMessage& message : messages_) {
    arrivals_[number++ & (arrivals_.size() - 1)] = message.done;
    channels_[message.l2_channel].slots.give_back(message.done);
  }
  for (auto [reply, done, ticket, first, count, latency, halves] : pending_) {
    for (const FabricMessage& message : std::span(messages_).subspan(first, count))
      done = std::max(done, message.done + latency);
    answer(*reply, done, ticket, halves);
  }
  pending_.clear();
  messages_.clear();
}

CDNASIM_VECTORIZED void L2Cache::touch(std::span<const LineRequest> requests) {
  if (requests.empty()) return;
  set_indices_.resize(std::max(set_indices_.size(), requests.size() + kLookAhead));
  // Copies, which stay in registers although the loop stores words.
  const TagArray::View tags = tags_.view();
  std::uint32_t* const set_indices = set_indices_.data();
  hash_.sets_of(requests, set_indices);
  for (std::size_t i = 0; i < kLookAhead; ++i) tags.prefetch(set_indices[i]);
  for (std::size_t i = 0; i < requests.size(); ++i) {
    tags.prefetch(set_indices[i + kLookAhead]);
    Turn turn{requests[i], set_indices[i], 0, 0};
    channels_[hash_.channel(turn.set_index)].busy += cycles_of(turn.request);
    look_up<Timed::No>(turn);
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
