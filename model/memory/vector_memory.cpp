#include "model/memory/vector_memory.h"

#include <algorithm>
#include <bit>

namespace cdnasim {
namespace {

// A request's ticket is its operation's serial number, and below that the way that it holds.
constexpr int kWayBits = 16;
constexpr std::uint32_t kNoWay = (1 << kWayBits) - 1;

// About what a busy CU gets through.
constexpr int kOperationsPerWindow = 3;
constexpr int kLinesPerWindow = 24;
constexpr int kSetsPrefetched = 4;

}  // namespace

VectorMemory::VectorMemory(const MemoryValues& memory, L2Requests& requests, Stats& stats)
    : values_(memory.l1),
      requests_(&requests),
      stats_(&stats),
      tags_(values_.sets, values_.ways),
      usual_(!values_.hashes_sets && std::has_single_bit<unsigned>(values_.sets * values_.ways) &&
             values_.ways <= WideSets::kBlock),
      translations_(memory),
      queue_(values_.queue),
      way_free_(values_.sets * values_.ways),
      next_ways_(values_.sets),
      halves_in_flight_(values_.bytes_in_flight / kHalfLineBytes) {
  stats.reads_by_set.resize(values_.sets);
  for (int set = 0; set < values_.sets; ++set) next_ways_[set] = set * values_.ways;
}

template <bool kUsual>
CDNASIM_INLINE std::uint32_t VectorMemory::set_of(PhysicalLine line, std::uint32_t sets, bool hashes) {
  auto number = static_cast<std::uint32_t>(line);
  if (kUsual) return number & (sets - 1);
  if (hashes) {
    for (const int bits : {8, 4, 2}) number ^= number >> bits;
  }
  return number % sets;
}

int VectorMemory::address_cycles(const MemoryValues::L1& values, int bytes_per_lane, std::span<const LineTouch> lines) {
  // Anything wider than a dword goes four lanes at a time, as a dwordx4 does.
  const int lane_bytes = kLanes * (bytes_per_lane > 4 ? 16 : 4);
  int line_bytes = 0;
  if (std::ssize(lines) * kLineBytes <= lane_bytes) lines = {};
  for (const LineTouch touch : lines) line_bytes += touch.half_count() * kHalfLineBytes;
  return divide_up(std::max(lane_bytes, line_bytes), values.bytes_per_cycle);
}

void VectorMemory::prefetch_queued() const {
  if (idle()) return;
  prefetch_range(answers_.begin(), sizeof(Answer) * std::min<std::size_t>(answers_.size(), 2 * kLinesPerWindow));
  operations_.prefetch(operations_.first(), kOperationsPerWindow);
  operations_.prefetch(next_to_return_, kOperationsPerWindow);
  operations_.prefetch(in_address_unit_ - kOperationsPerWindow, 2 * kOperationsPerWindow);
  lines_.prefetch(lines_.first(), kLinesPerWindow);
  queue_.prefetch(kOperationsPerWindow);
  __builtin_prefetch(next_ways_.data());
  halves_in_flight_.prefetch();
}

void VectorMemory::prefetch_for_sending() const {
  operations_.prefetch(operations_.end(), kOperationsPerWindow);
  lines_.prefetch(lines_.end(), kLinesPerWindow);
  translations_.prefetch();
  for (const std::uint32_t way : std::span(next_ways_).first(std::min(values_.sets, kSetsPrefetched)))
    prefetch_range(&way_free_[way], 2 * kHostLineBytes);
  tags_.prefetch();
}

void VectorMemory::take_answers() {
  if (answers_.empty()) return;
  halves_in_flight_.catch_up(window_.end);
  // Far fewer operations are in flight than a ticket can number.
  const auto operations = operations_.from(0);
  Cycle* const way_free = way_free_.data();
  for (const auto [answered, ticket, halves] : answers_) {
    Operation& operation = operations[ticket >> kWayBits];
    const Cycle done = answered + operation.translation;
    operation.ready = std::max(operation.ready, done);
    --operation.unanswered;
    if ((ticket & kNoWay) != kNoWay) way_free[ticket & kNoWay] = done;
    halves_in_flight_.give_back(done, count_halves(halves));
  }
  answers_.clear();
  complete_ready();
}

/// Calls `visit` with the index of each line, its place, and the halves that it has to ask L2 for.
template <bool kUsual, class Visit>
CDNASIM_INLINE void VectorMemory::look_up(MemoryOp op, CachePolicy policy, std::span<const LineTouch> lines,
                                          const Visit& visit) {
  const bool load = op == MemoryOp::Load;
  const bool cached = load && !policy.sc1 && !policy.nt && policy.home == Home::ByTags;
  // Copies, which stay in registers although the loops store bytes.
  const auto set_for = [count = values_.sets, hashes = values_.hashes_sets](PhysicalLine line) {
    return set_of<kUsual>(line, count, hashes);
  };
  WideSets::Set* const sets = &tags_[0];
  std::int64_t* const reads_by_set = stats_->reads_by_set.data();

  // A load's lines are distinct, so all can be searched before any is added. A search just after a store would stall.
  std::array<int, Footprint::kMaxLines> ways;
  std::array<PhysicalLine, Footprint::kMaxLines> placed;
  int all_ways = -1;  // Stays so if all miss.
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const PhysicalLine line = placed[i] = physical(lines[i].line());
    all_ways &= ways[i] = sets[set_for(line)].template find<!kUsual>(line);
  }
  if (cached && all_ways == -1) {
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::uint32_t set = set_for(placed[i]);
      sets[set].add(placed[i]);
      ++reads_by_set[set];
      visit(i, placed[i], lines[i].halves());
    }
    stats_->reads.misses += std::ssize(lines);
    return;
  }

  std::int64_t hits = 0, halves = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const PhysicalLine line = placed[i];
    const std::uint32_t set_number = set_for(line);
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
    visit(i, line, hit ? 0 : lines[i].halves());
    reads_by_set[set_number] += load ? 1 : 0;
    hits += hit ? 1 : 0;
    halves += lines[i].half_count();
  }
  if (load) stats_->reads += {.hits = hits, .misses = std::ssize(lines) - hits};
  if (!load) (op == MemoryOp::Store ? stats_->write_requests : stats_->atomic_requests) += halves;
}

