// Loops are found in the control flow that really ran, so a block placed out of line counts with its loop, and a
// backward jump that closes no cycle is none.
#include "sim/analysis/loops.h"

#include <algorithm>
#include <map>

#include "sim/analysis/wording.h"
#include "sim/isa/timing_class.h"
#include "sim/support/ranking.h"

namespace cdnasim {
namespace {

using Indices = std::vector<InstructionIndex>;

/// The executed edges, searched depth first.
class ExecutedFlow {
 public:
  explicit ExecutedFlow(const Result& result) : result_(result), nodes_(result.instructions.size()) {
    // Called functions, and recordings that begin anywhere, are not reached from the entry.
    search_from(result.program->entry);
    for (InstructionIndex index = 0; index < nodes_.size(); ++index) search_from(index);
  }

  /// For each loop's header, the instructions that lead back to it.
  const std::map<InstructionIndex, Indices>& latches() const { return latches_; }

  /// The header, and all that reach a latch from it.
  Indices body(InstructionIndex header) const {
    std::vector<bool> inside(nodes_.size());
    Indices members;
    const auto add = [&](InstructionIndex index) {
      const bool below_header =
          nodes_[index].entered >= nodes_[header].entered && nodes_[index].left <= nodes_[header].left;
      if (inside[index] || !below_header) return;
      inside[index] = true;
      members.push_back(index);
    };
    add(header);
    std::ranges::for_each(latches_.at(header), add);
    for (std::size_t i = 1; i < members.size(); ++i) std::ranges::for_each(nodes_[members[i]].predecessors, add);
    return members;
  }

 private:
  struct Node {
    int entered = 0, left = 0;  ///< On the search's clock; 0 until then.
    Indices predecessors;
  };

  Indices successors(InstructionIndex index) const {
    const Instruction& instruction = result_.program->instructions[index];
    const InstructionStats& stats = result_.instructions[index];
    const std::string& mnemonic = instruction.mnemonic;
    const bool calls = mnemonic == "s_call_b64" || mnemonic == "s_swappc_b64";
    const bool leaves = mnemonic == "s_branch" || mnemonic == "s_setpc_b64" || mnemonic.starts_with("s_endpgm");
    Indices next;
    if (calls || (!leaves && stats.executions > stats.taken)) next.push_back(index + 1);
    if (!calls && stats.taken > 0) next.push_back(instruction.branch_target);
    std::erase_if(next, [&](InstructionIndex candidate) { return !ran(candidate); });
    return next;
  }

  bool ran(InstructionIndex index) const { return index < nodes_.size() && result_.instructions[index].executions > 0; }

  void search_from(InstructionIndex root) {
    if (!ran(root) || nodes_[root].entered != 0) return;
    std::vector<std::pair<InstructionIndex, Indices>> path;
    const auto enter = [&](InstructionIndex index) {
      nodes_[index].entered = ++clock_;
      path.emplace_back(index, successors(index));
    };
    for (enter(root); !path.empty();) {
      auto& [index, remaining] = path.back();
      if (remaining.empty()) {
        nodes_[index].left = ++clock_;
        path.pop_back();
        continue;
      }
      const InstructionIndex next = remaining.back();
      remaining.pop_back();
      nodes_[next].predecessors.push_back(index);
      if (nodes_[next].entered == 0) {
        enter(next);
      } else if (nodes_[next].left == 0) {
        latches_[next].push_back(index);
      }
    }
  }

