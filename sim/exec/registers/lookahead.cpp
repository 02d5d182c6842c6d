#include "sim/exec/registers/lookahead.h"

#include <algorithm>

#include "sim/exec/registers/lanes.h"
#include "sim/isa/program.h"
#include "sim/support/prefetch.h"

namespace cdnasim {
namespace {

/// About as many instructions as a wave issues between two sync points.
constexpr int kInstructionsAhead = 14;

}  // namespace

void Lookahead::add_vector(int index) {
  if (count < vectors.size() && std::count(vectors.begin(), vectors.begin() + count, index) == 0)
    vectors[count++] = index;
}

void Lookahead::prefetch(const WaveState& state, bool used_lanes) const {
  for_each_lane(scalar_lines, [&](int line) { __builtin_prefetch(&state.scalars[line * kScalarsPerLine]); });
  for (int i = 0; i < count; ++i) {
    if (state.patterned != nullptr) __builtin_prefetch(&state.patterned[vectors[i]]);
    if (state.patterned == nullptr || used_lanes) prefetch_range(&state.vectors[vectors[i]], sizeof(Lanes));
  }
}

std::vector<Lookahead> look_ahead(const Program& program, const std::vector<Lookahead>& own) {
  std::vector<Lookahead> ahead(own.size());
  for (InstructionIndex first = 0; first < own.size(); ++first) {
    InstructionIndex index = first;
    for (int step = 0; step < kInstructionsAhead && index < own.size(); ++step) {
      ahead[first].scalar_lines |= own[index].scalar_lines;
      for (int i = 0; i < own[index].count; ++i) ahead[first].add_vector(own[index].vectors[i]);
      const InstructionIndex target = program.instructions[index].branch_target;
      index = target <= index ? target : index + 1;
    }
  }
  return ahead;
}

}  // namespace cdnasim
