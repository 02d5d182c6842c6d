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
  std::uint8_t xcd = 0;
  bool resident = false;  ///< Code or arguments, which the launch has just brought through the Infinity Cache.
  bool posted = false;    ///< A write-back: its sender waits only for its turn.
};

class Fabric {
 public:
  struct Traffic {
    std::int64_t read_bytes = 0;
    std::int64_t write_bytes = 0;
  };

  /// What one XCD has caused.
  struct Stats {
    HitCounts llc_reads;
    Traffic link;
    Traffic hbm;
  };

  Fabric(const MemoryValues& values, int xcds);

  /// Of the Infinity Cache, to pass from one launch to the next.
  TagArray& tags() { return tags_; }

  /// Times beyond L2 are fixed in nanoseconds, so their cycles follow the shader clock.
  void set_clock(double mhz);

  /// Answers one window's messages, in the order of cycle, XCD and sequence.
  void serve(std::span<std::vector<FabricMessage>* const> by_xcd, Window window);

  /// Passes untimed messages through the Infinity Cache, in their order.
  CDNASIM_VECTORIZED void touch(std::span<FabricMessage> messages);

  const Stats& stats(int xcd) const { return xcds_[xcd].stats; }

  /// For how long each has been busy: the XCDs' links in each direction, and each channel of the cache and of HBM.
  struct BusyCycles {
    std::vector<double> links, llc, hbm;
  };
  BusyCycles busy_cycles() const;

 private:
  struct XcdPort {
    Link read, write;
    Stats stats;
  };

  struct Channel {
    Link llc, hbm;
  };

  CDNASIM_VECTORIZED void serve_ordered();
  template <Timed kTimed>
  void serve(FabricMessage& message);

  MemoryValues values_;
  AddressHash hash_;
  TagArray tags_;
  std::vector<XcdPort> xcds_;
  std::vector<Channel> channels_;
  Modulus channel_of_;
  std::vector<FabricMessage*> ordered_;
  std::vector<std::uint32_t> slot_starts_;

  struct {
    double read, write, llc, hbm;
  } cycles_per_byte_{};
  Cycle llc_latency_ = 0, hbm_latency_ = 0;
};

}  // namespace cdnasim
