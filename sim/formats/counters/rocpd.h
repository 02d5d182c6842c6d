// rocpd, the SQLite database that rocprofv3 writes by default from ROCm 7.
#pragma once

#include <filesystem>

#include "sim/formats/counters/profile.h"

namespace cdnasim::counters {

/// Reads version 3 of the schema. Throws InputError.
CounterProfile read_rocpd(const std::filesystem::path& file, const DispatchFilter& wanted);

}  // namespace cdnasim::counters
