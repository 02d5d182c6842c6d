#include "sim/exec/patterns/patterns.h"

#include <algorithm>

#include "model/lds/shifted_lds_access.h"
#include "sim/support/vectorized.h"

namespace cdnasim {
namespace {

constexpr int kProbes = 4;

/// Footprints are kept as if lane 0 were in this line, which leaves room for the lanes below it.
constexpr std::uint64_t kOriginLine = std::uint64_t{1} << 32;

CDNASIM_VECTORIZED bool has_distances(const Lanes& lanes, const Lanes& distances) {
  std::uint32_t difference = 0;
  for (int lane = 0; lane < kLanes; ++lane) difference |= (lanes[lane] - lanes[0]) ^ distances[lane];
  return difference == 0;
}

}  // namespace

Patterned Patterns::find(const Lanes& lanes) {
  const std::uint64_t hash = hash_bits(layout_hash(lanes, lanes[0]), kPatternBits);
  for (int probe = 0; probe < kProbes; ++probe) {
    Patterned& known = by_hash_[(hash + probe) % by_hash_.size()];
    if (known.pattern == nullptr) {
      known.pattern = &patterns_.emplace_back(lanes);
      known.number = patterns_.size();
    }
    if (has_distances(lanes, known.pattern->distances)) return {known.pattern, lanes[0], known.number};
  }
  return {};
}

Patterned Patterns::combine(const Pattern& a, std::uint32_t factor, const Pattern& b) {
  Lanes lanes;
  for (int lane = 0; lane < kLanes; ++lane) lanes[lane] = a.distances[lane] * factor + b.distances[lane];
  return find(lanes);
}

void Patterns::find_lines(const Patterned& offsets, std::uint64_t address, int bytes, Footprint& footprint) {
  const std::uint32_t within = address % kLineBytes;
  const std::uint32_t key = offsets.number << 16 | bytes << 8 | within;
  Lines& lines = footprints_[hash_bits(key, kFootprintBits)];
  if (lines.key != key) [[unlikely]] {
    LaneAddresses addresses;
    for (int lane = 0; lane < kLanes; ++lane)
      addresses[lane] = kOriginLine * kLineBytes + within + static_cast<std::int32_t>(offsets.pattern->distances[lane]);
    coalesce(addresses, kAllLanes, bytes, footprint);
    lines.key = key;
    lines.touches.assign(footprint.touches().begin(), footprint.touches().end());
  }
  footprint.count = static_cast<int>(lines.touches.size());
  std::ranges::transform(lines.touches, footprint.lines.begin(),
                         [&](LineTouch touch) { return touch.moved(address / kLineBytes - kOriginLine); });
}

}  // namespace cdnasim
