// Everything beyond L2, which all XCDs share: their links, the Infinity Cache and HBM.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/machine/memory_values.h"
#include "model/memory/address_hash.h"
#include "model/memory/hit_counts.h"
#include "model/memory/l2_request.h"
#include "model/memory/link.h"
#include "model/memory/tag_array.h"
#include "sim/support/vectorized.h"

namespace cdnasim {

struct FabricMessage {
  Cycle sent = 0;
  Cycle done = 0;  ///< Without the time to L2 and back.
  PhysicalLine line{};
  std::uint8_t halves = 0;
  MemoryOp op = MemoryOp::Load;
  Home home = Home::ByTags;
  bool vector = true;
  std::uint8_t xcd = 0;
  std::uint8_t l2_channel = 0;  ///< It holds one of that channel's slots until it is done.
  Requester requester{};
};

class Fabric {
 public:
  struct Traffic {
    std::int64_t read_bytes = 0;
    std::int64_t write_bytes = 0;
  };

  struct Fetches {
    HitCounts llc_reads;
    std::int64_t hbm_bytes = 0;
  };

  /// What one XCD has caused.
  struct Stats {
    ByRequester<Fetches> requesters;
    HitCounts llc_reads;  ///< Of vector loads.
    Traffic link;
    Traffic hbm;
  };

  Fabric(const MemoryValues& values, int xcds, std::uint32_t seed);

  /// Takes over the Infinity Cache as an earlier launch left it.
  void inherit(TagArray earlier);
  TagArray& tags() { return tags_; }

  /// Puts a line in the Infinity Cache at no cost.
  void preload(PhysicalLine line);

  /// Times beyond L2 are fixed in nanoseconds, so their cycles follow the shader clock.
  void set_clock(double mhz);

  /// Answers one window's messages, in the order of cycle, XCD and sequence.
  void serve(std::span<std::vector<FabricMessage>* const> by_xcd, Window window);

  /// Passes untimed messages through the Infinity Cache, in their order.
  CDNASIM_DECLARED_VECTORIZED void touch(std::span<FabricMessage> messages);

  const Stats& stats(int xcd) const { return xcds_[xcd].stats; }

  /// When the queues have taken in the last write.
  Cycle drained() const { return drained_; }

  /// For how long each has been busy: the XCDs' links in each direction, and the parts of each channel.
  struct BusyCycles {
    std::vector<double> links, llc, atomics, hbm;
  };
  BusyCycles busy_cycles() const;

 private:
  struct LineState {
    std::uint32_t valid : 2;
    std::uint32_t dirty : 2;
    std::uint32_t arrival : 28;  ///< The issue slot in which HBM delivers it, wrapping round.
  };

  struct XcdPort {
    Link read, write;
    Stats stats;
  };

  /// A slice of the Infinity Cache, and the HBM channel behind it.
  struct Channel {
    Link llc, atomics, hbm;
    PhysicalLine last_atomic{};
    double refresh_phase = 0;  ///< As a share of the interval.
  };

  CDNASIM_DECLARED_VECTORIZED void serve_ordered();
  template <Timed kTimed>
  void serve(FabricMessage& message);
  template <Timed kTimed>
  double pass_channel(const FabricMessage& message, double link_wait);
  double refresh_wait(PhysicalLine line, double arrival) const;
  double distance(const FabricMessage& message) const;

  MemoryValues values_;
  std::uint32_t seed_;
  AddressHash hash_;
  TagArray tags_;
  std::vector<XcdPort> xcds_;
  std::vector<Channel> channels_;
  Modulus channel_of_;
  std::vector<FabricMessage*> ordered_;
  std::vector<std::uint32_t> slot_starts_;
  Cycle drained_ = 0;

  double ghz_ = 1;
  double refreshes_per_cycle_ = 0;
  struct {
    double read, write, llc, hbm;
  } cycles_per_byte_{};
};

}  // namespace cdnasim
