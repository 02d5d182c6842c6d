#include "model/machine/target.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/support/text.h"

namespace cdnasim {
namespace {

// clang-format off
constexpr std::string_view kAddedByCdna4[] = {
    "_f8f6f4", "mfma_f32_16x16x32_f16", "mfma_f32_16x16x32_bf16", "mfma_f32_32x32x16_f16", "mfma_f32_32x32x16_bf16",
    "mfma_i32_16x16x64_i8", "mfma_i32_32x32x32_i8", "v_permlane", "v_bitop3", "v_cvt_pk_bf16_f32", "v_cvt_pk_f16_f32",
    "v_cvt_f32_bf16", "v_cvt_scalef32", "maximum3", "minimum3", "v_prng", "v_ashr_pk", "v_dot2_f32_bf16",
    "v_dot2c_f32_bf16", "_tr_b", "load_lds_dwordx", "dwordx3_lds", "dwordx4_lds",
};

constexpr TargetTraits kTargets[] = {
    // name    series   product   ISA   hazards             FNUZ   f64 lacks
    {"gfx942", "MI300", "mi300x", 9402, HazardTable::Cdna3, true,  1,  kAddedByCdna4},
    {"gfx950", "MI350", "mi355x", 9500, HazardTable::Cdna4, false, 2,  {}},
};
// clang-format on

template <class Test>
std::optional<Target> first_target(const Test& test) {
  const std::vector<Target> targets = all_targets();
  const auto found = std::ranges::find_if(targets, test);
  return found != targets.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace

const TargetTraits& traits_of(Target target) { return kTargets[static_cast<int>(target)]; }

std::vector<Target> all_targets() {
  std::vector<Target> targets(std::size(kTargets));
  for (std::uint8_t row = 0; Target& target : targets) target = Target{row++};
  return targets;
}

std::optional<Target> target_named(std::string_view name) {
  return first_target([&](Target target) { return name == name_of(target); });
}

std::string target_list(std::string_view conjunction) {
  std::string list;
  for (const TargetTraits& target : kTargets) {
    if (!list.empty()) list += &target + 1 == std::end(kTargets) ? fmt::format(" {} ", conjunction) : ", ";
    list += fmt::format("{} ({})", target.name, target.series);
  }
  return list;
}

bool has_opcode(Target target, std::string_view mnemonic) {
  return std::ranges::none_of(traits_of(target).lacks, [&](std::string_view part) { return contains(mnemonic, part); });
}

Target first_target_with(std::string_view mnemonic) {
  return first_target([&](Target target) { return has_opcode(target, mnemonic); }).value_or(kDefaultTarget);
}

}  // namespace cdnasim
