// Which tiles of a GEMM each workgroup computes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cdnasim {

/// How a kernel turns its workgroup id into the id that it works under.
struct Remap {
  enum class Kind : std::uint8_t {
    None,
    Contiguous,  ///< Each XCD gets one run of ids.
    Chunked,     ///< Each XCD gets runs of `chunk` ids in turn.
    Formula,     ///< A C expression in id, workgroups, xcds, rows and columns.
  };

  Kind kind = Kind::None;
  std::int64_t chunk = 0;
  std::string formula;

  /// "none", "contiguous", "chunked:25", or the formula.
  std::string text() const;
};

/// Reads "none", "contiguous" or "chunked:C". Throws InputError.
Remap parse_remap(std::string_view text);

struct TileOrder {
  Remap remap;
  std::int64_t group = 1;  ///< Ids walk down bands of this many tile rows; 1 is row-major.
  bool stream_k = false;

  /// As the options of `cdnasim grid`.
  std::string text() const;
};

struct TileGrid {
  std::int64_t rows = 0, columns = 0;
  std::int64_t steps = 0;     ///< Along K, for each tile.
  std::int64_t resident = 0;  ///< Workgroups that the GPU holds at once.
  int xcds = 1;

  std::int64_t tiles() const { return rows * columns; }
};

/// The K steps from `first_step` up to `end_step` of one tile.
struct TileWork {
  std::int32_t row = 0, column = 0;
  std::int32_t first_step = 0, end_step = 0;
};

/// The id that each of `workgroups` works under. Throws InputError if a formula is no permutation.
std::vector<std::int64_t> remapped_ids(const Remap& remap, std::int64_t workgroups, const TileGrid& grid);

/// The work of each workgroup, in the order of their launch.
std::vector<std::vector<TileWork>> assign_tiles(const TileOrder& order, const TileGrid& grid);

}  // namespace cdnasim
