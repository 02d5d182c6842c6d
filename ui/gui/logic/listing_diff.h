#pragma once

#include <vector>

#include "sim/analysis/match_lines.h"

namespace cdnasim::gui {

/// Both listings as one, in B's order. What only A has stands after the line that it followed there. An edited
/// instruction comes twice: as removed, and then as edited.
std::vector<LineMatch> listing_diff(const Program& a, const Program& b);

/// The rows that differ, with `context` rows around each.
std::vector<LineMatch> changes_only(const std::vector<LineMatch>& rows, int context);

}  // namespace cdnasim::gui
