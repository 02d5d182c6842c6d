// Everything that can be done by name, for the shortcuts, the menus and the palette.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ui/gui/state/browse.h"
#include "ui/gui/state/workspace.h"

namespace cdnasim::gui {

struct NamedCommand {
  std::string name;
  std::string note;  ///< Its keys, or more words to find it by.
  std::function<void()> run;
};

/// Runs the commands whose shortcuts work in every view.
void follow_command_keys(Workspace& workspace);

/// Those that save and export, with one for each table on show.
std::vector<NamedCommand> export_commands(Workspace& workspace);

/// All that apply now, with the buttons on show.
std::vector<NamedCommand> all_commands(Workspace& workspace, const std::vector<Example>& examples);

/// Those that `query` finds, best first. NAME=VALUE and a number make commands of their own.
std::vector<NamedCommand> commands_for(std::string_view query, const std::vector<NamedCommand>& all,
                                       Workspace& workspace);

}  // namespace cdnasim::gui
