// A check is one pass over the launch that computes only addresses and branches, and then short passes that settle
// what the first left open.
#include "sim/tools/check/check.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "sim/run/execution.h"
#include "sim/support/ranking.h"
#include "sim/support/text.h"
#include "sim/tools/check/race_findings.h"
#include "sim/tools/check/unused_races.h"
#include "sim/tools/check/verdicts.h"
#include "sim/tools/check/wait_advice.h"

namespace cdnasim {
namespace {

using check::Outcome;
using check::Plan;
using check::Race;
using check::Subject;

constexpr std::int64_t kBudgetOfShortPass = 4'000'000;
constexpr std::size_t kMostWitnesses = 32;
constexpr std::size_t kMostVaried = 16;
constexpr std::uint64_t kMostShuffles = 4;
constexpr std::size_t kMostListed = 16;

void add_witness(std::vector<std::uint64_t>& workgroups, std::uint64_t workgroup) {
  if (workgroups.size() < kMostWitnesses && std::ranges::count(workgroups, workgroup) == 0)
    workgroups.push_back(workgroup);
}

/// Flags and counters order their users as they happen to arrive, which can hide a race. The first workgroups therefore
/// run again with the arrivals reversed, and then shuffled.
void vary_arrivals(Subject& subject, Outcome& outcome, std::vector<check::Search>& searches) {
  std::vector<std::uint64_t> done = outcome.coverage.workgroups;
  std::ranges::sort(done);
  done.resize(std::min(done.size(), kMostVaried));
  Plan plan{.first = {done.rbegin(), done.rend()}, .limit = kBudgetOfShortPass, .reverses_waves = true};
  for (; plan.shuffle <= kMostShuffles && plan.limit > 0; ++plan.shuffle) {
    const Outcome varied = run_pass(subject, plan);
    for (const Race& race : varied.races.races()) {
      if (race.values == Race::Values::NotStores) outcome.races.add(race);
    }
    searches.push_back({plan, varied.coverage.wave_instructions});
    plan.limit -= varied.effort;
  }
}

/// An atomic load from LDS looks like any other. So each write that races with a read that steers is held back, to see
/// whether the reader waits for it.
void look_for_polls(Subject& subject, const Outcome& outcome) {
  for (std::optional<std::size_t> known; known != subject.flags.size();) {
    known = subject.flags.size();
    Plan plan{.limit = subject.options.budget};
    for (const Race& race : outcome.races.races()) {
      if (race.kind != Race::Kind::Lds || race.initialises || is_synchronisation(race, subject)) continue;
      for (const auto& [read, write] : {std::pair(race.first, race.second), {race.second, race.first}}) {
        if (!read.steers || subject.facts[write.instruction].lds_role == check::LdsRole::Read) continue;
        plan.delayed.insert(write.instruction);
        add_witness(plan.first, read.workgroup);
      }
    }
    if (!plan.first.empty()) run_pass(subject, plan);
  }
}

/// A short pass that computes all values, in the whole launch if that is small, and otherwise in `witnesses` first.
Plan plan_of_values(const Subject& subject, const Outcome& outcome, const std::vector<std::uint64_t>& witnesses) {
  const bool small = outcome.effort + outcome.effort_of_values < kBudgetOfShortPass;
  return {.first = small ? std::vector<std::uint64_t>() : witnesses,
          .budget = (small ? 4 : 1) * kBudgetOfShortPass,
          .limit = 2 * subject.options.budget,
          .values = true};
}

bool ran_all_of(const Outcome& pass, const Outcome& first) {
  const std::set<std::uint64_t> ran(pass.coverage.workgroups.begin(), pass.coverage.workgroups.end());
  return (!pass.cut_short || first.cut_short) &&
         std::ranges::all_of(first.coverage.workgroups, [&](std::uint64_t one) { return ran.contains(one); });
}

/// Stores are compared on the launch's data. Zeros and other tidy data make different stores look equal, so they are
/// also compared with random data in the buffers that steer nothing. Where the code is too tangled to tell which those
/// are, the ones that are only read are tried. A short pass shows most differences; to show that there are none takes
/// the whole budget.
check::Compared compare_stores(Subject& subject, const Outcome& outcome) {
  std::vector<std::uint64_t> witnesses, scrambled;
  std::set<decltype(Race().pair())> open;
  for (const Race& race : outcome.races.races()) {
    if (race.values != Race::Values::Unknown) continue;
    open.insert(race.pair());
    const auto [last_first, last_second] = race.last_workgroups.value();
    for (const std::uint64_t workgroup : {race.first.workgroup, race.second.workgroup, last_first, last_second})
      add_witness(witnesses, workgroup);
  }
  std::ranges::set_difference(subject.read, outcome.everything_steers ? subject.written : subject.steering,
                              std::back_inserter(scrambled));
  check::Compared compared;
  const auto compare = [&](const Plan& plan) {
    if (open.empty()) return;
    const Outcome computed = run_pass(subject, plan);
    auto unseen = open;
    for (const Race& race : computed.races.races()) unseen.erase(race.pair());
    const bool went_astray = outcome.everything_steers && (!unseen.empty() || computed.fault);
    if (went_astray && !plan.scrambled.empty()) return;
    if (plan.scrambled.empty()) compared.complete = ran_all_of(computed, outcome);
    for (const Race& race : computed.races.races()) {
      compared.races.add(race);
      if (race.values >= Race::Values::Different) open.erase(race.pair());
    }
  };
  const auto compare_on_both = [&](Plan plan) {
    compare(plan);
    plan.scrambled = scrambled;
    if (!scrambled.empty()) compare(plan);
  };
  Plan plan = plan_of_values(subject, outcome, witnesses);
  compare_on_both(plan);
  if (!compared.complete && plan.budget < subject.options.budget) {
    plan.budget = subject.options.budget;
    compare_on_both(plan);
  }
  compared.complete |= open.empty();
  return compared;
}

/// Without values, a select has to be taken to keep an undefined operand.
void confirm_undefined_uses(Subject& subject, Outcome& outcome) {
  std::vector<std::uint64_t> witnesses;
  for (const auto& [origin, use] : outcome.defects.uses) {
    for (const std::uint64_t workgroup : {use.witness.workgroup, use.last_workgroup}) add_witness(witnesses, workgroup);
  }
  if (!witnesses.empty())
    outcome.defects.uses = run_pass(subject, plan_of_values(subject, outcome, witnesses)).defects.uses;
}

void add_warnings(const std::vector<ExecutionWarning>& warnings, std::vector<Finding>& findings) {
  for (const ExecutionWarning& warning : warnings) {
    if (is_about_unset(warning.kind))
      findings.push_back({warning.kind, Severity::Warning, {warning.instruction}, warning.message});
    if (warning.kind == "register-beyond-allocation")
      findings.push_back({"out_of_bounds", Severity::Error, {warning.instruction}, warning.message});
  }
}

CheckCoverage coverage_of(const Subject& subject, const Outcome& outcome) {
  CheckCoverage coverage = outcome.coverage;
  std::ranges::sort(coverage.workgroups);
  coverage.instructions = subject.facts.size();
  coverage.instructions_run =
      std::ranges::count_if(outcome.exits, [](check::Exits exits) { return exits.fell_through || exits.jumped; });
  std::vector<std::string> gaps;
  if (outcome.fault) {
    gaps.push_back(fmt::format("The run stopped early: {}", outcome.fault->what()));
  } else if (outcome.cut_short) {
    gaps.emplace_back("A workgroup was checked only in its first part: it is too long, or waits for too many others.");
  } else if (coverage.workgroups.size() <
             std::min<std::uint64_t>(coverage.launch_workgroups, subject.options.workgroups)) {
    gaps.push_back(fmt::format(
        "The budget of {} million wave instructions, or the memory that goes with it, is used up (--budget).",
        subject.options.budget / 1'000'000));
  }
  if (coverage.unknown_lds_addresses)
    gaps.emplace_back("Some LDS addresses are unknown, and those accesses were not checked (--register).");
  if (!subject.flow && coverage.wave_instructions > 0)
    gaps.emplace_back(
        "A snippet has no buffers and no known start, so global memory and unset values were not checked.");
  for (const auto& assumptions : {outcome.coverage.gaps, subject.job.program->assumptions}) {
    std::ranges::copy_if(assumptions, std::back_inserter(gaps),
                         [&](const std::string& gap) { return std::ranges::count(gaps, gap) == 0; });
  }
  coverage.gaps = std::move(gaps);
  return coverage;
}

CheckReport report_of(const Subject& subject, const Outcome& outcome, const std::vector<Race>& races) {
  const Program& program = *subject.job.program;
  CheckReport report{.findings = race_findings(races, program, subject.facts, subject.polls),
                     .coverage = coverage_of(subject, outcome)};
  std::set<InstructionIndex> racing;
  for (const Race& race : races) {
    if (race.kind == Race::Kind::Lds && race.excuse == Race::Excuse::None)
      racing.insert({race.first.instruction, race.second.instruction});
  }
  std::ranges::move(outcome.defects.findings(program, racing), std::back_inserter(report.findings));
  std::ranges::move(find_missing_wait_states(program, subject.facts, outcome.exits),
                    std::back_inserter(report.findings));
  add_warnings(outcome.warnings, report.findings);
  rank_by<std::less<>>(report.findings,
                       [](const Finding& finding) { return std::pair(finding.severity, place_of(finding)); });
  for (const auto& [key, duty] : outcome.duties) {
    const auto [instruction, counter] = key;
    report.waits.push_back({instruction,
                            std::string(name_of(counter)),
                            count_of(subject.facts[instruction].timing, counter),
                            duty.loosest,
                            {duty.guards.begin(), duty.guards.end()}});
  }
  return report;
}

}  // namespace

std::string CheckCoverage::sentence() const {
  if (wave_instructions == 0) return "Nothing was run. Wait states were checked on every path, and races not at all.";
  const auto count = [](std::uint64_t number) { return with_commas(static_cast<std::int64_t>(number)); };
  std::string which =
      fmt::format("{} of {} workgroups to their end", count(workgroups.size()), count(launch_workgroups));
  if (!workgroups.empty() && workgroups.size() <= kMostListed)
    which = fmt::format("workgroups {} of {}", fmt::join(workgroups, ", "), count(launch_workgroups));
  return fmt::format(
      "The check ran {}: {} wave instructions and {} LDS accesses, reaching {} of the kernel's {} instructions. Wait "
      "states were "
      "checked on every path, and everything else only on the paths that ran.",
      workgroups.size() == launch_workgroups ? "every workgroup" : which, with_commas(wave_instructions),
      with_commas(lds_accesses), instructions_run, instructions);
}

CheckReport check_kernel(const Job& job, const CheckOptions& options) {
  Gpu gpu(job);
  return check_kernel(gpu, job, options);
}

CheckReport check_kernel(Gpu& gpu, const Job& job, const CheckOptions& options) {
  const Program& program = *job.program;
  const std::vector<check::InstructionFacts> facts = check::facts_of(program);
  Subject subject{.job = job,
                  .options = options,
                  .facts = facts,
                  .executing = executor_options(job),
                  .polls = std::vector<bool>(facts.size()),
                  .seeds = std::vector<bool>(facts.size())};
  if (options.workgroups == 0) {
    Outcome nothing{.exits = std::vector<check::Exits>(facts.size())};
    if (job.launch.registers.empty()) nothing.warnings = unset_register_reads(program, {});
    return report_of(subject, nothing, {});
  }

  subject.executing.lasting = &gpu.memory();
  if (program.descriptor.present) subject.flow.emplace(program, facts, job.launch.registers.empty());
  Outcome outcome = run_pass(subject, {.budget = options.budget, .limit = 2 * options.budget});
  std::vector<check::Search> searches{
      {{.first = std::move(outcome.started), .limit = 2 * options.budget}, outcome.coverage.wave_instructions}};
  if (outcome.handed_over && !outcome.coverage.workgroups.empty()) vary_arrivals(subject, outcome, searches);
  look_for_polls(subject, outcome);
  outcome.races = excuse_unused_reads(subject, outcome.races, searches);
  confirm_undefined_uses(subject, outcome);
  const check::Compared compared = compare_stores(subject, outcome);
  if (!compared.complete)
    outcome.coverage.gaps.emplace_back(
        "The values of stores to the same bytes were compared in only some of the workgroups that ran (--budget).");
  CheckReport report = report_of(subject, outcome, real_races(subject, outcome.races, compared));

  // An error found before a fault may well be its cause.
  if (outcome.fault && report.clean()) throw KernelFault(*outcome.fault);

  // What a wait is needed for is known only if everything was checked, and was ordered by waits and barriers alone.
  const bool complete = !outcome.coverage.unknown_lds_addresses && !outcome.cut_short && !outcome.handed_over;
  if (options.advice && complete && report.clean())
    std::ranges::move(check::advise_on_waits(job, gpu.memory(), report.waits, options),
                      std::back_inserter(report.findings));
  return report;
}

}  // namespace cdnasim
