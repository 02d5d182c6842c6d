#pragma once

#include "sim/launch/measurement.h"

namespace cdnasim::runner {

/// Makes a GPU the current one, and returns a measurement that describes it and nothing else yet.
/// Throws InputError if there is no such GPU.
Measurement open_device(int number);

}  // namespace cdnasim::runner
