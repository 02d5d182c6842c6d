#pragma once

#include <filesystem>
#include <optional>

#include "ui/gui/state/workspace.h"

namespace cdnasim::gui {

struct WindowOptions {
  Source source;                     ///< With no input, the first example opens.
  std::vector<std::string> command;  ///< A program to run, or the arguments of the input, which is then one.
  RunOptions run;
  std::optional<View> view;
  ValidationOptions validation;
  std::filesystem::path screenshot;
  std::filesystem::path state_file;
  int width = 0, height = 0;  ///< 0: as last time.
  float scale = 0;            ///< 0: the desktop's.
};

/// Opens the window and runs until it is closed, or until the screenshot is written. Throws InputError.
void run_main_loop(const WindowOptions& options);

}  // namespace cdnasim::gui
