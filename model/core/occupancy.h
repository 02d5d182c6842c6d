#pragma once

#include <string>
#include <vector>

namespace cdnasim {

struct Machine;

/// What one workgroup takes from a CU.
struct WorkgroupResources {
  int waves = 1;
  int vgprs = 0;  ///< For each lane: VGPRs rounded up to 4, plus AGPRs.
  int sgprs = 0;
  int lds_bytes = 0;  ///< Static and dynamic, before rounding.
};

struct Occupancy {
  int workgroups_per_cu = 0;        ///< 0 if the workgroup does not fit.
  int waves_per_simd = 0;           ///< On the fullest SIMD.
  int lds_allocated = 0;            ///< After rounding to the granule.
  std::string limit;                ///< The first of `limits`.
  std::vector<std::string> limits;  ///< Of "lds", "vgprs" and "sgprs", all that bind; or else "wave_slots".
  std::string next_step;            ///< What would allow more waves, or why nothing fits. Empty if the slots are full.
};

Occupancy occupancy(const Machine& machine, const WorkgroupResources& resources);

/// `resources`, cut down just enough for a CU to hold one more workgroup. As they are if its slots are full.
WorkgroupResources fitting_one_more(const Machine& machine, const WorkgroupResources& resources);

/// How many waves of this kernel the registers and slots of one SIMD hold.
int waves_fitting_simd(const Machine& machine, const WorkgroupResources& resources);

}  // namespace cdnasim
