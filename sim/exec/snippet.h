// Runs a piece of assembly that has no kernel descriptor, and so starts with most of its registers unknown.
#pragma once

#include <vector>

#include "sim/exec/slice/slice.h"
#include "sim/exec/wave.h"

namespace cdnasim {

/// Whether the value that v0 starts with is itself an address operand. It is then not the thread's number.
bool v0_is_address(const FlowGraph& graph);

/// Wraps `operations` so that they keep track of what is known, and repeats the loop, or the whole text, `trips` times.
void adapt_to_snippet(std::vector<Operation>& operations, const FlowGraph& graph, const Slice& slice,
                      std::uint32_t trips);

}  // namespace cdnasim
