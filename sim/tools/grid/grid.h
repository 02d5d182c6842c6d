// What the order of a GEMM's tiles does to the caches and to its time.
#pragma once

#include <string>
#include <vector>

#include "sim/analysis/time_change.h"
#include "sim/engine/options.h"
#include "sim/tools/grid/gemm_shape.h"
#include "sim/tools/grid/tile_order.h"

namespace cdnasim {

struct GridRequest {
  GemmShape gemm;
  GemmShape tile;
  std::string dtype = "bf16";
  TileOrder order;
  bool full = false;  ///< Touch every row, however large the problem.
  int threads = 0;
  ProgressCallback progress;
};

struct GridReport : LaunchTime {
  TileOrder order;
  TileGrid grid;
  int workgroups_per_cu = 0;
  int row_stride = 1;  ///< Above 1, one in this many rows was simulated and the counts are extrapolated.

  /// For each tile, row by row: the XCD that computes its first step.
  std::vector<std::uint8_t> tile_xcds;

  std::vector<XcdStats> xcds;
  HitCounts l2_reads;
  HitCounts llc_reads;
  std::int64_t hbm_read_bytes = 0;
  int idle_cus = 0;       ///< In the last round of workgroups.
  double idle_share = 0;  ///< Of all CU time.

  double tflops = 0;
  std::vector<std::string> assumptions;
};

/// Throws InputError for an impossible shape, or a mapping that skips or repeats a tile.
GridReport run_grid(const Machine& machine, const GridRequest& request);

/// Tries remaps and row groups, with Stream-K as the request has it. The fastest comes first.
std::vector<GridReport> search_grid(const Machine& machine, const GridRequest& request);

}  // namespace cdnasim
