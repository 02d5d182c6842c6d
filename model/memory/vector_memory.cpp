#include "model/memory/vector_memory.h"

#include <algorithm>

namespace cdnasim {
namespace {

// A request's ticket is its operation's serial number, and below that the way that it holds.
constexpr int kWayBits = 16;
constexpr std::uint32_t kNoWay = (1 << kWayBits) - 1;

}  // namespace

VectorMemory::VectorMemory(const MemoryValues& memory, L2Requests& requests, Stats& stats)
    : values_(memory.l1),
      requests_(&requests),
      stats_(&stats),
      tags_(values_.sets, values_.ways),
      sets_(values_.sets),
      translations_(memory),
      queue_(values_.queue),
      way_free_(values_.sets * values_.ways),
      next_ways_(values_.sets),
      halves_in_flight_(values_.bytes_in_flight / kHalfLineBytes) {
  stats.reads_by_set.resize(values_.sets);
}

int VectorMemory::address_cycles(const MemoryValues::L1& values, int bytes_per_lane, std::span<const LineTouch> lines) {
  // Anything wider than a dword goes four lanes at a time, as a dwordx4 does.
  const int lane_bytes = kLanes * (bytes_per_lane > 4 ? 16 : 4);
  int line_bytes = 0;
  if (std::ssize(lines) * kLineBytes <= lane_bytes) lines = {};
  for (const LineTouch touch : lines) line_bytes += touch.half_count() * kHalfLineBytes;
  return divide_up(std::max(lane_bytes, line_bytes), values.bytes_per_cycle);
}

void VectorMemory::prefetch() const {
  if (idle()) return;
  // About what a busy CU gets through in a window.
  constexpr int kOperations = 4;
  constexpr int kLines = 32;
  prefetch_range(answers_.data(), sizeof(Answer) * std::min<std::size_t>(answers_.size(), kLines));
  operations_.prefetch(operations_.first(), 2 * kOperations);
  operations_.prefetch(in_address_unit_ - kOperations, 2 * kOperations);
  operations_.prefetch(operations_.end(), kOperations);
  lines_.prefetch(lines_.first(), kLines);
  lines_.prefetch(lines_.end(), kLines);
  queue_.prefetch(kOperations);
  halves_in_flight_.prefetch();
  tags_.prefetch();
}

void VectorMemory::open(Window window) {
  if (!answers_.empty()) halves_in_flight_.catch_up(window_.end);
  const std::uint64_t first = operations_.first();
  for (const auto [answered, ticket, halves] : answers_) {
    Operation& operation = operations_[first + static_cast<std::uint16_t>((ticket >> kWayBits) - first)];
    const Cycle done = answered + operation.translation;
    operation.ready = std::max(operation.ready, done);
    --operation.unanswered;
    if ((ticket & kNoWay) != kNoWay) way_free_[ticket & kNoWay] = done;
    halves_in_flight_.give_back(done, count_halves(halves));
  }
  answers_.clear();
  window_ = window;
  if (!idle()) advance();
}

[[gnu::always_inline]] inline std::uint32_t VectorMemory::set_of(PhysicalLine line) const {
  auto number = static_cast<std::uint32_t>(line);
  if (values_.hashes_sets) {
    number ^= number >> 8;
    number ^= number >> 4;
    number ^= number >> 2;
  }
  return sets_.of(number);
}

/// Calls `visit` with each line, and the halves that it has to ask L2 for.
template <class Visit>
[[gnu::always_inline]] inline void VectorMemory::look_up(MemoryOp op, CachePolicy policy,
                                                         std::span<const LineTouch> lines, const Requesters& requesters,
                                                         const Visit& visit) {
  const bool load = op == MemoryOp::Load;
  const bool cached = load && !policy.sc1 && !policy.nt && policy.home == Home::ByTags;
  std::int64_t hits = 0, halves = 0;
  // A load's lines are distinct, so all can be searched before any is added. A search just after a store would stall.
  std::array<std::int16_t, Footprint::kMaxLines> ways;
  std::array<PhysicalLine, Footprint::kMaxLines> placed;
  std::array<std::uint8_t, Footprint::kMaxLines> set_numbers;
  // Copies, which stay in registers although the loops store bytes.
  WideSets::Set* const sets = &tags_[0];
  std::int64_t* const reads_by_set = stats_->reads_by_set.data();
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const PhysicalLine line = placed[i] = physical(lines[i].line());
    ways[i] = static_cast<std::int16_t>(sets[set_numbers[i] = set_of(line)].find(line));
  }
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const PhysicalLine line = placed[i];
    const std::uint32_t set_number = set_numbers[i];
    WideSets::Set& set = sets[set_number];
    const bool present = set.holds(ways[i], line);
    const bool hit = cached && present;
    if (hit) {
      set.renew(ways[i]);
    } else if (cached) {
      set.add(line);
    } else if (present) {
      set.remove(ways[i]);
    }
    visit(LineRequest{line, static_cast<std::uint8_t>(hit ? 0 : lines[i].halves()), op, true, Fence::None, policy,
                      requesters[i]});
    reads_by_set[set_number] += load ? 1 : 0;
    hits += hit ? 1 : 0;
    halves += lines[i].half_count();
  }
  if (load) stats_->reads += {.hits = hits, .misses = std::ssize(lines) - hits};
  if (!load) (op == MemoryOp::Store ? stats_->write_requests : stats_->atomic_requests) += halves;
}

CDNASIM_VECTORIZED void VectorMemory::queue_lines(const Access& access, std::span<const LineTouch> lines,
                                                  const Requesters& requesters) {
  look_up(access.op, access.policy, lines, requesters, [&](LineRequest queued) { lines_.push(queued); });
}

