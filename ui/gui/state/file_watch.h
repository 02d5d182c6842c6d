#pragma once

#include <filesystem>
#include <map>
#include <vector>

namespace cdnasim::gui {

/// Notices when files are written. It asks the file system, so it also follows editors that save through a new file.
class FileWatch {
 public:
  /// A file that was watched already keeps its stamp, so that a change made during a run is not missed.
  void watch(const std::vector<std::filesystem::path>& files) {
    std::map<std::filesystem::path, Stamp> stamps;
    for (const auto& file : files) stamps[file] = stamps_.contains(file) ? stamps_[file] : stamp_of(file);
    stamps_ = std::move(stamps);
  }

  /// A file that has changed, once for each change, or else an empty path. One that is gone counts when it is back.
  std::filesystem::path changed() {
    std::filesystem::path any;
    for (auto& [file, stamp] : stamps_) {
      const Stamp now = stamp_of(file);
      if (now == stamp || now == Stamp::min()) continue;
      stamp = now;
      any = file;
    }
    return any;
  }

 private:
  using Stamp = std::filesystem::file_time_type;

  static Stamp stamp_of(const std::filesystem::path& file) {
    std::error_code missing;
    return std::filesystem::is_regular_file(file, missing) ? std::filesystem::last_write_time(file, missing)
                                                           : Stamp::min();
  }

  std::map<std::filesystem::path, Stamp> stamps_;
};

}  // namespace cdnasim::gui
