#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cdnasim {

struct ProcessOutput {
  int status = 0;  ///< The exit status, or 128 plus the signal that ended the process.
  std::string out;
  std::string err;
  long peak_kib = 0;  ///< Peak resident memory.
};

/// Runs a program to its end, with no shell and no standard input. Throws InputError if it cannot be started.
ProcessOutput run_process(const std::vector<std::string>& command);

/// For exec. It points into `words`.
std::vector<char*> null_terminated(const std::vector<std::string>& words);

/// Searches $PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

}  // namespace cdnasim
