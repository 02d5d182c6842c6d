#include "sim/tools/profile/output_folder.h"

#include <fmt/core.h>

#include "sim/launch/launch.h"
#include "sim/launch/launch_checks.h"
#include "sim/launch/launch_record.h"
#include "sim/support/interrupts.h"

namespace cdnasim::profiling {
namespace {

namespace fs = std::filesystem;

constexpr const char* kStores[] = {"code", "data"};

WrittenFiles files_to_replace(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError(folder, 0, "cannot create: " + error.message());
  if (!fs::exists(folder / kProfileFile)) return {};
  WrittenFiles files = read_written_files(folder / kProfileFile);
  for (const auto& [name, hash] : files) {
    if (fs::exists(folder / name) && hash_of_code(folder / name) != hash)
      throw InputError(folder / name, 0, "it has been edited, and a new profile would replace it; rename it first");
  }
  return files;
}

/// As LaunchSaver names them: a hash of 16 digits, a dash and a size.
bool is_stored_file(const fs::path& file) {
  const std::string stem = file.stem();
  return stem.find('-') == 16 && stem.find_first_not_of("0123456789abcdef-") == std::string::npos;
}

}  // namespace

OutputFolder::OutputFolder(const fs::path& folder)
    : folder_(folder), earlier_(files_to_replace(folder)), staging_(folder) {}

void OutputFolder::publish(Profile& profile) const {
  if (!earlier_.empty() && profile.timed.empty()) {
    profile.notes.push_back(fmt::format("No launch was saved, so {} keeps its earlier profile.", folder_.string()));
    return;
  }
  const InterruptsHeld held;
  // An edit made while the program ran keeps its file.
  for (const auto& [name, hash] : earlier_) {
    if (fs::exists(folder_ / name) && hash_of_code(folder_ / name) == hash) fs::remove(folder_ / name);
  }
  // Other launch files may be the user's copies, which still need the earlier data.
  const bool drops_earlier = !earlier_.empty() && launch_files_in(folder_).empty();
  std::error_code absent;
  for (const char* store : kStores) {
    for (const auto& entry : fs::directory_iterator(folder_ / store, absent)) {
      if (drops_earlier && is_stored_file(entry.path())) fs::remove(entry.path());
    }
    if (drops_earlier) fs::remove(folder_ / store, absent);  // Only if it is empty.
    for (const auto& process : fs::directory_iterator(staging())) {
      for (const auto& entry : fs::directory_iterator(process.path() / store, absent)) {
        if (!is_stored_file(entry.path())) continue;
        fs::create_directories(folder_ / store);
        fs::rename(entry.path(), folder_ / store / entry.path().filename());
      }
    }
  }

  WrittenFiles files;
  std::map<std::string, std::string> names;
  for (TimedLaunch& launch : profile.timed) {
    if (launch.launch_file.empty()) continue;
    std::string& name = names[launch.launch_file];
    if (name.empty()) {
      const fs::path staged = staging() / launch.launch_file;
      name = staged.filename();
      for (int copy = 2; fs::exists(folder_ / name); ++copy)
        name = fmt::format("{}-{}.toml", staged.stem().string(), copy);
      fs::rename(staged, folder_ / name);
      files[name] = hash_of_code(folder_ / name);
    }
    launch.launch_file = name;
  }
  write_file(folder_ / kProfileFile, profile_json(profile, files));
}

}  // namespace cdnasim::profiling
