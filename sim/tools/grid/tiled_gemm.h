// A tiled GEMM, and what a good kernel for it asks of a machine.
#pragma once

#include <cstdint>
#include <string_view>

#include "model/core/occupancy.h"
#include "model/machine/machine.h"
#include "sim/tools/grid/gemm_shape.h"

namespace cdnasim {

/// The instruction that stands for all of a step's MFMAs on one SIMD.
inline constexpr std::string_view kStepMfma = "v_mfma_f32_4x4x4_16b_f16 a[0:3], v[0:1], v[2:3], a[0:3]";

struct TiledGemm {
  GemmShape problem;
  GemmShape tile;
  int input_bits = 16;

  /// Only one in this many rows of A, B and C is touched, on a machine that stream_machine has shrunk to match.
  int row_stride = 1;

  std::int64_t step_bytes() const { return (tile.m + tile.n) * tile.k * input_bits / 8; }
};

/// The bits of "bf16", "fp8" and so on. Throws InputError.
int bits_of_dtype(std::string_view dtype);

/// What a workgroup of such a kernel takes: four waves, its accumulators, and two steps in LDS where they fit.
/// Throws InputError if no CU can hold the tile.
WorkgroupResources tile_resources(const Machine& machine, const TiledGemm& gemm);

/// The machine on which the stream stands for the real kernel: one MFMA takes as long as a step's, and caches and
/// bandwidths are smaller by the row stride.
Machine stream_machine(Machine machine, const TiledGemm& gemm);

}  // namespace cdnasim
