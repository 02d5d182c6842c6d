// Accesses that a kernel could do without: those to scratch memory, contended atomics and fences.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/analysis/findings/rules.h"
#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr double kContendedTurns = 8, kCrowdedChannel = 4;

/// With one atomic or fence for each workgroup, little is left to mend unless their unit is this busy.
constexpr double kUnitBound = 0.5;

/// All the instructions that are `wanted`, by how often they ran.
Site site_of(const Evidence& evidence, const std::function<bool(InstructionIndex)>& wanted) {
  return merged_site(heaviest_sites(evidence, [&](InstructionIndex index) {
    return wanted(index) ? evidence.result.instructions[index].executions : 0;
  }));
}

Terms terms_without(const Evidence& evidence, const Site& site) {
  return terms_after(evidence, site, [&](Terms& terms, InstructionIndex index) {
    evidence.estimator.remove_instruction(terms, index);
  });
}

/// A spill goes to a fixed place: an offset from nothing or from a function's frame, unless that is out of its reach.
bool is_indexed(const Program& program, InstructionIndex index, const TimingClass& timing) {
  constexpr int kLongestOffset = 4095, kStackPointer = 32, kFramePointer = 33;
  const std::vector<Operand>& operands = program.instructions[index].operands;
  const std::size_t address = timing.memory.op == MemoryOp::Load ? 1 : 0;
  if (address < operands.size() && operands[address].kind == Operand::Kind::Vector) return true;
  return operands.size() > 2 && operands[2].kind == Operand::Kind::Scalar && operands[2].index != kStackPointer &&
         operands[2].index != kFramePointer && program.descriptor.scratch_bytes <= kLongestOffset;
}

std::string spill_fix(const Evidence& evidence) {
  const KernelDescriptor& descriptor = evidence.program.descriptor;
  const auto vgprs_for = [&](int threads) {
    return evidence.machine.cu.vgprs / divide_up(threads, kLanes * kSimdsPerCu);
  };
  const int threads = evidence.result.resources.waves * kLanes,
            allowed = vgprs_for(std::max(descriptor.max_workgroup_size, 1));
  if (allowed < vgprs_for(threads) && evidence.result.resources.vgprs + evidence.machine.cu.vgpr_granule > allowed) {
    return fmt::format("Declare __launch_bounds__({}). The compiler allowed for {} threads, and so for only {} VGPRs.",
                       threads, descriptor.max_workgroup_size, allowed);
  }
  if (const int vgprs = evidence.result.resources.vgprs;
      descriptor.present && 2 * vgprs <= allowed && vgprs < kFirstAgpr) {
    return fmt::format(
        "Ask for fewer waves, in the second argument of __launch_bounds__ or in waves_per_eu: the compiler kept to {} "
        "VGPRs of {}.",
        vgprs, allowed);
  }
  return "Keep fewer values live in each lane: use a smaller tile, more waves for the same tile, or less unrolling.";
}

}  // namespace

Findings spills(const Evidence& evidence) {
  const Result& result = evidence.result;
  std::set<InstructionIndex> flat;
  for (const InstructionTraffic& pair : result.traffic) {
    if (pair.buffer != kNoBuffer && result.buffers[pair.buffer].is_scratch()) flat.insert(pair.instruction);
  }
  const Site site = site_of(
      evidence, [&](InstructionIndex index) { return evidence.timing[index].memory.scratch || flat.contains(index); });
  if (site.instructions.empty()) return {};
  const bool array = std::ranges::any_of(site.instructions, [&](InstructionIndex index) {
    return is_indexed(evidence.program, index, evidence.timing[index]);
  });
  const int bytes = evidence.program.descriptor.scratch_bytes;
  return {{
      .kind = "register_spill",
      .instructions = site.instructions,
      .message = fmt::format("{} scratch memory{}: {} of the {} memory instructions go there, most at {}.",
                             array ? "A private array spills to" : "Registers spill to",
                             bytes > 0 ? fmt::format(", {} a lane", counted(bytes, "byte")) : "",
                             with_commas(site.executions), with_commas(counter_of(result, "SQ_INSTS_VMEM")),
                             evidence.program.where(site.instructions.front())),
      .fix = array ? "Index the array only with constants, by unrolling its loops, so that it stays in registers; or "
                     "move it to LDS."
                   : spill_fix(evidence),
      .what_if = "no-spills",
      .estimate_us = evidence.estimator.gain_us(terms_without(evidence, site)),
  }};
}

