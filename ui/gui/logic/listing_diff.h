#pragma once

#include <vector>

#include "sim/analysis/match_lines.h"

namespace cdnasim::gui {

/// Both listings side by side, in B's order. What only A has stands after the line that it followed there.
std::vector<LineMatch> side_by_side(const Program& a, const Program& b);

/// The rows that differ, with `context` rows around each.
std::vector<LineMatch> changes_only(const std::vector<LineMatch>& rows, int context);

}  // namespace cdnasim::gui
