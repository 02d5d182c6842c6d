#include "sim/tools/schedule/loop/main_loop.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>
#include <oneapi/tbb/task_arena.h>

#include "sim/support/error.h"
#include "sim/support/ranking.h"
#include "sim/tools/check/check.h"
#include "sim/tools/schedule/loop/loop_search.h"

namespace cdnasim {
namespace {

constexpr int kVerifiedWorkgroups = 4;

/// What the first workgroups compute, and the errors that the checker finds.
struct Behaviour {
  std::map<int, std::size_t> buffers;  ///< Hashed.
  std::map<std::string, int> errors;   ///< By kind.
};

Behaviour behaviour_of(const Job& job) {
  Behaviour behaviour;
  const auto note = [&](int argument, const std::string& bytes) {
    behaviour.buffers[argument] = std::hash<std::string>()(bytes);
  };
  run_untimed(job,
              {.save = false, .engine = {.threads = 1, .first_workgroups = kVerifiedWorkgroups}, .on_buffer = note});
  for (const Finding& finding : check_kernel(job, {.workgroups = kVerifiedWorkgroups, .advice = false}).findings) {
    if (finding.severity == Severity::Error) ++behaviour.errors[finding.kind];
  }
  return behaviour;
}

/// Empty if there is nothing against it.
std::string objection_to(const Behaviour& changed, const Behaviour& given) {
  for (const auto& [kind, count] : changed.errors) {
    if (!given.errors.contains(kind) || count > given.errors.at(kind)) return "check found a new " + kind;
  }
  return changed.buffers == given.buffers ? "" : "it computed other values";
}

}  // namespace

MainLoop time_main_loop(const Job& job, const EngineOptions& options) {
  RunOptions run{.save = false, .engine = options};
  run.engine.record = {.cus = {CuId{}}, .max_events = 2'000'000};
  MainLoop timed{job, simulate(job, run)};
  if (timed.result.loops.empty()) throw InputError(job.program->file, 0, "the kernel ran no loop");
  return timed;
}

std::vector<LoopStep> steps_of(const Result& result, const Loop& loop) {
  const auto iterations = static_cast<double>(std::max<std::int64_t>(loop.iterations, 1));
  std::vector<LoopStep> steps;
  int index = -1;
  for (InstructionIndex instruction = loop.first; instruction <= loop.last; ++instruction) {
    if (timing_class(result.program->instructions[instruction], result.program->target).unit == Unit::Mfma) ++index;
    const InstructionStats& stats = result.instructions[instruction];
    CauseCycles stalls = stats.cycles;
    stalls.of(Cause::Issue) = 0;
    steps.push_back({instruction, index, static_cast<double>(stats.cycles.total()) / iterations,
                     static_cast<double>(stalls.total()) / iterations,
                     static_cast<Cause>(std::ranges::max_element(stalls) - stalls.begin()),
                     static_cast<double>(stats.lds_conflict_cycles) / iterations});
  }
  return steps;
}

std::string listing_with_move(const Program& program, const Loop& loop, InstructionIndex moved, InstructionIndex place,
                              const Defines& defines) {
  const reorder::LoopBody body(program, loop);
  const auto node_at = [&](InstructionIndex index) {
    return static_cast<int>(std::ranges::lower_bound(body.nodes(), index, {}, &reorder::Node::instruction) -
                            body.nodes().begin());
  };
  if (!body.holds(moved) || body.nodes()[node_at(moved)].instruction != moved)
    throw InputError("waits and s_nop are placed for the other instructions, so move those");
  reorder::Arrangement arrangement{body.own_order()};
  body.move(arrangement.order, node_at(moved), node_at(place));
  if (arrangement.order == body.own_order())
    throw InputError(fmt::format("{} cannot move there: a dependence, a label or a branch is in the way",
                                 check::mention(program, moved)));
  return reorder::program_with(body, reorder::LoopWriter(body).slots_of(arrangement), defines).listing;
}

OptimizedLoop optimize_loop(const MainLoop& given, const OptimizeOptions& search, const EngineOptions& options) {
  const reorder::LoopBody body(*given.job.program, given.loop());
  const reorder::LoopReplay replay(given.job, given.result, body);
  tbb::task_arena arena(options.threads > 0 ? options.threads : tbb::task_arena::automatic);
  std::vector<MainLoop> faster;
  for (const auto& slots : arena.execute([&] { return reorder::search_orders(body, replay, search); })) {
    Job job = given.job;
    job.program = std::make_shared<const Program>(reorder::program_with(body, slots, job.launch.defines));
    MainLoop timed = time_main_loop(job, options);
    if (timed.result.time_us < given.result.time_us) faster.push_back(std::move(timed));
  }
  rank_by<std::less<>>(faster, [](const MainLoop& one) { return one.result.time_us; });

  OptimizedLoop found{given};
  const Behaviour expected = faster.empty() ? Behaviour{} : behaviour_of(given.job);
  for (MainLoop& candidate : faster) {
    if (std::string objection = objection_to(behaviour_of(candidate.job), expected); !objection.empty()) {
      found.rejected.push_back(std::move(objection));
      continue;
    }
    found.loop = std::move(candidate);
    found.improved = true;
    if (!expected.buffers.empty())
      found.verified_workgroups =
          static_cast<int>(std::min<std::uint64_t>(given.result.workgroups, kVerifiedWorkgroups));
    break;
  }
  found.change = time_change(launch_time(given.result), launch_time(found.loop.result));
  return found;
}

}  // namespace cdnasim
