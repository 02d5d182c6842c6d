// Finds races and missing wait states from what waits and barriers guarantee, never from one run's timing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/run/gpu.h"

namespace cdnasim {

struct CheckOptions {
  int workgroups = 16;                         ///< At most this many run, corners and edges first. 0: wait states only.
  bool advice = true;                          ///< Also price the waits that are stricter than needed.
  std::int64_t max_instructions = 10'000'000;  ///< For each wave.
  ProgressCallback progress;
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
  std::vector<std::uint64_t> workgroups;  ///< Those that were run.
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
  /// Errors first. A race or hazard lists the earlier instruction, the later one, then others with the same fix.
  std::vector<Finding> findings;
  std::vector<WaitUse> waits;
  CheckCoverage coverage;

  bool clean() const { return findings.empty() || findings.front().severity != Severity::Error; }
};

/// Throws InputError if the launch does not suit the kernel, and KernelFault if the kernel cannot finish.
CheckReport check_kernel(const Job& job, const CheckOptions& options = {});

/// Checks a job of `gpu` on what its memory holds now. The memory and the caches stay as they are.
CheckReport check_kernel(Gpu& gpu, const Job& job, const CheckOptions& options = {});

}  // namespace cdnasim
