#include "sim/exec/registers/pattern.h"

#include <algorithm>
#include <string_view>

#include "sim/support/vectorized.h"

namespace cdnasim {

namespace {

CDNASIM_VECTORIZED void add_to_lanes(const Lanes& __restrict from, std::uint32_t shift, Lanes& __restrict to) {
  for (int lane = 0; lane < kLanes; ++lane) to[lane] = from[lane] + shift;
}

}  // namespace

Pattern::Pattern(const Lanes& lanes) {
  add_to_lanes(lanes, -lanes[0], distances);
  for (const std::uint32_t distance : distances) {
    lowest = std::min(lowest, static_cast<std::int32_t>(distance));
    highest = std::max(highest, static_cast<std::int32_t>(distance));
  }
  hash = std::hash<std::string_view>()({reinterpret_cast<const char*>(distances.data()), sizeof distances});
}

void Patterned::write_out(Lanes& lanes) {
  add_to_lanes(pattern->distances, shift, lanes);
  unwritten = false;
}

}  // namespace cdnasim
