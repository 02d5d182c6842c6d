#include "ui/options/command.h"

namespace cdnasim::ui {

void add_run_command(Command& root);
void add_banks_command(Command& root);
void add_inspect_command(Command& root);
void add_init_command(Command& root);
void add_check_command(Command& root);
void add_layout_command(Command& root);
void add_compare_command(Command& root);
void add_replay_command(Command& root);
void add_validate_command(Command& root);
void add_grid_command(Command& root);
void add_schedule_command(Command& root);
void add_study_command(Command& root);
void add_machine_command(Command& root);

namespace {

void add_commands(Command& root) {
  root.examples(
      "  cdnasim run kernels/gemm.toml\n"
      "  cdnasim check kernels/gemm.toml\n"
      "  cdnasim banks --op ds_read_b32 --address '128*lane'\n"
      "  cdnasim run --help");
  add_run_command(root);
  add_banks_command(root);
  add_inspect_command(root);
  add_init_command(root);
  add_check_command(root);
  add_layout_command(root);
  add_compare_command(root);
  add_replay_command(root);
  add_validate_command(root);
  add_grid_command(root);
  add_schedule_command(root);
  add_study_command(root);
  add_machine_command(root);
}

}  // namespace
}  // namespace cdnasim::ui

int main(int argc, char** argv) {
  return cdnasim::ui::run_command_line("cdnasim", "Simulates kernels on AMD CDNA3 and CDNA4 GPUs.", argc, argv,
                                       cdnasim::ui::add_commands);
}
