#include "sim/exec/matrix/products.h"

#include <bit>
#include <cstring>
#include <limits>

#include "sim/exec/matrix/layout.h"
#include "sim/support/vectorized.h"

namespace cdnasim {
namespace {

using Eight = float __attribute__((vector_size(32), may_alias));

/// One row of a tile. It fills two AVX registers.
struct Row {
  Eight left{};
  Eight right{};

  /// Where a product is exact, fusing it with the sum changes nothing.
  template <bool kExact = false>
  [[gnu::always_inline]] void add(float a, const float* b) {
#ifdef __clang__
    if constexpr (kExact) {
#pragma clang fp contract(on)
      left = a * *reinterpret_cast<const Eight*>(b) + left;
      right = a * *reinterpret_cast<const Eight*>(b + 8) + right;
      return;
    }
#endif
    left += a * *reinterpret_cast<const Eight*>(b);
    right += a * *reinterpret_cast<const Eight*>(b + 8);
  }
  [[gnu::always_inline]] void store(float* out) const { std::memcpy(out, this, sizeof(*this)); }

  [[gnu::always_inline]] void store_with(const std::uint32_t* addend, std::uint32_t* out) const {
    reinterpret_cast<Eight*>(out)[0] = reinterpret_cast<const Eight*>(addend)[0] + left;
    reinterpret_cast<Eight*>(out)[1] = reinterpret_cast<const Eight*>(addend)[1] + right;
  }
};

constexpr int kScaleRun = 32;

double power_of_two(std::uint32_t e8m0) {
  return e8m0 == 255 ? std::numeric_limits<double>::quiet_NaN()
                     : std::bit_cast<double>(std::uint64_t{e8m0 + 1023 - 127} << 52);
}

using Rows = std::array<Row, kTileRows>;

template <bool kExact>
CDNASIM_INLINE Rows product(const Items& a, const Items& b, Tile tile, std::span<const Depth> depths) {
  Row first, second, third, fourth;
  const float* const columns = &a[tile.a];
  const float* const rows = &b[tile.b];
#pragma GCC unroll 4
  for (const Depth depth : depths) {
    first.add<kExact>(columns[depth.a], &rows[depth.b]);
    second.add<kExact>(columns[depth.a + std::size_t{1}], &rows[depth.b]);
    third.add<kExact>(columns[depth.a + std::size_t{2}], &rows[depth.b]);
    fourth.add<kExact>(columns[depth.a + std::size_t{3}], &rows[depth.b]);
  }
  return {first, second, third, fourth};
}

}  // namespace

CDNASIM_VECTORIZED void multiply(const Items& a, const Items& b, std::span<const Tile> tiles,
                                 std::span<const Depth> depths, Items& sums) {
  for (const Tile tile : tiles) {
    const Rows rows = product<false>(a, b, tile, depths);
#pragma GCC unroll 4
    for (int row = 0; row < kTileRows; ++row) rows[row].store(&sums[tile.result + row * kLanes]);
  }
}

CDNASIM_VECTORIZED void multiply_add(const Items& a, const Items& b, std::span<const Tile> tiles,
                                     std::span<const Depth> depths, bool exact, const Lanes* addend, Lanes* result) {
  for (const Tile tile : tiles) {
    const Rows rows = exact ? product<true>(a, b, tile, depths) : product<false>(a, b, tile, depths);
    const int item = tile.result / kLanes, lane = tile.result % kLanes;
#pragma GCC unroll 4
    for (int row = 0; row < kTileRows; ++row)
      rows[row].store_with(&addend[item + row][lane], &result[item + row][lane]);
  }
}

CDNASIM_VECTORIZED void multiply_sparse(const Items& a, const Items& b, const Lanes& indices,
                                        std::span<const Tile> tiles, std::span<const Depth> depths, Items& sums) {
  for (const Tile tile : tiles) {
    for (int row = 0; row < kTileRows; ++row) {
      Row sum;
      for (std::size_t stored = 0; stored < depths.size() / 2; ++stored) {
        const int at = tile.a + row + depths[stored].a;
        const std::uint32_t index = indices[at % kLanes] >> 2 * (at / kLanes) & 3;
        sum.add(a[at], &b[tile.b + depths[stored / 2 * 4 + index].b]);
      }
      sum.store(&sums[tile.result + row * kLanes]);
    }
  }
}

CDNASIM_VECTORIZED void multiply_scaled(const Items& a, const Items& b, const Lanes& a_scales, const Lanes& b_scales,
                                        int rows, std::span<const Tile> tiles, std::span<const Depth> depths,
                                        Items& sums) {
  std::array<double, kLanes> a_factors, b_factors;
  for (int lane = 0; lane < kLanes; ++lane) {
    a_factors[lane] = power_of_two(a_scales[lane]);
    b_factors[lane] = power_of_two(b_scales[lane]);
  }
  for (const Tile& tile : tiles) {
    std::array<std::array<double, kTileColumns>, kTileRows> total{};
    for (std::size_t run = 0; run < depths.size() / kScaleRun; ++run) {
      multiply(a, b, {&tile, 1}, depths.subspan(run * kScaleRun, kScaleRun), sums);
      for (int row = 0; row < kTileRows; ++row) {
        const double a_factor = a_factors[rows * run + tile.a + row];
        for (int column = 0; column < kTileColumns; ++column) {
          total[row][column] +=
              sums[tile.result + position(row, column)] * a_factor * b_factors[rows * run + tile.b + column];
        }
      }
    }
    for (int row = 0; row < kTileRows; ++row) {
      for (int column = 0; column < kTileColumns; ++column)
        sums[tile.result + position(row, column)] = static_cast<float>(total[row][column]);
    }
  }
}

}  // namespace cdnasim
