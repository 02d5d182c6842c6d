// Each reason for asking the user for a file.
#pragma once

#include "ui/gui/logic/sheet.h"
#include "ui/gui/state/workspace.h"

namespace cdnasim::gui {

/// Nothing if it needs a run and there is none.
std::optional<FileTask> task_for(FilePurpose purpose, Workspace& workspace);

FileTask sheet_task(const Sheet& sheet, Workspace& workspace);

/// `input` is what the launch was made from.
FileTask launch_task(const Launch& launch, const std::filesystem::path& input, Workspace& workspace);

}  // namespace cdnasim::gui
