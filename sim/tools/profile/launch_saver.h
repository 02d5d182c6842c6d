// Turns a launch on a Gpu into a launch file, with its code and the data that it reaches.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sim/run/gpu.h"

namespace cdnasim::profiling {

class LaunchSaver {
 public:
  LaunchSaver(Gpu& gpu, std::filesystem::path folder) : gpu_(&gpu), folder_(std::move(folder)) {}

  /// Returns the file's name. `code` is the module's, and `uses` come from a run without values. Throws InputError,
  /// and LimitReached for a launch that is too large.
  std::string save(const KernelCall& call, std::string_view code, const std::vector<AllocationUse>& uses,
                   std::int64_t number);

  struct LimitReached {
    std::string cause;
  };

 private:
  class Draft;

  /// Gives the buffer a file that holds `bytes`, which is written only if there is none yet.
  void store(std::string_view bytes, BufferSpec& buffer);

  Gpu* gpu_;
  std::filesystem::path folder_;
  std::map<std::string, ElementType> stored_;  ///< By a file's name.
  std::map<ModuleId, std::filesystem::path> code_files_;
  std::uint64_t stored_bytes_ = 0;
  int launches_ = 0;
};

}  // namespace cdnasim::profiling
