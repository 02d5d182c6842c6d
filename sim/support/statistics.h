#pragma once

#include <algorithm>
#include <vector>

namespace cdnasim {

/// Of at least one value; midway between the middle two of an even number.
inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace cdnasim
