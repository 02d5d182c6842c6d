#pragma once

#include <string>

#include "sim/run/run.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {

/// Runs assembly text as `request` says, and records CU 0.
inline Result run_snippet(const std::string& code, Request request = {}) {
  const ScratchFolder folder;
  request.input = folder.write("snippet.s", code);
  RunOptions options;
  options.engine.record.cus = {{0, 0}};
  return simulate(prepare(request), options);
}

}  // namespace cdnasim::testing
