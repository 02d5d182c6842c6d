// How far a result's time moves under changes that should not matter, such as an s_nop at the kernel's entry.
#pragma once

#include "sim/result/result.h"

namespace cdnasim {

/// A bound, as a fraction of `time_us`, from what the result shows of the mechanisms that amplify such changes.
/// `./dev accuracy --table noise` sets it beside perturbed runs.
double timing_noise(const Result& result);

}  // namespace cdnasim
