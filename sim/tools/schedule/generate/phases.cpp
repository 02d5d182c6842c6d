#include "sim/tools/schedule/generate/phases.h"

#include <algorithm>

#include "sim/isa/timing_class.h"

namespace cdnasim {
namespace {

bool runs_in(Phase phase, Stream stream) {
  switch (family_of(stream)) {
    case Stream::GrA:
    case Stream::LwsA:
    case Stream::Lcc: return phase == Phase::Loop;
    case Stream::GrIncA:
    case Stream::LrsA:
    case Stream::LwA:
    case Stream::LrA1: return phase != Phase::NoLoad;
    default: return true;
  }
}

}  // namespace

std::vector<Step> steps_in(const Schedule& schedule, Phase phase, int path) {
  std::vector<Step> steps = schedule.body(phase == Phase::Loop ? path : 0);
  std::erase_if(steps, [&](Step step) { return !runs_in(phase, step.stream); });
  return steps;
}

WaitCounts counts_in(const Schedule& schedule, Phase phase, int entry) {
  WaitCounts counts{schedule.sync[entry].dscnt, schedule.sync[entry].vlcnt};
  if (counts.vlcnt != kNoCondition && phase != Phase::Loop) {
    counts.vlcnt = std::max(0, counts.vlcnt - (phase == Phase::NoLoad ? schedule.nll_shift : schedule.ngl_shift));
  }
  if (counts.dscnt != kNoCondition && phase == Phase::NoLoad && schedule.nll_zero_dscnt) counts.dscnt = 0;
  return {std::min(counts.dscnt, kMaxLgkmcnt), std::min(counts.vlcnt, kMaxVmcnt)};
}

int number_in_tile(const LoopShape& shape, Step step) {
  const Side side = side_of(step.stream);
  if (family_of(step.stream) == Stream::PackA0) return step.entry + shape.packs(side) / 2;
  return step.entry + (family_of(step.stream) == Stream::LrA0 ? shape.early_reads(side) : 0);
}

}  // namespace cdnasim
