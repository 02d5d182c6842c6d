#include "sim/tools/schedule/generate/kernel_plan.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "model/machine/basics.h"
#include "model/machine/target.h"
#include "sim/isa/instruction.h"
#include "sim/support/error.h"

namespace cdnasim {
namespace {

constexpr int kPad = 32;
constexpr int kLargestInterleave = 8;
constexpr int kLdsBytes = 160 * 1024;
constexpr std::int64_t kLargestMatrixBytes = std::int64_t{1} << 31;

TileLayout layout_of(const LoopShape& shape, Side side, int start) {
  TileLayout layout{.start = start};
  if (shape.k_contiguous(side)) return layout;
  layout.row_bytes = 2 * shape.extent(side);
  if (std::has_single_bit(static_cast<unsigned>(layout.row_bytes))) {
    layout.pad = kPad;
    layout.interleave = std::min(kLargestInterleave, shape.loads(side));
  } else {
    layout.swizzled = layout.row_bytes % 128 == 0 && shape.waves[side] > 1;
  }
  return layout;
}

}  // namespace

int TileLayout::row_of(int k) const {
  return k / kMfmaDepth * kMfmaDepth + kMfmaDepth / interleave * (k % interleave) + k % kMfmaDepth / interleave;
}

KernelPlan::KernelPlan(const LoopShape& shape, const GemmShape& product) : shape_(shape), product_(product) {
  for (const Side side : kSides) {
    layouts_[side] = layout_of(shape, side, buffer_bytes_);
    buffer_bytes_ += layouts_[side].padded(shape.tile_bytes(side));
  }
  if (lds_bytes() > kLdsBytes) {
    throw InputError(fmt::format("{} takes {} bytes of LDS; {} has {}", shape.text(), lds_bytes(),
                                 name_of(kScheduleTarget), kLdsBytes));
  }
  if (vgprs() > kFirstAgpr) {
    throw InputError(fmt::format("{} takes {} VGPRs; a wave has {}", shape.text(), vgprs(), kFirstAgpr));
  }
  const GemmShape& tile = shape.tile;
  if (product.m % tile.m != 0 || product.n % tile.n != 0 || product.k % tile.k != 0 || product.k < 3 * tile.k) {
    throw InputError(fmt::format("--gemm {}: each size must be a multiple of the tile {}, and K at least {}",
                                 product.text(), tile.text(), 3 * tile.k));
  }
  if (std::max({matrix_bytes(kSideA), matrix_bytes(kSideB), 2 * product.m * product.n}) >= kLargestMatrixBytes) {
    throw InputError(fmt::format("--gemm {}: each matrix must be smaller than 2 GiB", product.text()));
  }
}

std::int64_t KernelPlan::matrix_bytes(Side side) const {
  return 2 * product_.k * (side == kSideA ? product_.m : product_.n);
}

std::int64_t KernelPlan::stride(Side side) const {
  return shape_.k_contiguous(side) ? 2 * product_.k : matrix_bytes(side) / product_.k;
}

int KernelPlan::read_offset(Side side, int read) const {
  const Fragment fragment = shape_.fragment_of_read(side, read);
  const int first_row = fragment.tile * kMfmaEdge * shape_.waves[side];
  if (shape_.k_contiguous(side)) return first_row * 2 * shape_.depth() + fragment.step * 8 * 2 * kMfmaDepth;
  const TileLayout& layout = layouts_[side];
  return layout.padded(layout.row_of(fragment.step * kMfmaDepth + read % 2 * 4) * layout.row_bytes + 2 * first_row);
}

int KernelPlan::load_offset_register(Side side, int load) const {
  return kFirstLoadOffset + (side == kSideB ? shape_.loads(kSideA) : 0) + load;
}

int KernelPlan::first_fragment_register() const { return round_up(kFirstLoadOffset + shape_.loads(), 4); }

int KernelPlan::fragment_register(Side side, Fragment fragment) const {
  const int before = side == kSideB ? shape_.tiles(kSideA) * shape_.steps() : 0;
  return first_fragment_register() + 4 * (before + fragment.step * shape_.tiles(side) + fragment.tile);
}

int KernelPlan::end_of_fragments() const { return fragment_register(kSideB, {0, shape_.steps()}); }
int KernelPlan::agprs() const { return std::min(accumulator_registers(), kFirstAgpr); }
int KernelPlan::vgprs() const { return end_of_fragments() + accumulator_registers() - agprs(); }

std::pair<char, int> KernelPlan::accumulator(int tile_a, int tile_b) const {
  const int first = 4 * (tile_a + shape_.tiles(kSideA) * tile_b);
  if (first < agprs()) return {'a', first};
  return {'v', end_of_fragments() + first - agprs()};
}

}  // namespace cdnasim
