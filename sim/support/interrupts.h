// Ctrl-C, termination and a lost terminal end the program at once, with no temporary file or child left behind.
#pragma once

#include <filesystem>
#include <mutex>
#include <set>

#include <sys/types.h>

namespace cdnasim {

/// For a program's main. The program still dies of the signal, so that a calling shell stops too.
void end_cleanly_on_signals();

/// While one exists, an interrupt is only noted, so that the program can report what it has.
class InterruptDeferred {
 public:
  InterruptDeferred();
  InterruptDeferred(const InterruptDeferred&) = delete;
  InterruptDeferred& operator=(const InterruptDeferred&) = delete;

  /// Lets a noted interrupt strike.
  ~InterruptDeferred();

  static bool noted();
};

/// What an interrupt must take away.
struct Leftovers {
  bool watched = false;  ///< end_cleanly_on_signals has been called.
  std::set<std::filesystem::path> folders;
  std::set<pid_t> process_groups;
};

/// An interrupt waits while one of these exists. Once one has struck, the constructor never returns.
class InterruptsHeld {
 public:
  InterruptsHeld();

  Leftovers& leftovers;

 private:
  std::unique_lock<std::recursive_mutex> lock_;
};

}  // namespace cdnasim
