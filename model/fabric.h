// Everything beyond L2, which all XCDs share: their links, the Infinity Cache and HBM.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/hit_counts.h"
#include "model/l2_request.h"
#include "model/link.h"
#include "model/memory_values.h"
#include "model/tag_array.h"

namespace cdnasim {

struct FabricMessage {
  Cycle sent = 0;
  Cycle done = 0;  ///< Without the time to L2 and back.
  LineTouch touch{};
  MemoryOp op = MemoryOp::Load;
  std::uint8_t xcd = 0;
  bool posted = false;  ///< A write-back: its sender waits only for its turn.
};

class Fabric {
 public:
  struct Traffic {
    std::int64_t read_bytes = 0;
    std::int64_t write_bytes = 0;
  };

  struct Stats {
    HitCounts llc_reads;
    std::vector<Traffic> xcds;
    Traffic hbm;
  };

  Fabric(const MemoryValues& values, int xcds);

  /// Times beyond L2 are fixed in nanoseconds, so their cycles follow the shader clock.
  void set_clock(double mhz);

  /// Answers one window's messages, in the order of cycle, XCD and sequence.
  void serve(std::span<std::vector<FabricMessage>* const> by_xcd, Window window);

  const Stats& stats() const { return stats_; }
  double link_busy_cycles() const;
  double llc_busy_cycles() const;
  double hbm_busy_cycles() const;

 private:
  struct XcdLinks {
    Link read, write;
  };

  struct Channel {
    Link llc, hbm;
  };

  void serve(FabricMessage& message);

  MemoryValues values_;
  std::uint32_t places_;
  TagArray<std::array<char, 0>> tags_;
  std::vector<XcdLinks> links_;
  std::vector<Channel> channels_;
  std::vector<FabricMessage*> ordered_;
  std::vector<std::uint32_t> slot_starts_;
  Stats stats_;

  struct {
    double read, write, llc, hbm;
  } cycles_per_byte_{};
  Cycle llc_latency_ = 0, hbm_latency_ = 0;
};

}  // namespace cdnasim
