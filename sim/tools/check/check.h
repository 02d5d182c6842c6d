// Finds races, stale reads, unset values, stray accesses and missing wait states. Order comes from what waits,
// barriers, flags and cache controls guarantee, never from one run's timing.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "sim/run/gpu.h"

namespace cdnasim {

struct CheckOptions {
  /// At most this many run: corners and edges first, then a random spread. 0: wait states only.
  int workgroups = std::numeric_limits<int>::max();
  bool advice = true;                          ///< Also price the waits that are stricter than needed.
  std::int64_t max_instructions = 10'000'000;  ///< For each wave.
  ProgressCallback progress;
  std::int64_t budget = 100'000'000;  ///< In wave instructions. No workgroup starts after that.
};

/// What one counter of one s_waitcnt is there for, on the paths that were run.
struct WaitUse {
  InstructionIndex instruction = 0;
  std::string counter;  ///< "vmcnt" or "lgkmcnt".
  int count = 0;
  std::optional<int> loosest;            ///< Absent if nothing depends on it. All may be applied together.
  std::vector<InstructionIndex> guards;  ///< The loads and stores that rely on it.
};

struct CheckCoverage {
  std::vector<std::uint64_t> workgroups;  ///< Those that were run to their end.
  std::uint64_t launch_workgroups = 0;
  std::int64_t wave_instructions = 0;
  std::int64_t lds_accesses = 0;
  std::size_t instructions_run = 0;
  std::size_t instructions = 0;
  bool unknown_lds_addresses = false;
  std::vector<std::string> gaps;  ///< What was not checked, and what the verdict rests on.

  std::string sentence() const;
};

struct CheckReport {
  /// Errors first. A finding lists the earlier instruction, the later one, then others with the same fix.
  std::vector<Finding> findings;
  std::vector<WaitUse> waits;
  CheckCoverage coverage;

  bool clean() const { return findings.empty() || findings.front().severity != Severity::Error; }
};

/// Where a finding of the checker is best shown: at a bad access itself, and otherwise at the later of its two places.
inline InstructionIndex place_of(const Finding& finding) {
  return finding.instructions[finding.instructions.size() > 1 && finding.kind != "out_of_bounds" &&
                                      finding.kind != "uninitialized_read"
                                  ? 1
                                  : 0];
}

/// Throws InputError if the launch does not suit the kernel, and KernelFault if the kernel cannot finish.
CheckReport check_kernel(const Job& job, const CheckOptions& options = {});

/// Checks a job of `gpu` on what its memory holds now. The memory and the caches stay as they are.
CheckReport check_kernel(Gpu& gpu, const Job& job, const CheckOptions& options = {});

}  // namespace cdnasim
