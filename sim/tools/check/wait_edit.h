#pragma once

#include <optional>
#include <string_view>

#include "sim/isa/program.h"
#include "sim/result/finding.h"

namespace cdnasim::check {

/// Gives one counter of an s_waitcnt another count, or none. A wait that is left without counters goes.
CodeEdit recounted(const Program& program, InstructionIndex wait, std::string_view counter, std::optional<int> count);

}  // namespace cdnasim::check
