#include "sim/tools/check/check.h"

#include <algorithm>
#include <list>
#include <set>

#include <fmt/format.h>

#include "sim/analysis/wording.h"
#include "sim/exec/wave/unset_reads.h"
#include "sim/run/execution.h"
#include "sim/support/ranking.h"
#include "sim/support/text.h"
#include "sim/tools/check/wait_advice.h"
#include "sim/tools/check/workgroup_run.h"

namespace cdnasim {
namespace {

using check::Session;
using check::WorkgroupRun;

/// Once this many wave instructions have run, only the first and last workgroups are still started.
constexpr std::int64_t kEnoughInstructions = 20'000'000;
constexpr std::size_t kMostWaitingWorkgroups = 2048;

/// The most telling first: the grid's corners, the middles of its edges, then an even spread.
std::vector<std::uint64_t> choose_workgroups(const Dimensions& grid, std::size_t most) {
  const std::uint64_t count = std::uint64_t{grid[0]} * grid[1] * grid[2];
  std::vector<std::uint64_t> chosen;
  const auto add = [&](std::uint64_t workgroup) {
    if (chosen.size() < most && std::ranges::count(chosen, workgroup) == 0) chosen.push_back(workgroup);
  };
  const auto at_halves = [&](int x, int y, int z) {
    const auto part = [&](int axis, std::uint64_t halves) { return (grid[axis] - 1) * halves / 2; };
    add((part(2, z) * grid[1] + part(1, y)) * grid[0] + part(0, x));
  };
  for (const int corner : {0, 7, 1, 2, 3, 4, 5, 6}) at_halves(corner % 2 * 2, corner / 2 % 2 * 2, corner / 4 * 2);
  at_halves(1, 2, 0);
  at_halves(2, 1, 0);
  const std::uint64_t parts = std::min<std::uint64_t>(count, most);
  for (std::uint64_t part = 1; part < parts; ++part) add(count / parts * part + std::min(part, count % parts));
  return chosen;
}

/// Runs the chosen workgroups one after another. While one polls memory, those after it run too, since it may be
/// waiting for any of them.
class LaunchRun {
 public:
  explicit LaunchRun(Session& session)
      : session_(session), chosen_(choose_workgroups(session.job.launch.grid, session.options.workgroups)) {}

  /// Returns the fault that stopped it, if one did.
  std::optional<KernelFault> run() {
    try {
      for (const std::uint64_t workgroup : chosen_) {
        if (started_.size() >= 2 && session_.coverage.wave_instructions > kEnoughInstructions) break;
        if (!started_.contains(workgroup)) run_from(workgroup);
        const Progress progress{session_.coverage.workgroups.size(), chosen_.size(), 0,
                                session_.coverage.wave_instructions,
                                share(session_.coverage.workgroups.size(), chosen_.size())};
        if (session_.options.progress && !session_.options.progress(progress)) throw Cancelled();
      }
    } catch (const KernelFault& fault) {
      for (WorkgroupRun& run : running_) run.finish();
      return fault;
    }
    return std::nullopt;
  }

  bool polled() const { return polled_; }

 private:
  void run_from(std::uint64_t workgroup) {
    const std::uint64_t count = session_.coverage.launch_workgroups;
    do {
      if (started_.size() < count && running_.size() < kMostWaitingWorkgroups) {
        while (!started_.insert(workgroup).second) workgroup = (workgroup + 1) % count;
        running_.emplace_back(session_, workgroup, std::ranges::count(chosen_, workgroup) > 0);
      }
      for (auto run = running_.begin(); run != running_.end();) {
        const bool ended = run->advance();
        if (ended) run->finish();
        run = ended ? running_.erase(run) : std::next(run);
      }
      polled_ |= !running_.empty();
    } while (!running_.empty());
  }

