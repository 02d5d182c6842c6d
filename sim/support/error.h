#pragma once

#include <stdexcept>
#include <string>

namespace cdnasim {

/// The user's input or usage is wrong. Programs exit with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  /// Reads "file:line: cause", or "file: cause" when `line` is 0.
  InputError(const std::string& file, long line, const std::string& cause)
      : std::runtime_error(file + (line > 0 ? ":" + std::to_string(line) : "") + ": " + cause) {}
};

/// The kernel could not finish: a bad address, a deadlock, an endless loop, a failed assert or an unsupported
/// instruction. Programs exit with status 3.
class KernelFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  std::string device_output;      ///< What the kernel had printed by then.
  bool assertion_failed = false;  ///< The message then holds the assertion's text and line.
};

/// A progress callback asked for the work to stop.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace cdnasim
