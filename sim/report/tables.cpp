#include "sim/report/tables.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"
#include "sim/support/ranking.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

using Cells = std::vector<std::string>;

std::string size_or_dash(std::int64_t bytes) { return bytes > 0 ? byte_size(bytes) : "-"; }
std::string percent_or_dash(double fraction) { return fraction > 0 ? percent(fraction) : "-"; }

ResultTable time_table(std::string title, std::string what, const std::vector<TimePart>& parts, const Result& result) {
  ResultTable table{std::move(title), {{std::move(what), true}, {"time"}, {"share"}}};
  for (const auto& [name, time_us] : parts)
    table.rows.push_back({{name, microseconds(time_us), percent(share(time_us, result.time_us))}});
  return table;
}

void add_served_columns(ResultTable& table) {
  table.columns.insert(table.columns.end(),
                       {{"from L1"}, {"L2"}, {"Inf. Cache"}, {"HBM"}, {"cycles"}, {"XCDs a line"}});
}

void add_served_cells(const Traffic& traffic, const BufferStats* buffer, Cells& cells) {
  for (const double part : served_shares(traffic)) cells.push_back(percent_or_dash(part));
  cells.push_back(traffic.timed_loads > 0 ? rounded(share(traffic.load_cycles, traffic.timed_loads)) : "-");
  const bool shared = buffer != nullptr && buffer->distinct_lines > 0;
  cells.push_back(shared ? decimals(share(buffer->xcd_lines, buffer->distinct_lines), 1) : "-");
}

std::string line_of(const Result& result, InstructionIndex index) {
  return std::to_string(result.program->instructions[index].line);
}

std::string source_text(const Program& program, InstructionIndex index) {
  const SourceLocation& source = program.instructions[index].source;
  if (source.file < 0) return "";
  std::string_view rest = program.source_files[source.file].text;
  for (int line = 1; line < source.line && !rest.empty(); ++line)
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  return std::string(trim(rest.substr(0, rest.find('\n'))));
}

}  // namespace

double per_second(const Result& result, double amount) { return share(amount, result.time_us) * 1e6; }

std::string_view rate_unit(const FlopCount& count) { return count.type.ends_with("i8") ? "OP/s" : "FLOP/s"; }

std::string occupancy_text(const Result& result) {
  return fmt::format("{:.1f} waves per SIMD on average; {} fit, limited by {}", achieved_waves_per_simd(result),
                     result.occupancy.waves_per_simd, limits_text(result.occupancy.limits));
}

ResultTable account_table(const Result& result) {
  ResultTable table = time_table("Where the time goes", "part", result.account, result);
  if (!table.rows.empty()) table.rows[0].cells[0].insert(0, "the bound, set by ");
  return table;
}

ResultTable lifts_table(const Result& result) {
  return time_table("What lifting each limit would gain, by estimate", "limit", result.lifts, result);
}

ResultTable rates_table(const Result& result) {
  ResultTable table{"Rates", {{"of", true}, {"a second"}, {"peak"}, {"of peak"}}};
  const auto add = [&](std::string name, double amount, double peak, std::string_view unit) {
    const double rate = per_second(result, amount);
    if (amount > 0)
      table.rows.push_back(
          {{std::move(name), with_prefix(rate, unit), with_prefix(peak, unit), percent(share(rate, peak))}});
  };
  for (const FlopCount& count : result.flops)
    add(count.type + (count.matrix ? " matrix" : " vector"), count.operations, count.peak, rate_unit(count));
  for (const LevelBytes& level : result.levels)
    add(std::string(level_name(level.level)), level.read + level.written, level.peak, "B/s");
  return table;
}

ResultTable mix_table(const Result& result) {
  ResultTable table{"Instruction mix", {{"unit", true}, {"instructions"}, {"share"}, {"for each wave"}}};
  const std::array<std::int64_t, kUnits> mix = instruction_mix(result);
  const double all = std::accumulate(mix.begin(), mix.end(), 0.0);
  for (int unit = 0; unit < kUnits; ++unit) {
    if (mix[unit] > 0)
      table.rows.push_back({{std::string(name_of(static_cast<Unit>(unit))), with_commas(mix[unit]),
                             percent(share(mix[unit], all)), rounded(per_wave(result, mix[unit]))}});
  }
  return table;
}

