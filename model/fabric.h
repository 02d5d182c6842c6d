// Everything beyond L2, which all XCDs share: their links, the Infinity Cache and HBM.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "model/address_hash.h"
#include "model/hit_counts.h"
#include "model/l2_request.h"
#include "model/link.h"
#include "model/memory_values.h"
#include "model/tag_array.h"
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

  /// Takes over the Infinity Cache as an earlier launch left it.
  void inherit(Fabric& earlier);

  /// Times beyond L2 are fixed in nanoseconds, so their cycles follow the shader clock.
  void set_clock(double mhz);

  /// From now on one XCD stands for `xcds`. The others are taken to load the channels as it does, to share lines with
  /// it as they have so far in each buffer, and to fill the cache with the lines that they do not share.
  void stand_in_for(int xcds);

  /// Answers one window's messages, in the order of cycle, XCD and sequence.
  void serve(std::span<std::vector<FabricMessage>* const> by_xcd, Window window);

  const Stats& stats(int xcd) const { return xcds_[xcd].stats; }

 private:
  struct XcdPort {
    Link read, write;
    Stats stats;
  };

  struct Channel {
    Link llc, hbm;
  };

  struct Sharing {
    double readers_per_line = 1;
    std::uint32_t lines = 0;  ///< That the XCD has missed.
  };

  /// Buffers lie far apart, so the top bits of a line tell them apart.
  static constexpr int kAreaBits = 8;
  static std::size_t area_of(PhysicalLine line) { return static_cast<std::uint32_t>(line) >> (32 - kAreaBits); }

  void measure_sharing(int xcds);
  CDNASIM_VECTORIZED void serve_ordered();
  void serve(FabricMessage& message);
  bool others_fetched(const FabricMessage& message);

  MemoryValues values_;
  AddressHash hash_;
  TagArray tags_;
  std::vector<XcdPort> xcds_;
  std::vector<Channel> channels_;
  Modulus channel_of_;
  std::array<HitCounts, 1 << kAreaBits> reads_by_area_{};
  std::vector<FabricMessage*> ordered_;
  std::vector<std::uint32_t> slot_starts_;

  struct {
    double read, write, llc, hbm;
  } cycles_per_byte_{};
  double mhz_ = 0;
  Cycle llc_latency_ = 0, hbm_latency_ = 0;

  struct {
    int xcds = 1;
    std::vector<Sharing> sharing;  ///< For each area; empty until it has been measured.
    double lines_due = 0;
    std::uint32_t next_line = 0;
  } stand_in_;
};

}  // namespace cdnasim
