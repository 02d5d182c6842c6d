#include "ui/gui/logic/code_profile.h"

#include <algorithm>

#include "sim/support/ranking.h"
#include "sim/support/text.h"

namespace cdnasim::gui {
namespace {

Cycle lost_cycles(const InstructionStats& stats) { return stats.lds_conflict_cycles + stats.lds_unaligned_cycles; }

void add(Mix& sum, const Mix& part) {
  for (int i = 0; i < kActivities; ++i) sum[i] += part[i];
}

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

void add_to_source(const Result& result, InstructionIndex index, const Mix& mix, std::vector<SourceProfile>& sources) {
  const SourceLocation& where = result.program->instructions[index].source;
  if (where.file < 0 || where.file >= std::ssize(sources)) return;
  SourceProfile& source = sources[where.file];
  if (where.line < 1 || where.line > std::ssize(source.lines)) return;

  const InstructionStats& stats = result.instructions[index];
  SourceLine& line = source.lines[where.line - 1];
  if (line.hottest == kNoInstruction || stats.cycles.total() > result.instructions[line.hottest].cycles.total()) {
    line.hottest = index;
  }
  line.executions = std::max(line.executions, stats.executions);
  line.cycles += stats.cycles.total();
  line.conflict_cycles += lost_cycles(stats);
  add(line.mix, mix);
  source.cycles += stats.cycles.total();
  source.hottest_line_cycles = std::max(source.hottest_line_cycles, line.cycles);
}

int choose_source(const Program& program, const std::vector<SourceProfile>& sources) {
  int best = -1;
  for (int file = 0; file < std::ssize(sources); ++file) {
    if (sources[file].cycles == 0) continue;
    if (file_name(program.source_files[file].path) == file_name(program.file)) return file;
    if (best < 0 || sources[file].cycles > sources[best].cycles) best = file;
  }
  return best;
}

}  // namespace

CodeProfile::CodeProfile(const Result& result, std::span<const TimingClass> timing) {
  for (const SourceFile& file : result.program->source_files) {
    SourceProfile& source = sources.emplace_back();
    if (file.text.empty()) continue;
    for (const std::string_view text : split(file.text, '\n')) source.lines.push_back({text});
  }
  for (InstructionIndex index = 0; index < result.instructions.size(); ++index) {
    const InstructionStats& stats = result.instructions[index];
    const Mix own = mix_of(stats.cycles, timing[index].unit);
    add(mix, own);
    add_to_source(result, index, own, sources);
    cycles += stats.cycles.total();
    if (stats.executions > 0) hottest.push_back(index);
    if (lost_cycles(stats) > 0) conflicts.push_back(index);
  }
  rank_by(hottest, [&](InstructionIndex index) { return result.instructions[index].cycles.total(); });
  rank_by(conflicts, [&](InstructionIndex index) { return lost_cycles(result.instructions[index]); });
  for (const Loop& loop : result.loops) {
    loop_depths.push_back(static_cast<int>(std::ranges::count_if(result.loops, [&](const Loop& other) {
      return &other != &loop && other.first <= loop.first && other.last >= loop.last;
    })));
  }
  main_source = choose_source(*result.program, sources);
}

InstructionIndex find_instruction(const Program& program, std::string_view query, InstructionIndex from,
                                  int direction) {
  const std::int64_t count = std::ssize(program.instructions);
  const std::string wanted = lower_case(trim(query));
  std::int64_t index = from == kNoInstruction ? -(direction > 0) : std::int64_t{from};
  for (std::int64_t tried = 0; tried < count && !wanted.empty(); ++tried) {
    index = (index + direction + count) % count;
    if (contains(lower_case(program.instructions[index].text), wanted)) return index;
  }
  return kNoInstruction;
}

std::vector<WaitEdge> waits_of(const Result& result, InstructionIndex instruction) {
  std::vector<WaitEdge> edges;
  for (const WaitEdge& edge : result.waits) {
    if (edge.wait == instruction || edge.producer == instruction) edges.push_back(edge);
  }
  std::ranges::sort(edges, std::greater{}, &WaitEdge::cycles);
  return edges;
}

}  // namespace cdnasim::gui
