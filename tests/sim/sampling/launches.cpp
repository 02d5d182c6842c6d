#include "tests/sim/sampling/launches.h"

#include <cmath>
#include <set>

#include <fmt/core.h>

#include "sim/analysis/totals.h"

namespace cdnasim::testing {
namespace {

using Arguments = std::vector<std::string>;

constexpr std::uint32_t kMi = 1 << 20;
constexpr std::uint32_t kNone = ~0U;
constexpr std::uint32_t kSmallShare = 16;

const Arguments kSmallGpu{"device.xcds=2",         "device.cus_per_xcd=8",     "l2.channels=4",
                          "l2.dirty_bytes=250000", "llc.channels=8",           "llc.gb_per_s=360",
                          "hbm.peak_gb_per_s=290", "fabric.read_gb_per_s=240", "fabric.write_gb_per_s=240",
                          "power.budget_w=25"};

std::string floats(std::uint64_t count) { return fmt::format("buffer=f32,count={}", count); }
std::string halves(std::uint64_t count) { return fmt::format("buffer=f16,count={}", count); }
std::string random_words(std::uint64_t count) { return fmt::format("buffer=u32,count={},fill=random", count); }
std::string u32(std::uint64_t value) { return fmt::format("u32={}", value); }

Request warm(Request request) {
  request.what_ifs = {"warm-caches"};
  return request;
}

class Catalogue {
 public:
  Catalogue(GpuSize size, double length) : share_(size == GpuSize::Small ? kSmallShare : 1), length_(length) {}

  std::vector<LargeLaunch> all() {
    add_streams();
    add_tables();
    add_neighbours();
    add_scattered();
    add_compute();
    add_gemms();
    return std::move(launches_);
  }

 private:
  /// Of something that the whole GPU has `count` of; and the same for work.
  std::uint32_t part(std::uint64_t count) const { return count / share_; }
  std::uint64_t work(std::uint64_t count) const { return std::llround(part(count) * length_); }

  Request launch(const char* file, const char* kernel, Dimensions grid, Arguments arguments) const {
    return {.input = std::filesystem::path(PROJECT_FOLDER) / file,
            .settings = share_ > 1 ? kSmallGpu : Arguments(),
            .kernel = kernel,
            .grid = grid,
            .block = Dimensions{256, 1, 1},
            .arguments = std::move(arguments)};
  }

  Request own(const char* kernel, std::uint64_t workgroups, Arguments arguments) const {
    return launch("tests/sim/sampling/kernels.hip", kernel, {static_cast<std::uint32_t>(workgroups), 1, 1},
                  std::move(arguments));
  }

  void add(const char* name, Request request) { launches_.push_back({name, std::move(request)}); }

  Request rows(std::uint64_t count, std::uint32_t table, std::uint32_t shortest, std::uint32_t spread = 0,
               std::uint32_t heavy = 0) const {
    return own("rows", count,
               {floats(table), floats(256 * count), u32(table - 1), u32(shortest), u32(spread),
                u32(heavy > 0 ? count * 2 / 5 : kNone), u32(heavy)});
  }

  Request gemm(std::uint64_t m, std::uint64_t n, std::uint64_t k) const {
    const Dimensions grid{static_cast<std::uint32_t>(n / 128), static_cast<std::uint32_t>(m / 128), 1};
    return launch("kernels/gemm.hip", "gemm", grid, {halves(m * k), halves(n * k), halves(m * n), u32(n), u32(k)});
  }