CDNASIM_VECTORIZED void VectorMemory::queue_lines(const Access& access, std::span<const LineTouch> lines,
                                                  const Requesters& requesters) {
  const auto queued = lines_.extend(lines.size());
  const LineRequest model{.op = access.op, .fence = Fence::None, .policy = access.policy};
  const auto queue = [&](std::size_t i, PhysicalLine line, unsigned halves) {
    queued[i] = model.with(line, halves, requesters[i]);
  };
  usual_ ? look_up<true>(access.op, access.policy, lines, queue)
         : look_up<false>(access.op, access.policy, lines, queue);
}

CDNASIM_VECTORIZED void VectorMemory::touch(MemoryOp op, CachePolicy policy, std::span<const LineTouch> lines,
                                            const Requesters& requesters, LineRequests& requests) {
  LineRequest* end = requests.room_for(lines.size());
  const LineRequest model{.op = op, .fence = Fence::None, .policy = policy};
  const auto ask = [&](std::size_t i, PhysicalLine line, unsigned halves) {
    *end = model.with(line, halves, requesters[i]);
    end += halves != 0 ? 1 : 0;
  };
  usual_ ? look_up<true>(op, policy, lines, ask) : look_up<false>(op, policy, lines, ask);
  requests.end_at(end);
}

std::vector<LineRequest> VectorMemory::queued_requests() {
  std::vector<LineRequest> requests;
  for (std::uint64_t serial = lines_.first(); serial != lines_.end(); ++serial) {
    if (lines_[serial].halves != 0) requests.push_back(lines_[serial]);
  }
  return requests;
}

