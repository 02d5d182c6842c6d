// The vector memory path of one CU: a queue of instructions, the address unit and the L1.
//
// Instructions pass the address unit in order, line by line, and loads return in order too: a hit waits behind an
// earlier miss. The L1 therefore needs only tags and no fill times, and can be looked up as an instruction issues.
// A miss waits in the address unit until its set has a way to receive it, and the requests in flight leave room for it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "model/core/history.h"
#include "model/machine/memory_values.h"
#include "model/memory/hit_counts.h"
#include "model/memory/l2_request.h"
#include "model/memory/request_pool.h"
#include "model/memory/ring.h"
#include "model/memory/translation_cache.h"
#include "model/memory/wide_sets.h"
#include "sim/support/vectorized.h"

namespace cdnasim {

class VectorMemory {
 public:
  /// The limit for times that an Access is given from outside. No memory takes this long.
  static constexpr Cycle kLongestGiven = 1 << 20;

  struct Access {
    Cycle issued = 0;

    /// Each that is not null gets the time of completion, once that is known.
    std::array<Cycle*, 2> counters{};
    MemoryOp op = MemoryOp::Load;
    CachePolicy policy{};
    Fence fence = Fence::None;
    std::uint8_t sender = 0;  ///< Below 64; see take_reported.
    int cycles = 0;           ///< In the address unit; see address_cycles.
    int latency = -1;         ///< If not negative, its misses are answered this long after its issue, and not by L2.
    Requester requester{};    ///< Its latency is counted for this one.
  };

  /// One for each line of an access.
  using Requesters = std::array<Requester, Footprint::kMaxLines>;
  static constexpr Requesters kNoRequesters{};

  struct Latencies {
    std::int64_t accesses = 0;
    Cycle cycles = 0;
  };

  struct Stats {
    ByRequester<Latencies> latencies;
    HitCounts reads;
    std::vector<std::int64_t> reads_by_set;
    std::int64_t write_requests = 0;
    std::int64_t atomic_requests = 0;
  };

  VectorMemory(const MemoryValues& memory, L2Requests& requests, Stats& stats);

  /// How long an instruction holds the address unit: by its lanes' data or by its lines, whichever is more.
  static int address_cycles(const MemoryValues::L1& values, int bytes_per_lane, std::span<const LineTouch> lines);

  /// Takes the answers of the last sync point.
  void take_answers();

  /// Then goes on with queued instructions, up to the end of a new window.
  void open(Window window) {
    window_ = window;
    if (in_address_unit_ != operations_.end()) advance();
  }

  /// One bit for each sender whose counters have been given a time since the last call.
  std::uint64_t take_reported() { return std::exchange(reported_, 0); }

  /// The CU sends one instruction in a slot. kNever if the queue stays full for the rest of the window.
  Cycle accepts_at() const { return std::max(port_free_, queue_.next_vacancy()); }

  void send(const Access& access, std::span<const LineTouch> lines, const Requesters& requesters = kNoRequesters);

  /// Passes an untimed access through the L1's tags, and adds what it asks of L2 to `requests`.
  CDNASIM_DECLARED_VECTORIZED void touch(MemoryOp op, CachePolicy policy, std::span<const LineTouch> lines,
                                         const Requesters& requesters, LineRequests& requests);

  /// What the queued instructions have yet to ask of L2, in order.
  std::vector<LineRequest> queued_requests();

  /// Has them ask for as many other lines instead.
  void replace_queued_requests(std::span<const LineRequest> requests);

  /// For the host's caches: first the object itself, and then what it points to.
  void prefetch_self() const { prefetch_range(this, sizeof *this - RequestPool::kCalendarBytes); }
  void prefetch_queued() const;
  void prefetch_for_sending() const;

  bool idle() const { return operations_.empty(); }

 private:
  struct alignas(kHostLineBytes) Operation : Access {
    std::int16_t lines = 0;
    std::int16_t next_line = 0;
    std::int16_t unanswered = 0;
    int translation = 0;  ///< Cycles that a miss in the TLB adds to its requests.
    Cycle ready = 0;      ///< The latest of its lines so far.
    Cycle* leaves_queue = nullptr;
  };

  static_assert(sizeof(Operation) == kHostLineBytes);

  void advance();
  template <bool kUsual>
  static std::uint32_t set_of(PhysicalLine line, std::uint32_t sets, bool hashes);
  template <bool kUsual, class Visit>
  void look_up(MemoryOp op, CachePolicy policy, std::span<const LineTouch> lines, const Visit& visit);
  CDNASIM_DECLARED_VECTORIZED void queue_lines(const Access& access, std::span<const LineTouch> lines,
                                               const Requesters& requesters);
  template <Usual kUsual>
  bool pass_lines(Operation& operation);
  void complete_ready();
  void report(const Operation& operation);

  MemoryValues::L1 values_;
  L2Requests* requests_;
  Stats* stats_;
  WideSets tags_;
  bool usual_;  ///< The lowest bits choose a set, which has one block and 2^n ways; see Usual.
  TranslationCache translations_;
  History queue_;
  std::vector<Cycle> way_free_;           ///< By set and way. A miss holds one until its data has returned.
  std::vector<std::uint32_t> next_ways_;  ///< By set, in way_free_. They are used again in order.
  Ring<Operation> operations_;
  Ring<LineRequest> lines_;  ///< One that hits has no halves.
  Answers answers_;
  std::uint64_t in_address_unit_ = 0;  ///< The first of operations_ that has not passed it.
  std::uint64_t next_to_return_ = 0;   ///< Every load before it has its time.
  std::uint64_t replaced_until_ = 0;   ///< Of lines_, before which a load may hold the lines of a store.
  std::uint64_t reported_ = 0;
  Window window_;
  double address_time_ = 0;
  Cycle last_return_ = 0;
  Cycle port_free_ = 0;
  RequestPool halves_in_flight_;  ///< Last, for prefetch_self.
};

}  // namespace cdnasim
