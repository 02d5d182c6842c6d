#include "ui/gui/state/session.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/machine/machine_file.h"
#include "sim/support/files.h"
#include "ui/gui/state/review.h"

namespace cdnasim::gui {
namespace {

constexpr std::size_t kKeptBytes = 256 * kMiB;  // For the runs that undo and redo can reach at once.

std::size_t bytes_held(const Run& run) {
  const Result& result = run.result;
  std::size_t bytes = result.workgroup_spans.size() * sizeof(WorkgroupSpan) +
                      result.recording.lds_accesses.size() * sizeof(LdsAccess) +
                      result.instructions.size() * (sizeof(InstructionStats) + sizeof(Instruction));
  for (const WaveTrace& wave : result.recording.waves) bytes += wave.events.size() * sizeof(Event);
  return run.measured ? 2 * bytes : bytes;
}

}  // namespace

void Session::open(Source source) {
  const std::string description = "Open " + title_of(source.request.input);
  start(
      {.source = std::make_shared<const Source>(std::move(source)), .description = description, .id = new_variant_id()},
      std::nullopt, false);
  opening_ = true;
}

void Session::restore(std::vector<Step> steps, int position) {
  start(steps[position].variant, std::nullopt, false);
  opening_ = true;
  restored_ = std::move(steps);
}

void Session::show(std::shared_ptr<Run> run) {
  cancel();
  const Variant variant{.source = std::make_shared<const Source>(), .description = run->title};
  accept(variant, std::move(run), std::nullopt);
}

void Session::reload() {
  leave("reloading", [this] {
    if (unopened_) return open(*unopened_->source);
    change("Reload", [](Variant& variant) {
      variant.source = std::make_shared<const Source>(*variant.source);
      variant.listing = nullptr;
      variant.schedule = nullptr;
      variant.remap = nullptr;
      variant.changed_file.clear();
      return true;
    });
  });
}

bool Session::follow_files() {
  if (opening_) return false;
  const std::filesystem::path file = (unopened_ ? unopened_watch_ : watch_).changed();
  if (file.empty()) return false;
  if (!unopened_) {
    const std::filesystem::path input = variant().source->request.input;
    for (Step& step : steps_) {
      if (step.variant.source->request.input == input) step.variant.changed_file = title_of(file);
    }
    if (pending_) pending_->changed_file = title_of(file);
  }
  if (!has_unsaved_edits()) reload();
  return true;
}

void Session::leave(std::string action, std::function<void()> proceed) {
  has_unsaved_edits() ? guard_.hold(std::move(action), std::move(proceed)) : proceed();
}

std::string Session::why_stale() const {
  if (!run()) return {};
  if (pending_ && outdates_) return fmt::format("“{}” is still running", pending_->description);
  if (!error_.empty() && !failed_.empty()) return fmt::format("“{}” failed", failed_);
  return variant().changed_file.empty() ? "" : variant().changed_file + " has changed on disk; F5 reloads";
}

void Session::change(const std::string& description, const std::function<bool(Variant&)>& apply) {
  if (!run() || opening_) return;
  Variant next = latest();
  next.description = description;
  next.focus_line = 0;
  next.id = new_variant_id();
  try {
    if (apply(next)) start(std::move(next), std::nullopt, true);
  } catch (const InputError& error) {
    error_ = error.what();
    failed_ = description;
  }
}

void Session::change_source(const std::string& description, const std::function<void(Source&)>& apply) {
  change(description, [&](Variant& variant) {
    Source source = *variant.source;
    apply(source);
    // Edits belong to the assembly that they were made in, which another define or target replaces.
    const std::string& gpu = source.request.gpu;
    const bool same_target = gpu.empty() || load_machine(gpu).target == run()->machine->target;
    const bool same_code = same_target && source.request.defines == variant.source->request.defines;
    const bool drops_edits = variant.listing && !same_code;
    if (!same_code) variant.remap = nullptr;
    if (drops_edits) variant.listing = nullptr;
    if (!variant.listing && !variant.schedule) variant.changed_file.clear();
    if (gpu != variant.source->request.gpu) variant.cu = {};
    variant.source = std::make_shared<const Source>(std::move(source));
    if (drops_edits)
      leave("this change replaces the assembly", [this, variant] { start(variant, std::nullopt, true); });
    return !drops_edits;
  });
}

void Session::set_gpu(const std::string& gpu) {
  change_source("Switch to " + gpu, [&](Source& source) { source.request.gpu = gpu; });
}

void Session::set_define(const std::string& name, const std::string& value) {
  const std::string define = name + "=" + value;
  change_source("Define " + define, [&](Source& source) { assign(source.request.defines, define); });
}

void Session::set_memory_timing(MemoryTiming memory) {
  change_source(memory == MemoryTiming::Model ? "Model memory" : "Use recorded memory times",
                [&](Source& source) { source.memory = memory; });
}

void Session::set_values(const std::vector<std::string>& settings, const std::string& description) {
  change(description, [&](Variant& variant) {
    for (const std::string& setting : settings) assign(variant.settings, setting);
    return true;
  });
}

void Session::set_layout(std::shared_ptr<const LdsRemap> remap, const std::string& description) {
  change(description, [&](Variant& variant) {
    variant.remap = remap;
    variant.remapped_code = run()->prepared ? Listing(run()->prepared->program).checksum() : 0;
    return true;
  });
}

void Session::set_launch(const Source& launched) {
  change("Edit the launch", [&](Variant& variant) {
    for (const std::string& setting : what_if_named("warm-caches").settings) {
      if (run()->prepared) std::erase(variant.settings, setting);
    }
    if (!variant.listing && !variant.schedule) variant.changed_file.clear();
    variant.source = std::make_shared<const Source>(launched);
    return true;
  });
}

void Session::edit_listing(const std::string& description, const std::function<int(Listing&)>& edit) {
  if (!can_edit()) return;
  change(description, [&](Variant& variant) {
    if (!variant.listing && variant.source != this->variant().source) return false;  // Other code is on its way.
    Listing listing = variant.listing ? *variant.listing : Listing(run()->prepared->program);
    variant.focus_line = edit(listing);
    variant.listing = std::make_shared<const Listing>(std::move(listing));
    return variant.focus_line > 0;
  });
}

void Session::edit_schedule(const std::string& description, const std::function<void(Schedule&)>& edit) {
  if (!run() || !run()->schedule) return;
  change(description, [&](Variant& variant) {
    Schedule schedule = variant.schedule ? *variant.schedule : *run()->schedule;
    edit(schedule);
    variant.schedule = std::make_shared<const Schedule>(std::move(schedule));
    return true;
  });
}

void Session::show_cu(CuId cu) {
  if (!run() || pending_) return;
  Variant next = variant();
  next.cu = cu;
  next.focus_line = 0;
  if (run()->timeline(cu).cu() == cu && !run()->preview) {
    steps_[position_].variant = next;
  } else if (run()->job) {
    start(std::move(next), position_, false);
  }
}

void Session::go_to(int step) {
  if (step < 0 || step >= std::ssize(steps_)) return;
  cancel();
  if (steps_[step].run) position_ = step;
  set_error({});
  if (const auto& kept = steps_[step].run; !kept || kept->preview) {
    start(steps_[step].variant, step, false);
  } else if (!kept->reviewed) {
    worker_.start([kept, options = options_](const Worker::Context& context) { review(kept, options, context); },
                  [this](const std::string& message) { error_ = message; });
  }
}

void Session::undo() { go_to(pending_ ? position_ : position_ - 1); }

void Session::set_baseline(std::shared_ptr<const Run> baseline, bool chosen) {
  if (steps_.empty()) return;
  steps_[position_].baseline_is_chosen = chosen && baseline;
  steps_[position_].baseline = std::move(baseline);
}

void Session::set_error(std::string message) {
  error_ = std::move(message);
  failed_.clear();
  unopened_.reset();
  watch_files();
}

void Session::cancel() {
  worker_.cancel();
  pending_.reset();
  restored_.clear();
  opening_ = false;
}

std::vector<SavedFile> Session::files_for(const std::filesystem::path& path) const {
  return files_to_save(*run(), newest_edit(), path);
}

void Session::save(const std::vector<SavedFile>& files) {
  // The first names the others, so it comes last.
  std::for_each(files.rbegin(), files.rend(), write_saved);
  guard_.note_saved(newest_edit(), files.front().path);
  guard_.proceed();
}

void Session::start(Variant variant, std::optional<int> slot, bool preview) {
  RunOrder order{.variant = variant, .options = options_, .preview = preview};
  if (run() && variant.source == this->variant().source) order.prepared = run()->prepared;
  if (const auto before = baseline() ? baseline() : run(); before && before->prepared) order.before = before->job;
  pending_ = std::move(variant);
  opening_ = false;
  restored_.clear();
  outdates_ = slot != position_;
  set_error({});
  const auto task = [this, order, slot](const Worker::Context& context) {
    bool first = true;
    const auto run = run_variant(order, context, [&](const std::shared_ptr<Run>& made) {
      context.post(
          [this, variant = order.variant, made, slot, first] { accept(variant, made, first ? slot : position_); });
      first = false;
    });
    review(run, order.options, context);
  };
  worker_.start(task, [this](const std::string& message) {
    error_ = message;
    if (pending_ && outdates_) failed_ = pending_->description;
    if (opening_) unopened_ = pending_;
    cancel();
    watch_files();
  });
}

std::shared_ptr<const Run> Session::baseline_for(const Run& next) const {
  if (!run()) return nullptr;
  if (steps_[position_].baseline_is_chosen || run()->preview) return baseline();
  const auto is_alike = [&](const Run& other) { return other.program().name == run()->program().name; };
  if (!opening_)
    return baseline() && baseline()->replayed == run()->replayed && is_alike(*baseline()) ? baseline() : run();
  // Nobody means to compare with the first example, or while walking through the kernels of a program.
  const Source& left = *variant().source;
  const bool browses = left.is_default || (left.program && left.program == pending_->source->program);
  return browses && !is_alike(next) ? nullptr : run();
}

int Session::add_step(const Variant& variant, const Run& next) {
  std::vector<Step> added = std::exchange(restored_, {});
  for (const Step& step : added) guard_.note_saved(step.variant, std::to_string(step.variant.id));
  if (added.empty()) {
    const auto baseline = baseline_for(next);
    added.push_back({variant, nullptr, baseline, baseline && steps_[position_].baseline_is_chosen});
  }
  steps_.resize(steps_.empty() ? 0 : position_ + 1);
  const auto own = std::ranges::find(added, variant.id, [](const Step& step) { return step.variant.id; });
  const auto position = std::ssize(steps_) + (own - added.begin());
  steps_.insert(steps_.end(), added.begin(), added.end());
  return static_cast<int>(position);
}

void Session::accept(const Variant& variant, std::shared_ptr<Run> run, std::optional<int> slot) {
  // A file may have changed while it ran.
  const std::string changed_file = pending_ ? pending_->changed_file : slot ? steps_[*slot].variant.changed_file : "";
  position_ = slot ? *slot : add_step(variant, *run);
  if (!run->preview) steps_[position_].time_us = run->result.time_us;
  steps_[position_].variant = variant;
  steps_[position_].variant.changed_file = changed_file;
  steps_[position_].run = std::move(run);
  pending_.reset();
  opening_ = false;
  release_old_runs();
  watch_files();
}

void Session::release_old_runs() {
  std::size_t kept = 0;
  for (int index = static_cast<int>(steps_.size()) - 1; index >= 0; --index) {
    Step& step = steps_[index];
    if (index == position_ || (step.run && step.run == baseline())) continue;
    if (step.run) kept += bytes_held(*step.run);
    if (kept <= kKeptBytes) continue;
    step.run = nullptr;
    if (step.baseline == baseline()) continue;
    step.baseline = nullptr;
    step.baseline_is_chosen = false;
  }
}

void Session::watch_files() {
  std::vector<std::filesystem::path> files;
  if (unopened_) unopened_watch_.watch({unopened_->source->request.input});
  if (run()) {
    files = {variant().source->request.input, variant().source->request.gpu};
    if (run()->prepared) {
      files.push_back(run()->prepared->launch.code);
      for (const SourceFile& file : run()->program().source_files) files.emplace_back(file.path);
    }
  }
  watch_.watch(files);
}

}  // namespace cdnasim::gui
