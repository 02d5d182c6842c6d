// Starts a program so that it loads the stand-in for the HIP runtime, and leaves no process of it behind.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace cdnasim::profiling {

/// Holds libamdhip64.so. Throws InputError if this installation lacks it.
std::filesystem::path stand_in_folder();

class ProgramProcess {
 public:
  /// The program keeps the standard streams and the terminal, unless a file is given for them. Throws InputError.
  ProgramProcess(const std::vector<std::string>& command, const std::string& session_folder,
                 const std::filesystem::path& streams);
  ProgramProcess(const ProgramProcess&) = delete;
  ProgramProcess& operator=(const ProgramProcess&) = delete;
  ~ProgramProcess() { stop_all(); }

  /// Its wait status, if it ends within a moment.
  std::optional<int> wait_briefly();

  /// Asks all of the session's processes to end, and then kills them. Returns how many there were.
  int stop_all();

 private:
  std::vector<pid_t> processes() const;

  std::string marker_;  ///< What the environment of each holds.
  pid_t child_ = 0;
  std::optional<int> status_;
};

}  // namespace cdnasim::profiling
