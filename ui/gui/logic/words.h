// Figures as the window writes them, where space is short.
#pragma once

#include <string>

#include "sim/analysis/wording.h"
#include "sim/support/text.h"

namespace cdnasim::gui {

/// 1234567 as "1.23M", and 12.34 as "12.3".
std::string compact(double value);

std::string time_text(double microseconds);

/// "+12%", "−3.4%" or "same".
std::string change_text(double before, double after);

/// "+1.20k" or "−35".
std::string signed_text(double value);

}  // namespace cdnasim::gui
