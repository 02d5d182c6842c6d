// Runs a job for callers that need more than run.h offers: they drive the executor, or look at what it yields.
#pragma once

#include <functional>
#include <memory>

#include "sim/exec/executor.h"
#include "sim/run/run.h"

namespace cdnasim {

struct CacheContents;

struct Execution {
  // What lasts beyond the launch, if anything does. A run that throws changes neither.
  DeviceMemory* memory = nullptr;
  CacheContents* caches = nullptr;
  double start_us = 0;  ///< Where the device's clocks stand.

  /// If set, the engine pulls from what this makes of the executor. Called again if the run has to restart.
  std::function<std::unique_ptr<WaveSource>(WaveSource& executor)> wrap_source;

  /// For a wrapper: steps every instruction, and writes out every address, those of loads into LDS too. Much slower.
  bool plain_effects = false;
};

Result simulate(const Job& job, const RunOptions& options, const Execution& execution);
UntimedResult run_untimed(const Job& job, const RunOptions& options, const Execution& execution);
void price_findings(const Job& job, Result& result, const RunOptions& options, const Execution& execution);

/// What an executor needs to know about the job's machine.
ExecutorOptions executor_options(const Job& job);

/// Calls `work` with an executor of the job, and again with a new one whenever it throws StoresNeeded.
/// `options` then name those stores too. Throws InputError if a workgroup does not fit a CU.
void with_executor(const Job& job, ExecutorOptions& options, const std::function<void(Executor&)>& work);

}  // namespace cdnasim
