// Linked into cdnasim-llvm for fuzzing. The loader would take a sanitizer's ending of that program for a refusal.
#include <csignal>

#include <unistd.h>

#include "sim/support/text.h"

/// Aborts the fuzzer, which is waiting for this task and so saves its input. Running out of memory is a refusal.
// NOLINTNEXTLINE(readability-identifier-naming): the sanitizers' name.
extern "C" void __sanitizer_report_error_summary(const char* summary) {
  if (cdnasim::contains(summary, "out-of-memory") || cdnasim::contains(summary, "allocation-size-too-big")) return;
  kill(getppid(), SIGABRT);
}
