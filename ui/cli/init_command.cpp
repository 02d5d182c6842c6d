#include <memory>

#include <nlohmann/json.hpp>

#include "sim/support/files.h"
#include "sim/tools/inspect/launch_template.h"
#include "ui/cli/output.h"
#include "ui/options/common_options.h"

namespace cdnasim::ui {
namespace {

struct InitArguments : CommonOptions {
  std::string file;
  std::string output;
};

ExitStatus run(InitArguments& options) {
  if (!options.request.arguments.empty())
    throw InputError("init takes no --arg: fill the arguments in in the file that it writes");
  if (std::error_code ignored; std::filesystem::is_regular_file(options.output, ignored)) {
    throw InputError(options.output, 0, "already exists, and init overwrites nothing");
  }
  options.request.input = options.file;
  const std::filesystem::path folder =
      options.output.empty() ? "" : std::filesystem::absolute(options.output).parent_path();
  const std::string text = launch_template(options.request, folder);
  if (!options.output.empty()) write_file(options.output, text);
  if (options.json) {
    print_json({{"launch", text}});
  } else {
    print(options.output.empty()
              ? text
              : "Wrote " + options.output + ". Fill it in, then: cdnasim run " + options.output + "\n");
  }
  return ExitStatus::Done;
}

}  // namespace

void add_init_command(Command& root) {
  Command command =
      root.add_command("init", "Write a launch file to fill in",
                       "  cdnasim init gemm.hsaco > gemm.toml\n"
                       "  cdnasim init ~/.triton/cache --kernel attn_fwd --grid 64,16 --output attention.toml");
  const auto options = std::make_shared<InitArguments>();
  command.required("FILE", options->file, "A code file or a Triton cache folder");
  command.option("-o,--output", "FILE", options->output, "Where to write it; standard output by default");
  add_launch_options(command, *options);
  add_common_options(command, *options);
  command.action([options] { return run(*options); });
}

}  // namespace cdnasim::ui
