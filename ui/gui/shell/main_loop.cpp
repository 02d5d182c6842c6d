#include "ui/gui/shell/main_loop.h"

#include <cstdio>

#include "sim/support/files.h"
#include "sim/support/installation.h"
#include "ui/gui/shell/app.h"
#include "ui/gui/shell/state_report.h"
#include "ui/gui/shell/window.h"
#include "ui/gui/state/conditions.h"
#include "ui/gui/widgets/focus.h"

namespace cdnasim::gui {
namespace {

// Dear ImGui takes a few frames to settle sizes and scrolling after anything happens.
constexpr int kSettlingFrames = 4;
constexpr double kIdleSeconds = 0.5;  // Between looks at the watched files.
constexpr double kBusySeconds = 0.2;
constexpr double kPlayingSeconds = 1.0 / 120;
constexpr float kDefaultWidth = 1440, kDefaultHeight = 900;

void warn(const std::string& message) { std::fputs(("cdnasim-gui: warning: " + message + "\n").c_str(), stderr); }

ProfileRequest program_in(const Workspace& workspace, const WindowOptions& options) {
  const Request& request = options.source.request;
  auto refused = launch_options_in(request);
  std::erase(refused, "kernel");
  if (!refused.empty()) throw InputError("a program makes its own launches, so it takes no grid, block or arguments");
  if (!options.validation.against.empty()) throw InputError("--against takes a launch file, and not a program");
  std::vector<std::string> command = options.command;
  if (!request.input.empty()) command.insert(command.begin(), request.input);
  ProfileRequest program = workspace.program_request(std::move(command));
  program.options.kernel = request.kernel;
  program.defines = request.defines;
  program.include_folders = request.include_folders;
  return program;
}

void open_input(Workspace& workspace, const WindowOptions& options) {
  Source source = options.source;
  const Request& request = source.request;
  workspace.machine_options = {.gpu = request.gpu,
                               .settings = request.settings,
                               .what_ifs = request.what_ifs,
                               .include_folders = request.include_folders};
  source.is_default = request.input.empty();
  if (source.is_default) source.request.input = data_folder() / "kernels" / "transpose.toml";
  if (!options.validation.against.empty()) workspace.view = View::Validation;
  options.command.empty() ? workspace.open(std::move(source), options.validation)
                          : workspace.run_program(program_in(workspace, options));
  if (options.view && !workspace.launches) workspace.view = *options.view;
}

void take_screenshot(const WindowOptions& options) {
  const float scale = options.scale > 0 ? options.scale : 1;
  Window window(options.width > 0 ? options.width : static_cast<int>(kDefaultWidth * scale),
                options.height > 0 ? options.height : static_cast<int>(kDefaultHeight * scale), false);
  if (const std::string problem = window.set_scale(scale); !problem.empty()) warn(problem);
  Workspace workspace(options.run);
  App app(workspace);
  open_input(workspace, options);
  for (int calm = 0; calm < kSettlingFrames; calm = workspace.status().busy ? 0 : calm + 1) {
    window.wait(workspace.status().busy ? kBusySeconds : 0);
    workspace.update();
    if (options.view) workspace.view = *options.view;
    if (!workspace.session.error().empty()) throw InputError(workspace.session.error());
    window.frame([&] { app.draw(); });
  }
  window.save_png(options.screenshot);
}

/// Without the dialog that asked for it, and without what the mouse and the focus add.
void write_picture(Window& window, App& app, Workspace& workspace) {
  const std::filesystem::path file = std::exchange(workspace.wanted_picture, {});
  workspace.notice.clear();
  drop_focus();
  for (int frame = 0; frame < kSettlingFrames; ++frame) window.frame([&] { app.draw(); }, false);
  try {
    window.save_png(file);
    workspace.notice = "Wrote " + file.string();
  } catch (const InputError& error) {
    workspace.session.set_error(error.what());
  }
}

void run_window(Window& window, Workspace& workspace, const WindowOptions& options) {
  App app(workspace);
  open_input(workspace, options);
  float scale = 0;
  std::string state;
  for (int owed = kSettlingFrames; !workspace.quits(); owed = std::max(owed - 1, 0)) {
    const float zoom = std::clamp(workspace.preferences.number("zoom", 1), 0.5F, 3.0F);
    if (const float wanted = zoom * (options.scale > 0 ? options.scale : window.content_scale()); wanted != scale) {
      app.notify(window.set_scale(scale = wanted));
    }
    // Dear ImGui repeats a held key by its own clock.
    const bool held = ImGui::IsAnyMouseDown() || std::ranges::count(ImGui::GetIO().KeysDown, true) > 0;
    const bool busy = workspace.status().busy, moving = workspace.playing || held;
    bool due = window.wait(owed > 0 ? 0 : moving ? kPlayingSeconds : busy ? kBusySeconds : kIdleSeconds);
    const bool was_idle = !due && owed == 0 && !moving;
    if (window.take_close_request()) workspace.quit();
    if (const auto dropped = window.take_dropped()) workspace.open(*dropped);
    due |= was_idle && workspace.follow_files();
    due |= workspace.update();
    if (!workspace.wanted_picture.empty() && !held) {
      write_picture(window, app, workspace);
      due = true;
    }
    if (due) owed = kSettlingFrames;
    if (owed == 0 && !moving && !workspace.status().busy) continue;

    window.frame([&] { app.draw(); });
    window.set_title(workspace.has_run() ? workspace.run().title + " – cdnasim" : "cdnasim");
    if (options.state_file.empty()) continue;
    if (std::string now = state_report(workspace); now != state) write_file(options.state_file, state = std::move(now));
  }
}

}  // namespace

void run_main_loop(const WindowOptions& options) {
  check_output("--screenshot", options.screenshot, "\x89PNG");
  check_output("--state-file", options.state_file, "format=");
  if (!options.screenshot.empty()) return take_screenshot(options);
  std::filesystem::path file = Preferences::default_file();
  Preferences preferences;
  try {
    preferences = Preferences::read(file);
  } catch (const InputError& error) {
    warn(std::string(error.what()) + "; the layout is not remembered");
    file.clear();
  }
  const auto side = [&](int given, const char* name, float usual) {
    return given > 0 ? given : std::clamp(static_cast<int>(preferences.number(name, usual)), 400, 8192);
  };
  Window window(side(options.width, "width", kDefaultWidth), side(options.height, "height", kDefaultHeight), true);
  ImGui::LoadIniSettingsFromMemory(preferences.tables.c_str());
  Workspace workspace(options.run);
  workspace.preferences = std::move(preferences);
  run_window(window, workspace, options);

  workspace.preferences.tables = ImGui::SaveIniSettingsToMemory();
  workspace.preferences.numbers["width"] = window.size().x;
  workspace.preferences.numbers["height"] = window.size().y;
  try {
    if (!file.empty()) workspace.preferences.write(file);
  } catch (const InputError& error) {
    warn(error.what());
  }
}

}  // namespace cdnasim::gui
