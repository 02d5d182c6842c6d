#include "sim/tools/profile/profiled_gpu.h"

#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include "model/machine/machine.h"
#include "sim/formats/saved/saved_trace.h"
#include "sim/support/hash.h"
#include "sim/support/text.h"

namespace cdnasim::profiling {
namespace {

using Kind = JournalEntry::Kind;

constexpr std::size_t kMostKnownLaunches = 100'000;
constexpr std::size_t kMostNotes = 100;

// A kernel's full result is kept whenever a launch takes this much longer than all before, and for a few that repeat.
constexpr double kLongerForTrace = 1.1;
constexpr int kMostRepeatedTraces = 16;

std::size_t mixed(std::size_t hash, std::uint64_t value) { return hash_bits((hash ^ hash >> 32) + value, 64); }

std::string identity_of(const KernelCall& call) {
  std::string identity = fmt::format("{} {} {} {} {} ", static_cast<std::size_t>(call.module), call.kernel,
                                     fmt::join(call.grid, ","), fmt::join(call.block, ","), call.dynamic_lds);
  for (const ArgumentValue& argument : call.arguments) identity += argument.bytes;
  return identity;
}

/// Its values then depend on its timing.
bool reads_clock(const Program& program) {
  return std::ranges::any_of(program.instructions, [](const Instruction& instruction) {
    return instruction.mnemonic == "s_memtime" || instruction.mnemonic == "s_memrealtime";
  });
}

void add_findings(const Program& program, const std::vector<Finding>& findings, bool checked,
                  std::vector<ProfiledFinding>& to) {
  for (const Finding& finding : findings) {
    ProfiledFinding& added = to.emplace_back(ProfiledFinding{
        .kind = finding.kind, .severity = finding.severity, .message = finding.message, .fix = finding.fix});
    for (const InstructionIndex at : finding.instructions) added.lines.push_back(program.instructions[at].line);
    if (!added.lines.empty()) added.where = program.where(checked ? place_of(finding) : finding.instructions.front());
  }
}

TimedLaunch shape_of(const Job& job) {
  return {.kernel = job.program->name,
          .symbol = job.program->symbol,
          .grid = job.launch.grid,
          .block = job.launch.block,
          .dynamic_lds = job.launch.dynamic_lds};
}

}  // namespace

std::size_t hash_of_work(const UntimedResult& counts) {
  std::size_t hash = 1;
  for (const InstructionStats& stats : counts.instructions) {
    for (const std::int64_t count : {stats.executions, stats.lines, stats.busy_cycles}) hash = mixed(hash, count);
  }
  for (const std::int64_t length : counts.workgroup_lengths) hash = mixed(hash, length);
  return hash;
}

TimedLaunch timed_launch(const Job& job, const Result& result) {
  TimedLaunch launch = shape_of(job);
  launch.time = launch_time(result);
  launch.limiter = result.limiter;
  launch.counters = result.counters;
  add_findings(*job.program, result.findings, false, launch.findings);
  return launch;
}

std::vector<ProfiledFinding> findings_of(const Job& job, const CheckReport& report) {
  std::vector<ProfiledFinding> findings;
  add_findings(*job.program, report.findings, true, findings);
  return findings;
}

ProfiledGpu::ProfiledGpu(Gpu& gpu, Session session)
    : gpu_(&gpu),
      session_(std::move(session)),
      engine_{.threads = session_.options.threads, .max_instructions = session_.options.max_instructions} {
  append(session_, {.kind = Kind::Gpu, .text = gpu.machine().name});
  if (!session_.staging.empty())
    saver_.emplace(gpu, std::filesystem::path(session_.staging) / std::to_string(getpid()));
}

bool ProfiledGpu::note(const std::string& text) {
  if (notes_.size() >= kMostNotes || !notes_.insert(text).second) return false;
  append(session_, {.kind = Kind::Note, .text = text});
  return true;
}

void ProfiledGpu::note_write(DeviceAddress address, std::uint64_t bytes) {
  context_ = mixed(mixed(context_, address), bytes);
  backlog_.add_write(address, bytes);
}

bool ProfiledGpu::holds(const std::optional<Fingerprints>& fingerprints) const {
  return fingerprints && std::ranges::all_of(*fingerprints, [&](const auto& entry) {
           return gpu_->fingerprint(entry.first) == entry.second;
         });
}

ProfiledGpu::Outcome ProfiledGpu::launch(const KernelCall& call, std::string_view code,
                                         const ProgressCallback& progress) {
  const Job job = gpu_->job(call);
  ++launches_;
  engine_.progress = progress;
  const auto named = [&](const std::exception& error) {
    return fmt::format("launch {}, {}<<<({}), ({})>>>: {}", with_commas(launches_), job.program->name,
                       fmt::join(call.grid, ", "), fmt::join(call.block, ", "), error.what());
  };
  try {
    return run(call, code, job);
  } catch (const KernelFault& fault) {
    KernelFault renamed = fault;
    static_cast<std::runtime_error&>(renamed) = std::runtime_error(named(fault));
    throw renamed;  // NOLINT(bugprone-exception-copy-constructor-throws)
  } catch (const InputError& error) {
    throw InputError(named(error));
  }
}

ProfiledGpu::Outcome ProfiledGpu::run(const KernelCall& call, std::string_view code, const Job& job) {
  if (known_.size() >= kMostKnownLaunches) known_.clear();
  Known& known = known_[identity_of(call)];
  const std::string& part = session_.options.kernel;
  if (!contains(job.program->name, part) && !contains(job.program->symbol, part)) {
    Outcome outcome = execute(call, job, known, gpu_->machine().memory.clock.launch_us);
    context_ = std::hash<std::string>()(call.kernel);
    append(session_, {.kind = Kind::Untimed});
    return outcome;
  }
  if (!holds(known.steering)) survey(call, code, job, known);
  const std::size_t context = std::exchange(context_, known.footprint);
  const auto timing = known.timings.find(context);
  if (timing == known.timings.end()) return time(job, known, context);
  Outcome outcome = execute(call, job, known, timing->second.time_us);
  append(session_, {.kind = Kind::Repeated, .number = timing->second.number});
  return outcome;
}

/// A run without values is quick, changes nothing, and shows both the work and the data that decides it.
void ProfiledGpu::survey(const KernelCall& call, std::string_view code, const Job& job, Known& known) {
  std::size_t work = 0;
  std::vector<AllocationUse> uses;
  try {
    work = hash_of_work(gpu_->run_untimed(job, {.engine = engine_}));
    uses = gpu_->last_uses();
  } catch (const KernelFault&) {
    // Only the run with values tells whether the fault is real.
    known = {};
    return check(job, known);
  }
  const bool is_new = std::exchange(known.work, work) != work;
  if (is_new) known = {.work = work};
  known.steering.emplace();
  known.footprint = std::hash<std::string>()(call.kernel);
  for (const AllocationUse& use : uses) {
    known.footprint = mixed(known.footprint, use.address);
    if (use.read) known.steering->emplace_back(use.address, gpu_->fingerprint(use.address));
  }
  try {
    if (is_new && saver_) known.launch_file = saver_->save(call, code, uses, launches_);
  } catch (const LaunchSaver::LimitReached& limit) {
    note(fmt::format("A launch of {} was not saved: {}. --kernel saves only some kernels.", job.program->name,
                     limit.cause));
  }
  check(job, known);
}

void ProfiledGpu::check(const Job& job, Known& known) {
  if (!session_.options.check) return;
  const CheckReport report = check_kernel(*gpu_, job,
                                          {.workgroups = session_.options.check_workgroups,
                                           .max_instructions = engine_.max_instructions,
                                           .progress = engine_.progress,
                                           .budget = session_.options.check_budget});
  JournalEntry entry{.kind = Kind::Checked, .number = launches_, .launch = shape_of(job)};
  entry.launch.findings = findings_of(job, report);
  // A timed launch carries its findings, so it cannot stand for one that has others.
  if (!std::ranges::equal(entry.launch.findings, known.check_findings, {}, &ProfiledFinding::lines,
                          &ProfiledFinding::lines))
    known.timings.clear();
  known.check_findings = entry.launch.findings;
  if (report.coverage.workgroups.size() < report.coverage.launch_workgroups) {
    entry.text = report.coverage.sentence();
    note(fmt::format("{}: {}", job.program->name, entry.text));
  }
  append(session_, std::move(entry));
  for (const std::string& gap : report.coverage.gaps) note(fmt::format("{}: {}", job.program->name, gap));
}

ProfiledGpu::Outcome ProfiledGpu::time(const Job& job, Known& known, std::size_t context) {
  backlog_.catch_up(*gpu_, engine_);
  Result result = gpu_->simulate(job, {.values = true, .engine = engine_});
  note_effects(known, !result.device_output.empty());
  const bool repeated = std::exchange(known.has_run, true);
  if (repeated && !reads_clock(*job.program)) known.timings[context] = {launches_, result.time_us};

  Outcome outcome{result.time_us, std::exchange(result.device_output, {})};
  JournalEntry entry{.kind = Kind::Timed,
                     .number = launches_,
                     .text = keep_trace(result, repeated),
                     .launch = timed_launch(job, result)};
  entry.launch.findings.insert(entry.launch.findings.begin(), known.check_findings.begin(), known.check_findings.end());
  entry.launch.launch_file = known.launch_file;
  append(session_, std::move(entry));
  return outcome;
}

ProfiledGpu::Outcome ProfiledGpu::execute(const KernelCall& call, const Job& job, Known& known, double time_us) {
  Outcome outcome{time_us};
  if (!holds(known.at_rest)) {
    outcome.device_output = gpu_->run_untimed(job, {.values = true, .engine = engine_}).device_output;
    note_effects(known, !outcome.device_output.empty());
  }
  backlog_.add_launch(identity_of(call), job);
  gpu_->advance_clocks(time_us);
  return outcome;
}

/// A launch that changed nothing that it read would write the same bytes again.
void ProfiledGpu::note_effects(Known& known, bool printed) const {
  const std::vector<AllocationUse>& uses = gpu_->last_uses();
  known.at_rest.reset();
  if (printed || std::ranges::any_of(uses, [](const AllocationUse& use) { return use.read && use.changed; })) return;
  known.at_rest.emplace();
  for (const AllocationUse& use : uses) known.at_rest->emplace_back(use.address, gpu_->fingerprint(use.address));
}

std::string ProfiledGpu::keep_trace(Result& result, bool repeated) {
  Traces& traces = traces_[result.program->symbol];
  const bool longer = result.time_us > kLongerForTrace * traces.longest_us;
  if (session_.folder.empty()) return {};
  if (!longer && (!repeated || ++traces.count > kMostRepeatedTraces)) return {};
  if (longer) traces = {result.time_us};
  std::string file = fmt::format("{}/{}-{}.cdnatrace", session_.folder, getpid(), launches_);
  result.workgroup_spans.clear();
  save_trace(file, result);
  return file;
}

}  // namespace cdnasim::profiling
