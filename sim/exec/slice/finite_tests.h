// Software rounding to bf16 branches on whether a value is finite. Following that would need every value of a GEMM.
#pragma once

#include <vector>

#include "sim/exec/slice/exec_regions.h"

namespace cdnasim {

/// A comparison that asks whether a float is finite, and guards only a few instructions that touch no memory.
struct FiniteTest {
  InstructionIndex comparison;
  Instruction on_finite_value;            ///< The comparison with 1.0 in place of the float.
  std::vector<InstructionIndex> guarded;  ///< The vector instructions that it turns on or off.
};

std::vector<FiniteTest> find_finite_tests(const FlowGraph& graph, const ExecRegions& regions);

}  // namespace cdnasim
