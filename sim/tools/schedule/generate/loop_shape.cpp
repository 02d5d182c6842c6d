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
  const std::string name = lower_case(trim(text));
  if (name == "bf16") return "bf16";
  if (name == "f16" || name == "fp16" || name == "half") return "f16";
  throw InputError(fmt::format("--dtype {} is not supported: schedules are expanded for bf16 and f16", text));
}

std::array<int, 2> wave_group_named(std::string_view text) {
  for (const int rows : {1, 2, 4}) {
    if (lower_case(trim(text)) == fmt::format("{}x{}", rows, kLoopWaves / rows)) return {rows, kLoopWaves / rows};
  }
  throw InputError(fmt::format("wave group {} is not supported: expected 2x2, 1x4 or 4x1", text));
}

int load_bytes_named(std::string_view text, Side side) {
  const auto widths = split(text, ',');
  const std::string_view width = widths.size() >= 2 ? trim(widths[side]) : "";
  if (width == "2" || width == "8") return width == "2" ? 4 : 16;
  throw InputError(fmt::format("vector widths {} are not supported: expected A's and B's, each 2 or 8", text));
}

/// An odd number of MFMA tiles along one side cannot be shared between two waves.
std::array<int, 2> natural_wave_group(const GemmShape& tile) {
  if (tile.m % (2 * kMfmaEdge) != 0) return {1, kLoopWaves};
  if (tile.n % (2 * kMfmaEdge) != 0) return {kLoopWaves, 1};
  return {2, 2};
}

}  // namespace

int LoopShape::loads(Side side) const { return tile_bytes(side) / (kThreads * load_bytes[side]); }

Fragment LoopShape::fragment_of_read(Side side, int read) const {
  const int fragment = read / reads_per_fragment(side);
  return {fragment % tiles(side), fragment / tiles(side)};
}

int LoopShape::last_read_of(Side side, Fragment fragment) const {
  return (fragment.step * tiles(side) + fragment.tile + 1) * reads_per_fragment(side) - 1;
}

std::array<Fragment, 2> LoopShape::fragments_of_mfma(int mfma) const {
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
  shape.waves = request.wave_group.empty() ? natural_wave_group(shape.tile) : wave_group_named(request.wave_group);
  if (shape.tile.k != kMfmaDepth && shape.tile.k != 2 * kMfmaDepth) {
    throw InputError(
        fmt::format("tile {}: a DepthU of {} is not supported, only 32 and 64", request.tile, shape.tile.k));
  }
  if (std::max(shape.tile.m, shape.tile.n) > kLargestExtent) {
    throw InputError(fmt::format("tile {}: a side longer than {} is not supported", request.tile, kLargestExtent));
  }
  for (const Side side : kSides) {
    if (shape.tile_bytes(side) % (kThreads * shape.load_bytes[side]) != 0) shape.load_bytes[side] = 4;
    if (!request.vector_widths.empty()) shape.load_bytes[side] = load_bytes_named(request.vector_widths, side);
  }
  validate(shape);
  return shape;
}

void validate(const LoopShape& shape) {
  const auto refuse = [&](const std::string& cause) { throw InputError(fmt::format("{}: {}", shape.text(), cause)); };
  if (shape.buffers != 2 && shape.buffers != 3) refuse("only 2 or 3 LDS buffers are supported");
  if (shape.quadrants && shape.steps() != 1) refuse("LRA3 and LRB3 are supported only with a DepthU of 32");
  for (const Side side : kSides) {
    const int granule = kMfmaEdge * shape.waves[side] * (shape.steps() == 1 ? 2 : 1);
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
