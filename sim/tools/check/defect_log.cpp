#include "sim/tools/check/defect_log.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/support/ranking.h"

namespace cdnasim::check {
namespace {

using Source = Origin::Source;
using Sink = UndefinedUse::Sink;

std::string reaches(const Program& program, const DefectLog::Use& use) {
  constexpr std::string_view kSinks[] = {"the output of", "the address of", "a branch or EXEC in", "the output of"};
  return fmt::format("reaches {} {}", kSinks[static_cast<int>(use.use.sink)],
                     mention(program, use.witness.instruction));
}

Finding unwritten_finding(const Program& program, const DefectLog::Use& use,
                          const UndefinedValues::UnwrittenReads& reads) {
  const Origin& origin = use.use.origin;
  const auto address = reads.find(origin.reader);
  const std::string example = address == reads.end() ? "" : fmt::format(", such as byte {}", address->second);
  Finding finding{.kind = "uninitialized_read",
                  .severity = use.use.sink == Sink::Padding ? Severity::Warning : Severity::Error,
                  .instructions = {origin.reader, use.witness.instruction}};
  std::string what;
  if (origin.source == Source::Lds) {
    what = "LDS that nothing has written" + example;
    finding.fix =
        "Write these bytes first, with a barrier after that, or keep the read within what was written. LDS "
        "holds whatever an earlier workgroup left there.";
  } else if (origin.source == Source::Scratch) {
    what = "scratch memory that nothing has written" + example;
    finding.fix = "Initialise the local variable or array on every path that reads it.";
  } else {
    const std::string name = register_names(RegisterSet().set(origin.unset_register));
    what = name + ", which nothing has set";
    finding.fix =
        fmt::format("Set {} first, in every lane that uses it. It holds whatever an earlier wave left there.", name);
  }
  finding.message =
      fmt::format("{} reads {}. The value {} ({}wave {} of workgroup {}).", mention(program, origin.reader), what,
                  reaches(program, use), use.use.lane < 0 ? "" : fmt::format("lane {} of ", use.use.lane),
                  use.witness.wave, use.witness.workgroup);
  if (use.use.sink == Sink::Padding)
    finding.message += " It is only copied, as part of a wider value, and may be padding.";
  return finding;
}

Finding stray_finding(const Program& program, const Stray& stray, const DefectLog::Use* use) {
  constexpr std::string_view kFixes[] = {
      "Check the index against its bound, or give the buffer its real size.",
      "Check the index against its bound. If the kernel uses dynamic LDS, give its size with --lds or dynamic_lds.",
      "Check the index of the local array against its bound."};
  const Witness& at = stray.witness;
  Finding finding{
      .kind = "out_of_bounds",
      .severity = stray.writes || stray.faults || use != nullptr ? Severity::Error : Severity::Warning,
      .instructions = {at.instruction},
      .message = fmt::format("In wave {} of workgroup {}, lane {} of {} {} {}.", at.wave, at.workgroup, stray.lane,
                             mention(program, at.instruction), stray.writes ? "writes" : "reads", stray.place),
      .fix = std::string(kFixes[static_cast<int>(stray.space)])};
  if (use != nullptr) {
    finding.instructions.push_back(use->witness.instruction);
    finding.message += fmt::format(" The value {}.", reaches(program, *use));
  } else if (finding.severity == Severity::Warning && program.descriptor.present) {
    finding.message += stray.space == Stray::Space::Lds
                           ? " The value is not used."
                           : " The value is not used, but the read faults if no page is mapped there.";
  }
  return finding;
}

Finding barrier_finding(const Program& program, const SkippedBarrier& barrier) {
  const auto& [waiting, ended, went_around] = barrier;
  return {.kind = "divergent_barrier",
          .severity = went_around ? Severity::Error : Severity::Warning,
          .instructions = {ended.instruction, waiting.instruction},
          .message = fmt::format(
              "In workgroup {}, wave {} waits at the barrier at {}, which wave {} never reaches. {}", waiting.workgroup,
              waiting.wave, line_of(program, waiting.instruction), ended.wave,
              went_around
                  ? fmt::format("It goes round the barrier to {}, which the others run after it, and so gets to those "
                                "bytes before another wave has written them.",
                                mention(program, ended.instruction))
                  : fmt::format("It gets only as far as {}, and the hardware does not wait for a wave that has ended.",
                                line_of(program, ended.instruction))),
          .fix = "Move the barrier out of the condition, or give the loop the same number of trips in every wave."};
}

/// Unrolling turns one mistake into many findings. Those of one class and source line become one.
class FindingGroups {
 public:
  explicit FindingGroups(const Program& program) : program_(program) {}

  void add(int sort, Finding finding) {
    groups_[{sort, program_.source_of(finding.instructions[0])}].push_back(std::move(finding));
  }

  void move_to(std::vector<Finding>& findings) {
    for (auto& [key, group] : groups_) {
      rank_by<std::less<>>(group, &Finding::severity);
      Finding& first = group.front();
      if (group.size() > 1) first.instructions.resize(2, first.instructions[0]);
      for (const Finding& other : std::span(group).subspan(1)) first.instructions.push_back(other.instructions[0]);
      if (group.size() > 1) first.message += fmt::format(" {} instructions are like this.", group.size());
      findings.push_back(std::move(first));
    }
  }

 private:
  const Program& program_;
  std::map<std::pair<int, std::string>, std::vector<Finding>> groups_;
};

}  // namespace

void DefectLog::add(const UndefinedUse& use, const Witness& witness) {
  Use& known = uses.try_emplace({use.origin.reader, use.origin.source}, Use{use, witness}).first->second;
  if (known.use.sink == Sink::Padding && use.sink != Sink::Padding) known = {use, witness};
  known.last_workgroup = witness.workgroup;
}

void DefectLog::add(const SkippedBarrier& barrier) {
  SkippedBarrier& known = barriers.try_emplace(barrier.waiting.instruction, barrier).first->second;
  if (barrier.went_around && !known.went_around) known = barrier;
}

std::vector<Finding> DefectLog::findings(const Program& program, const std::set<InstructionIndex>& racing) const {
  FindingGroups unwritten_reads(program), out_of_bounds(program), skipped(program);
  for (const auto& [origin, use] : uses) {
    const auto [reader, source] = origin;
    if (source < Source::PastLds && (source != Source::Lds || !racing.contains(reader)))
      unwritten_reads.add(static_cast<int>(source), unwritten_finding(program, use, unwritten));
  }
  for (const auto& [instruction, stray] : strays) {
    const auto use = uses.find({instruction, stray.space == Stray::Space::Lds ? Source::PastLds : Source::PastBuffer});
    out_of_bounds.add(2 * static_cast<int>(stray.space) + (stray.writes ? 1 : 0),
                      stray_finding(program, stray, use != uses.end() ? &use->second : nullptr));
  }
  for (const auto& [instruction, barrier] : barriers) skipped.add(0, barrier_finding(program, barrier));
  std::vector<Finding> findings;
  for (FindingGroups* groups : {&unwritten_reads, &out_of_bounds, &skipped}) groups->move_to(findings);
  return findings;
}

}  // namespace cdnasim::check
