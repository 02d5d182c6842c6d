#include "ui/gui/state/workspace.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "sim/launch/launch_checks.h"
#include "sim/support/text.h"
#include "ui/gui/state/conditions.h"
#include "ui/gui/state/workspace_file.h"

namespace cdnasim::gui {
namespace {

InstructionIndex most_telling(const Run& run) {
  if (!run.code.conflicts.empty()) return run.code.conflicts.front();
  return run.code.hottest.empty() ? kNoInstruction : run.code.hottest.front();
}

}  // namespace

View view_named(std::string_view name) {
  const auto found = std::ranges::find(kViewNames, lower_case(name));
  if (found != kViewNames.end()) return static_cast<View>(found - kViewNames.begin());
  throw InputError(fmt::format("there is no view '{}'; the views are {}", name, fmt::join(kViewNames, ", ")));
}

Workspace::Workspace(RunOptions options)
    : session(options),
      baselines(std::move(options)),
      loader_([this](std::shared_ptr<const ProfiledProgram> program) { show_program(std::move(program)); },
              [this](const std::string& message) { session.set_error(message); }) {}

void Workspace::open(Source source, ValidationOptions measurement) {
  const Request& request = source.request;
  if (is_workspace_file(request.input))
    return session.leave("opening " + title_of(request.input), [this, file = request.input] { open_saved(file); });
  if (measurement.against.empty() && is_profile(request.input)) {
    return session.leave("opening " + title_of(request.input), [this, input = request.input] {
      await_program();
      loader_.read(input);
    });
  }
  if (!measurement.against.empty() || !launch_options_in(request).empty() || !is_program_source(request.input))
    return open_launch_or_code(std::move(source), std::move(measurement));
  ProfileRequest program = program_request({request.input});
  program.defines = request.defines;
  run_program(program);
}

void Workspace::open_code(const std::filesystem::path& input) {
  Source source{machine_options};
  source.request.input = input;
  open_launch_or_code(std::move(source), {});
}

void Workspace::open_launch_or_code(Source source, ValidationOptions measurement) {
  const std::string action = "opening " + title_of(source.request.input);
  source.request.input = with_saved_launch(source.request.input);
  session.leave(action, [this, source = std::move(source), measurement = std::move(measurement)] {
    loader_.drop();
    if (view == View::Program) view = View::Summary;
    validation = measurement;
    launches = nullptr;
    may_ask_ = true;
    if (launch_files_in(source.request.input).empty() && !is_profile(source.request.input)) return session.open(source);
    launches = std::make_shared<const Source>(source);
    view = View::Validation;
  });
}

void Workspace::quit() {
  session.leave("quitting", [this] { quits_ = true; });
}

void Workspace::open(const std::filesystem::path& input) {
  Source source{machine_options};
  source.request.input = input;
  open(std::move(source));
}

void Workspace::write_later(const std::filesystem::path& path, std::function<std::string()> contents) {
  const auto task = [this, path, contents = std::move(contents)](const Worker::Context& context) {
    context.stage("Writing " + title_of(path));
    write_file(path, contents());
    context.post([this, path] { notice = "Wrote " + path.string(); });
  };
  writer_.start(task, [this](const std::string& message) { session.set_error(message); });
}

Worker::Status Workspace::status() const {
  Worker::Status status = session.status();
  if (!status.busy) status = loader_.status();
  if (!status.busy) status = baselines.worker().status();
  for (auto worker = workers_.begin(); !status.busy && worker != workers_.end(); ++worker) status = worker->status();
  return status;
}

void Workspace::cancel() {
  session.cancel();
  loader_.stop();
  baselines.worker().cancel();
  for (Worker& worker : workers_) worker.cancel();
}

bool Workspace::update() {
  just_restored_ = false;
  bool delivered = session.poll();
  delivered |= loader_.poll();
  delivered |= baselines.worker().poll();
  for (Worker& worker : workers_) delivered |= worker.poll();
  if (delivered && session.unopened() != nullptr && std::exchange(may_ask_, false)) {
    wants_launch_form = is_bare_code(session.unopened()->request.input);
  }
  const std::shared_ptr<const Run> run = session.run();
  if (!run) return delivered;
  const bool new_run = run != run_;
  const bool new_timeline = new_run || timeline_ != &run->timeline(session.variant().cu);
  if (new_timeline) adopt(run);
  if (new_run) list_program(session.variant().source->program);
  if (restoring_ && session.pending() == nullptr) finish_restoring();
  take_wanted_baseline();

  const auto baseline = session.baseline() == run ? nullptr : session.baseline();
  if (new_run || baseline != baseline_) {
    baseline_ = baseline;
    compare_with_baseline();
    const bool fits = !std::exchange(keeps_range_, false) && baseline_ && range == timeline_->span();
    if (fits) range = range.joined(baseline_->timeline(timeline_->cu()).span());
  }
  follow_jumps();
  return delivered || new_timeline;
}

InstructionIndex Workspace::carried_instruction(const Run& next) const {
  if (!run_ || run_->program().name != next.program().name) return most_telling(next);
  if (run_->result.program == next.result.program) return selection.instruction;
  const int focus = session.variant().focus_line;
  if (focus > 0) return instruction_on_line(next.program(), focus);
  for (const LineMatch& match : match_lines(run_->program(), next.program())) {
    if (match.a == selection.instruction && match.b != kNoInstruction) return match.b;
  }
  return most_telling(next);
}

void Workspace::adopt(std::shared_ptr<const Run> run) {
  const bool same_kernel = run_ && run_->program().name == run->program().name;
  const bool keeps_place = same_kernel && range.length() < timeline_->span().length();
  const InstructionIndex instruction = carried_instruction(*run);
  const bool shows_nothing = (view == View::Validation && !run->measured && validation.against.empty()) ||
                             (view == View::Schedule && !run->schedule && run->result.loops.empty());
  const bool same_input = run_ && run_->title == run->title;
  if ((!same_kernel && view == View::Summary) || (run_ && !same_input && shows_nothing))
    view = run->schedule ? View::Schedule : run->measured ? View::Validation : View::Summary;
  if (!same_kernel) {
    trail_ = {};
    left_.reset();
    measured.reset();
  }
  run_ = std::move(run);
  timeline_ = &run_->timeline(session.variant().cu);

  const TimeRange& span = timeline_->span();
  range = keeps_place ? range.within(span) : span;
  const Cycle cursor = same_kernel ? selection.cursor : static_cast<Cycle>(span.at(0.3));
  selection = at_instruction(*timeline_, at_moment(*timeline_, {}, cursor), instruction);
}

bool Workspace::can_apply(const Finding& finding) const {
  return finding.edit && session.can_edit() && session.pending() == nullptr &&
         has_own_line(run().program(), finding.edit->at);
}

void Workspace::apply(const Finding& finding) {
  if (!can_apply(finding)) return;
  const int line = run().instruction(finding.edit->at).line;
  session.edit_listing(finding.fix.substr(0, finding.fix.find(". ")), [&](Listing& listing) {
    return listing.has_line(line) ? listing.apply(line, *finding.edit) : 0;
  });
}

void Workspace::edit_selected(std::string_view verb, const std::function<int(Listing&, int line)>& edit) {
  if (selection.instruction == kNoInstruction) return;
  // An edit that has not run yet has already taken the selected instruction to another line.
  const Instruction& instruction = run().instruction(selection.instruction);
  const Variant* pending = session.pending();
  const int line = pending != nullptr && pending->focus_line > 0 ? pending->focus_line : instruction.line;
  session.edit_listing(fmt::format("{} {} (line {})", verb, instruction.mnemonic, line),
                       [&](Listing& listing) { return listing.has_line(line) ? edit(listing, line) : 0; });
}

void Workspace::move_selected(int direction) {
  edit_selected("Move", [&](Listing& listing, int line) {
    const int to = listing.neighbour(line, direction);
    if (to > 0) listing.move(line, to);
    return to;
  });
}

void Workspace::move_selected_to(InstructionIndex place) {
  edit_selected("Move", [to = run().instruction(place).line](Listing& listing, int line) {
    if (to == line || !listing.has_line(to)) return 0;
    listing.move(line, to);
    return to;
  });
}

void Workspace::replace_selected(const std::string& text) {
  if (trim(text).empty()) return erase_selected();
  edit_selected("Edit", [&](Listing& listing, int line) {
    if (listing.line(line) == trim(text)) return 0;
    listing.replace(line, text);
    return line;
  });
}

void Workspace::duplicate_selected() {
  edit_selected("Duplicate", [](Listing& listing, int line) {
    listing.insert_after(line, std::string(listing.line(line)));
    return line + 1;
  });
}

void Workspace::erase_selected() {
  edit_selected("Delete", [](Listing& listing, int line) {
    listing.erase(line);
    return line;
  });
}

std::string Workspace::selected_line() const {
  const auto lines = split(run().program().listing, '\n');
  const int line = run().instruction(selection.instruction).line;
  return line >= 1 && line <= std::ssize(lines) ? std::string(trim(lines[line - 1])) : "";
}

}  // namespace cdnasim::gui
