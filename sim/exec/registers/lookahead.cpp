#include "sim/exec/registers/lookahead.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "sim/isa/program.h"
#include "sim/support/prefetch.h"

namespace cdnasim {
namespace {

/// About as many instructions as a wave issues between two sync points.
constexpr int kInstructionsAhead = 14;
constexpr int kPatternsAhead = 48;

constexpr unsigned kExecLine = 1 << kExec / Lookahead::kScalarsPerLine;

}  // namespace

void Lookahead::add_vector(int index) {
  if (count < vectors.size() && std::count(vectors.begin(), vectors.begin() + count, index) == 0)
    vectors[count++] = index;
}

void Lookahead::add_pattern(int index) {
  constexpr int kPerLine = kHostLineBytes / sizeof(Patterned);
  const int first = index / kPerLine * kPerLine;
  if (pattern_count < patterns.size() && std::count(patterns.begin(), patterns.begin() + pattern_count, first) == 0)
    patterns[pattern_count++] = first;
}

void Lookahead::prefetch(const WaveState& state, bool used_lanes) const {
  // Loops of a fixed length, since the host would mispredict their ends.
  unsigned lines = scalar_lines;
#pragma GCC unroll 2
  for (int i = 0; i < 2; ++i, lines &= lines - 1)
    __builtin_prefetch(&state.scalars[std::countr_zero(lines | kExecLine) * kScalarsPerLine]);
  __builtin_prefetch(&state.scalars[kExec]);
  if (state.patterned != nullptr) {
#pragma GCC unroll 8
    for (const int slot : patterns) __builtin_prefetch(&state.patterned[slot]);
    if (!used_lanes) return;
  }
  for (int i = 0; i < count; ++i) prefetch_range(&state.vectors[vectors[i]], sizeof(Lanes));
}

std::vector<NextRegisters> find_next_registers(const std::vector<std::vector<int>>& used) {
  constexpr std::size_t kRecent = 4;
  constexpr int kLongestRun = 8;
  std::vector<NextRegisters> next(used.size());
  std::vector<std::size_t> stale_from(kVectorRegisters);
  std::size_t previous = 0;
  for (std::size_t index = 0; index < used.size(); ++index) {
    if (used[index].empty()) continue;
    auto& runs = next[std::exchange(previous, index)].runs;
    std::size_t count = 0;
    for (const int slot : used[index]) {
      if (std::exchange(stale_from[slot], index + kRecent) > index) continue;
      if (count > 0 && runs[count - 1].first + runs[count - 1].count == slot) {
        runs[count - 1].count += runs[count - 1].count < kLongestRun ? 1 : 0;
      } else if (count < runs.size()) {
        runs[count++] = {static_cast<std::uint16_t>(slot), 1};
      }
    }
  }
  return next;
}

std::vector<Lookahead> look_ahead(const Program& program, const std::vector<Lookahead>& own) {
  std::vector<Lookahead> ahead(own.size());
  for (InstructionIndex first = 0; first < own.size(); ++first) {
    InstructionIndex index = first;
    for (int step = 0; step < kPatternsAhead && index < own.size(); ++step) {
      ahead[first].scalar_lines |= own[index].scalar_lines;
      for (const int slot : std::span(own[index].vectors).first(own[index].count)) {
        if (step < kInstructionsAhead) ahead[first].add_vector(slot);
        ahead[first].add_pattern(slot);
      }
      const InstructionIndex target = program.instructions[index].branch_target;
      index = target <= index ? target : index + 1;
    }
  }
  return ahead;
}

}  // namespace cdnasim
