#pragma once

#include <string>

#include "sim/tools/study/study.h"

namespace cdnasim::ui {

/// An SVG bar chart of the table's first measure: a group of bars for each row.
std::string chart_svg(const FilledTable& table);

}  // namespace cdnasim::ui
