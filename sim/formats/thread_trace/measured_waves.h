// From the hardware's records to the events and totals that a simulation would give.
#pragma once

#include <span>

#include "sim/formats/thread_trace/listing.h"
#include "sim/isa/timing_class.h"
#include "sim/result/result.h"

namespace cdnasim::thread_trace {

/// Throws InputError, naming `path`, if the records do not belong to the listing.
WaveTrace measured_wave(const std::filesystem::path& path, const WaveFile& file, const Listing& listing,
                        std::span<const TimingClass> classes);

/// Sums the recording into the result's totals and each wave's causes.
void add_totals(Result& result, std::span<const TimingClass> classes);

}  // namespace cdnasim::thread_trace
