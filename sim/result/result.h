// Everything that one simulation found, as plain values.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/core/occupancy.h"
#include "model/memory/hit_counts.h"
#include "sim/isa/program.h"
#include "sim/result/cause.h"
#include "sim/result/explanation.h"
#include "sim/result/finding.h"
#include "sim/result/recording.h"
#include "sim/result/traffic.h"

namespace cdnasim {

/// One instruction, summed over all waves.
struct InstructionStats {
  std::int64_t executions = 0;
  std::int64_t taken = 0;  ///< Of a branch.
  CauseCycles cycles{};    ///< From its first attempt to the next instruction's.
  Cycle busy_cycles = 0;   ///< Of its pipe, the LDS banks or the address unit.
  Cycle lds_conflict_cycles = 0;
  Cycle lds_unaligned_cycles = 0;
  std::int64_t unknown_addresses = 0;  ///< Executions whose addresses were not known.
  std::int64_t lines = 0;              ///< Cache lines touched.
  std::int64_t idle_lanes = 0;         ///< Those that EXEC left out, over all executions.
};

/// Cycles that one wait spent on one earlier instruction.
struct WaitEdge {
  InstructionIndex wait = 0;
  InstructionIndex producer = 0;
  Cycle cycles = 0;
};

/// Which waves one barrier waited for, over its timed executions.
struct BarrierStats {
  InstructionIndex instruction = 0;
  std::vector<std::int64_t> last;  ///< How often each wave of the workgroup arrived last.

  // Since the barrier before, summed over the executions.
  std::int64_t most_instructions = 0;  ///< Of the wave that ran most.
  std::int64_t all_instructions = 0;
};

/// The execution of an LDS instruction that lost the most cycles; of equals, the first in the lowest wave.
struct WorstLdsAccess {
  InstructionIndex instruction = 0;
  std::uint64_t workgroup = 0;
  int wave = 0;
  LdsAccess access;
};

struct XcdStats {
  std::int64_t workgroups = 0;
  HitCounts l1_reads;                  ///< 128-byte lines.
  HitCounts l2_reads;                  ///< 128-byte lines for vector loads.
  HitCounts l2;                        ///< Every lookup, as TCC_HIT and TCC_MISS count them.
  std::vector<HitCounts> l2_channels;  ///< `l2`, by channel.
  std::vector<std::int64_t> l1_sets;   ///< Reads, by L1 set.
  std::int64_t fabric_read_bytes = 0;
  std::int64_t fabric_write_bytes = 0;
};

struct WorkgroupSpan {
  std::uint64_t workgroup = 0;
  int xcd = 0, cu = 0;
  Cycle begin = 0, end = 0;
  std::int64_t instructions = 0;  ///< Of all its waves; 0 if unknown.
};

struct Loop {
  InstructionIndex first = 0, last = 0;
  std::int64_t iterations = 0;  ///< Over all waves.
  CauseCycles cycles{};         ///< Over all waves.
  double cycles_per_iteration = 0;
  double mfma_efficiency = 0;           ///< The share of the loop's time in which its SIMD's matrix unit is busy.
  std::vector<MatrixIdle> matrix_idle;  ///< The rest of that time, largest first.
};

/// The share of the launch for which a resource was busy.
struct Utilization {
  std::string resource;  ///< mfma, valu, lds, l1, l2, llc, hbm or atomics.
  double busy = 0;
};

/// What the caches held when the launch began. A hardware trace does not say.
enum class CacheState : std::uint8_t { Unknown, Cold, Warm };

constexpr std::string_view name_of(CacheState state) {
  if (state == CacheState::Unknown) return "unknown";
  return state == CacheState::Cold ? "cold" : "warm";
}

struct Result {
  std::shared_ptr<const Program> program;
  std::string gpu;                    ///< The machine's name.
  std::string gpu_argument;           ///< With `settings`, loads the machine again.
  std::vector<std::string> settings;  ///< KEY=VALUE, those of what-ifs included.
  int xcds = 0, cus_per_xcd = 0;

  std::uint64_t workgroups = 0;
  std::array<std::uint32_t, 3> grid{};  ///< Zeros if unknown.
  WorkgroupResources resources;
  Occupancy occupancy;

  Cycle cycles = 0;
  double clock_mhz = 0;
  double time_us = 0;  ///< With the fixed cost of a launch.
  double noise = 0;    ///< The fraction of `time_us` within which another result is no different.
  CacheState cache_state = CacheState::Unknown;
  std::int64_t wave_instructions = 0;  ///< Those that were timed.
  bool sampled = false;                ///< Every instruction was executed, but only some were timed.
  struct {
    Cycle min = 0, median = 0, max = 0;
  } workgroup_cycles;

  /// Summed over SIMDs: the cycles in which a SIMD held at least one wave.
  Cycle simd_active_cycles = 0;
  CauseCycles wave_cycles{};   ///< Summed over all waves.
  Cycle code_miss_cycles = 0;  ///< Those of Cause::Fetch that waited for a miss in the instruction cache.
  std::map<std::string, std::int64_t> counters;  ///< Under AMD's names.
  std::vector<Utilization> utilization;          ///< Busiest first.
  std::vector<XcdStats> xcd_stats;
  HitCounts llc_reads;
  std::int64_t hbm_read_bytes = 0, hbm_write_bytes = 0;
  std::vector<BufferStats> buffers;         ///< Those of the arguments in their order, and then others that were used.
  std::vector<InstructionTraffic> traffic;  ///< By instruction and buffer.
  std::vector<L2Sample> l2_history;         ///< Only with a recording.
  std::int64_t l2_lines = 0;                ///< That one XCD's L2 can hold.

  std::vector<InstructionStats> instructions;  ///< One for each of the program's.
  std::vector<WaitEdge> waits;
  std::vector<BarrierStats> barriers;
  std::vector<InstructionIndex> steering_loads;  ///< Their data reaches an address or a branch.
  std::vector<WorstLdsAccess> worst_lds;         ///< One for each LDS instruction that ran with known addresses.
  std::vector<WorkgroupSpan> workgroup_spans;    ///< By workgroup: the first 125,000 to end on each XCD.
  Recording recording;
  std::string device_output;  ///< What the kernel printed.

  // Added by analysis.
  std::string limiter;            ///< What limits the launch, in a sentence.
  std::vector<TimePart> lifts;    ///< What lifting each limit would gain, by estimate, largest first.
  std::vector<TimePart> account;  ///< Adds up to `time_us`. The first is the bound: the busiest resource's work.
  std::vector<FlopCount> flops;   ///< Largest first.
  std::vector<LevelBytes> levels;
  std::vector<Loop> loops;  ///< Hottest first.
  std::vector<Finding> findings;
  std::vector<std::string> assumptions;
};

}  // namespace cdnasim
