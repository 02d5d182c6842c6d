// LLVM trusts its input: it can abort, crash or expand a macro without end. Such work runs in a forked copy of this
// process, where it has limits and can fail alone.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace cdnasim::load {

struct IsolatedJob {
  std::string file;      ///< Named in messages.
  std::string activity;  ///< "assembling"
  std::string advice;    ///< Follows a message about time or memory.
  double cpu_seconds = 0;
  std::size_t memory_bytes = 0;
};

/// Returns what `work` returns, and throws InputError for whatever else ends it. Nothing else that `work` changes
/// is seen by the caller.
std::string run_isolated(const IsolatedJob& job, const std::function<std::string()>& work);

/// Inside isolated work: makes run_isolated throw InputError with this message.
[[noreturn]] void fail_isolated(std::string_view message);

/// Inside isolated work: how to find the line to blame for a crash or a limit. A signal handler calls it.
void blame_line_with(int (*current_line)());

}  // namespace cdnasim::load