void VectorMemory::replace_queued_requests(std::span<const LineRequest> requests) {
  std::uint64_t serial = lines_.first();
  for (const LineRequest request : requests) {
    while (lines_[serial].halves == 0) ++serial;
    lines_[serial++] = request;
  }
  replaced_until_ = serial;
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
  // An earlier one that is still there cannot move before the next window.
  if (in_address_unit_ + 1 == operations_.end()) advance();
}

template <Usual kUsual>
CDNASIM_INLINE bool VectorMemory::pass_lines(Operation& operation) {
  const Window window = window_;
  const auto end = static_cast<double>(window.end);
  double time = address_time_;
  if (time >= end) return false;
  const double cycles_per_line = static_cast<double>(operation.cycles) / operation.lines;
  const int lines = operation.lines - operation.next_line;
  const bool latency_given = kUsual == Usual::No && operation.latency >= 0;
  const Cycle answered = latency_given ? operation.issued + operation.latency : kNever;
  const auto ticket = static_cast<std::uint32_t>(in_address_unit_ << kWayBits);
  const auto waiting = lines_.from(lines_.first());
  const std::uint32_t sets = values_.sets, ways = values_.ways;
  Cycle* const way_free = way_free_.data();
  std::uint32_t* const next_ways = next_ways_.data();
  L2Request* const first_sent = requests_->room_for(lines);
  L2Request* sent = first_sent;
  int passed = 0;
  // NOLINTNEXTLINE(bugprone-float-loop-counter): a line can take a fraction of a cycle, and `passed` bounds the loop
  for (; passed < lines && time < end; ++passed, time += cycles_per_line) {
    const LineRequest& queued = waiting[passed];
    const int halves = count_halves(queued.halves);
    if (halves == 0) continue;
    const std::uint32_t set = set_of<kUsual != Usual::No>(queued.line, sets, values_.hashes_sets);
    const bool load = op_of<kUsual>(queued.op) == MemoryOp::Load;
    const std::uint32_t way = load ? next_ways[set] : kNoWay;
    const Cycle vacancy = std::max(load ? way_free[way] : 0, halves_in_flight_.next_vacancy(window.end));
    if (vacancy >= window.end) break;
    time = std::max(time, static_cast<double>(vacancy));
    if (load) {
      way_free[way] = answered;
      next_ways[set] = way + 1 - ((kUsual == Usual::No ? (way + 1) % ways : (way + 1) & (ways - 1)) == 0 ? ways : 0);
    }
    halves_in_flight_.take(halves);
    if (latency_given) {
      halves_in_flight_.catch_up(static_cast<Cycle>(time));
      halves_in_flight_.give_back(answered, halves);
      continue;
    }
    // In place: a copy would read the fields back as one vector, and stall.
    static_cast<LineRequest&>(*sent) = queued;
    sent->sent = std::max(static_cast<Cycle>(time), window.begin);
    sent->reply = &answers_;
    sent++->ticket = ticket | way;
  }
  requests_->end_at(sent);
  lines_.pop(passed);
  address_time_ = time;
  operation.unanswered += sent - first_sent;
  operation.next_line += passed;
  return passed == lines;
}

void VectorMemory::advance() {
  for (; in_address_unit_ != operations_.end(); ++in_address_unit_) {
    Operation& operation = operations_[in_address_unit_];
    address_time_ = std::max(address_time_, static_cast<double>(operation.issued));
    const bool usual =
        usual_ && operation.latency < 0 && operation.op == MemoryOp::Load && lines_.first() >= replaced_until_;
    if (operation.lines == 0) {
      address_time_ += operation.cycles;
    } else if (!(usual ? pass_lines<Usual::Load>(operation) : pass_lines<Usual::No>(operation))) {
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
  reported_ |= std::uint64_t{1} << operation.sender;
  for (Cycle* counter : operation.counters) {
    if (counter != nullptr) *counter = operation.ready;
  }
}

}  // namespace cdnasim