  Session& session_;
  std::vector<std::uint64_t> chosen_;
  std::set<std::uint64_t> started_;
  std::list<WorkgroupRun> running_;
  bool polled_ = false;
};

void describe_coverage(Session& session) {
  CheckCoverage& coverage = session.coverage;
  std::ranges::sort(coverage.workgroups);
  coverage.instructions_run =
      std::ranges::count_if(session.exits, [](check::Exits exits) { return exits.fell_through || exits.jumped; });
  coverage.unknown_lds_addresses = session.unknown_lds_addresses;
  if (session.unknown_lds_addresses) {
    coverage.gaps.emplace_back("Some LDS addresses are unknown, and those accesses were not checked (--register).");
  }
  if (session.too_long) coverage.gaps.emplace_back("A very long workgroup was checked only in its first part.");
  std::ranges::copy(session.executor->assumptions(), std::back_inserter(coverage.gaps));
  std::ranges::copy(session.job.program->assumptions, std::back_inserter(coverage.gaps));
  std::set<std::string> seen;
  std::erase_if(coverage.gaps, [&](const std::string& gap) { return !seen.insert(gap).second; });
}

CheckReport report_of(const Session& session) {
  const Program& program = *session.job.program;
  CheckReport report{.findings = session.races.findings(program, session.facts), .coverage = session.coverage};
  report.coverage.instructions = session.facts.size();
  std::ranges::move(find_missing_wait_states(program, session.facts, session.exits),
                    std::back_inserter(report.findings));
  rank_by<std::less<>>(report.findings,
                       [](const Finding& finding) { return std::pair(finding.severity, finding.instructions[1]); });
  for (const auto& [key, duty] : session.duties) {
    const auto [instruction, counter] = key;
    report.waits.push_back({instruction,
                            std::string(name_of(counter)),
                            count_of(session.facts[instruction].timing, counter),
                            duty.loosest,
                            {duty.guards.begin(), duty.guards.end()}});
  }
  return report;
}

void add_unset_reads(const std::vector<ExecutionWarning>& warnings, CheckReport& report) {
  for (const ExecutionWarning& warning : warnings) {
    if (is_about_unset(warning.kind))
      report.findings.push_back({warning.kind, Severity::Warning, {warning.instruction}, warning.message});
  }
}

CheckReport run_and_report(Session session, Executor& executor, bool values) {
  session.executor = &executor;
  session.has_values = values;
  session.coverage.launch_workgroups = executor.dispatch().workgroups;
  LaunchRun launch(session);
  const std::optional<KernelFault> fault = launch.run();
  describe_coverage(session);
  CheckReport report = report_of(session);

  add_unset_reads(executor.warnings(), report);

  // An error found before a fault may well be its cause.
  const bool has_error = !report.clean();
  if (fault && !has_error) throw KernelFault(*fault);
  if (fault)
    report.coverage.gaps.insert(report.coverage.gaps.begin(), fmt::format("The run stopped early: {}", fault->what()));

  // What a wait is needed for is known only if everything was checked, and found in order.
  const bool complete = !session.unknown_lds_addresses && !session.too_long && !launch.polled();
  if (session.options.advice && complete && !has_error) {
    std::ranges::move(check::advise_on_waits(session.job, *session.memory, report.waits, session.options),
                      std::back_inserter(report.findings));
  }
  return report;
}

}  // namespace

std::string CheckCoverage::sentence() const {
  if (workgroups.empty()) return "Nothing was run. Wait states were checked on every path, and races not at all.";
  const std::string which = workgroups.size() == launch_workgroups
                                ? "every workgroup"
                                : fmt::format("workgroups {} of {}", fmt::join(workgroups, ", "),
                                              with_commas(static_cast<std::int64_t>(launch_workgroups)));
  return fmt::format(
      "Ran {}: {} wave instructions and {} LDS accesses, reaching {} of the kernel's {} instructions. Wait states were "
      "checked on every path. Races were checked only on the paths that ran, and not in global memory.",
      which, with_commas(wave_instructions), with_commas(lds_accesses), instructions_run, instructions);
}

CheckReport check_kernel(const Job& job, const CheckOptions& options) {
  Gpu gpu(job);
  return check_kernel(gpu, job, options);
}

CheckReport check_kernel(Gpu& gpu, const Job& job, const CheckOptions& options) {
  const std::vector<check::InstructionFacts> facts = check::facts_of(*job.program);
  const Session fresh{.job = job,
                      .options = options,
                      .facts = facts,
                      .memory = &gpu.memory(),
                      .exits = std::vector<check::Exits>(facts.size())};
  CheckReport report;
  if (options.workgroups == 0) {
    report = report_of(fresh);
    if (job.launch.registers.empty()) add_unset_reads(unset_register_reads(*job.program, {}), report);
    return report;
  }

  const auto attempt = [&](bool values) {
    ExecutorOptions executing = executor_options(job);
    executing.values = values;
    executing.lasting = &gpu.memory();
    with_executor(job, executing, [&](Executor& executor) { report = run_and_report(fresh, executor, values); });
  };
  try {
    attempt(false);
  } catch (const check::ValuesNeeded&) {
    attempt(true);
  }
  return report;
}

}  // namespace cdnasim
