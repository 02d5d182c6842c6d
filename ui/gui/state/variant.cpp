#include "ui/gui/state/variant.h"

#include <algorithm>
#include <atomic>

#include "model/machine/machine_file.h"
#include "sim/formats/saved/saved_trace.h"
#include "sim/formats/thread_trace/thread_trace.h"
#include "sim/launch/launch_text.h"
#include "sim/load/load.h"
#include "sim/support/files.h"
#include "sim/support/text.h"
#include "sim/tools/schedule/generate/schedule_text.h"
#include "ui/gui/state/conditions.h"

namespace cdnasim::gui {
namespace {

using Deliver = std::function<void(std::shared_ptr<Run>)>;

std::shared_ptr<Run> indexed(Result result) {
  auto machine = std::make_shared<const Machine>(load_machine(result.gpu_argument, result.settings));
  return std::make_shared<Run>(std::move(result), std::move(machine));
}

/// Only a kernel's code can be rewritten.
void refuse_code_what_ifs(const Request& request) {
  for (const std::string& name : request.what_ifs) what_if_named(name);
}

std::shared_ptr<Run> run_trace(const RunOrder& order, const Worker::Context& context) {
  const Source& source = *order.variant.source;
  const Request& request = source.request;
  refuse_code_what_ifs(request);
  const std::vector<std::string> settings = settings_of(request, order.variant.settings);
  const bool as_saved = request.gpu.empty() && settings.empty() && !source.memory;
  if (as_saved && is_saved_trace(request.input)) return indexed(load_trace(request.input));
  return run_replay({request.input, request.gpu, settings, {}, source.memory, source.launch}, order.options.engine,
                    context);
}

std::shared_ptr<Run> simulated(const Job& job, const RunOrder& order, bool preview, const Worker::Context& context) {
  RunOptions options = options_for(*order.variant.source, order.options);
  const CuId cu = order.variant.cu;
  const bool has_cu = cu.xcd < job.machine->device.xcds && cu.cu < job.machine->device.cus_per_xcd;
  options.save = false;
  options.engine.progress = context.progress();
  options.engine.record.cus = {preview || !has_cu ? CuId{} : cu};
  if (preview) options.engine.first_workgroups = 1;
  context.stage(preview ? "Simulating one workgroup" : "Simulating");
  auto run = std::make_shared<Run>(simulate(job, options), job.machine);
  run->job = job;
  run->preview = preview;
  return run;
}

/// The whole launch, after delivering its first workgroup if the order asks for that. `complete` adds to both runs.
std::shared_ptr<Run> previewed(Job job, const RunOrder& order, const Worker::Context& context, const Deliver& deliver,
                               const std::function<void(Run&)>& complete) {
  if (order.variant.remap) job = with_layout(std::move(job), *order.variant.remap);
  const auto run = [&](bool preview) {
    auto made = simulated(job, order, preview, context);
    complete(*made);
    return made;
  };
  if (order.preview && job.launch.grid != Dimensions{1, 1, 1}) deliver(run(true));
  return run(false);
}

std::shared_ptr<Run> run_schedule(const RunOrder& order, const Worker::Context& context, const Deliver& deliver) {
  const Variant& variant = order.variant;
  const Request& request = variant.source->request;
  auto schedule = variant.schedule;
  if (!schedule) schedule = std::make_shared<const Schedule>(read_schedule(request.input, variant.source->loop));
  ScheduleOptions options = variant.source->schedule;
  refuse_code_what_ifs(request);
  options.settings = settings_of(request, variant.settings);
  options.progress = context.progress();
  if (!request.gpu.empty()) options.gpu = request.gpu;
  options.baseline = true;
  options.whole_launch = false;  // The launch runs below in any case.
  context.stage("Checking the schedule");
  auto report = std::make_shared<const ScheduleReport>(evaluate_schedule(*schedule, options));
  return previewed(schedule_job(*schedule, options), order, context, deliver, [&](Run& run) {
    run.schedule = schedule;
    run.schedule_report = report;
  });
}

Job with_listing(Job job, const Listing& listing) {
  const Program& original = listing.original() != nullptr ? *listing.original() : *job.program;
  const std::string name = original.listing_is_input ? title_of(original.file) : "listing";
  const std::string kernel = original.descriptor.present ? original.symbol : "";
  const Defines defines = original.listing_is_input ? job.launch.defines : Defines{};
  Program edited = load_assembly(listing.text(), name, {job.machine->target, kernel, defines});
  listing.restore_sources(edited, original);
  job.program = std::make_shared<const Program>(std::move(edited));
  return job;
}

/// A saved listing stands in for code that no longer loads. The flag says whether it has to.
std::pair<Job, bool> prepare_or_recover(const Variant& variant) try {
  return {prepare(variant.source->request), false};
} catch (const InputError& error) {
  if (!variant.listing) throw;
  const TemporaryFolder folder;
  Request request = variant.source->request;
  const bool has_launch_file = lower_case(request.input.extension().string()) == ".toml";
  std::filesystem::path& code = has_launch_file ? request.code : request.input;
  code = folder.path() / std::filesystem::path(title_of(request.input)).replace_extension(".s");
  write_file(code, variant.listing->text());
  try {
    return {prepare(request), true};
  } catch (const InputError&) {
    throw InputError(error);
  }
}

/// Whether `before` is the same launch of the same files, from before they changed.
bool is_earlier_version(const Job& before, const Job& now) {
  return before.program->listing != now.program->listing && before.program->name == now.program->name &&
         before.machine->target == now.machine->target &&
         launch_text(before.launch, "/") == launch_text(now.launch, "/");
}

std::shared_ptr<Run> run_kernel(RunOrder order, const Worker::Context& context, const Deliver& deliver) {
  Variant& variant = order.variant;
  const auto [prepared, recovered] = order.prepared ? std::pair(*order.prepared, false) : prepare_or_recover(variant);
  Job job = variant.settings.empty() ? prepared : with_settings(prepared, variant.settings);
  const bool edited = variant.listing && !variant.frozen;
  const bool outdated = variant.listing && (recovered || !variant.listing->began_as(*job.program));
  if (edited || outdated) job = with_listing(std::move(job), *variant.listing);
  const std::uint32_t code = variant.listing ? variant.listing->checksum() : Listing(prepared.program).checksum();
  if (variant.remapped_code != 0 && variant.remapped_code != code) variant.remap = nullptr;

  std::optional<Job> original = edited && !outdated ? std::optional(prepared) : std::nullopt;
  if (!variant.listing && order.before && is_earlier_version(*order.before, prepared)) original = order.before;
  return previewed(std::move(job), order, context, deliver, [&, &unedited = prepared](Run& run) {
    run.prepared = unedited;
    run.original = original;
    if (original) run.outputs = {OutputCheck::Verdict::Pending, "The outputs have not been compared yet."};
    if (edited && outdated)
      run.outputs = {
          OutputCheck::Verdict::Unknown,
          "The outputs were not compared: the code that was edited has changed on disk, or no longer loads."};
  });
}

}  // namespace

std::uint64_t new_variant_id() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

RunOptions options_for(const Source& source, RunOptions options) {
  options.engine.allow_sampling = source.samples.value_or(options.engine.allow_sampling);
  options.values = source.values.value_or(options.values);
  return options;
}

void assign(std::vector<std::string>& assignments, const std::string& assignment) {
  const std::string name = assignment.substr(0, assignment.find('=') + 1);
  std::erase_if(assignments, [&](const std::string& earlier) { return !name.empty() && earlier.starts_with(name); });
  assignments.push_back(assignment);
}

std::vector<std::string> settings_of(const Request& request, const std::vector<std::string>& more) {
  std::vector<std::string> settings = request.settings;
  for (const std::string& name : request.what_ifs) {
    const auto what_if = std::ranges::find(what_ifs(), lower_case(name), &WhatIf::name);
    if (what_if != what_ifs().end()) std::ranges::copy(what_if->settings, std::back_inserter(settings));
  }
  std::ranges::copy(more, std::back_inserter(settings));
  return settings;
}

InputKind kind_of(const std::filesystem::path& input) {
  if (lower_case(input.extension().string()) == ".py") return InputKind::Schedule;
  if (is_saved_trace(input)) return InputKind::SavedTrace;
  return is_thread_trace(input) ? InputKind::ThreadTrace : InputKind::Kernel;
}

bool is_bare_code(const std::filesystem::path& input) {
  std::error_code missing;
  return std::filesystem::exists(input, missing) && kind_of(input) == InputKind::Kernel &&
         lower_case(input.extension().string()) != ".toml";
}

std::string title_of(const std::filesystem::path& input) {
  return (input.has_filename() ? input : input.parent_path()).filename().string();
}

std::shared_ptr<Run> run_variant(const RunOrder& order, const Worker::Context& context, const Deliver& deliver) {
  const Variant& variant = order.variant;
  const std::filesystem::path& input = variant.source->request.input;
  const Deliver deliver_titled = [&](const std::shared_ptr<Run>& run) {
    run->variant = std::make_shared<const Variant>(variant);
    run->title = title_of(input);
    run->edited = (variant.listing || variant.schedule) && !variant.frozen;
    // The replay of a thread trace adds settings of its own, which are among its assumptions.
    const std::vector<std::string> asked = settings_of(variant.source->request, variant.settings);
    run->changes = changes_of(*variant.source, run->measured ? asked : run->result.settings);
    const bool lost_layout = variant.remap && run->job && !run->job->rearrange;
    if (lost_layout) run->changes.emplace_back("layout dropped, as the code has changed");
    for (const LayoutProposal& move :
         variant.remap && !lost_layout ? variant.remap->moves : std::vector<LayoutProposal>()) {
      if (!move.map.is_identity()) run->changes.push_back("LDS layout " + move.address());
    }
    const ReplayRequest replayed{.trace = input, .settings = asked, .memory = variant.source->memory};
    if (run->replayed && memory_timing_of(replayed) == MemoryTiming::Model)
      run->changes.emplace_back("modelled memory");
    deliver(run);
  };
  context.stage("Loading " + title_of(input));
  const InputKind kind = kind_of(input);
  auto run = kind == InputKind::Kernel     ? run_kernel(order, context, deliver_titled)
             : kind == InputKind::Schedule ? run_schedule(order, context, deliver_titled)
                                           : run_trace(order, context);
  deliver_titled(run);
  return run;
}

std::shared_ptr<Run> run_replay(const ReplayRequest& request, EngineOptions options, const Worker::Context& context) {
  context.stage("Replaying " + title_of(request.trace));
  options.progress = context.progress();
  Replay both = replay(request, options);
  Comparison difference = compare(both.measured, both.predicted);
  auto run = indexed(std::move(both.predicted));
  run->replayed = true;
  if (is_thread_trace(request.trace)) {  // A saved trace is our own prediction, and no measurement.
    auto measured = std::make_shared<const Run>(std::move(both.measured), run->machine);
    run->measured = {std::move(measured), std::move(difference), both.error, both.overlap};
  }
  return run;
}

}  // namespace cdnasim::gui
