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
constexpr int kInterleavedRows = 32;
constexpr int kLargestInterleave = 8;
constexpr std::int64_t kMostTiles = 65536;  // The kernel divides tile numbers by multiplying.
constexpr int kLdsBytes = 160 * 1024;
constexpr std::int64_t kLargestMatrixBytes = std::int64_t{1} << 31;

TileLayout layout_of(const LoopShape& shape, Side side, int start) {
  TileLayout layout{.start = start};
  if (shape.k_contiguous(side)) return layout;
  layout.row_bytes = shape.element_bytes() * shape.extent(side);
  if (shape.read_kind(side) == ReadKind::AcrossK) {
    if (shape.waves[side] > 1 && shape.mfma_edge == 16)
      layout.swizzled_span = shape.mfma_edge * shape.group(side) * shape.element_bytes();
    if (shape.emulated()) layout.swizzle_bit = 2;
  } else if (std::has_single_bit(static_cast<unsigned>(layout.row_bytes))) {
    layout.pad = kPad;
    layout.interleave = std::min(kLargestInterleave, shape.loads(side));
  } else if (layout.row_bytes % 128 == 0 && shape.waves[side] > 1) {
    layout.swizzled_span = 32;
  }
  return layout;
}

}  // namespace

int TileLayout::row_of(int k) const {
  return k / kInterleavedRows * kInterleavedRows + kInterleavedRows / interleave * (k % interleave) +
         k % kInterleavedRows / interleave;
}

KernelPlan::KernelPlan(const LoopShape& shape, const GemmShape& product)
    : registers_(shape), shape_(shape), product_(product) {
  for (const Side side : kSides) {
    layouts_[side] = layout_of(shape, side, buffer_bytes_);
    buffer_bytes_ += layouts_[side].padded(shape.tile_bytes(side));
  }
  if (lds_bytes() > kLdsBytes) {
    throw InputError(fmt::format("{} takes {} bytes of LDS; {} has {}", shape.text(), lds_bytes(),
                                 name_of(kScheduleTarget), kLdsBytes));
  }
  if (registers_.vgprs() > kFirstAgpr) {
    throw InputError(fmt::format("{} takes {} VGPRs; a wave has {}", shape.text(), registers_.vgprs(), kFirstAgpr));
  }
  const GemmShape& tile = shape.tile;
  if (product.m % tile.m != 0 || product.n % tile.n != 0 || product.k % tile.k != 0 || product.k < 3 * tile.k) {
    throw InputError(fmt::format("--gemm {}: each size must be a multiple of the tile {}, and K at least {}",
                                 product.text(), tile.text(), 3 * tile.k));
  }
  if (product.m / tile.m * (product.n / tile.n) > kMostTiles)
    throw InputError(fmt::format("--gemm {}: more than {} tiles are not supported", product.text(), kMostTiles));
  if (std::max({matrix_bytes(kSideA), matrix_bytes(kSideB), shape.result_bytes() * product.m * product.n}) >=
      kLargestMatrixBytes) {
    throw InputError(fmt::format("--gemm {}: each matrix must be smaller than 2 GiB", product.text()));
  }
}

std::int64_t KernelPlan::matrix_bytes(Side side) const {
  return shape_.element_bytes() * product_.k * (side == kSideA ? product_.m : product_.n);
}

std::int64_t KernelPlan::stride(Side side) const {
  return shape_.k_contiguous(side) ? shape_.element_bytes() * product_.k : matrix_bytes(side) / product_.k;
}

int KernelPlan::first_row(Side side, int tile) const {
  const int width = shape_.group(side);
  return tile / width * width * shape_.mfma_edge * shape_.waves[side] + tile % width;
}

int KernelPlan::read_offset(Side side, int read) const {
  const int fragment = read / shape_.reads_per_group(side) * shape_.group(side);
  const int part = read % shape_.reads_per_group(side);
  const int row = first_row(side, fragment % shape_.tiles(side));
  const int first_k = fragment / shape_.tiles(side) * shape_.mfma_depth;
  const int bytes = shape_.element_bytes();
  if (shape_.k_contiguous(side))
    return (row * shape_.depth() + 8 * first_k) * bytes + part * (shape_.mfma_edge == 16 ? 8 * 64 : 16);
  // Both operands must give a lane the same values of k. Two wide reads along K give it two runs of four.
  int k = shape_.read_kind(side) == ReadKind::Transposed ? 4 * part : part;
  if (shape_.emulated() && shape_.mfma_edge == 16) k = part / 4 * 16 + part % 4;
  const TileLayout& layout = layouts_[side];
  return layout.padded(layout.row_of(first_k + k) * layout.row_bytes + bytes * row);
}

}  // namespace cdnasim
