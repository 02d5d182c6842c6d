// Drives the engine with a list of instructions, so that a timing rule is tested without the loader or executor.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/engine/engine.h"

namespace cdnasim::testing {

using Lines = std::vector<std::string>;

Lines repeat(const Lines& lines, int times);
Lines operator+(Lines first, const Lines& second);

struct Position {
  std::uint64_t workgroup;
  int wave;
  int step;  ///< Instructions that the wave has run before this one.
  int lane;
};

struct Script {
  /// Wave n runs code[n mod size] from top to bottom, and then s_endpgm. Branches are taken, to the next line.
  /// Instructions are 4 bytes long unless their line starts with "wide ".
  std::vector<Lines> code;
  int waves = 1;
  std::uint64_t workgroups = 1;
  std::string gpu = "mi300x";
  std::vector<std::string> settings;  ///< Over an instruction cache that always hits and a clock at its peak.
  WorkgroupResources resources;
  int threads = 1;

  /// The byte address of LDS and memory instructions. By default the lanes are contiguous from 0. A second
  /// LDS address follows on from the first.
  std::function<std::uint64_t(Position)> address;
};

/// Records the first CU of the first XCD.
Result run(const Script& script);

/// The cycles at which a wave of the first workgroup issued, counted from the first issue of wave 0.
/// s_endpgm is left out.
std::vector<Cycle> issues(const Result& result, int wave = 0);
std::vector<Cycle> issues(const std::string& gpu, const Lines& code);

/// From the issue of a wave's instruction `step` to that of the one `distance` later.
Cycle gap(const Result& result, int step, int distance = 1, int wave = 0);

using Cycles = std::vector<Cycle>;

}  // namespace cdnasim::testing
