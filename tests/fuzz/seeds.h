// Sound inputs for each target, made from the project's own files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/isa/program.h"

namespace cdnasim::fuzz {

using Seeds = std::vector<std::string>;

/// An input of several files has this, a name and a newline before each.
inline constexpr std::string_view kFileMark = "=== ";

Seeds launch_seeds();
Seeds formula_seeds();
Seeds schedule_seeds();
Seeds instruction_seeds();
Seeds bundle_seeds();
Seeds npy_seeds();
Seeds profiler_seeds();
Seeds rocpd_seeds();
Seeds saved_trace_seeds();
Seeds executor_seeds();

/// A kernel that runs `code`, with a buffer's address in the registers that the seeds use.
Program kernel_around(std::string_view code, bool gfx950);

}  // namespace cdnasim::fuzz
