// The parts of a page that show code.
#pragma once

#include "sim/report/html/markup.h"

namespace cdnasim {

/// The user's source files, or else the listing, with each line's share of the waves' time.
Html annotated_code(const Result& result);

/// For the LDS accesses that lose most, or for the busiest if none does.
Html bank_heatmaps(const Result& result, double width);

}  // namespace cdnasim
