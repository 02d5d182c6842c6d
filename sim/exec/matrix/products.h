// The multiply-add loops of the matrix instructions, over tiles of 4 rows by 16 columns.
#pragma once

#include <cstdint>
#include <span>

#include "sim/exec/matrix/factors.h"
#include "sim/support/vectorized.h"

namespace cdnasim {

inline constexpr int kTileRows = 4;
inline constexpr int kTileColumns = 16;

/// Where a tile's first row of A, first column of B and first result lie.
struct Tile {
  std::uint16_t a;
  std::uint16_t b;
  std::uint16_t result;
};

/// Where one step along the depth lies in A and in B.
struct Depth {
  std::uint16_t a;
  std::uint16_t b;
};

/// Sets each tile of `sums` to the sum of the products over `depths`.
CDNASIM_DECLARED_VECTORIZED void multiply(const Items& a, const Items& b, std::span<const Tile> tiles,
                                          std::span<const Depth> depths, Items& sums);

/// As `multiply`, and adds each sum to the float of `addend` at its position. `result` may be `addend`. `exact` says
/// that a float holds every product, as it does unless a factor has the range of a float.
CDNASIM_DECLARED_VECTORIZED void multiply_add(const Items& a, const Items& b, std::span<const Tile> tiles,
                                              std::span<const Depth> depths, bool exact, const Lanes* addend,
                                              Lanes* result);

/// As `multiply`, for an A that stores two of every four steps. `indices` has, in two bits for each of a lane's items,
/// which of the four it is.
CDNASIM_DECLARED_VECTORIZED void multiply_sparse(const Items& a, const Items& b, const Lanes& indices,
                                                 std::span<const Tile> tiles, std::span<const Depth> depths,
                                                 Items& sums);

/// As `multiply`, with each run of 32 steps scaled by two powers of two. Those of run r start at lane `rows` * r.
CDNASIM_DECLARED_VECTORIZED void multiply_scaled(const Items& a, const Items& b, const Lanes& a_scales,
                                                 const Lanes& b_scales, int rows, std::span<const Tile> tiles,
                                                 std::span<const Depth> depths, Items& sums);

}  // namespace cdnasim
