#include "ui/gui/state/program_loader.h"

#include <optional>

#include <fmt/core.h>

#include "sim/support/hip_source.h"
#include "sim/support/interrupts.h"
#include "sim/support/text.h"
#include "ui/gui/state/variant.h"

namespace cdnasim::gui {

void ProgramLoader::read(const std::filesystem::path& input) {
  drop();
  const auto task = [this, input](const Worker::Context& context) {
    context.stage("Reading " + title_of(input));
    context.post([this, program = read_program(input)] { deliver_(program); });
  };
  worker_.start(task, on_error_);
}

void ProgramLoader::run(ProfileRequest request) {
  control_ = std::make_shared<Control>();
  const auto task = [this, control = control_, request = std::move(request)](const Worker::Context& context) {
    const std::string name = title_of(request.command.at(0));
    context.stage((is_hip_source(name) ? "Compiling " : "Starting ") + name);
    // Ctrl-C or a kill of the window waits until the program's processes are gone.
    std::optional<InterruptDeferred> deferred;
    ProfileRequest watched = request;
    watched.keep_going = [&](std::int64_t launches) {
      if (!deferred) deferred.emplace();
      control->started = true;
      const bool goes_on = !control->stops && !InterruptDeferred::noted();
      context.stage(goes_on ? fmt::format("Running {}, at launch {}", name, with_commas(launches + 1))
                            : "Stopping " + name);
      return goes_on;
    };
    context.post([this, program = run_program(std::move(watched))] { deliver_(program); });
  };
  worker_.start(task, on_error_);
}

void ProgramLoader::drop() {
  worker_.cancel();
  control_ = nullptr;
}

void ProgramLoader::stop() {
  if (!control_ || !control_->started) return drop();
  control_->stops = true;
}

}  // namespace cdnasim::gui
