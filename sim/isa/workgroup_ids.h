// The usual ways in which a kernel turns its workgroup id into the tile that it works on.
#pragma once

#include <algorithm>
#include <cstdint>

namespace cdnasim {

/// Gives each XCD one run of ids.
constexpr std::int64_t contiguous_id(std::int64_t id, std::int64_t workgroups, int xcds) {
  const std::int64_t xcd = id % xcds;
  return xcd * (workgroups / xcds) + std::min(xcd, workgroups % xcds) + id / xcds;
}

/// Gives each XCD runs of `chunk` ids in turn.
constexpr std::int64_t chunked_id(std::int64_t id, std::int64_t workgroups, int xcds, std::int64_t chunk) {
  const std::int64_t block = xcds * chunk;
  if (id >= workgroups / block * block) return id;
  return id / block * block + id % xcds * chunk + id / xcds % chunk;
}

/// Walks down bands of `group` rows, and returns the tile's number, row by row.
constexpr std::int64_t grouped_id(std::int64_t id, std::int64_t group, std::int64_t rows, std::int64_t columns) {
  const std::int64_t first_row = id / columns / group * group;
  const std::int64_t height = std::min(group, rows - first_row);
  const std::int64_t in_band = id - first_row * columns;
  return (first_row + in_band % height) * columns + in_band / height;
}

/// The most columns, up to the square root, that leave no row short.
constexpr std::int64_t squarest_columns(std::int64_t workgroups) {
  std::int64_t best = 1;
  for (std::int64_t columns = 2; columns * columns <= workgroups; ++columns) {
    if (workgroups % columns == 0) best = columns;
  }
  return best;
}

}  // namespace cdnasim
