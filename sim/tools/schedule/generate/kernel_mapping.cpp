// The scalar code that gives a workgroup its tile, as TileMapping says.
#include <algorithm>
#include <bit>

#include "sim/tools/schedule/generate/kernel_writer.h"

namespace cdnasim {
namespace {

using namespace kernel_registers;

/// StaggerUStride: the least distance along K between two starts.
constexpr int kStaggerBytes = 256;

/// s`quotient` and s`value` = s`value` divided by `divisor`, and what remains.
void write_division(Assembly& out, int quotient, int value, std::int64_t divisor) {
  if (divisor == 1) {
    out("s_mov_b32 s{}, s{}", quotient, value);
  } else {
    out("s_mul_hi_u32 s{}, s{}, {}", quotient, value, ((std::int64_t{1} << 32) + divisor - 1) / divisor);
  }
  out("s_mul_i32 s{}, s{}, {}", kScalarTemporary, quotient, divisor);
  out("s_sub_u32 s{0}, s{0}, s{1}", value, kScalarTemporary);
}

/// s`target` = s`factor` * `times` + s`addend`
void write_sum(Assembly& out, int target, int factor, std::int64_t times, int addend) {
  out("s_mul_i32 s{}, s{}, {}", kScalarTemporary, factor, times);
  out("s_add_u32 s{}, s{}, s{}", target, kScalarTemporary, addend);
}

/// The largest divisor of `number` up to `limit`, so that no run or band is short.
std::int64_t divisor_of(std::int64_t number, std::int64_t limit) {
  limit = std::clamp<std::int64_t>(limit, 1, number);
  while (number % limit != 0) --limit;
  return limit;
}

}  // namespace

void write_mapping(Assembly& out, const KernelPlan& plan, const Expansion& expansion) {
  constexpr int kRow = kWorkgroupId, kColumn = kWorkgroupId + 1, kPart = kScalarTemporary + 1;
  const LoopShape& shape = plan.shape();
  const std::int64_t rows = plan.product().m / shape.tile.m;
  const std::int64_t columns = plan.product().n / shape.tile.n;
  const std::int64_t runs = divisor_of(rows * columns, expansion.mapping.wgm_xcc);
  const std::int64_t band = divisor_of(columns, expansion.mapping.wgm);
  out("; The workgroup's tile: {} runs of workgroups, which walk across bands of {} columns.", runs, band);
  write_sum(out, kColumn, kColumn, rows, kRow);
  out("s_mul_i32 s{0}, s{0}, {1}", kColumn, expansion.every);
  write_division(out, kPart, kColumn, runs);
  write_sum(out, kColumn, kColumn, rows * columns / runs, kPart);
  write_division(out, kRow, kColumn, band);
  write_division(out, kPart, kRow, rows);
  write_sum(out, kColumn, kPart, band, kColumn);

  const std::int64_t k_tiles = plan.product().k / shape.tile.k;
  const int apart = std::max(1, kStaggerBytes / (shape.depth() * shape.element_bytes()));
  const auto starts = static_cast<std::uint64_t>(std::min(expansion.mapping.stagger, k_tiles / apart));
  std::int64_t mask = static_cast<std::int64_t>(std::bit_floor(std::max<std::uint64_t>(starts, 1))) - 1;
  while (mask > 0 && mask * apart + 2 >= k_tiles)
    mask /= 2;  // The prologue's increment must not be the one that wraps.
  out("s_and_b32 s{}, s{}, {}", kFirstTile, kRow, mask);
  out("s_mul_i32 s{0}, s{0}, {1}", kFirstTile, apart);
  const std::int64_t counted = expansion.loop_only > 0 ? expansion.loop_only + 2 : k_tiles;
  out("s_mov_b32 s{}, {}", kLoopCounter, counted);
  out("s_add_u32 s{}, s{}, {}", kWrapIteration, kFirstTile, 2 + counted - k_tiles);
}

}  // namespace cdnasim