ResultTable buffers_table(const Result& result) {
  ResultTable table{"Memory by buffer", {{"buffer", true}, {"written"}, {"read"}}};
  add_served_columns(table);
  std::vector<const BufferStats*> buffers;
  buffers.reserve(result.buffers.size());
  for (const BufferStats& buffer : result.buffers) buffers.push_back(&buffer);
  const auto bytes = [](const BufferStats* buffer) {
    return buffer->traffic.read_bytes + buffer->traffic.written_bytes;
  };
  rank_by(buffers, bytes);
  for (const BufferStats* buffer : buffers) {
    if (bytes(buffer) == 0) break;
    Cells cells{buffer->name, size_or_dash(buffer->traffic.written_bytes), size_or_dash(buffer->traffic.read_bytes)};
    add_served_cells(buffer->traffic, buffer, cells);
    table.rows.push_back({std::move(cells)});
  }
  return table;
}

ResultTable loads_table(const Result& result) {
  ResultTable table{"Memory by load", {{"line"}, {"buffer", true}, {"read"}}};
  add_served_columns(table);
  table.columns.push_back({"instruction", true});
  std::vector<InstructionTraffic> loads = result.traffic;
  std::erase_if(loads, [](const InstructionTraffic& load) { return load.traffic.reads == 0; });
  rank_by(loads, [](const InstructionTraffic& load) { return load.traffic.read_bytes; });
  for (const auto& [index, number, traffic] : loads) {
    const BufferStats* buffer = number != kNoBuffer ? &result.buffers[number] : nullptr;
    Cells cells{line_of(result, index), buffer != nullptr ? buffer->name : "-", byte_size(traffic.read_bytes)};
    add_served_cells(traffic, buffer, cells);
    cells.push_back(result.program->instructions[index].mnemonic);
    table.rows.push_back({std::move(cells), index});
  }
  return table;
}

ResultTable sources_table(const Result& result) {
  ResultTable table{"Time by source line", {{"line", true}, {"share"}, {"mostly", true}, {"code", true}}};
  for (const SourceTotals& line : totals_by_source(result)) {
    const std::vector<Cause> causes = ranked_causes(line.cycles);
    const std::string place = result.program->source_of(line.hottest);
    if (causes.empty()) break;
    table.rows.push_back(
        {{place.empty() ? "no line" : place, percent(share(line.cycles.total(), result.wave_cycles.total())),
          std::string(describe(causes.front())), source_text(*result.program, line.hottest)},
         line.hottest});
  }
  return table;
}

ResultTable barriers_table(const Result& result) {
  ResultTable table{"Barriers", {{"line"}, {"cycles waited"}, {"last wave"}, {"how often"}, {"source", true}}};
  std::vector<BarrierStats> barriers = result.barriers;
  const auto waited = [&](const BarrierStats& barrier) {
    return result.instructions[barrier.instruction].cycles.of(Cause::Barrier);
  };
  rank_by(barriers, waited);
  for (const BarrierStats& barrier : barriers) {
    const auto last = std::ranges::max_element(barrier.last);
    table.rows.push_back({{line_of(result, barrier.instruction),
                           rounded(share(waited(barrier), result.instructions[barrier.instruction].executions)),
                           std::to_string(last - barrier.last.begin()),
                           percent(share(*last, std::accumulate(barrier.last.begin(), barrier.last.end(), 0.0))),
                           result.program->source_of(barrier.instruction)},
                          barrier.instruction});
  }
  return table;
}

ResultTable matrix_idle_table(const Result& result) {
  ResultTable table{"Why the matrix unit idles in the hottest loop",
                    {{"cycles"}, {"line"}, {"cause", true}, {"instruction", true}}};
  if (result.loops.empty()) return table;
  for (const auto& [index, cause, cycles] : result.loops.front().matrix_idle) {
    if (cycles >= 0.5)
      table.rows.push_back({{rounded(cycles), line_of(result, index), std::string(describe(cause)),
                             result.program->instructions[index].text},
                            index});
  }
  return table;
}

std::string matrix_idle_text(const Loop& loop) {
  constexpr std::size_t kCausesNamed = 3;
  constexpr double kParts = 1024;
  CauseCycles parts{};
  for (const MatrixIdle& idle : loop.matrix_idle) parts.of(idle.cause) += std::llround(kParts * idle.cycles);
  std::vector<std::string> named;
  for (const Cause cause : ranked_causes(parts)) {
    if (named.size() < kCausesNamed)
      named.push_back(fmt::format("{} {}", describe(cause), percent(share(parts.of(cause), parts.total()))));
  }
  return named.empty()
             ? ""
             : fmt::format("The matrix unit idles for {}: {}", rounded(share(parts.total(), kParts)), joined(named));
}

}  // namespace cdnasim
