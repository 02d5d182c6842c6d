// The workspace's part in showing a whole program, one launch at a time.
#include <utility>

#include "sim/support/hip_source.h"
#include "ui/gui/state/workspace.h"

namespace cdnasim::gui {
namespace {

Source launch_source(Request request, const std::shared_ptr<const ProfiledProgram>& program, std::size_t timed,
                     std::optional<bool> warm) {
  request.input = program->folder / program->profile.timed[timed].launch_file;
  if (program->request) request.gpu = program->request->options.gpu;
  const bool asked_warm = std::erase(request.what_ifs, "warm-caches") > 0;
  if (warm.value_or(asked_warm || program->follows_itself[timed])) request.what_ifs.emplace_back("warm-caches");
  return {.request = std::move(request), .program = program, .timed_launch = timed};
}

}  // namespace

ProfileRequest Workspace::program_request(std::vector<std::string> command) const {
  const EngineOptions& engine = session.options().engine;
  ProfileRequest request{.command = std::move(command),
                         .options = {.gpu = machine_options.gpu,
                                     .settings = settings_of(machine_options, {}),
                                     .threads = engine.threads,
                                     .max_instructions = engine.max_instructions}};
  if (is_hip_source(request.command.at(0))) request.include_folders = machine_options.include_folders;
  return request;
}

void Workspace::run_program(const ProfileRequest& request) {
  session.leave("running " + title_of(request.command.at(0)), [this, request] {
    await_program();
    last_program = request;
    loader_.run(request);
  });
}

void Workspace::await_program() {
  session.cancel();
  session.set_error({});
  list_program(nullptr);
  last_program.reset();
  launches = nullptr;
  validation = {};
  view = View::Program;
  awaited_from_ = session.position();
}

void Workspace::show_program(std::shared_ptr<const ProfiledProgram> program) {
  list_program(std::move(program));
  if (const auto hottest = program_->hottest_launch()) {
    // Edits that were there at the start have been answered for, but the user may have made more since.
    if (session.position() == awaited_from_)
      return session.open(launch_source(machine_options, program_, *hottest, {}));
    open_launch(*hottest);
  }
}

void Workspace::list_program(std::shared_ptr<const ProfiledProgram> program) {
  if (program == program_) return;
  program_ = std::move(program);
  profile_watch_ = {};
  if (program_ && !program_->request) profile_watch_.watch({program_->folder / kProfileFile});
}

void Workspace::open_launch(std::size_t timed, std::optional<bool> warm) {
  const Source source = launch_source(machine_options, program_, timed, warm);
  session.leave("opening " + title_of(source.request.input), [this, source] {
    validation = {};
    session.open(source);
  });
}

std::optional<std::size_t> Workspace::open_timed_launch() const {
  const Variant* variant = session.pending() != nullptr ? session.pending() : has_run() ? &session.variant() : nullptr;
  if (variant == nullptr || !program_ || variant->source->program != program_) return std::nullopt;
  return variant->source->timed_launch;
}

void Workspace::reload() {
  if (view != View::Program || !(program_ || last_program)) return session.reload();
  if (program_ && !program_->request) return open(std::filesystem::path(program_->folder));
  run_program(ProfileRequest(program_ ? *program_->request : *last_program));
}

bool Workspace::follow_files() {
  // A program that is running may replace the files of the launch on show.
  if (loader_.status().busy) return false;
  if (session.has_unsaved_edits() || profile_watch_.changed().empty()) return session.follow_files();
  open(std::filesystem::path(program_->folder));
  return true;
}

}  // namespace cdnasim::gui