Findings contended_atomics(const Evidence& evidence) {
  const Result& result = evidence.result;
  const MemoryValues::Llc& llc = evidence.machine.memory.llc;
  const auto is_atomic = [&](InstructionIndex index) {
    return evidence.timing[index].unit == Unit::Vmem && evidence.timing[index].memory.op == MemoryOp::Atomic;
  };
  // Those that return to few lines are contended for sure. So are others, if one channel has far more than its share.
  std::map<int, std::int64_t> turns_by_buffer;
  for (const InstructionTraffic& pair : result.traffic) {
    if (is_atomic(pair.instruction) && pair.buffer != kNoBuffer)
      turns_by_buffer[pair.buffer] += pair.traffic.written_bytes / kHalfLineBytes;
  }
  std::set<InstructionIndex> repeating;
  double turns_on_a_line = 0;
  for (const InstructionTraffic& pair : result.traffic) {
    if (!is_atomic(pair.instruction) || pair.buffer == kNoBuffer) continue;
    const double turns = share(turns_by_buffer[pair.buffer], 2 * result.buffers[pair.buffer].distinct_lines);
    if (turns >= kContendedTurns) repeating.insert(pair.instruction);
    turns_on_a_line = std::max(turns_on_a_line, turns);
  }
  const double busiest = evidence.estimator.terms().of(Term::Atomics);
  const double even = share(static_cast<double>(counter_of(result, "TCC_ATOMIC")) * llc.atomic_ns / llc.channels,
                            1000 * running_us(result));
  const bool crowded = busiest >= kUnitBound && busiest >= kCrowdedChannel * even;
  const Site site = site_of(evidence, [&](InstructionIndex index) {
    return repeating.contains(index) || (repeating.empty() && crowded && is_atomic(index));
  });
  const bool once_for_each = !repeating.empty() && turns_on_a_line <= static_cast<double>(result.workgroups);
  if (site.instructions.empty() || (once_for_each && busiest < kUnitBound)) return {};
  std::int64_t turns = 0;
  for (const InstructionIndex index : site.instructions) turns += result.instructions[index].lines;
  Terms terms = terms_without(evidence, site);
  terms.of(Term::Atomics) = even * std::max(0.0, 1 - share(turns, counter_of(result, "TCC_ATOMIC")));
  return {{
      .kind = "atomic_contention",
      .instructions = site.instructions,
      .message = fmt::format(
          "{}: atomics on the same lines wait for one another, in {}. The busiest atomic unit is used to {}.",
          site.describe(evidence.program), counted(turns, "turn"), percent(busiest)),
      .fix =
          once_for_each
              ? "Give each workgroup more work before its atomics, or spread them over more copies of the result."
              : "Combine the values in registers or in LDS first, and send one atomic for each workgroup and address.",
      .what_if = "combined-atomics",
      .estimate_us = evidence.estimator.gain_us(terms),
  }};
}

Findings costly_fences(const Evidence& evidence) {
  const Site site =
      site_of(evidence, [&](InstructionIndex index) { return evidence.timing[index].memory.fence != Fence::None; });
  if (site.instructions.empty()) return {};
  // One fence of the source is a write-back and an invalidation.
  const bool once_for_each = share(site.executions, evidence.result.workgroups) <= 2;
  if (once_for_each && evidence.estimator.terms().of(Term::Fences) < kUnitBound) return {};
  return {{
      .kind = "fence_cost",
      .instructions = site.instructions,
      .message = fmt::format("{}: {} write back or invalidate the caches, and an L2 does one at a time.",
                             site.describe(evidence.program), counted(site.executions, "fence")),
      .fix = once_for_each ? "Use fewer workgroups, each with more work before its fence."
                           : "Fence once, from one wave of each workgroup after a barrier. Data that stays in the "
                             "workgroup needs only "
                             "__threadfence_block().",
      .what_if = "no-fences",
      .estimate_us = evidence.estimator.gain_us(terms_without(evidence, site)),
  }};
}

}  // namespace cdnasim
