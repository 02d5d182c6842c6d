#include "sim/tools/schedule/generate/loop_shape.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "model/machine/basics.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr int kThreads = kLoopWaves * kLanes;
constexpr int kLargestExtent = 512;

std::string layout_named(std::string_view text) {
  std::string layout(trim(text));
  std::ranges::transform(layout, layout.begin(), [](unsigned char letter) { return std::toupper(letter); });
  if (layout.size() != 2 || layout.find_first_not_of("NT") != std::string::npos) {
    throw InputError(fmt::format("--layout {}: expected NT, NN, TN or TT", text));
  }
  return layout;
}

std::string dtype_named(std::string_view text) {
  std::string name = lower_case(trim(text));
  if (name == "bf16" || name == "tf32" || name == "fp8" || name == "bf8") return name;
  if (name == "f16" || name == "fp16" || name == "half") return "f16";
  throw InputError(
      fmt::format("--dtype {} is not supported: schedules are expanded for bf16, f16, tf32, fp8 and bf8", text));
}

std::array<int, 2> wave_group_named(std::string_view text) {
  for (const int rows : {1, 2, 4}) {
    if (lower_case(trim(text)) == fmt::format("{}x{}", rows, kLoopWaves / rows)) return {rows, kLoopWaves / rows};
  }
  throw InputError(fmt::format("wave group {} is not supported: expected 2x2, 1x4 or 4x1", text));
}

int load_bytes_named(std::string_view text, Side side, int element_bytes) {
  const auto widths = split(text, ',');
  const auto width = widths.size() >= 2 ? parse_integer(trim(widths[side])) : std::nullopt;
  for (const int bytes : {4, 16}) {
    if (width == bytes / element_bytes) return bytes;
  }
  throw InputError(fmt::format("vector widths {} are not supported: expected A's and B's, each {} or {}", text,
                               4 / element_bytes, 16 / element_bytes));
}

void choose_mfma(LoopShape& shape, const std::string& name) {
  shape.mfma_depth = shape.element_bytes() == 1 ? 128 : 32;
  if (name.empty() || name == fmt::format("16x16x{}", shape.mfma_depth)) return;
  if (name != "32x32x16" || !shape.emulated()) {
    throw InputError(fmt::format("the matrix instruction {} is not supported for {}: expected 16x16x{}{}", name,
                                 shape.dtype, shape.mfma_depth, shape.emulated() ? " or 32x32x16" : ""));
  }
  shape.mfma_edge = 32;
  shape.mfma_depth = 16;
}

/// An odd number of MFMA tiles along one side cannot be shared between two waves.
std::array<int, 2> natural_wave_group(const LoopShape& shape) {
  if (shape.tile.m % (2 * shape.mfma_edge) != 0) return {1, kLoopWaves};
  if (shape.tile.n % (2 * shape.mfma_edge) != 0) return {kLoopWaves, 1};
  return {2, 2};
}

}  // namespace

int LoopShape::loads(Side side) const { return tile_bytes(side) / (kThreads * load_bytes[side]); }

ReadKind LoopShape::read_kind(Side side) const {
  if (k_contiguous(side)) return ReadKind::AlongK;
  return transposed_reads && element_bytes() == 2 ? ReadKind::Transposed : ReadKind::AcrossK;
}

int LoopShape::reads_per_group(Side side) const {
  if (k_contiguous(side)) return fragment_registers() / 4;
  return read_kind(side) == ReadKind::Transposed ? 2 : 8;
}

int LoopShape::packs_per_group(Side side) const {
  if (emulated()) return swaps_per_group(side) + group(side) * split_packs;
  return read_kind(side) == ReadKind::AcrossK ? 4 * group(side) : 0;
}

int LoopShape::last_read_of(Side side, Fragment fragment) const {
  return ((fragment.step * tiles(side) + fragment.tile) / group(side) + 1) * reads_per_group(side) - 1;
}

std::array<Fragment, 2> LoopShape::fragments_of_mfma(int mfma) const {
  mfma /= terms();
  const int parts = quadrants ? 2 : 1;
  const int rows = tiles(kSideA) / parts;
  const int columns = tiles(kSideB) / parts;
  const int block = mfma / (rows * columns);
  const int step = quadrants ? 0 : block;
  return {Fragment{mfma % rows + block % parts * rows, step},
          Fragment{mfma / rows % columns + block / parts % parts * columns, step}};
}

std::string LoopShape::text() const {
  return fmt::format("{} {} {}, {} LDS buffers", tile.text(), layout, dtype, buffers);
}

LoopShape make_loop_shape(const LoopRequest& request) {
  if (request.tile.empty()) throw InputError("the schedule does not name its tile: give --tile MxNxK");
  if (request.layout.empty()) throw InputError("the schedule does not name its layout: give --layout NT, NN, TN or TT");
  LoopShape shape{.tile = parse_gemm_shape(request.tile, "--tile"), .layout = layout_named(request.layout)};
  if (!request.dtype.empty()) shape.dtype = dtype_named(request.dtype);
  if (request.buffers != 0) shape.buffers = static_cast<int>(std::clamp<std::int64_t>(request.buffers, -1, 99));
  choose_mfma(shape, request.mfma);
  shape.waves = request.wave_group.empty() ? natural_wave_group(shape) : wave_group_named(request.wave_group);
  if (shape.tile.k != shape.mfma_depth && shape.tile.k != 2 * shape.mfma_depth) {
    throw InputError(fmt::format("tile {}: a DepthU of {} is not supported, only {} and {}", request.tile, shape.tile.k,
                                 shape.mfma_depth, 2 * shape.mfma_depth));
  }
  if (std::max(shape.tile.m, shape.tile.n) > kLargestExtent) {
    throw InputError(fmt::format("tile {}: a side longer than {} is not supported", request.tile, kLargestExtent));
  }
  for (const Side side : kSides) {
    if (shape.tile_bytes(side) % (kThreads * shape.load_bytes[side]) != 0) shape.load_bytes[side] = 4;
    if (!request.vector_widths.empty())
      shape.load_bytes[side] = load_bytes_named(request.vector_widths, side, shape.element_bytes());
  }
  validate(shape);
  return shape;
}

void validate(const LoopShape& shape) {
  const auto refuse = [&](const std::string& cause) { throw InputError(fmt::format("{}: {}", shape.text(), cause)); };
  if (shape.buffers != 2 && shape.buffers != 3) refuse("only 2 or 3 LDS buffers are supported");
  if (shape.quadrants && shape.steps() != 1) refuse("LRA3 and LRB3 are supported only where DepthU is the MFMA's K");
  if (shape.element_bytes() == 1 && shape.layout != "TN") refuse("8-bit types are supported only in layout TN");
  if (!shape.direct_to_lds && shape.buffers != 2) refuse("three LDS buffers need DirectToLds");
  for (const Side side : kSides) {
    const int granule = shape.mfma_edge * shape.waves[side] * shape.group(side) * (shape.steps() == 1 ? 2 : 1);
    if (shape.extent(side) % granule != 0) {
      refuse(fmt::format("with waves {}x{}, {}'s side must be a multiple of {}", shape.waves[0], shape.waves[1],
                         side_letter(side), granule));
    }
    if (shape.tile_bytes(side) % (kThreads * shape.load_bytes[side]) != 0) {
      refuse(fmt::format("{}'s tile is no whole number of {}-byte loads", side_letter(side), shape.load_bytes[side]));
    }
  }
}

}  // namespace cdnasim
