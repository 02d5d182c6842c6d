// Joins what each level has counted by requester into the traffic of instructions and of buffers.
#include <algorithm>
#include <map>
#include <numeric>

#include "sim/engine/results.h"
#include "sim/support/ranking.h"

namespace cdnasim {
namespace {

constexpr std::uint64_t kMapRows = 16, kMapColumns = 32;
constexpr std::size_t kMostMaps = 16;

Traffic traffic_of(const TimedOp& op, const Device& device, Xcd& xcd, Requester requester) {
  const TrafficLog::Pair& pair = xcd.context().traffic.pairs()[static_cast<std::size_t>(requester)];
  const HitCounts l2 = xcd.l2().stats().requesters.of(requester);
  const Fabric::Fetches fetches = device.fabric().stats(xcd.number()).requesters.of(requester);
  if (op.timing.memory.op != MemoryOp::Load)
    return {.written_bytes = pair.halves * kHalfLineBytes, .l2_writes = l2, .hbm_read_bytes = fetches.hbm_bytes};
  const VectorMemory::Latencies latencies = xcd.tally().l1.latencies.of(requester);
  return {.read_bytes = pair.halves * kHalfLineBytes,
          .reads = op.timing.unit == Unit::Smem ? pair.halves : pair.lines,
          .l2_reads = l2,
          .llc_reads = fetches.llc_reads,
          .hbm_read_bytes = fetches.hbm_bytes,
          .timed_loads = latencies.accesses,
          .load_cycles = latencies.cycles};
}

/// The distance at which most runs of lines follow one another, as the rows of a matrix do; 0 if there is none.
std::uint64_t period_of(const LineSet& lines) {
  std::map<std::uint64_t, std::uint64_t> distances;
  std::uint64_t runs = 0, start = 0, end = 0;
  lines.for_each([&](std::uint64_t line) {
    if (runs == 0 || line != end) {
      if (runs++ > 0) ++distances[line - start];
      start = line;
    }
    end = line + 1;
  });
  const auto most = std::ranges::max_element(distances, {}, [](const auto& entry) { return entry.second; });
  return runs > kMapRows && 2 * most->second > runs ? most->first : 0;
}

/// `read` has an entry for each XCD, which may be null.
BufferMap map_of(const std::vector<const LineSet*>& read, std::int64_t bytes) {
  const auto lines = divide_up<std::uint64_t>(bytes, kLineBytes);
  const std::uint64_t period = read.front() != nullptr ? period_of(*read.front()) : 0;
  const std::uint64_t row_lines =
      period > 0 ? period : divide_up(lines, std::min(kMapRows, divide_up(lines, kMapColumns)));
  const std::uint64_t all_rows = divide_up(lines, row_lines);
  const std::uint64_t rows = std::min(kMapRows, all_rows), columns = std::min(kMapColumns, row_lines);
  BufferMap map{static_cast<int>(rows), static_cast<int>(columns), static_cast<std::int64_t>(period * kLineBytes)};
  const auto extent = [](std::uint64_t cell, std::uint64_t cells, std::uint64_t all) {
    return divide_up((cell + 1) * all, cells) - divide_up(cell * all, cells);
  };
  for (const LineSet* of_xcd : read) {
    std::vector<std::uint64_t> counts(rows * columns);
    if (of_xcd != nullptr) {
      of_xcd->for_each([&](std::uint64_t line) {
        // A buffer that starts inside a line reaches into one more.
        line = std::min(line, lines - 1);
        ++counts[line / row_lines * rows / all_rows * columns + line % row_lines * columns / row_lines];
      });
    }
    std::vector<std::uint8_t>& cells = map.cells.emplace_back();
    for (std::uint64_t cell = 0; cell < counts.size(); ++cell) {
      const std::uint64_t size = extent(cell / columns, rows, all_rows) * extent(cell % columns, columns, row_lines);
      cells.push_back(divide_up(255 * std::min(counts[cell], size), size));
    }
  }
  return map;
}

BufferStats buffer_stats(const LaunchContext& launch, const Device& device, int buffer, bool maps) {
  const BufferRange& range = launch.dispatch.buffers[buffer];
  BufferStats stats{range.name, range.argument, range.sized ? static_cast<std::int64_t>(range.bytes) : 0};
  std::vector<const LineSet*> read(launch.machine.device.xcds);
  LineSet all;
  for (const auto& xcd : device.xcds()) {
    const std::map<int, LineSet>& sets = xcd->context().traffic.read_lines();
    if (!sets.contains(buffer)) continue;
    read[xcd->number()] = &sets.at(buffer);
    all |= sets.at(buffer);
    stats.xcd_lines += sets.at(buffer).size();
  }
  stats.distinct_lines = all.size();
  if (maps && stats.bytes > 0 && stats.distinct_lines > 0) stats.map = map_of(read, stats.bytes);
  return stats;
}

}  // namespace

void add_traffic(const LaunchContext& launch, const Device& device, Result& result) {
  const std::vector<BufferRange>& buffers = launch.dispatch.buffers;
  std::map<std::pair<InstructionIndex, int>, Traffic> pairs;
  std::map<int, Traffic> used;
  for (const auto& xcd : device.xcds()) {
    const std::vector<TrafficLog::Pair>& logged = xcd->context().traffic.pairs();
    for (std::size_t number = 1; number < logged.size(); ++number) {
      const auto [instruction, buffer, lines, halves] = logged[number];
      const Traffic traffic = traffic_of(launch.ops[instruction], device, *xcd, static_cast<Requester>(number));
      pairs[{instruction, buffer}] += traffic;
      used[buffer] += traffic;
    }
  }

  std::vector<int> listed(buffers.size());
  std::iota(listed.begin(), listed.end(), 0);
  std::erase_if(listed, [&](int buffer) { return buffers[buffer].argument < 0 && !used.contains(buffer); });
  rank_by<std::less<>>(listed, [&](int buffer) { return static_cast<unsigned>(buffers[buffer].argument); });
  std::map<int, int> places;
  for (const int buffer : listed) {
    places[buffer] = static_cast<int>(result.buffers.size());
    result.buffers.push_back(
        buffer_stats(launch, device, buffer, device.l2_history() && result.buffers.size() < kMostMaps));
    result.buffers.back().traffic = used[buffer];
  }
  const auto place_of = [&](int buffer) { return places.contains(buffer) ? places.at(buffer) : kNoBuffer; };
  for (const auto& [pair, traffic] : pairs) result.traffic.push_back({pair.first, place_of(pair.second), traffic});

  const MemoryValues::L2& l2 = launch.machine.memory.l2;
  result.l2_lines = std::int64_t{l2.channels} * l2.sets * l2.ways;
  if (const auto& history = device.l2_history()) result.l2_history = history->samples(result.cycles, device.xcds());
  for (L2Sample& sample : result.l2_history) {
    for (L2State& state : sample.xcds) {
      for (const auto& [buffer, lines] : std::exchange(state.lines, {})) state.lines[place_of(buffer)] += lines;
    }
  }
}

}  // namespace cdnasim
