// The launches of planted.hip, and how well the advice about each holds.
#pragma once

#include <string>
#include <vector>

namespace cdnasim::testing {

struct Verdict {
  std::string kernel, planted;
  std::string first;  ///< The kind of the first finding, before pricing.
  std::string first_priced;
  double time_us = 0;
  double estimate_us = 0, cost_us = 0;  ///< Of all findings of the planted kind.
  double gain_us = 0;                   ///< Of the mended kernel.
  bool still_found = false;             ///< In the mended kernel.
};

/// On `eighths` of the GPU and of its memory: 1, 2, 4 or 8. Only kernels whose name has `part`.
std::vector<Verdict> judge_planted(const std::string& gpu, int eighths, const std::string& part = "");

}  // namespace cdnasim::testing
