#include "ui/gui/state/browse.h"

#include <algorithm>
#include <fstream>

#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim::gui {
namespace {

namespace fs = std::filesystem;

std::string opening_comment(const fs::path& file) {
  std::ifstream stream(file);
  std::string comment;
  for (std::string line; std::getline(stream, line) && line.starts_with('#');) {
    comment.append(comment.empty() ? "" : " ").append(trim(std::string_view(line).substr(1)));
  }
  return comment;
}

}  // namespace

std::vector<Example> find_examples(const fs::path& folder) {
  std::vector<Example> examples;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const fs::path& file = entry->path();
    const bool runs = file.extension() == ".py" || (file.extension() == ".toml" && file.stem() != "study");
    if (!runs) continue;
    examples.push_back({file, file.lexically_relative(folder).parent_path().string(), opening_comment(file)});
  }
  std::ranges::sort(examples, {}, [](const Example& example) { return std::pair(example.group, example.file.stem()); });
  return examples;
}

std::vector<FolderEntry> list_folder(const fs::path& folder) {
  std::vector<FolderEntry> entries;
  std::error_code error, dangling;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    std::string name = entry->path().filename().string();
    if (!name.starts_with('.')) entries.push_back({std::move(name), entry->is_directory(dangling)});
  }
  if (error) throw InputError(folder.string(), 0, error.message());
  std::ranges::sort(entries, {},
                    [](const FolderEntry& entry) { return std::pair(!entry.folder, lower_case(entry.name)); });
  return entries;
}

}  // namespace cdnasim::gui
