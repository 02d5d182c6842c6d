#include "ui/cli/command.h"

namespace cdnasim::cli {
#define COMMAND(add) void add(Command& root);
#include "commands.inc"
#undef COMMAND
}  // namespace cdnasim::cli

int main(int argc, char** argv) {
  using namespace cdnasim::cli;
  return run_command_line("cdnasim", "Simulates kernels on AMD CDNA3 and CDNA4 GPUs.", argc, argv,
                          []([[maybe_unused]] Command& root) {
#define COMMAND(add) add(root);
#include "commands.inc"  // NOLINT(readability-duplicate-include)
                          });
}