CDNASIM_VECTORIZED void VectorMemory::touch(MemoryOp op, CachePolicy policy, std::span<const LineTouch> lines,
                                            const Requesters& requesters, LineRequests& requests) {
  const std::size_t before = requests.size();
  requests.resize(before + lines.size());
  LineRequest* end = requests.data() + before;
  look_up(op, policy, lines, requesters, [&](LineRequest request) {
    *end = request;
    end += request.halves != 0 ? 1 : 0;
  });
  requests.resize(end - requests.data());
}

LineRequests VectorMemory::queued_requests() {
  LineRequests requests;
  for (std::uint64_t serial = lines_.first(); serial != lines_.end(); ++serial) {
    if (lines_[serial].halves != 0) requests.push_back(lines_[serial]);
  }
  return requests;
}

void VectorMemory::replace_queued_requests(const LineRequests& requests) {
  std::uint64_t serial = lines_.first();
  for (const LineRequest request : requests) {
    while (lines_[serial].halves == 0) ++serial;
    lines_[serial++] = request;
  }
}

void VectorMemory::send(const Access& access, std::span<const LineTouch> lines, const Requesters& requesters) {
  port_free_ = access.issued + kIssueSlot;
  queue_lines(access, lines, requesters);
  Operation& operation = operations_.push({access});
  operation.lines = lines.size();
  // The first line stands for all: where they lie in many pages, it misses as often as any.
  if (!lines.empty()) operation.translation = translations_.delay(physical(lines.front().line()));
  if (access.fence != Fence::None) {
    if (access.fence == Fence::Invalidate) tags_.clear();
    LineRequest fence{.halves = 1, .op = MemoryOp::Store};
    fence.fence = access.fence;
    lines_.push(fence);
    operation.lines = 1;
  }
  operation.leaves_queue = &queue_.add(kNever);
  advance();
}

bool VectorMemory::pass_lines(Operation& operation) {
  const Window window = window_;
  double time = address_time_;
  if (time >= static_cast<double>(window.end)) return false;
  const Access& access = operation;
  const double cycles_per_line = static_cast<double>(access.cycles) / operation.lines;
  const int lines = operation.lines - operation.next_line;
  int passed = 0;
  for (; passed < lines && time < static_cast<double>(window.end); ++passed, lines_.pop()) {
    if (const LineRequest queued = lines_.front(); queued.halves != 0) {
      const std::uint32_t set = set_of(queued.line);
      const std::uint32_t way = queued.op == MemoryOp::Load ? set * values_.ways + next_ways_[set] : kNoWay;
      const Cycle vacancy = std::max(way != kNoWay ? way_free_[way] : 0, halves_in_flight_.next_vacancy(window.end));
      if (vacancy >= window.end) break;
      time = std::max(time, static_cast<double>(vacancy));
      const Cycle answered = access.latency < 0 ? kNever : access.issued + access.latency;
      if (way != kNoWay) {
        way_free_[way] = answered;
        if (++next_ways_[set] == values_.ways) next_ways_[set] = 0;
      }
      halves_in_flight_.take(count_halves(queued.halves));
      if (answered == kNever) [[likely]] {
        // In place: a copy would read the fields back as one vector, and stall.
        L2Request& request = requests_->emplace_back();
        static_cast<LineRequest&>(request) = queued;
        request.sent = std::max(static_cast<Cycle>(time), window.begin);
        request.reply = &answers_;
        request.ticket = static_cast<std::uint32_t>(in_address_unit_ << kWayBits) | way;
        ++operation.unanswered;
      } else {
        halves_in_flight_.catch_up(static_cast<Cycle>(time));
        halves_in_flight_.give_back(answered, count_halves(queued.halves));
      }
    }
    time += cycles_per_line;
  }
  address_time_ = time;
  operation.next_line += passed;
  return passed == lines;
}

void VectorMemory::advance() {
  for (; in_address_unit_ != operations_.end(); ++in_address_unit_) {
    Operation& operation = operations_[in_address_unit_];
    address_time_ = std::max(address_time_, static_cast<double>(operation.issued));
    if (operation.lines == 0) {
      address_time_ += operation.cycles;
    } else if (!pass_lines(operation)) {
      break;
    }
    const auto left = static_cast<Cycle>(address_time_ + 1e-6);
    *operation.leaves_queue = left;
    // Latencies are those of a dword load, which is in the address unit for one slot.
    operation.ready = std::max(operation.ready, left - kIssueSlot + values_.latency);
  }
  complete_ready();
}

void VectorMemory::complete_ready() {
  // Stores are acknowledged apart from the loads' data, so loads overtake those that are still unanswered.
  for (std::uint64_t serial = next_to_return_; serial != in_address_unit_; next_to_return_ = ++serial) {
    Operation& operation = operations_[serial];
    if (operation.op != MemoryOp::Load) continue;
    if (operation.unanswered > 0) break;
    operation.ready = last_return_ = std::max(operation.ready, last_return_ + operation.cycles);
    report(operation);
  }
  for (; operations_.first() != next_to_return_ && operations_.front().unanswered == 0; operations_.pop()) {
    if (operations_.front().op != MemoryOp::Load) report(operations_.front());
  }
}

void VectorMemory::report(const Operation& operation) {
  Latencies& latencies = stats_->latencies[operation.requester];
  ++latencies.accesses;
  latencies.cycles += operation.ready - operation.issued;
  for (Cycle* counter : operation.counters) {
    if (counter != nullptr) *counter = operation.ready;
  }
}

}  // namespace cdnasim