  void add_streams() {
    const std::uint64_t blocks = work(240'000);
    add("copy", own("copy", blocks, {floats(1024 * blocks), floats(1024 * blocks)}));
    add("triad", own("triad", work(320'000), Arguments(3, floats(256 * work(320'000)))));
    add("persistent scaling in place",
        own("scale_in_strides", part(2048), {floats(4 * work(48 * kMi)), u32(work(48 * kMi))}));
    add("stream of 1 GiB, warm", warm(rows(work(60'000), part(512 * kMi), 4096)));
    const std::uint64_t count = work(24'000);
    add("softmax", own("softmax", count, {floats(4096 * count), floats(4096 * count), u32(4096)}));
  }

  void add_tables() {
    add("table in the Infinity Cache", rows(work(100'000), part(16 * kMi), 2048));
    add("table in L2", rows(work(100'000), share_ > 1 ? kMi / 8 : kMi / 2, 2048));
    add("table in the Infinity Cache, warm", warm(rows(work(60'000), part(32 * kMi), 4096)));
    add("ragged rows", rows(work(36'000), part(128 * kMi), 256, 12'000));
    add("one long row", rows(work(100'000), part(16 * kMi), 2048, 0, part(4'000'000)));
    const std::uint64_t blocks = work(56'000);
    add("a ragged row for each wave",
        own("wave_rows", blocks, {floats(part(64 * kMi)), floats(256 * blocks), u32(part(64 * kMi) - 1), u32(2000)}));
  }

  void add_neighbours() {
    const std::uint64_t width = share_ > 1 ? 2048 : 8192, blocks = work(320'000);
    add("2D stencil",
        own("stencil_2d", blocks, {floats(256 * blocks + 3 * width), floats(256 * blocks + 3 * width), u32(width)}));
    const std::uint64_t columns = part(2048), planes = std::llround(150 * length_),
                        cells = 256 * columns * (planes + 3);
    add("3D stencil", own("stencil_3d", columns, {floats(cells), floats(cells), u32(width / 8), u32(planes)}));
    const auto tiles = static_cast<std::uint64_t>(std::sqrt(work(110'000)));
    add("transpose",
        own("transpose", tiles * tiles, {floats(1024 * tiles * tiles), floats(1024 * tiles * tiles), u32(32 * tiles)}));
    const std::uint64_t rows = 256 * work(640);
    add("matrix times vector, by rows",
        own("matrix_vector", rows / 256, {floats(288 * rows), floats(256), floats(rows), u32(256)}));
  }

  void add_scattered() {
    const std::uint64_t tokens = work(240'000), blocks = work(100'000), sums = work(240'000);
    add("embedding",
        own("embedding", tokens,
            {random_words(tokens), floats(part(128 * kMi)), floats(1024 * tokens), u32(part(kMi / 8) - 1)}));
    add("gather",
        own("gather", blocks,
            {random_words(256 * blocks), floats(part(8 * kMi)), floats(256 * blocks), u32(part(8 * kMi) - 1)}));
    add("histogram", own("histogram", blocks, {random_words(256 * blocks), floats(part(kMi)), u32(part(kMi) - 1)}));
    const auto sum = [&](std::uint64_t first, std::uint64_t last) {
      return own("atomic_sum", sums, {floats(256 * sums), floats(32 * sums), u32(first), u32(last)});
    };
    add("sum on one atomic", sum(0, kNone));
    add("one atomic in the middle workgroups", sum(sums * 7 / 15, sums * 8 / 15));
  }

  void add_compute() {
    add("arithmetic", own("arithmetic", work(40'000), {floats(256 * work(40'000)), u32(800), u32(kNone), u32(0)}));
    const std::uint64_t count = work(160'000);
    add("arithmetic with one long workgroup",
        own("arithmetic", count, {floats(256 * count), u32(96), u32(count * 5 / 8), u32(count * share_ / 8)}));
    const std::uint64_t blocks = work(72'000), exchanges = work(48'000), queries = work(6144);
    add("bands of compute and memory",
        own("bands", blocks,
            {floats(part(256 * kMi)), floats(256 * blocks), u32(part(256 * kMi) - 1), u32(blocks / 5)}));
    add("conflicts in the middle workgroups",
        own("exchange", exchanges, {floats(256 * exchanges), u32(exchanges * 2 / 5), u32(exchanges / 2)}));
    add("causal attention", own("causal", queries, {floats(2048 * (queries + 64)), floats(1024 * queries), u32(64)}));
  }

  void add_gemms() {
    const std::uint64_t scale = share_ > 1 ? 1 : 4, m = 128 * std::llround(16 * length_) * (share_ > 1 ? 1 : 3);
    add("GEMM", gemm(m, 1024 * scale, 4096));
    add("GEMM, warm", warm(gemm(m, 1024 * scale, 4096)));
    add("GEMM with a short K", gemm(2 * m, 4096 * scale, 256));
    Request conflicts = gemm(m, 1536 * scale, 2048);
    conflicts.defines = {"SWIZZLE=0"};
    add("GEMM with bank conflicts", conflicts);
    Request newer = gemm(m, 1536 * scale, 4096);
    newer.gpu = "mi355x";
    add("GEMM on MI355X", newer);
    const std::uint64_t n = 1152 * scale, k = 4096;
    add("persistent GEMM", launch("kernels/studies/stream_k/stream_k.hip", "stream_k", {share_ > 1 ? 16U : 304U, 1, 1},
                                  {halves(m * k), halves(n * k), floats(m * n), u32(m), u32(n), u32(k)}));
    if (share_ > 1) return;
    Request partition = gemm(4096, 4096, 4096);
    partition.settings = {"partition.compute=8", "partition.memory=4"};
    add("GEMM on one CPX partition", partition);
    add("GEMM of 8192 cubed", gemm(8192, 8192, 8192));
  }

  std::uint32_t share_;
  double length_;
  std::vector<LargeLaunch> launches_;
};

auto counts_of(const Result& result) {
  std::vector<std::int64_t> counts;
  for (const InstructionStats& stats : result.instructions)
    counts.insert(counts.end(),
                  {stats.executions, stats.taken, stats.lines, stats.busy_cycles, stats.lds_conflict_cycles});
  for (const char* counter :
       {"SQ_WAVES", "SQ_LDS_IDX_ACTIVE", "SQ_LDS_ADDR_CONFLICT", "TCP_TCC_WRITE_REQ", "TCC_ATOMIC"})
    counts.push_back(result.counters.at(counter));
  return counts;
}

std::multiset<std::string> kinds_of(const Result& result) {
  std::multiset<std::string> kinds;
  for (const Finding& finding : result.findings) kinds.insert(finding.kind);
  return kinds;
}

}  // namespace

std::vector<LargeLaunch> large_launches(GpuSize size, double length) { return Catalogue(size, length).all(); }

RunOptions sampling_options(GpuSize size) {
  RunOptions options;
  if (size == GpuSize::Small) options.engine.least_sampled_cost /= kSmallShare;
  return options;
}

bool Disagreement::is_small() const {
  return std::abs(time) <= 0.03 && std::abs(hit_rate) <= 0.03 && std::abs(hbm_bytes) <= 0.05 && !counts && !findings;
}

Disagreement disagreement(const Result& sampled, const Result& full) {
  const auto hbm_bytes = [](const Result& result) {
    return static_cast<double>(result.hbm_read_bytes + result.hbm_write_bytes);
  };
  // A launch that fits the caches moves next to nothing, and a few lines more are no error.
  constexpr double kLeastBytes = 1 << 20;
  Disagreement found{.time = sampled.time_us / full.time_us - 1,
                     .hbm_bytes = (hbm_bytes(sampled) - hbm_bytes(full)) / std::max(hbm_bytes(full), kLeastBytes),
                     .counts = counts_of(sampled) != counts_of(full),
                     .findings = kinds_of(sampled) != kinds_of(full)};
  const XcdStats ours = summed_over_xcds(sampled), theirs = summed_over_xcds(full);
  for (const auto& [one, other] :
       {std::pair(ours.l1_reads, theirs.l1_reads), std::pair(ours.l2, theirs.l2),
        std::pair(ours.l2_reads, theirs.l2_reads), std::pair(sampled.llc_reads, full.llc_reads)}) {
    if (const double difference = one.hit_rate() - other.hit_rate(); std::abs(difference) > std::abs(found.hit_rate))
      found.hit_rate = difference;
  }
  return found;
}

}  // namespace cdnasim::testing
