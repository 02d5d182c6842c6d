#include "model/core/occupancy.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/machine/machine.h"

namespace cdnasim {
namespace {

int waves_by_vgprs(const Machine& machine, int vgprs) {
  return machine.cu.vgprs / round_up(std::max(vgprs, 1), machine.cu.vgpr_granule);
}

int waves_by_sgprs(const Machine& machine, int sgprs) {
  return sgprs <= machine.cu.sgprs_for_all_slots ? machine.cu.wave_slots : std::max(1, machine.cu.wave_slots - 1);
}

/// What must shrink, and to what, for a CU to hold `workgroups`.
std::string requirement(const Machine& machine, const WorkgroupResources& used, const std::string& limit,
                        int workgroups) {
  const int waves_per_simd = divide_up(workgroups * used.waves, kSimdsPerCu);
  if (limit == "lds") {
    const int allowed = machine.lds.size / workgroups / machine.lds.granule * machine.lds.granule;
    return fmt::format("at most {} bytes of LDS ({} fewer)", allowed, used.lds_bytes - allowed);
  }
  const int granule = machine.cu.vgpr_granule;
  const bool vector = limit == "vgprs";
  const int allowed = vector ? machine.cu.vgprs / waves_per_simd / granule * granule : machine.cu.sgprs_for_all_slots;
  return fmt::format("at most {} {} ({} fewer)", allowed, vector ? "VGPRs" : "SGPRs",
                     (vector ? used.vgprs : used.sgprs) - allowed);
}

}  // namespace

int waves_fitting_simd(const Machine& machine, const WorkgroupResources& resources) {
  return std::min(waves_by_vgprs(machine, resources.vgprs), waves_by_sgprs(machine, resources.sgprs));
}

Occupancy occupancy(const Machine& machine, const WorkgroupResources& resources) {
  const int waves = std::max(resources.waves, 1);
  const auto workgroups_in = [&](int waves_per_simd) { return waves_per_simd * kSimdsPerCu / waves; };
  Occupancy result{.workgroups_per_cu = workgroups_in(machine.cu.wave_slots),
                   .lds_allocated = round_up(resources.lds_bytes, machine.lds.granule),
                   .limit = "wave_slots"};
  const auto limit_to = [&](const char* limit, int workgroups) {
    if (workgroups >= result.workgroups_per_cu) return;
    result.workgroups_per_cu = workgroups;
    result.limit = limit;
  };
  // Of equal limits LDS is named, as compilers ask for all the registers that the LDS leaves them.
  if (result.lds_allocated > 0) limit_to("lds", machine.lds.size / result.lds_allocated);
  limit_to("vgprs", workgroups_in(waves_by_vgprs(machine, resources.vgprs)));
  limit_to("sgprs", workgroups_in(waves_by_sgprs(machine, resources.sgprs)));
  result.waves_per_simd = divide_up(result.workgroups_per_cu * waves, kSimdsPerCu);

  if (result.limit != "wave_slots") {
    const int next = result.workgroups_per_cu + 1;
    const std::string needed = requirement(machine, resources, result.limit, next);
    result.next_step = next == 1 ? fmt::format("a workgroup of {} waves may use {}", waves, needed)
                                 : fmt::format("{} workgroups per CU need {}", next, needed);
  } else if (result.workgroups_per_cu == 0) {
    result.next_step = fmt::format("a CU has {} wave slots, not {}", machine.cu.wave_slots * kSimdsPerCu, waves);
  }
  return result;
}

}  // namespace cdnasim
