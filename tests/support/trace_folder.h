// Writes thread-trace folders for tests, in the form that rocprofv3 gives them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/machine/basics.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {

struct MadeUpWave {
  int shader_engine = 0, simd = 0, slot = 0;
  Cycle begin = 1000;
  std::map<int, Cycle> stalls;  ///< By line: cycles beyond the instruction's own four.
  std::vector<int> lines;       ///< The lines that it runs; if empty, each once.
};

class TraceFolder : public ScratchFolder {
 public:
  /// `code` has an instruction to a line, from line 1. It is assembled to get the addresses.
  TraceFolder(const std::string& code, const std::vector<MadeUpWave>& waves, Target target = Target::Gfx942);

  /// Replaces the first `before` in a file.
  void edit(const std::string& name, const std::string& before, const std::string& after) const;
};

/// Four waves that start together, one on each SIMD.
std::vector<MadeUpWave> workgroup_of(MadeUpWave wave);

template <class Item>
std::vector<Item> operator+(std::vector<Item> first, const std::vector<Item>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace cdnasim::testing
