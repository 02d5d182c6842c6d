// The values that describe one GPU. configs/ gives each its unit, source and grade.
#pragma once

#include <array>
#include <string>

#include "model/machine/basics.h"
#include "model/machine/core_values.h"
#include "model/machine/memory_values.h"

namespace cdnasim {

/// Which lanes the LDS serves together.
enum class LaneGrouping : std::uint8_t { Whole, Halves, Quarters, Eighths, CrossedQuarters, CrossedEighths };

struct LdsBanking {
  LaneGrouping groups = LaneGrouping::Halves;
  int banks = 32;
  bool measured = false;  ///< False if the groups are an assumption.
};

struct Machine {
  std::string name;  ///< As in --gpu: "mi300x".
  Target target = kDefaultTarget;

  struct Device {
    int xcds, cus_per_xcd, shader_engines;
  } device{};

  struct Cu {
    int wave_slots, vgprs, vgpr_granule, sgprs_for_all_slots;
  } cu{};

  struct Lds {
    int size, granule, conflict_cycles, misaligned_cycles;
    bool merges_narrow_writes;
    std::array<LdsBanking, kLdsClasses> banking;
  } lds{};

  /// No part of the hardware. Each times a launch as if its kernel were mended in one way.
  struct Mending {
    bool spills, atomics, fences, coalesces, halves_loads, loads_early, occupancy, longest_first;
    int xcd_run, group_rows, grid_columns;

    bool changes_accesses() const { return spills || atomics || fences || coalesces || halves_loads || loads_early; }
    bool changes_order() const { return longest_first || xcd_run > 0 || group_rows > 1; }
    bool changes_anything() const { return changes_accesses() || changes_order() || occupancy; }
  } mend{};

  CoreValues core{};
  MemoryValues memory{};

  int cus() const { return device.xcds * device.cus_per_xcd; }
};

}  // namespace cdnasim
