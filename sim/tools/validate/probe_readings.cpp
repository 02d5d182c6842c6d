#include "sim/tools/validate/probe_readings.h"

#include <algorithm>
#include <map>
#include <set>

namespace cdnasim::validation {
namespace {

// The experiments of lds_lanes.hip.
constexpr int kBalanced = 0, kOneMoved = 1, kOneBank = 2, kFirstDistance = 3, kDistances = 3;
constexpr int kFirstSwap = kFirstDistance + kDistances, kSwaps = kLanes / 2;
constexpr int kFewestBanks = 16;

// Fields of HW_ID: the CU with its shader array and engine, and the engine alone.
constexpr std::uint32_t kCuBits = 0xFF00, kEngineBits = 0xE000;

std::uint32_t bits_of(double reading) {
  return reading >= 0 && reading < 0x1p32 ? static_cast<std::uint32_t>(reading) : 0;
}

int largest_set(const std::map<std::uint32_t, std::set<std::uint32_t>>& sets) {
  std::size_t largest = 0;
  for (const auto& [xcd, members] : sets) largest = std::max(largest, members.size());
  return static_cast<int>(largest);
}

}  // namespace

std::optional<LaneGroupReading> decode_lane_groups(std::span<const double> readings) {
  if (readings.size() < kFirstSwap + kSwaps) return std::nullopt;
  if (readings[kBalanced] >= readings[kOneMoved] || readings[kOneMoved] >= readings[kOneBank]) return std::nullopt;
  LaneGroupReading reading{.banks = kFewestBanks};
  const double colliding = (readings[kBalanced] + readings[kOneBank]) / 2;
  for (int i = 0; i < kDistances && readings[kFirstDistance + i] < colliding; ++i) reading.banks *= 2;
  for (int i = 0; i < kSwaps; ++i) {
    if (readings[kFirstSwap + i] < readings[kOneMoved]) reading.with_lane_0 |= LaneMask{1} << (2 * i + 1);
  }
  return reading;
}

PlacementReading decode_placement(std::span<const double> readings) {
  std::map<std::uint32_t, std::set<std::uint32_t>> cus, engines;
  const std::size_t workgroups = readings.size() / 2;
  for (std::size_t i = 0; i < workgroups; ++i) {
    const std::uint32_t xcd = bits_of(readings[2 * i]), id = bits_of(readings[2 * i + 1]);
    cus[xcd].insert(id & kCuBits);
    engines[xcd].insert(id & kEngineBits);
  }
  PlacementReading reading{static_cast<int>(cus.size()), largest_set(cus), largest_set(engines)};
  for (std::size_t i = cus.size(); i < workgroups; ++i) {
    reading.round_robin &= readings[2 * i] == readings[2 * (i - cus.size())];
  }
  return reading;
}

}  // namespace cdnasim::validation
