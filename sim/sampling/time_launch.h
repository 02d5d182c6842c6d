// A whole launch, from an executor or anything else that can be started again: warm caches, sampling and progress.
#pragma once

#include <exception>
#include <functional>
#include <memory>

#include "model/memory/cache_contents.h"
#include "sim/engine/engine.h"

namespace cdnasim {

/// Makes another source of the same launch, not yet started.
using SourceMaker = std::function<std::unique_ptr<WaveSource>()>;

/// What was skipped turned out not to be like what was timed. Run again, with a new source and no sampling.
struct SamplingFailed : std::exception {};

/// As run_engine. It first runs the launch once more if the machine's caches start warm. If `options` allow it and the
/// launch costs enough, only some of its instructions are timed; all are executed and counted. The launch starts from
/// `caches`, if given, and leaves its own lines there unless it throws.
Result time_launch(const Machine& machine, WaveSource& source, const SourceMaker& fresh_source,
                   const EngineOptions& options, CacheContents* caches = nullptr);

}  // namespace cdnasim
