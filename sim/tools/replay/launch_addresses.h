#pragma once

#include "sim/run/run.h"

namespace cdnasim {

/// Executes the job's first workgroups, as many as `recorded` has, and gives their addresses to its LDS and memory
/// events. Throws InputError if the job is another kernel.
void take_addresses_from(const Job& job, Result& recorded, const EngineOptions& options);

}  // namespace cdnasim
