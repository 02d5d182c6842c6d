#include <fmt/format.h>

#include "sim/support/text.h"
#include "ui/gui/shell/main_loop.h"
#include "ui/options/tool_options.h"

namespace cdnasim::gui {
namespace {

void parse_size(const std::string& text, WindowOptions& options) {
  const std::string lower = lower_case(text);
  const auto sides = split(lower, 'x');
  const auto side = [&](std::size_t index, int least) {
    const auto value = sides.size() == 2 ? parse_integer(sides[index]) : std::nullopt;
    if (!value || *value < least || *value > 8192)
      throw InputError("--size: expected WIDTHxHEIGHT from 640x400 to 8192x8192, not '" + text + "'");
    return static_cast<int>(*value);
  };
  options.width = side(0, 640);
  options.height = side(1, 400);
}

float parse_scale(const std::string& text) {
  const double scale = parse_real(text).value_or(0);
  if (scale >= 0.5 && scale <= 4) return static_cast<float>(scale);
  throw InputError("--scale: expected a number from 0.5 to 4, not '" + text + "'");
}

void add_window_options(ui::Command& command, WindowOptions& options) {
  const auto path = [&](const char* name, const char* placeholder, std::filesystem::path& value, const char* help) {
    command.parsed(name, placeholder, [&value](const std::string& text) { value = text; }, help);
  };
  command.parsed(
      "--view", "NAME", [&](const std::string& text) { options.view = view_named(text); },
      fmt::format("{}", fmt::join(kViewNames, ", ")));
  command.suggest("--view", {kViewNames.begin(), kViewNames.end()});
  path("--screenshot", "FILE.png", options.screenshot, "Write a picture of the view and exit");
  command.parsed(
      "--size", "WxH", [&](const std::string& text) { parse_size(text, options); }, "Of the window, in pixels");
  command.parsed(
      "--scale", "FACTOR", [&](const std::string& text) { options.scale = parse_scale(text); },
      "Of text and controls; the desktop's by default");
  path("--state-file", "FILE", options.state_file, "Keep the window's state in this file, for scripts");
  path("--launch", "FILE", options.source.launch, "For a thread trace: a launch file that supplies its addresses");
  ui::add_memory_option(command, options.source.memory, "For a trace: where memory latencies come from, as for replay");
}

}  // namespace
}  // namespace cdnasim::gui

int main(int argc, char** argv) {
  using namespace cdnasim;
  ui::CommonOptions common;
  gui::WindowOptions options;
  std::string input;
  return ui::run_command_line(
      "cdnasim-gui", "Shows what an AMD CDNA3 or CDNA4 GPU would do with a kernel.", argc, argv,
      [&](ui::Command& command) {
        command.examples(
            "  cdnasim-gui kernels/gemm.toml --gpu mi355x -D SWIZZLE=0\n"
            "  cdnasim-gui kernels/schedules/nt_draft.py\n"
            "  cdnasim-gui -- ./my_program --size 1024\n"
            "  xvfb-run cdnasim-gui kernels/transpose.toml --view lds --screenshot lds.png");
        command.option(
            "INPUT", "", input,
            "A launch file, code file, Triton cache folder, trace, schedule, profile or workspace, or HIP source that "
            "has main; an example by default. A program, or that source's arguments, follow --");
        command.trailing(options.command);
        gui::add_window_options(command, options);
        ui::add_common_options(command, common);
        command.hide("--json");  // It has no effect here, but scripts may pass it.
        ui::add_launch_options(command, common);
        ui::add_run_options(command, common);
        ui::add_validation_options(command, options.validation);
        ui::add_schedule_options(command, options.source.loop, options.source.schedule);
        command.action([&] {
          options.source.request = common.request;
          options.source.request.input = input;
          options.run = common.run;
          gui::run_main_loop(options);
          return ui::ExitStatus::Done;
        });
      });
}
