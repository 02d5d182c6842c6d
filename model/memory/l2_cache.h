// The L2 of one XCD: write-back and write-allocate, in channels that each have their own bandwidth.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/machine/memory_values.h"
#include "model/memory/address_hash.h"
#include "model/memory/fabric.h"
#include "model/memory/hit_counts.h"
#include "model/memory/l2_request.h"
#include "model/memory/link.h"
#include "model/memory/tag_array.h"
#include "sim/support/vectorized.h"

namespace cdnasim {

class L2Cache {
 public:
  struct Stats {
    HitCounts vector_reads;
    std::vector<HitCounts> channels;
    std::int64_t reads = 0, writes = 0, atomics = 0;
    std::int64_t dirty_halves = 0;  ///< Not yet written back.
  };

  /// `requests_in_flight` is the most that the XCD's CUs can have.
  L2Cache(const MemoryValues::L2& values, int xcd, int requests_in_flight);

  /// Looks up a window's requests in the order of their times. What goes further is left in messages().
  void serve(L2Requests& requests, Window window);

  std::vector<FabricMessage>& messages() { return messages_; }

  /// Once the fabric has answered messages(), gives the remaining requests their times.
  void complete(L2Requests& requests);

  /// Looks up untimed requests in their order. What goes further is added to untimed_messages().
  CDNASIM_VECTORIZED void touch(std::span<const LineRequest> requests);

  std::vector<FabricMessage>& untimed_messages() { return untimed_messages_; }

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

  struct Waiting {
    L2Request* request;
    std::uint32_t message;
  };

  CDNASIM_VECTORIZED void serve_ordered();
  template <Timed kTimed>
  void serve(L2Request& request);
  template <Timed kTimed>
  void read(L2Request& request);
  template <Timed kTimed>
  void write(L2Request& request);
  template <Timed kTimed>
  void atomic(L2Request& request);
  template <Timed kTimed>
  void write_back(L2Request& request, PhysicalLine line, unsigned halves);
  template <Timed kTimed>
  void clean_oldest(L2Request& request, const TagArray::Set& set);
  template <Timed kTimed>
  std::uint32_t send(const L2Request& request, unsigned halves, bool posted = false);

  /// A message so old that it has long been answered.
  std::uint32_t long_ago() const { return next_message_ - static_cast<std::uint32_t>(arrivals_.size()); }
  Cycle arrival(std::uint32_t message) const;

  MemoryValues::L2 values_;
  int xcd_;
  AddressHash hash_;
  double read_cycles_, half_write_cycles_;
  TagArray tags_;
  std::vector<Link> channels_;
  std::vector<FabricMessage> messages_, untimed_messages_;
  std::uint32_t next_message_ = 0;
  std::vector<Cycle> arrivals_;  ///< At a CU, of the latest messages, by their numbers.
  std::vector<Waiting> write_backs_;
  std::vector<std::uint32_t> set_indices_;  ///< Of the untimed requests at hand.
  std::vector<std::uint32_t> plain_hits_;   ///< Of those, by channel.
  std::vector<L2Request*> ordered_;
  std::vector<std::uint32_t> slot_starts_;
  Stats stats_;
};

}  // namespace cdnasim
