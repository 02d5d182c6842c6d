// The L2 of one XCD: write-back and write-allocate, in channels that each have a queue, a bandwidth and a limited
// number of messages in flight to the fabric. A channel that has none to spare holds up all the requests in its queue.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "model/machine/memory_values.h"
#include "model/memory/address_hash.h"
#include "model/memory/fabric.h"
#include "model/memory/hit_counts.h"
#include "model/memory/l2_request.h"
#include "model/memory/request_pool.h"
#include "model/memory/ring.h"
#include "model/memory/tag_array.h"
#include "model/memory/time_order.h"
#include "sim/support/vectorized.h"

namespace cdnasim {

class L2Cache {
 public:
  struct Stats {
    HitCounts vector_reads;
    std::vector<HitCounts> channels;
    ByRequester<HitCounts> requesters;  ///< The same lookups as in `channels`.
    std::int64_t reads = 0, writes = 0, atomics = 0;
    std::int64_t dirty_halves = 0;  ///< Not yet written back.
  };

  L2Cache(const MemoryValues& values, int xcd);

  /// Takes a window's requests, and serves what it can of them and of earlier ones. What goes further is left in
  /// messages().
  CDNASIM_DECLARED_VECTORIZED void serve(L2Requests& requests, Window window);

  FabricMessages& messages() { return messages_; }

  /// Once the fabric has answered messages(), answers the requests that waited for them.
  CDNASIM_DECLARED_VECTORIZED void complete();

  /// False while it owes an answer, or has given one that is yet to be taken.
  bool idle() const { return idle_; }

  /// Looks up untimed requests in their order. What goes further is added to untimed_messages().
  CDNASIM_DECLARED_VECTORIZED void touch(std::span<const LineRequest> requests);

  FabricMessages& untimed_messages() { return untimed_messages_; }

  /// Takes over the lines that an earlier launch left, all of them written back.
  void inherit(TagArray earlier);
  TagArray& tags() { return tags_; }

  const Stats& stats() const { return stats_; }
  std::vector<double> busy_cycles() const;  ///< Of each channel.

 private:
  struct LineState {
    std::uint32_t valid : 2;
    std::uint32_t dirty : 2;
    std::uint32_t message : 28;  ///< The number of the one that fetched it.
  };

  struct alignas(kHostLineBytes) Channel {
    double free = 0, busy = 0;
    /// Scalar requests come through ports of their own, and so do not wait behind the vector L1s'.
    Ring<L2Request> vector, scalar;
    RequestPool slots;
  };

  /// A request whose turn has come: when, and the message that its answer has to wait for.
  struct Turn {
    PhysicalLine line;
    unsigned halves;
    MemoryOp op;
    bool vector;
    CachePolicy policy;
    Requester requester;
    TagArray::Set set;
    std::uint32_t set_index, channel;
    std::uint32_t message = 0;
    Cycle time = 0;
  };

  /// An answer that is due `latency` after the last of some messages of this window, and no sooner than `done`.
  struct Pending {
    Answers* reply;
    Cycle done;
    std::uint32_t ticket, first_message, messages;
    int latency;
    std::uint8_t halves;
  };

  template <Usual kUsual>
  bool is(LineRequest request) const;
  template <Usual kUsual>
  Turn turn_of(LineRequest request, std::uint32_t set_index) const;
  void serve_queued();
  template <Usual kUsual>
  void serve_or_queue(const L2Request& request);
  template <Usual kUsual>
  bool take_turn(const L2Request& request);
  void postpone(const L2Request& request, Cycle done, std::size_t first_message, std::size_t messages, int latency);
  void serve_fence(const L2Request& request);
  double cycles_of(const Turn& turn) const;
  template <Usual kUsual>
  void touch(LineRequest request, std::uint32_t set_index);

  template <Timed kTimed>
  void look_up(Turn& turn);
  template <Timed kTimed>
  bool read(Turn& turn);
  template <Timed kTimed>
  bool write(Turn& turn);
  template <Timed kTimed>
  void clean(const Turn& turn, int way);
  template <Timed kTimed>
  std::uint32_t send(const Turn& turn, unsigned halves);

  /// A message so old that it has long been answered.
  std::uint32_t long_ago() const { return first_under_way_ - 1; }

  MemoryValues::L2 values_;
  double ghz_;
  int xcd_;
  AddressHash hash_;
  double read_cycles_, half_write_cycles_;
  TagArray tags_;
  bool usual_;  ///< Of its shape; see Usual.
  std::vector<Channel> channels_;
  std::vector<std::uint16_t> maybe_dirty_;  ///< By set, since the last buffer_wbl2.
  Cycle fences_free_ = 0;
  Window window_;
  bool idle_ = true;
  FabricMessages messages_, untimed_messages_;

  // Messages are numbered. Inherited lines have 0, which is long ago.
  std::uint32_t next_message_ = 1 << 24;
  std::uint32_t first_unanswered_ = next_message_;
  std::uint32_t first_under_way_ = next_message_;  ///< All before it have arrived.
  std::uint32_t arrivals_kept_;
  std::vector<Cycle> arrivals_;  ///< Of the latest, and then one that stays in the past.

  Batch<Pending> pending_;
  std::vector<std::uint32_t> set_indices_;  ///< Of the untimed requests at hand.
  TimeOrder<L2Request> order_;
  Stats stats_;
};

}  // namespace cdnasim
