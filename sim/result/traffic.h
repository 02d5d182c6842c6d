// Where a launch's data came from: by instruction, by buffer, and over time.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/memory/hit_counts.h"
#include "sim/isa/instruction.h"

namespace cdnasim {

/// What some accesses asked of each level.
struct Traffic {
  /// In the halves of lines that they touch. Atomics count as writing.
  std::int64_t read_bytes = 0, written_bytes = 0;
  std::int64_t reads = 0;  ///< Lookups in the L1 or the scalar cache. Those that miss are `l2_reads`.
  HitCounts l2_reads, l2_writes, llc_reads;
  std::int64_t hbm_read_bytes = 0;
  std::int64_t timed_loads = 0;  ///< Of vector memory.
  Cycle load_cycles = 0;         ///< From their issue until their data is back.

  HitCounts l2() const { return HitCounts(l2_reads) += l2_writes; }

  Traffic& operator+=(const Traffic& other) {
    read_bytes += other.read_bytes;
    written_bytes += other.written_bytes;
    reads += other.reads;
    l2_reads += other.l2_reads;
    l2_writes += other.l2_writes;
    llc_reads += other.llc_reads;
    hbm_read_bytes += other.hbm_read_bytes;
    timed_loads += other.timed_loads;
    load_cycles += other.load_cycles;
    return *this;
  }
};

inline constexpr int kNoBuffer = -1;

/// The traffic between one instruction and one buffer.
struct InstructionTraffic {
  InstructionIndex instruction = 0;
  int buffer = kNoBuffer;  ///< In Result::buffers.
  Traffic traffic;
};

/// Which parts of a buffer each XCD read.
struct BufferMap {
  int rows = 0, columns = 0;
  std::int64_t row_bytes =
      0;  ///< The period of the reads, which each row of cells spans. 0: cells follow the addresses.

  /// By XCD, then row by row: how much of the cell the XCD read, from 0 to 255.
  std::vector<std::vector<std::uint8_t>> cells;
};

struct BufferStats {
  std::string name;
  int argument = -1;  ///< From 0; -1 for memory that no argument points to.
  std::int64_t bytes = 0;
  Traffic traffic;
  std::int64_t distinct_lines = 0;  ///< That loads or atomics touched.
  std::int64_t xcd_lines = 0;       ///< The same, counted once for each XCD that touched them.
  BufferMap map;                    ///< Only with a recording.

  /// The waves' private memory, which alone has no size.
  bool is_scratch() const { return bytes == 0; }
};

/// One XCD's L2 at one moment.
struct L2State {
  std::map<int, std::int64_t> lines;  ///< That it holds, by buffer. Code and the rest are under kNoBuffer.
  std::vector<HitCounts> channels;    ///< Since the launch began.
};

struct L2Sample {
  Cycle cycle = 0;
  std::vector<L2State> xcds;
};

}  // namespace cdnasim
