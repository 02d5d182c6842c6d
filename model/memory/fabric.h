// Everything beyond L2, which all XCDs share: their links, the Infinity Cache and HBM.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "model/machine/memory_values.h"
#include "model/memory/address_hash.h"
#include "model/memory/hit_counts.h"
#include "model/memory/l2_request.h"
#include "model/memory/link.h"
#include "model/memory/tag_array.h"
#include "model/memory/time_order.h"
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
  std::uint32_t set_index = 0;  ///< Set by the fabric.
};
using FabricMessages = Batch<FabricMessage>;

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
  CDNASIM_DECLARED_VECTORIZED void serve(std::span<FabricMessages* const> by_xcd, Window window);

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

  /// Addresses move on to another I/O die every 4 KiB, by the map for MI300 in Linux's drivers/ras/amd/atl/dehash.c.
  static constexpr std::uint32_t kLinesPerDie = 4096 / kLineBytes;

  struct XcdPort {
    Link read, write;
    Stats stats;
    std::array<float, kPageLines / kLinesPerDie> nearness;  ///< From -1 to 1, by the place in a page.
  };

  /// A slice of the Infinity Cache, and the HBM channel behind it.
  struct alignas(kHostLineBytes) Channel {
    Link llc, hbm, atomics;
    PhysicalLine last_atomic{};
  };

  template <Timed kTimed>
  void serve(FabricMessage& message);
  template <Timed kTimed, Usual kUsual>
  void serve(FabricMessage& message);
  template <Timed kTimed, Usual kUsual>
  double pass_channel(const FabricMessage& message, Stats& stats, double link_wait);
  double refresh_wait(PhysicalLine line, double arrival) const;

  MemoryValues values_;
  AddressHash hash_;
  TagArray tags_;
  bool usual_;  ///< Of its shape; see Usual.
  std::vector<XcdPort> xcds_;
  std::vector<Channel> channels_;
  std::vector<double> refresh_phases_;          ///< By channel, as shares of the interval.
  std::vector<std::uint8_t> refresh_channels_;  ///< By the line in a page.
  TimeOrder<FabricMessage> order_;
  Cycle drained_ = 0;

  double ghz_ = 1;
  double refreshes_per_cycle_ = 0;
  double spread_ns_;
  struct {
    double read, write, llc, hbm;
  } cycles_per_byte_{};
  struct {
    double borrowed_read, borrowed_write, llc_queue, hbm_queue, hbm_latency;
  } cycles_{};
};

}  // namespace cdnasim
