#pragma once

#include <algorithm>
#include <string>

#include "sim/run/run.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {

/// A job for assembly with no descriptor, in a file named loop.s.
inline Job snippet(const std::string& code, Request request = {}) {
  const ScratchFolder folder;
  request.input = folder.write("loop.s", code);
  return prepare(request);
}

inline Dimensions waves(std::uint32_t count) { return {64 * count, 1, 1}; }

inline std::string times(int count, const std::string& lines) {
  std::string text;
  for (int i = 0; i < count; ++i) text += lines;
  return text;
}

/// Null if there is none.
inline const Finding* finding_of(const Result& result, const std::string& kind) {
  const auto found = std::ranges::find(result.findings, kind, &Finding::kind);
  return found != result.findings.end() ? &*found : nullptr;
}

}  // namespace cdnasim::testing
