// Accesses that a kernel could do without: those to scratch memory, contended atomics and fences.
#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/analysis/findings/rules.h"
#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr double kContendedTurns = 16;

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

/// A spill goes to a fixed place, so it has no address in a vector register.
bool is_indexed(const Instruction& access, const TimingClass& timing) {
  const std::size_t address = timing.memory.op == MemoryOp::Load ? 1 : 0;
  return address < access.operands.size() && access.operands[address].kind == Operand::Kind::Vector;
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
    return is_indexed(evidence.program.instructions[index], evidence.timing[index]);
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
  const Site site = site_of(evidence, [&](InstructionIndex index) {
    return evidence.timing[index].unit == Unit::Vmem && evidence.timing[index].memory.op == MemoryOp::Atomic;
  });
  std::int64_t turns = 0, lines = 0;
  std::set<int> buffers;
  for (const InstructionIndex index : site.instructions) turns += result.instructions[index].lines;
  for (const InstructionTraffic& pair : result.traffic) {
    const bool atomic = evidence.timing[pair.instruction].memory.op == MemoryOp::Atomic;
    if (atomic && pair.buffer != kNoBuffer && buffers.insert(pair.buffer).second)
      lines += result.buffers[pair.buffer].distinct_lines;
  }
  if (share(turns, lines) < kContendedTurns) return {};
  Terms terms = terms_without(evidence, site);
  terms.of(Term::Atomics) = 0;
  const bool once_for_each = share(turns, lines) <= static_cast<double>(result.workgroups);
  if (once_for_each && evidence.estimator.terms().of(Term::Atomics) < kUnitBound) return {};
  return {{
      .kind = "atomic_contention",
      .instructions = site.instructions,
      .message = fmt::format("{}: atomics take {} on {}, one after another.", site.describe(evidence.program),
                             counted(turns, "turn"), counted(lines, "cache line")),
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
