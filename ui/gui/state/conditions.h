// What a result holds under, beyond what its input says.
#pragma once

#include <string>
#include <vector>

#include "ui/gui/state/variant.h"

namespace cdnasim::gui {

/// The options given that stand in for part of a launch file.
std::vector<std::string_view> launch_options_in(const Request& request);

/// "what if: perfect-l2", "set lds.latency=0", "define PITCH=33". `settings` are those in force, in order.
std::vector<std::string> changes_of(const Source& source, std::vector<std::string> settings);

/// "cold caches"
std::string_view cache_text(CacheState state);

/// "gemm.toml on mi300x, cold caches, define SWIZZLE=0", for a run that is not the one on show.
std::string described(const Run& run);

}  // namespace cdnasim::gui
