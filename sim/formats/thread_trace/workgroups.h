// A trace does not say which waves form a workgroup. It follows from how they start: a shader engine launches one
// workgroup at a time, on one CU, a few cycles to a wave.
#pragma once

#include <span>

#include "sim/formats/thread_trace/trace_files.h"
#include "sim/result/recording.h"

namespace cdnasim::thread_trace {

/// Drops the starts of every kernel but the one that `wave` belongs to.
void keep_kernel_of(const WaveStart& wave, std::vector<WaveStart>& starts);

/// The commonest number of waves that start in one burst, among the first in their slots. `everywhere` holds the
/// starts on all CUs, and may be empty.
int waves_per_workgroup(const std::vector<WaveStart>& traced, const std::vector<WaveStart>& everywhere);

/// Numbers the workgroups of one CU, whose waves are in starting order, from `next_workgroup` on.
void number_workgroups(std::span<WaveTrace> waves, int waves_per_workgroup, std::uint64_t& next_workgroup);

}  // namespace cdnasim::thread_trace
