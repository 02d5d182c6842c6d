#include "ui/options/command.h"

namespace cdnasim::ui {

void add_run_command(Command& root);
void add_profile_command(Command& root);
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
      "  cdnasim profile -- ./my_program\n"
      "  cdnasim run kernels/gemm.toml\n"
      "  cdnasim check kernels/gemm.toml\n"
      "  cdnasim banks --op ds_read_b32 --address '128*lane'\n"
      "  cdnasim run --help");
  for (const auto add :
       {add_run_command, add_profile_command, add_banks_command, add_inspect_command, add_init_command,
        add_check_command, add_layout_command, add_compare_command, add_replay_command, add_validate_command,
        add_grid_command, add_schedule_command, add_study_command, add_machine_command})
    add(root);
}

}  // namespace
}  // namespace cdnasim::ui

int main(int argc, char** argv) {
  return cdnasim::ui::run_command_line("cdnasim", "Simulates kernels on AMD CDNA3 and CDNA4 GPUs.", argc, argv,
                                       cdnasim::ui::add_commands);
}
