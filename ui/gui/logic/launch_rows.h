// A program's launches in order, with its loops folded.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace cdnasim::gui {

/// The launches at `first`, `first + period` and so on, `count` in all, which are the same.
struct LaunchRow {
  std::size_t first = 0;
  std::size_t period = 1;
  std::size_t count = 1;
  std::size_t place = 0;  ///< In its loop, whose `period` rows follow each other.

  std::size_t last() const { return first + (count - 1) * period; }
};

/// Equal numbers in `launches` stand for equal launches. Each launch is in exactly one row.
std::vector<LaunchRow> fold_launches(std::span<const std::size_t> launches);

}  // namespace cdnasim::gui
