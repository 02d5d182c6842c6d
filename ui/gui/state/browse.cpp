#include "ui/gui/state/browse.h"

#include <algorithm>
#include <fstream>

#include "sim/support/error.h"
#include "sim/support/text.h"
#include "sim/tools/replay/replay.h"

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

bool is_launch_or_schedule(const fs::path& file) {
  return file.extension() == ".py" || (file.extension() == ".toml" && file.stem() != "study");
}

}  // namespace

std::vector<Example> find_examples(const fs::path& folder) {
  std::vector<Example> examples;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const fs::path& file = entry->path();
    if (!is_launch_or_schedule(file)) continue;
    examples.push_back({file, file.lexically_relative(folder).parent_path().string(), opening_comment(file)});
  }
  std::ranges::sort(examples, {}, [](const Example& example) { return std::pair(example.group, example.file.stem()); });
  return examples;
}

std::vector<Example> find_neighbours(const fs::path& input) {
  constexpr int kMostLookedAt = 200, kMostListed = 40;
  std::vector<Example> found;
  std::error_code error;
  const fs::path own = fs::canonical(input, error);
  fs::directory_iterator entry(own.parent_path(), error);
  for (int seen = 0; !error && entry != fs::end(entry) && ++seen <= kMostLookedAt; entry.increment(error)) {
    const fs::path& file = entry->path();
    if (file == own || file.extension() != own.extension() || std::ssize(found) == kMostListed) continue;
    if (is_launch_or_schedule(file) && entry->is_regular_file(error)) {
      found.push_back({.file = file, .summary = opening_comment(file)});
    } else if (file.extension() == ".cdnatrace" || (entry->is_directory(error) && is_trace(file))) {
      found.push_back({.file = file});
    }
  }
  std::ranges::sort(found, {}, &Example::file);
  return found;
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
