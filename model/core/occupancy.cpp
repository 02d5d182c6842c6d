#include "model/core/occupancy.h"

#include <algorithm>

#include <fmt/format.h>

#include "model/machine/machine.h"

namespace cdnasim {
namespace {

int waves_by_vgprs(const Machine& machine, int vgprs) {
  return machine.cu.vgprs / round_up(std::max(vgprs, 1), machine.cu.vgpr_granule);
}

int waves_by_sgprs(const Machine& machine, int sgprs) {
  return sgprs <= machine.cu.sgprs_for_all_slots ? machine.cu.wave_slots : std::max(1, machine.cu.wave_slots - 1);
}

/// `used`, with what is too large for a CU to hold `workgroups` cut down.
WorkgroupResources fitting(const Machine& machine, WorkgroupResources used, int workgroups) {
  const int waves_per_simd = divide_up(workgroups * std::max(used.waves, 1), kSimdsPerCu);
  const int granule = machine.cu.vgpr_granule;
  used.lds_bytes = std::min(used.lds_bytes, machine.lds.size / workgroups / machine.lds.granule * machine.lds.granule);
  used.vgprs = std::min(used.vgprs, machine.cu.vgprs / waves_per_simd / granule * granule);
  if (waves_by_sgprs(machine, used.sgprs) < waves_per_simd)
    used.sgprs = std::min(used.sgprs, machine.cu.sgprs_for_all_slots);
  return used;
}

std::string cuts(const WorkgroupResources& used, const WorkgroupResources& allowed) {
  std::vector<std::string> parts;
  for (const auto& [member, unit] : {std::pair{&WorkgroupResources::lds_bytes, "bytes of LDS"},
                                     {&WorkgroupResources::vgprs, "VGPRs"},
                                     {&WorkgroupResources::sgprs, "SGPRs"}}) {
    if (allowed.*member < used.*member)
      parts.push_back(fmt::format("at most {} {} ({} fewer)", allowed.*member, unit, used.*member - allowed.*member));
  }
  return fmt::format("{}", fmt::join(parts, " and "));
}

}  // namespace

int waves_fitting_simd(const Machine& machine, const WorkgroupResources& resources) {
  return std::min(waves_by_vgprs(machine, resources.vgprs), waves_by_sgprs(machine, resources.sgprs));
}

Occupancy occupancy(const Machine& machine, const WorkgroupResources& resources) {
  const int waves = std::max(resources.waves, 1);
  const auto workgroups_in = [&](int waves_per_simd) { return waves_per_simd * kSimdsPerCu / waves; };
  const int by_slots = workgroups_in(machine.cu.wave_slots);
  Occupancy result{.workgroups_per_cu = by_slots, .lds_allocated = round_up(resources.lds_bytes, machine.lds.granule)};
  const auto limit_to = [&](const char* limit, int workgroups) {
    if (workgroups > result.workgroups_per_cu || workgroups == by_slots) return;
    if (workgroups < result.workgroups_per_cu) result.limits.clear();
    result.workgroups_per_cu = workgroups;
    result.limits.emplace_back(limit);
  };
  // LDS comes first, as compilers ask for all the registers that the LDS leaves them.
  if (result.lds_allocated > 0) limit_to("lds", machine.lds.size / result.lds_allocated);
  limit_to("vgprs", workgroups_in(waves_by_vgprs(machine, resources.vgprs)));
  limit_to("sgprs", workgroups_in(waves_by_sgprs(machine, resources.sgprs)));
  if (result.limits.empty()) result.limits = {"wave_slots"};
  result.limit = result.limits.front();
  result.waves_per_simd = divide_up(result.workgroups_per_cu * waves, kSimdsPerCu);

  if (result.limit != "wave_slots") {
    const int next = result.workgroups_per_cu + 1;
    const std::string needed = cuts(resources, fitting(machine, resources, next));
    result.next_step = next == 1 ? fmt::format("a workgroup of {} waves may use {}", waves, needed)
                                 : fmt::format("{} workgroups per CU need {}", next, needed);
  } else if (result.workgroups_per_cu == 0) {
    result.next_step = fmt::format("a CU has {} wave slots, not {}", machine.cu.wave_slots * kSimdsPerCu, waves);
  }
  return result;
}

WorkgroupResources fitting_one_more(const Machine& machine, const WorkgroupResources& resources) {
  const Occupancy now = occupancy(machine, resources);
  return now.limit == "wave_slots" ? resources : fitting(machine, resources, now.workgroups_per_cu + 1);
}

}  // namespace cdnasim
