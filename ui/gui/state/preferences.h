// The layout that is remembered between runs.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace cdnasim::gui {

struct Preferences {
  static constexpr int kFormat = 1;

  std::map<std::string, float, std::less<>> numbers;  ///< Sizes of the window and its panes, and switches.
  std::string tables;                                 ///< Column widths, as Dear ImGui writes them.

  float& number(std::string_view name, float initial);

  /// $XDG_CONFIG_HOME/cdnasim/gui.ini, or under ~/.config; empty if neither is set.
  static std::filesystem::path default_file();

  /// A missing file gives the defaults, and a damaged line is skipped. Throws InputError for a newer format.
  static Preferences read(const std::filesystem::path& file);

  /// Throws InputError.
  void write(const std::filesystem::path& file) const;
};

}  // namespace cdnasim::gui
