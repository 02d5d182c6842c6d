// A saved workspace. It holds what is needed to simulate again, and no results. docs/guide/gui.md describes the file.
#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "ui/gui/state/workspace.h"

namespace cdnasim::gui {

inline constexpr std::string_view kWorkspaceEnding = ".cdnawork";

struct SavedWorkspace {
  static constexpr int kFormat = 1;
  static constexpr std::size_t kMostSteps = 20;

  std::vector<Session::Step> steps;
  int position = 0;
  std::vector<KeptBaseline> baselines;
  std::uint64_t baseline = 0;  ///< The id of the one in force, or 0.
  bool baseline_is_chosen = false;
  ValidationOptions validation;

  Place place;
  Trail trail;
  std::optional<TimeRange> measured;
  std::vector<Bookmark> bookmarks;
  std::map<std::string, int> pages;
  std::map<std::string, float> panes;
};

bool is_workspace_file(const std::filesystem::path& path);

/// The file, and then copies of the launch files that lie in a temporary folder. Throws InputError.
std::vector<SavedFile> workspace_files(SavedWorkspace saved, const std::filesystem::path& path);

/// Throws InputError for a damaged file or a newer format.
SavedWorkspace read_workspace(const std::filesystem::path& path);

}  // namespace cdnasim::gui
