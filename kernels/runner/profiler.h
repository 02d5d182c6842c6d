// Runs a command under rocprofv3.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cdnasim::runner {

/// The counters that `validate` judges.
std::vector<std::string> default_counters();

/// As few passes as the counter registers of each hardware block allow. Throws InputError for a malformed name.
std::vector<std::vector<std::string>> counter_passes(const std::vector<std::string>& counters);

class Profiler {
 public:
  /// Throws InputError if rocprofv3 is not installed.
  Profiler();

  /// Leaves rocprofv3's files in `folder`, in one subfolder for each pass.
  void collect_counters(const std::vector<std::string>& command, const std::vector<std::string>& counters,
                        const std::filesystem::path& folder) const;

  /// Leaves the decoded trace of the kernel's dispatch as `folder`. False if no wave was traced.
  bool collect_thread_trace(const std::vector<std::string>& command, const std::filesystem::path& folder) const;

 private:
  void run(std::vector<std::string> options, const std::vector<std::string>& command) const;

  std::string program_;
};

}  // namespace cdnasim::runner
