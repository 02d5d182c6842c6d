#include "sim/formats/thread_trace/workgroups.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

namespace cdnasim::thread_trace {
namespace {

/// Waves of one workgroup start at most 12 cycles apart; a round over a shader engine's CUs takes over 100.
constexpr Cycle kBurstGap = 64;

/// A wave's index is not recorded. Numbering by place keeps it independent of the start times.
void number_waves(std::span<WaveTrace> members, std::uint64_t workgroup) {
  const auto place = [&](const WaveTrace& wave) {
    const auto below = [&](const WaveTrace& other) { return other.simd == wave.simd && other.slot < wave.slot; };
    return std::pair(std::ranges::count_if(members, below), wave.simd);
  };
  for (WaveTrace& wave : members) {
    wave.workgroup = workgroup;
    wave.wave = static_cast<int>(
        std::ranges::count_if(members, [&](const WaveTrace& other) { return place(other) < place(wave); }));
  }
}

/// By CU, and then by time.
std::vector<WaveStart> first_in_each_slot(std::vector<WaveStart> starts) {
  std::ranges::sort(starts, {}, [](const WaveStart& it) { return std::tuple(it.shader_engine, it.cu, it.time); });
  std::set<std::array<int, 4>> used;
  std::vector<WaveStart> firsts;
  for (const WaveStart& start : starts) {
    if (used.insert({start.shader_engine, start.cu, start.simd, start.slot}).second) firsts.push_back(start);
  }
  return firsts;
}

}  // namespace

void keep_kernel_of(const WaveStart& wave, std::vector<WaveStart>& starts) {
  if (starts.empty()) return;
  const int kernel = std::ranges::min_element(starts, {}, [&](const WaveStart& start) {
                       return std::tuple(start.shader_engine != wave.shader_engine, start.cu != wave.cu,
                                         std::abs(start.time - wave.time));
                     })->kernel;
  std::erase_if(starts, [&](const WaveStart& start) { return start.kernel != kernel; });
}

int waves_per_workgroup(const std::vector<WaveStart>& traced, const std::vector<WaveStart>& everywhere) {
  const std::vector<WaveStart> starts = first_in_each_slot(everywhere.size() < traced.size() ? traced : everywhere);
  std::map<int, int> bursts;
  for (int length = 0, i = 0; i < std::ssize(starts); ++i) {
    ++length;
    const bool continues = i + 1 < std::ssize(starts) && starts[i + 1].shader_engine == starts[i].shader_engine &&
                           starts[i + 1].cu == starts[i].cu && starts[i + 1].time - starts[i].time <= kBurstGap;
    if (!continues) ++bursts[std::exchange(length, 0)];
  }
  const int length = std::ranges::max_element(bursts, {}, [](const auto& burst) { return burst.second; })->first;
  int waves = std::min(length, kMaxWavesPerWorkgroup);
  while (length % waves != 0) --waves;
  return waves;
}

void number_workgroups(std::span<WaveTrace> waves, int waves_per_workgroup, std::uint64_t& next_workgroup) {
  // Only where waves are missing does a pause end a workgroup early.
  const bool complete = std::ssize(waves) % waves_per_workgroup == 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < waves.size(); ++i) {
    const auto members = waves.subspan(first, i - first);
    const bool slot_taken = std::ranges::any_of(
        members, [&](const WaveTrace& other) { return other.simd == waves[i].simd && other.slot == waves[i].slot; });
    const bool pause = !complete && !members.empty() && waves[i].begin - members.back().begin > kBurstGap;
    if (std::ssize(members) == waves_per_workgroup || slot_taken || pause) {
      number_waves(members, next_workgroup++);
      first = i;
    }
  }
  number_waves(waves.subspan(first), next_workgroup++);
}

}  // namespace cdnasim::thread_trace
