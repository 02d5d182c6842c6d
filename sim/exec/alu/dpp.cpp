#include "sim/exec/alu/dpp.h"

#include <string_view>

#include "sim/exec/alu/operands.h"
#include "sim/exec/registers/lanes.h"

namespace cdnasim::alu {
namespace {

constexpr int kRow = 16;
constexpr int kNone = -1;

constexpr int row_start(int lane) { return lane - lane % kRow; }

struct Pattern {
  std::string_view name;
  int (*source_lane)(int lane, int n);
};

constexpr Pattern kPatterns[] = {
    {"quad_perm", [](int lane, int n) { return lane - lane % 4 + (n >> 2 * (lane % 4) & 3); }},
    {"row_shl", [](int lane, int n) { return lane % kRow + n < kRow ? lane + n : kNone; }},
    {"row_shr", [](int lane, int n) { return lane % kRow >= n ? lane - n : kNone; }},
    {"row_ror", [](int lane, int n) { return row_start(lane) + ((lane - n) & (kRow - 1)); }},
    {"wave_shl", [](int lane, int) { return lane + 1; }},
    {"wave_shr", [](int lane, int) { return lane - 1; }},
    {"wave_rol", [](int lane, int) { return (lane + 1) % kLanes; }},
    {"wave_ror", [](int lane, int) { return (lane + kLanes - 1) % kLanes; }},
    {"row_mirror", [](int lane, int) { return lane ^ 15; }},
    {"row_half_mirror", [](int lane, int) { return lane ^ 7; }},
    {"row_bcast", [](int lane, int n) { return (lane & ~n) - 1; }},
    {"row_newbcast", [](int lane, int n) { return row_start(lane) + n; }},
};

}  // namespace

Dpp::Dpp(const Instruction& instruction) : writes_without_source_(instruction.has("bound_ctrl")) {
  const auto* pattern = std::ranges::find_if(kPatterns, [&](const Pattern& p) { return instruction.has(p.name); });
  if (pattern == std::end(kPatterns)) throw Malformed();
  const int argument = instruction.modifier(pattern->name) & 0xff;
  const I64 rows = instruction.modifier("row_mask", 15);
  const I64 banks = instruction.modifier("bank_mask", 15);
  for (int lane = 0; lane < kLanes; ++lane) {
    const int source = pattern->source_lane(lane, argument);
    const bool exists = source >= 0 && source < kLanes;
    source_lanes_[lane] = exists ? source : 0;
    in_range_ |= LaneMask{exists} << lane;
    enabled_ |= static_cast<LaneMask>(rows >> lane / kRow & banks >> lane % kRow / 4 & 1) << lane;
  }
}

LaneMask Dpp::lanes_with_source(LaneMask active) const {
  if (active == kAllLanes) return in_range_;
  LaneMask lanes = 0;
  for (int lane = 0; lane < kLanes; ++lane) lanes |= (active >> source_lanes_[lane] & 1) << lane;
  return lanes & in_range_;
}

Lanes Dpp::gather(const Lanes& source, LaneMask active) const {
  Lanes gathered;
  for (int lane = 0; lane < kLanes; ++lane) gathered[lane] = source[source_lanes_[lane]];
  for_each_lane(~lanes_with_source(active), [&](int lane) { gathered[lane] = 0; });
  return gathered;
}

LaneMask Dpp::written_lanes(LaneMask active) const {
  return active & enabled_ & (writes_without_source_ ? kAllLanes : lanes_with_source(active));
}

}  // namespace cdnasim::alu
