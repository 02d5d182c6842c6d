// The folder of `profile --output`. Files are staged in it, and replace those of an earlier profile only at the end.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "sim/support/files.h"
#include "sim/tools/profile/profile.h"

namespace cdnasim::profiling {

/// Each launch file that a profile wrote, with a hash of its text.
using WrittenFiles = std::map<std::string, std::string>;

std::string profile_json(const Profile& profile, const WrittenFiles& files);
WrittenFiles read_written_files(const std::filesystem::path& file);

class OutputFolder {
 public:
  /// Throws InputError if publishing would destroy something that cdnasim did not write.
  explicit OutputFolder(const std::filesystem::path& folder);

  /// Each process saves into a subfolder with its number.
  const std::filesystem::path& staging() const { return staging_.path(); }

  /// The launch files of `profile` are named relative to the staging folder, and are renamed.
  void publish(Profile& profile) const;

 private:
  std::filesystem::path folder_;
  WrittenFiles earlier_;
  TemporaryFolder staging_;
};

}  // namespace cdnasim::profiling
