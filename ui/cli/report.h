// A result as text.
#pragma once

#include <string>

#include "sim/result/result.h"

namespace cdnasim::ui {

/// One screen that leads with what matters. With `all`, no finding, assumption or counter is left out.
std::string report_text(const Result& result, bool all = false);

/// Every instruction with its executions, cycles, main stall and conflicts, under its source line.
std::string annotated_listing(const Result& result);

/// The largest `count` causes with their shares: "issuing 40%, waiting for LDS 31%".
std::string causes_text(const CauseCycles& cycles, std::size_t count);

}  // namespace cdnasim::ui
