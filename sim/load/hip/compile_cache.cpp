#include "sim/load/hip/compile_cache.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include <fmt/core.h>

#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

namespace fs = std::filesystem;

// An entry is the hash of its remainder, a line of "HASH PATH" for each input, an empty line, and the object.
// Another layout takes another folder, so that versions of the program can share a home.
constexpr std::string_view kFolder = "cdnasim/hip-1";
constexpr std::size_t kHashDigits = 16;
constexpr std::size_t kFileLimit = 1024 * kMiB;
constexpr std::size_t kMostEntries = 1000;

std::string hash_of(std::string_view bytes) { return fmt::format("{:016x}", std::hash<std::string_view>()(bytes)); }

std::string input_line(const fs::path& input) { return hash_of(read_file(input, kFileLimit)) + " " + input.string(); }

fs::path cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && fs::path(cache).is_absolute()) return fs::path(cache) / kFolder;
  const char* home = std::getenv("HOME");
  return home != nullptr && fs::path(home).is_absolute() ? fs::path(home) / ".cache" / kFolder : fs::path();
}

void remove_oldest(const fs::path& folder) {
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    entries.emplace_back(entry.last_write_time(), entry.path());
  std::ranges::sort(entries, std::greater());
  for (std::size_t i = kMostEntries; i < entries.size(); ++i) fs::remove(entries[i].second);
}

}  // namespace

CompileCache::CompileCache(std::string_view recipe)
    : entry_(cache_folder()), started_(fs::file_time_type::clock::now()) {
  if (!entry_.empty()) entry_ /= hash_of(recipe);
}

std::optional<std::string> CompileCache::find() const {
  try {
    const std::string entry = read_file(entry_, kFileLimit);
    const std::string_view body = std::string_view(entry).substr(std::min(entry.size(), kHashDigits));
    const std::size_t inputs_end = body.find("\n\n");
    if (!entry.starts_with(hash_of(body)) || inputs_end == std::string_view::npos) return std::nullopt;
    for (const std::string_view line : split(body.substr(0, inputs_end), '\n')) {
      if (line.size() <= kHashDigits || line != input_line(line.substr(kHashDigits + 1))) return std::nullopt;
    }
    return std::string(body.substr(inputs_end + 2));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void CompileCache::store(const std::set<fs::path>& inputs, std::string_view object) const {
  if (entry_.empty()) return;
  try {
    std::string body;
    for (const fs::path& input : inputs) {
      body += input_line(input) + "\n";
      if (fs::last_write_time(input) >= started_) return;
    }
    body.append("\n").append(object);
    fs::create_directories(entry_.parent_path());
    write_file(entry_, hash_of(body) + body);
    remove_oldest(entry_.parent_path());
  } catch (const std::runtime_error&) {
    return;  // A full or read-only home.
  }
}

}  // namespace cdnasim::load
