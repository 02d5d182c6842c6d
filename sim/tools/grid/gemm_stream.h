// The memory traffic of a tiled GEMM, with no kernel: A and B are contiguous along K, and each workgroup loads its
// next step while it multiplies the last.
#pragma once

#include <memory>
#include <vector>

#include "sim/isa/wave_source.h"
#include "sim/tools/grid/tile_order.h"
#include "sim/tools/grid/tiled_gemm.h"

namespace cdnasim {

/// `work` must outlive the source.
std::unique_ptr<WaveSource> make_gemm_stream(const Machine& machine, const TiledGemm& gemm,
                                             const std::vector<std::vector<TileWork>>& work);

}  // namespace cdnasim
