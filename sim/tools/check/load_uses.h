// What the code may do with the value of a load, as far as it stays in registers.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "sim/analysis/hazards/instruction_facts.h"
#include "sim/exec/slice/flow_graph.h"

namespace cdnasim::check {

bool is_compare_and_swap(const InstructionFacts& facts);
bool is_minimum_or_maximum(const InstructionFacts& facts);

/// A comparison ends a value: what is chosen by its result does not count.
struct LoadUse {
  bool is_tested = false;  ///< It may reach a comparison or a branch, or go where it is not followed.
  bool is_data = false;    ///< It reaches an address, or a store to LDS or global memory.

  /// The stores that it reaches through arithmetic in its own lane, such that doing all of it twice is not the same as
  /// doing it once.
  std::set<InstructionIndex> updates;
};

/// Works each answer out when it is first asked for.
class LoadUses {
 public:
  LoadUses(const Program& program, const std::vector<InstructionFacts>& facts) : program_(program), facts_(facts) {}

  const LoadUse& of(InstructionIndex load);

  /// Whether `to` follows `from` in the code, with no loop or call between them in which a wave could wait.
  bool leads_straight(InstructionIndex from, InstructionIndex to) const;

 private:
  const Program& program_;
  const std::vector<InstructionFacts>& facts_;
  std::optional<FlowGraph> graph_;
  std::map<InstructionIndex, LoadUse> known_;
};

}  // namespace cdnasim::check
