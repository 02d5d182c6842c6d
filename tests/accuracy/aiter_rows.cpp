#include "tests/accuracy/aiter_rows.h"

#include <map>
#include <random>

#include <fmt/core.h>

#include "sim/formats/counters/csv_table.h"
#include "sim/load/load.h"
#include "sim/support/text.h"

namespace cdnasim::accuracy {
namespace {

/// Every argument of these kernels takes a slot of 16 bytes.
class Slots {
 public:
  /// The kernels prefetch past their last row and their last step, so there is room behind each buffer.
  Slots& buffer(std::int64_t rows, std::int64_t row_bytes, const char* fill = "random") {
    return add(fmt::format("buffer=u8,count={},fill={}", (rows + 512) * row_bytes + (1 << 20), fill));
  }

  Slots& integers(std::initializer_list<std::int64_t> values) {
    for (const std::int64_t value : values) add(fmt::format("u32={}", value));
    return *this;
  }

  Slots& null() { return add("u64=0"); }
  Slots& alpha_and_beta() { return add("f32=1").add("f32=0"); }

  std::vector<std::string> arguments;

 private:
  Slots& add(const std::string& entry) {
    arguments.push_back(fmt::format("{},offset={}", entry, 16 * arguments.size()));
    return *this;
  }
};

Slots fp4_slots(const AiterRow& row) {
  const std::int64_t scales = round_up<std::int64_t>(row.k / 32, 8);
  Slots slots;
  slots.buffer(row.m, 2 * row.n).null().buffer(row.m, row.k / 2).buffer(row.n, row.k / 2).alpha_and_beta();
  slots.integers({row.n, 1, row.n, 1, row.k, 1, row.k, 1, row.m, row.n, row.k});
  return slots.buffer(row.m, scales).buffer(row.n, scales).integers({scales, 1, scales, 1, 0});
}

Slots bf16_slots(const AiterRow& row) {
  const std::int64_t output = row.n * row.output_bytes;
  Slots slots;
  slots.buffer(row.m, output).null().buffer(row.m, 2 * row.k).buffer(row.n, 2 * row.k).alpha_and_beta();
  slots.integers({output, 0, output, 0, 2 * row.k, 0, 2 * row.k, 0, row.m, row.n, row.k, row.split,
                  row.output_bytes == 2 ? 1 : 0});
  row.bias ? slots.buffer(1, output) : slots.null();
  return slots.integers({row.bias ? 1 : 0}).buffer(0, 4, "zero");
}

Slots eight_bit_slots(const AiterRow& row) {
  const bool block_scaled = row.family == "fp8gemm_blockscale";
  const std::int64_t scales = block_scaled ? divide_up<std::int64_t>(row.k, 128) : 1;
  Slots slots;
  slots.buffer(row.m, 2 * row.n).buffer(row.m, row.k).buffer(row.n, row.k);
  slots.buffer(row.m, 4 * scales).buffer(row.n, 4 * scales).buffer(row.n, 4, "zero");
  slots.integers({row.m, row.n, row.k, row.k, row.k, 2 * row.n, row.split});
  if (block_scaled) slots.integers({row.m, divide_up<std::int64_t>(row.n, 128), scales});
  return slots;
}

AiterRow parse_row(const CsvRow& row) {
  const auto count = [&](const char* column) { return static_cast<std::int64_t>(row.count(column)); };
  // The tables name no product. These two are the usual ones with that target and CU count.
  return {.gpu = row.text("GFX") == "gfx950" ? "mi355x" : "mi300x",
          .family = row.text("FAMILY"),
          .kernel = row.text("KERNEL"),
          .code_object = row.text("CODE_OBJECT"),
          .m = count("M"),
          .n = count("N"),
          .k = count("K"),
          .split = std::max<std::int64_t>(count("SPLITK"), 1),
          .tile_m = count("TILE_M"),
          .tile_n = count("TILE_N"),
          .output_bytes = contains(row.text("OUTDTYPE"), "float32") ? 4 : 2,
          .bias = lower_case(row.text("BIAS")) == "true",
          .us = row.number("US").value};
}

}  // namespace

int AiterRow::input_bits() const {
  if (family == "f4gemm") return 4;
  return family == "bf16gemm" ? 16 : 8;
}

bool AiterRow::held_out() const {
  std::seed_seq name(code_object.begin(), code_object.end());
  return std::mt19937(name)() % 3 == 0;
}

std::vector<AiterRow> draw_aiter_rows(const std::filesystem::path& table, std::size_t count) {
  std::map<std::string, std::vector<AiterRow>> families;
  std::size_t available = 0;
  read_csv(table, "CODE_OBJECT", [&](const CsvRow& row) {
    families[row.text("FAMILY")].push_back(parse_row(row));
    ++available;
  });
  std::mt19937 random(1);
  std::vector<AiterRow> drawn;
  while (drawn.size() < std::min(count, available)) {
    for (auto& [family, rows] : families) {
      if (rows.empty() || drawn.size() == count) continue;
      std::swap(rows[random() % rows.size()], rows.back());
      drawn.push_back(rows.back());
      rows.pop_back();
    }
  }
  return drawn;
}

Request aiter_request(const AiterRow& row, const std::filesystem::path& repository) {
  const auto columns = static_cast<std::uint32_t>(divide_up(row.n, row.tile_n));
  const auto rows = static_cast<std::uint32_t>(divide_up(row.m, row.tile_m));
  const auto split = static_cast<std::uint32_t>(row.split);
  Request request{
      .input = repository / row.code_object, .gpu = row.gpu, .kernel = row.kernel, .block = Dimensions{256, 1, 1}};
  if (row.input_bits() == 8) {
    request.grid = Dimensions{columns * split, rows, 1};
    request.arguments = eight_bit_slots(row).arguments;
  } else {
    request.grid = Dimensions{columns, rows, split};
    request.arguments = (row.input_bits() == 4 ? fp4_slots(row) : bf16_slots(row)).arguments;
  }
  // Kernels that never split K end before the last slots.
  const auto slots = load_kernel(request.input, {.kernel = row.kernel}).program.descriptor.kernarg_bytes / 16;
  request.arguments.resize(std::min<std::size_t>(request.arguments.size(), slots));
  return request;
}

}  // namespace cdnasim::accuracy
