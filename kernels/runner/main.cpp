#include "kernels/runner/command_line.h"

int main(int argc, char** argv) { return cdnasim::runner::run_command_line(argc, argv); }
