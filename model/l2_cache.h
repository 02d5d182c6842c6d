// The L2 of one XCD: write-back and write-allocate, in channels that each have their own bandwidth.
#pragma once

#include <cstdint>
#include <vector>

#include "model/address_hash.h"
#include "model/fabric.h"
#include "model/hit_counts.h"
#include "model/l2_request.h"
#include "model/link.h"
#include "model/memory_values.h"
#include "model/tag_array.h"

namespace cdnasim {

class L2Cache {
 public:
  struct Stats {
    HitCounts vector_reads;
    std::vector<HitCounts> channels;
    std::int64_t reads = 0, writes = 0, atomics = 0;
    std::int64_t dirty_halves = 0;  ///< Not yet written back.
  };

  L2Cache(const MemoryValues::L2& values, int xcd);

  /// Looks up a window's requests in the order of their times. What goes further is left in messages().
  void serve(L2Requests& requests, Window window);

  std::vector<FabricMessage>& messages() { return messages_; }

  /// Once the fabric has answered messages(), gives the remaining requests their times.
  void complete();

  /// Takes over the lines that an earlier launch left, all of them written back.
  void inherit(L2Cache& earlier);

  const Stats& stats() const { return stats_; }
  double busy_cycles() const;

 private:
  struct LineState {
    Cycle filled : 56;  ///< When its data arrives, or -1 - the message that fetches it in this window.
    std::uint8_t valid : 2;
    std::uint8_t dirty : 2;
  };
  using Tags = TagArray<LineState>;

  struct Waiting {
    L2Request* request;
    std::size_t message;
  };

  struct Fill {
    Tags::Entry* entry;
    std::size_t message;
  };

  void read(L2Request& request, std::uint32_t place);
  void write(L2Request& request, std::uint32_t place);
  void atomic(L2Request& request, std::uint32_t place);
  Tags::Lookup allocate(L2Request& request, std::uint32_t place);
  std::size_t send(L2Request& request, MemoryOp op, LineTouch touch, bool posted = false);

  MemoryValues::L2 values_;
  int xcd_;
  AddressHash hash_;
  double read_cycles_, half_write_cycles_;
  Tags tags_;
  std::vector<Link> channels_;
  std::vector<FabricMessage> messages_;
  std::vector<Waiting> waiting_;
  std::vector<Fill> fills_;
  std::vector<L2Request*> ordered_;
  std::vector<std::uint32_t> slot_starts_;
  Stats stats_;
};

}  // namespace cdnasim
