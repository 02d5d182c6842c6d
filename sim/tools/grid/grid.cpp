#include "sim/tools/grid/grid.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "sim/result/noise.h"
#include "sim/sampling/time_launch.h"
#include "sim/support/error.h"
#include "sim/support/text.h"
#include "sim/tools/grid/gemm_stream.h"

namespace cdnasim {
namespace {

constexpr std::int64_t kMostTiles = 1 << 20;
constexpr std::int64_t kMostSteps = 50'000'000;
constexpr std::int64_t kLinesWithoutSampling = 20'000'000;
constexpr int kLargestRowStride = 16;
constexpr int kFewestRowsPerTile = 8;

TileGrid grid_of(const Machine& machine, const TiledGemm& gemm) {
  const int workgroups_per_cu = occupancy(machine, tile_resources(machine, gemm)).workgroups_per_cu;
  const TileGrid grid{.rows = divide_up(gemm.problem.m, gemm.tile.m),
                      .columns = divide_up(gemm.problem.n, gemm.tile.n),
                      .steps = divide_up(gemm.problem.k, gemm.tile.k),
                      .resident = std::max(workgroups_per_cu, 1) * machine.cus(),
                      .xcds = machine.device.xcds};
  if (grid.tiles() > kMostTiles || grid.tiles() * grid.steps > kMostSteps) {
    throw InputError(
        fmt::format("--gemm {} in tiles of {} is {} tiles of {} steps; the limits are {} tiles and {} steps in all",
                    gemm.problem.text(), gemm.tile.text(), with_commas(grid.tiles()), with_commas(grid.steps),
                    with_commas(kMostTiles), with_commas(kMostSteps)));
  }
  return grid;
}

/// Every stride-th row falls evenly on the cache sets, so this samples sets. It must divide each tile alike.
int choose_row_stride(const TiledGemm& gemm, const TileGrid& grid, std::int64_t affordable_lines) {
  const std::int64_t lines = grid.tiles() * grid.steps * gemm.step_bytes() / kLineBytes;
  const auto allows = [&](std::int64_t rows, int stride) {
    return rows % stride == 0 && rows / stride >= kFewestRowsPerTile;
  };
  int stride = 1;
  while (stride < kLargestRowStride && lines / stride > affordable_lines && allows(gemm.tile.m, 2 * stride) &&
         allows(gemm.tile.n, 2 * stride)) {
    stride *= 2;
  }
  return stride;
}

void scale(HitCounts& counts, int factor) { counts = {counts.hits * factor, counts.misses * factor}; }

void add_caches(const Result& result, GridReport& report) {
  const int stride = report.row_stride;
  report.xcds = result.xcd_stats;
  for (XcdStats& xcd : report.xcds) {
    for (HitCounts* counts : {&xcd.l1_reads, &xcd.l2_reads, &xcd.l2}) scale(*counts, stride);
    for (HitCounts& channel : xcd.l2_channels) scale(channel, stride);
    xcd.fabric_read_bytes *= stride;
    xcd.fabric_write_bytes *= stride;
    report.l2_reads += xcd.l2_reads;
  }
  scale(report.llc_reads = result.llc_reads, stride);
  report.hbm_read_bytes = result.hbm_read_bytes * stride;
}

void add_placement(const Machine& machine, const std::vector<std::vector<TileWork>>& work, const Result& result,
                   GridReport& report) {
  const TileGrid& grid = report.grid;
  report.workgroups_per_cu = result.occupancy.workgroups_per_cu;
  report.tile_xcds.resize(grid.tiles());
  for (std::size_t workgroup = 0; workgroup < work.size(); ++workgroup) {
    for (const TileWork& part : work[workgroup]) {
      if (part.first_step == 0) report.tile_xcds[part.row * grid.columns + part.column] = workgroup % grid.xcds;
    }
  }
  const std::int64_t last_round = (static_cast<std::int64_t>(work.size()) - 1) % grid.resident + 1;
  report.idle_cus = static_cast<int>(std::max<std::int64_t>(0, machine.cus() - last_round));
  report.idle_share = 1 - static_cast<double>(result.simd_active_cycles) /
                              static_cast<double>(result.cycles * machine.cus() * kSimdsPerCu);
}

GridReport run_order(const Machine& machine, const GridRequest& request, std::int64_t affordable_lines) {
  if (request.order.group < 1) throw InputError("--group must be at least 1");
  TiledGemm gemm{request.gemm, request.tile, bits_of_dtype(request.dtype)};
  GridReport report{.order = request.order, .grid = grid_of(machine, gemm)};
  report.row_stride = gemm.row_stride = request.full ? 1 : choose_row_stride(gemm, report.grid, affordable_lines);
  const auto work = assign_tiles(request.order, report.grid);

  const auto make_source = [&] { return make_gemm_stream(machine, gemm, work); };
  const Result result = time_launch(
      stream_machine(machine, gemm), *make_source(), make_source,
      {.threads = request.threads, .max_instructions = kNever, .allow_sampling = false, .progress = request.progress});
  add_caches(result, report);
  add_placement(machine, work, result, report);
  static_cast<LaunchTime&>(report) = launch_time(result);
  report.noise = timing_noise(result);
  report.tflops = 2 * static_cast<double>(request.gemm.m * request.gemm.n) * static_cast<double>(request.gemm.k) /
                  result.time_us / 1e6;
  report.assumptions.emplace_back(
      "An ideal kernel: A and B are contiguous along K, loads run two steps ahead, and only memory and the matrix "
      "units take time.");
  report.assumptions.emplace_back(
      "On hardware, L2 hit rates have mostly differed by 0 to 8 points, and once by 18; see docs/accuracy.md.");
  if (report.row_stride > 1) {
    report.assumptions.push_back(
        fmt::format("Sampled: 1 row in {0} ran, on 1 cache set in {0}; counts are extrapolated. --full runs every row.",
                    report.row_stride));
  }
  return report;
}

std::vector<TileOrder> candidate_orders(const TileGrid& grid, bool stream_k) {
  const std::int64_t per_xcd = grid.resident / grid.xcds;
  std::vector<TileOrder> orders;
  for (const std::int64_t group :
       std::set<std::int64_t>{1, std::min<std::int64_t>(2, grid.rows), std::min<std::int64_t>(4, grid.rows),
                              std::min<std::int64_t>(8, grid.rows)}) {
    orders.push_back({{}, group, stream_k});
    orders.push_back({{Remap::Kind::Contiguous}, group, stream_k});
    // With one round of workgroups a chunk of that size is the contiguous remap.
    if (!stream_k && grid.tiles() > grid.resident) orders.push_back({{Remap::Kind::Chunked, per_xcd}, group, stream_k});
  }
  return orders;
}

}  // namespace

GridReport run_grid(const Machine& machine, const GridRequest& request) {
  return run_order(machine, request, kLinesWithoutSampling);
}

std::vector<GridReport> search_grid(const Machine& machine, const GridRequest& request) {
  auto orders = candidate_orders(grid_of(machine, {request.gemm, request.tile, bits_of_dtype(request.dtype)}),
                                 request.order.stream_k);
  if (std::ranges::count(orders, request.order.text(), &TileOrder::text) == 0) orders.push_back(request.order);
  std::vector<GridReport> reports;
  GridRequest trial = request;
  trial.progress = [&](const Progress& progress) {
    return !request.progress ||
           request.progress(
               {.workgroups_done = reports.size() * progress.workgroups + progress.workgroups_done,
                .workgroups = orders.size() * progress.workgroups,
                .cycle = progress.cycle,
                .done = (static_cast<double>(reports.size()) + progress.done) / static_cast<double>(orders.size())});
  };
  for (const TileOrder& order : orders) {
    trial.order = order;
    reports.push_back(run_order(machine, trial, kLinesWithoutSampling / 4));
  }
  std::ranges::sort(reports, {},
                    [](const GridReport& report) { return std::tuple(report.time_us, report.order.text()); });
  return reports;
}

}  // namespace cdnasim
