#include <algorithm>
#include <cmath>
#include <cstring>

#include <doctest/doctest.h>

#include "sim/tools/check/check.h"
#include "sim/tools/schedule/default_schedule.h"
#include "tests/sim/tools/schedule/schedules.h"

namespace cdnasim::testing {
namespace {

std::vector<float> decoded(const std::string& bytes, ElementType type) {
  const auto size = static_cast<std::size_t>(size_of(type));
  std::vector<float> values(bytes.size() / size);
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &bytes[size * i], size);
    values[i] = static_cast<float>(decode_element(type, bits));
  }
  return values;
}

/// Compares the kernel with the definition of a column-major GEMM, and checks it like any other kernel.
void check_product(const Schedule& schedule, int tiles_m = 1, int tiles_n = 1, TileMapping mapping = {}) {
  const LoopShape& shape = schedule.shape;
  INFO(shape.text());
  const GemmShape size{tiles_m * shape.tile.m, tiles_n * shape.tile.n, (mapping.stagger > 0 ? 10 : 6) * shape.tile.k};
  const Job job = schedule_job(schedule, {.gemm = size, .mapping = mapping});
  std::vector<std::vector<float>> matrices;
  const Result result = simulate(job, {.on_buffer = [&](int argument, const std::string& bytes) {
                                   matrices.push_back(decoded(bytes, job.launch.arguments[argument].buffer->type));
                                 }});

  // Every row and every column is sampled, since the test is built without optimisation.
  int wrong = 0;
  for (std::int64_t sample = 0; sample < 3 * std::max(size.m, size.n); ++sample) {
    const std::int64_t m = sample % size.m;
    const std::int64_t n = (sample + sample / size.n * 37) % size.n;
    double sum = 0;
    for (std::int64_t k = 0; k < size.k; ++k) {
      sum += matrices[0][shape.layout[0] == 'N' ? m + k * size.m : k + m * size.k] *
             matrices[1][shape.layout[1] == 'N' ? k + n * size.k : n + k * size.n];
    }
    wrong +=
        std::abs(matrices[2][m + n * size.m] - sum) <= (shape.emulated() ? 5e-4 : std::abs(sum) / 128 + 1e-3) ? 0 : 1;
  }
  CHECK(wrong == 0);
  CHECK(errors_of(schedule).empty());
  CHECK(std::ranges::count(check_kernel(job, {.advice = false}).findings, Severity::Error, &Finding::severity) == 0);

  // Transposed reads conflict two ways, as they are reported to in TensileLite's kernels, and the others not at all.
  const std::int64_t conflicts = result.counters.at("SQ_LDS_BANK_CONFLICT");
  if (shape.layout == "TN" && shape.mfma_edge == 16) CHECK(conflicts == 0);
  if (shape.layout == "NT" && shape.tile.m == 256 && shape.packs(kSideA) == 0)
    CHECK(2 * conflicts == result.counters.at("SQ_LDS_IDX_ACTIVE"));
}

TEST_CASE("the example schedules compute the product") {
  for (const char* name : {"nt_draft", "nt_naive", "nn_merged", "tn_merged"}) check_product(example(name));
  check_product(example("nt_merged"), 2, 2);
}

TEST_CASE("so does every kind of kernel") {
  for (const LoopRequest& request :
       {LoopRequest{"128x64x64", "TT", "f16", 3}, LoopRequest{"192x160x64", "NT"}, LoopRequest{"208x128x64", "NT"},
        LoopRequest{"128x240x64", "TN"}, LoopRequest{"224x320x64", "NN"}, LoopRequest{"128x128x32", "NN", "f16"},
        LoopRequest{"64x64x64", "NT", "bf16", 2, "4x1", "2,2"}}) {
    check_product(plain_schedule(make_loop_shape(request)), 1, request.tile == "128x64x64" ? 2 : 1);
  }
}

TEST_CASE("and the default schedule of each, with packs, LDS writes and 8-bit types") {
  const auto packed = [](const LoopRequest& request, std::array<int, 2> widths) {
    LoopShape shape = make_loop_shape(request);
    shape.transposed_reads = false;
    shape.vector_width = widths;
    return shape;
  };
  LoopShape staged = make_loop_shape({"128x96x64", "NT"});
  staged.direct_to_lds = false;
  for (const LoopShape& shape :
       {staged, make_loop_shape({"128x96x64", "NN", "bf16", 3}), make_loop_shape({"128x128x128", "TN", "fp8"}),
        make_loop_shape({"64x64x256", "TN", "bf8"}), packed({"256x64x64", "NT"}, {8, 2}),
        packed({"96x128x64", "NT", "f16"}, {1, 4}), packed({"64x128x32", "TN", "tf32"}, {1, 1}),
        packed({"128x64x64", "NT", "tf32"}, {4, 1}),
        packed({.tile = "128x64x32", .layout = "NN", .dtype = "tf32", .mfma = "32x32x16"}, {2, 1})}) {
    check_product(default_schedule(shape));
  }
}

TEST_CASE("and TF32 that small MFMAs split ahead") {
  Schedule schedule = plain_schedule(make_loop_shape({"64x64x64", "NN", "tf32"}));
  const int last = schedule.shape.mfmas() - 1;
  std::vector<int> nops;
  // Each fragment's roundings, small MFMAs and further roundings take an index each, with wait states between.
  for (const auto& [family, first] : {std::pair(Stream::PackA0, 1), std::pair(Stream::PackA1, last - 3)}) {
    for (const Side side : kSides) {
      std::vector<int> list(schedule.length_of(of_side(family, side)));
      for (int entry = 0; entry < std::ssize(list); ++entry)
        list[entry] = first + (entry % kSplitByMfma >= 4 ? 1 : 0) + (entry % kSplitByMfma >= 6 ? 1 : 0);
      schedule.streams.push_back({of_side(family, side), {list}});
    }
    nops.insert(nops.end(), {first, first + 1, first + 2});
  }
  schedule.streams.push_back({Stream::Snop, {nops}});
  schedule.nops.assign(nops.size(), 7);
  for (const Stream stream : {Stream::LrA1, Stream::LrB1}) std::ranges::fill(schedule.find(stream)->lists[0], last - 4);
  add_sync(schedule, {.dscnt = 0}, last - 3);
  check_product(schedule);
}

TEST_CASE("and every order of tiles, with K staggered") {
  const Schedule schedule = default_schedule(make_loop_shape({"64x64x64", "NT"}));
  check_product(schedule, 4, 6, {.wgm = 4, .wgm_xcc = 8, .stagger = 32});
  check_product(schedule, 3, 1, {.wgm = 1, .wgm_xcc = 1, .stagger = 2});
}

TEST_CASE("and each option of a schedule") {
  const LoopShape shape = make_loop_shape({"128x64x32", "TN"});
  const auto with = [&](bool LoopShape::* option, bool value) {
    LoopShape changed = shape;
    changed.*option = value;
    return plain_schedule(changed);
  };
  check_product(with(&LoopShape::quadrants, true));
  check_product(with(&LoopShape::swap_global_reads, true));
  check_product(with(&LoopShape::shadow_limit, false));

  Schedule reordered = plain_schedule(shape, 4);
  reordered.mfma_order = {0, 4, 1, 5, 7, 6, 3, 2};
  reordered.nops = {3};
  reordered.streams.push_back({Stream::Snop, {{1}, {2}, {3}, {4}}});
  check_product(reordered);
}

}  // namespace
}  // namespace cdnasim::testing