  const Result& result_;
  std::vector<Node> nodes_;
  std::map<InstructionIndex, Indices> latches_;
  int clock_ = 0;
};

/// Each begins with its header.
std::vector<Indices> loop_bodies(const Result& result) {
  const ExecutedFlow graph(result);
  std::vector<Indices> bodies;
  for (const auto& [header, latches] : graph.latches()) bodies.push_back(graph.body(header));

  // A snippet with no branch is repeated as a whole.
  const InstructionIndex entry = result.program->entry;
  const auto waves = static_cast<std::int64_t>(result.workgroups) * result.resources.waves;
  if (bodies.empty() && !result.program->descriptor.present && waves > 0 && entry < result.instructions.size() &&
      result.instructions[entry].executions > waves) {
    Indices& whole = bodies.emplace_back();
    for (InstructionIndex index = entry; index < result.instructions.size(); ++index) {
      if (result.instructions[index].executions > waves) whole.push_back(index);
    }
  }
  return bodies;
}

/// Walks the mean iteration of one wave, and notes what it does while no MFMA of its own runs. Other waves of the SIMD
/// fill some of that time, which is taken evenly from all.
std::vector<MatrixIdle> matrix_idle(const Result& result, Indices body, const Loop& loop, double idle_cycles) {
  constexpr double kLeastShare = 0.002;
  std::ranges::sort(body);
  std::vector<MatrixIdle> exposed;
  double covered = 0, total = 0;
  // The first round only finds what the last MFMA covers of the next iteration.
  for (const bool counts : {false, true}) {
    for (const InstructionIndex index : body) {
      const InstructionStats& stats = result.instructions[index];
      const auto spend = [&](Cause cause) {
        const double cycles = share(stats.cycles.of(cause), loop.iterations), open = cycles - covered;
        covered = std::max(-open, 0.0);
        if (!counts || open <= 0 || cause == Cause::MfmaBusy) return;
        exposed.push_back({index, cause, open});
        total += open;
      };
      for (int cause = 1; cause < kCauses; ++cause) spend(static_cast<Cause>(cause));
      if (timing_class(result.program->instructions[index], result.program->target).unit == Unit::Mfma)
        covered += share(stats.busy_cycles, loop.iterations);
      spend(Cause::Issue);
    }
  }
  for (MatrixIdle& idle : exposed) idle.cycles *= idle_cycles / total;
  if (idle_cycles < kLeastShare * loop.cycles_per_iteration) exposed.clear();
  rank_by(exposed, &MatrixIdle::cycles);
  return exposed;
}

Loop measure(const Result& result, const Indices& body) {
  const Program& program = *result.program;
  const auto [first, last] = std::ranges::minmax(body);
  Loop loop{.first = first, .last = last, .iterations = result.instructions[body.front()].executions};
  Cycle mfma_busy = 0;
  for (const InstructionIndex index : body) {
    loop.cycles += result.instructions[index].cycles;
    if (timing_class(program.instructions[index], program.target).unit == Unit::Mfma) {
      mfma_busy += result.instructions[index].busy_cycles;
    }
  }
  loop.cycles_per_iteration = share(loop.cycles.total(), loop.iterations);

  // Waves that share a SIMD spend the same cycles, so their sum is that many times the SIMD's time in the loop.
  const double waves_sharing = std::max(1.0, share(result.wave_cycles.total(), result.simd_active_cycles));
  loop.mfma_efficiency = std::min(1.0, share(mfma_busy * waves_sharing, loop.cycles.total()));
  if (mfma_busy > 0)
    loop.matrix_idle = matrix_idle(result, body, loop, (1 - loop.mfma_efficiency) * loop.cycles_per_iteration);
  return loop;
}

}  // namespace

std::vector<Loop> find_loops(const Result& result) {
  std::vector<Indices> bodies = loop_bodies(result);
  rank_by<std::less<>>(bodies, &Indices::size);

  // Inner loops are smaller, so they claim their instructions first.
  std::vector<bool> claimed(result.instructions.size());
  std::multimap<Cycle, Loop, std::greater<>> by_own_cycles;
  for (const Indices& body : bodies) {
    Cycle own = 0;
    for (const InstructionIndex index : body) {
      if (!claimed[index]) own += result.instructions[index].cycles.total();
      claimed[index] = true;
    }
    by_own_cycles.emplace(own, measure(result, body));
  }
  std::vector<Loop> loops;
  for (const auto& [own, loop] : by_own_cycles) loops.push_back(loop);
  return loops;
}

}  // namespace cdnasim
