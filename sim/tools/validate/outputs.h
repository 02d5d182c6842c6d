#pragma once

#include <string_view>

#include "sim/tools/validate/validation.h"

namespace cdnasim::validation {

/// Integers must be equal. Floats may differ by a tolerance for their type, relative to the measured element or, if
/// that is smaller, to the mean magnitude: sums in another order cancel differently.
OutputComparison compare_output(ElementType type, std::string_view predicted, std::string_view measured,
                                const ValidationOptions& options);

}  // namespace cdnasim::validation
