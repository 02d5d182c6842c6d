// How a profiled program and cdnasim talk: through a temporary folder, so that the program may start others, close its
// files or crash.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "sim/tools/profile/profile.h"

namespace cdnasim::profiling {

/// Names the folder, in the program's environment.
inline constexpr const char* kSessionVariable = "CDNASIM_SESSION";

struct Session {
  std::string folder;  ///< Empty if the program was not started by cdnasim.
  ProfileOptions options;
  std::string staging;  ///< Where launches are saved, if they are.
  int owner = 0;        ///< The process of cdnasim.
};

void write_session(const Session& session);

/// That of the environment. Throws InputError.
Session current_session();

struct JournalEntry {
  enum class Kind : std::uint8_t { Gpu, Timed, Repeated, Untimed, Checked, Note, Output, BadInput, KernelFault };

  Kind kind = Kind::Note;
  int process = 0;
  std::int64_t number = 0;  ///< Of the process's launch that was timed, repeated or checked.
  std::string text;         ///< Of a timed launch, its saved trace if it has one. Of a check, what it left out.
  TimedLaunch launch;
};

/// Throws InputError.
void append(const Session& session, JournalEntry entry);

class JournalReader {
 public:
  explicit JournalReader(const Session& session);

  /// The entries that have been completed since the last call.
  std::vector<JournalEntry> take();

 private:
  std::filesystem::path file_;
  std::uint64_t position_ = 0;
};

}  // namespace cdnasim::profiling
