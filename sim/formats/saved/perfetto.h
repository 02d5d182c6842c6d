#pragma once

#include <cstdint>
#include <filesystem>

#include "sim/result/result.h"

namespace cdnasim {

inline constexpr std::uint64_t kMaxPerfettoInstructions = 1'000'000;

/// Writes the recording as the Trace Event JSON that ui.perfetto.dev opens: a process for each CU, a thread for each
/// wave slot, and one cycle to the nanosecond. Returns false if it left out the instructions after the earliest
/// kMaxPerfettoInstructions. Throws InputError.
bool export_perfetto(const std::filesystem::path& path, const Result& result);

}  // namespace cdnasim
