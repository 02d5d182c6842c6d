// Runs a piece of assembly that has no kernel descriptor, and so starts with most of its registers unknown.
#pragma once

#include <vector>

#include "sim/exec/slice/slice.h"
#include "sim/exec/wave/wave.h"

namespace cdnasim {

/// Wraps `operations` so that they keep track of what is known, and repeats the loop, or the whole text, `trips` times.
void adapt_to_snippet(std::vector<Operation>& operations, const FlowGraph& graph, const Slice& slice,
                      std::uint32_t trips);

}  // namespace cdnasim
