// Writes a script's launches into a folder, as `cdnasim profile --output` does.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "sim/tools/profile/launch_saver.h"
#include "sim/tools/profile/output_folder.h"
#include "ui/python/mirrored_gpu.h"

namespace cdnasim::python {

class Recorder {
 public:
  Recorder(const std::filesystem::path& folder, const std::string& gpu, const std::vector<std::string>& settings);

  /// Saves a launch of a code object before it runs. Launches with one `identity` share a file if they do the same
  /// work. Returns the name that `add` takes, which is empty for a launch that is too large.
  std::string save(const std::string& identity, const Job& job, const HostArguments& arguments,
                   const HostPointers& pointers, const EngineOptions& engine);

  /// A launch that has faulted has no `result`, and one that was not checked no `check`.
  void add(const Job& job, const Result* result, const CheckReport* check, const std::string& launch_file);

  /// Returns the notes for the user.
  std::vector<std::string> publish(const std::vector<std::string>& command, int exit_status);

 private:
  std::vector<ProfiledFinding> add_check(const Job& job, const CheckReport& check);

  profiling::OutputFolder folder_;
  MirroredGpu device_;
  profiling::LaunchSaver saver_;
  std::map<std::string, ModuleId> modules_;  ///< By file.
  std::map<std::pair<std::string, std::size_t>, std::string> files_;
  std::set<std::tuple<std::string, std::string, std::vector<int>>> found_;  ///< Kernel, kind and lines.
  Profile profile_;
};

}  // namespace cdnasim::python
