// How EXEC nests. A vector write hides an earlier one only from readers whose lanes it is sure to cover.
#pragma once

#include <vector>

#include "sim/exec/slice/flow_graph.h"

namespace cdnasim {

/// A region is code that runs under one value of EXEC. Its lanes are among those of its parent; the root has all 64.
class ExecRegions {
 public:
  static constexpr int kRoot = 0;

  /// `starts_full` says that every wave starts with all its lanes.
  ExecRegions(const FlowGraph& graph, bool starts_full);

  int before(InstructionIndex index) const { return before_[index]; }
  int after(InstructionIndex index) const { return after_[index]; }
  int depth(int region) const { return regions_[region].depth; }

  /// The innermost region that covers both.
  int common(int first, int second) const;

 private:
  class Finder;

  struct Region {
    int parent;
    int depth;
  };

  std::vector<Region> regions_;
  std::vector<int> before_;
  std::vector<int> after_;
};

}  // namespace cdnasim
