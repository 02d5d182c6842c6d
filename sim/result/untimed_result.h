// What executing a launch shows without timing it. Every count is exact.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/result/result.h"

namespace cdnasim {

struct UntimedResult {
  static constexpr std::uint64_t kMostLengths = 1 << 22;

  /// One for each of the program's. No cycle has a cause, and only LDS and memory instructions have busy cycles.
  std::vector<InstructionStats> instructions;
  std::vector<WorstLdsAccess> worst_lds;
  Cycle lds_bank_cycles = 0;
  std::int64_t wave_instructions = 0;

  /// The wave instructions of each workgroup, by its number, for the first kMostLengths.
  std::vector<std::int64_t> workgroup_lengths;

  /// A wave polled, slept, read a clock or acted on what other workgroups wrote, so a timed run may count otherwise.
  bool depends_on_timing = false;

  std::string device_output;  ///< What the kernel printed.
  std::vector<Finding> findings;
  std::vector<std::string> assumptions;
};

}  // namespace cdnasim
