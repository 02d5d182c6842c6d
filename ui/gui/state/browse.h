// What there is to open: the shipped examples, and the entries of a folder.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cdnasim::gui {

struct Example {
  std::filesystem::path file;
  std::string group;    ///< Its folder under kernels/; empty for the top.
  std::string summary;  ///< The comment that opens the file.
};

/// Every launch file and schedule under `folder`: the top folder's first, then by path.
std::vector<Example> find_examples(const std::filesystem::path& folder);

/// The other launch files, schedules and traces in the folder of `input`; at most a few dozen.
std::vector<Example> find_neighbours(const std::filesystem::path& input);

struct FolderEntry {
  std::string name;
  bool folder = false;
};

/// Folders, then files, each by name, without hidden ones. Throws InputError.
std::vector<FolderEntry> list_folder(const std::filesystem::path& folder);

}  // namespace cdnasim::gui
