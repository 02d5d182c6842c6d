// Sums and rankings over a result, which findings and reports share.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "sim/isa/timing_class.h"
#include "sim/result/result.h"

namespace cdnasim {

/// A counter by its name, or `absent` if the result lacks it.
std::int64_t counter_of(const Result& result, const std::string& name, std::int64_t absent = 0);

/// The mean wave's part of a sum over all waves.
double per_wave(const Result& result, std::int64_t total);

/// The whole device's figures; the lists by channel are left empty.
XcdStats summed_over_xcds(const Result& result);

/// The time without the fixed cost of a launch.
double running_us(const Result& result);

/// The waves that a SIMD holds on average, while it holds any.
double achieved_waves_per_simd(const Result& result);

/// Of all types.
double flop_count(const Result& result);

/// By instruction, over all buffers.
std::map<InstructionIndex, Traffic> traffic_by_instruction(const Result& result);

/// The shares of the reads that the L1 or the scalar cache, L2, the Infinity Cache and memory answered.
std::array<double, 4> served_shares(const Traffic& traffic);

/// The instructions that ran, by the Unit that issues them.
std::array<std::int64_t, kUnits> instruction_mix(const Result& result);

/// What the instructions of one source line add up to.
struct SourceTotals {
  InstructionIndex hottest = 0;  ///< Its source names the line.
  std::int64_t executions = 0;
  CauseCycles cycles{};
  Cycle lds_conflict_cycles = 0;
  Traffic traffic;
};

/// Most cycles first. Instructions without a line count together. Empty if the code has no source lines.
std::vector<SourceTotals> totals_by_source(const Result& result);

/// The causes that have any cycles, largest first.
std::vector<Cause> ranked_causes(const CauseCycles& cycles);

}  // namespace cdnasim
