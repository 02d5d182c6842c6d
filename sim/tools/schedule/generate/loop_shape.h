// The GEMM kernel that a schedule is written for, and the counts that follow from it.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "sim/tools/grid/gemm_shape.h"

namespace cdnasim {

/// An operand of the product. Arrays of two are indexed by it.
using Side = int;
inline constexpr Side kSideA = 0;
inline constexpr Side kSideB = 1;
inline constexpr std::array<Side, 2> kSides = {kSideA, kSideB};
constexpr char side_letter(Side side) { return side == kSideA ? 'A' : 'B'; }

// Schedules use the 16x16x32 MFMA and four waves.
inline constexpr int kMfmaEdge = 16;
inline constexpr int kMfmaDepth = 32;
inline constexpr int kMfmaCycles = 16;
inline constexpr int kLoopWaves = 4;

/// What the user says about the kernel. What is left empty comes from the schedule's text, or has a default.
struct LoopRequest {
  std::string tile;           ///< "256x96x64"
  std::string layout;         ///< NT, NN, TN or TT.
  std::string dtype;          ///< bf16 or f16.
  std::int64_t buffers = 0;   ///< 2 or 3.
  std::string wave_group;     ///< "2x2"
  std::string vector_widths;  ///< GlobalReadVectorWidth of A and B: "8,8".
};

/// The four registers of one operand that an MFMA takes: 16 rows by 32 values of K.
struct Fragment {
  int tile = 0;
  int step = 0;  ///< Along K.
  friend bool operator==(Fragment, Fragment) = default;
};

struct LoopShape {
  GemmShape tile;
  std::string layout = "NT";
  std::string dtype = "bf16";
  int buffers = 2;
  std::array<int, 2> waves{2, 2};
  std::array<int, 2> load_bytes{16, 16};  ///< For each lane.
  bool shadow_limit = true;               ///< GRInc keeps a 64-bit limit, in 9 instructions instead of 6.
  bool swap_global_reads = false;         ///< GRA loads B, and GRB loads A.
  bool quadrants = false;                 ///< The iteration is cut in four, and LR*3 stands for LR*1.

  int extent(Side side) const { return static_cast<int>(side == kSideA ? tile.m : tile.n); }
  int depth() const { return static_cast<int>(tile.k); }
  int steps() const { return depth() / kMfmaDepth; }
  int tiles(Side side) const { return extent(side) / (kMfmaEdge * waves[side]); }
  int mfmas() const { return tiles(kSideA) * tiles(kSideB) * steps(); }
  int tile_bytes(Side side) const { return extent(side) * depth() * 2; }
  int loads(Side side) const;
  int loads() const { return loads(kSideA) + loads(kSideB); }
  bool k_contiguous(Side side) const { return layout[side] == (side == kSideA ? 'T' : 'N'); }
  int reads_per_fragment(Side side) const { return k_contiguous(side) ? 1 : 2; }

  /// The LDS reads of an iteration are numbered by step, then tile. LR*1 holds the first this many, LR*0 the rest.
  int early_reads(Side side) const { return reads(side) / 2; }
  int reads(Side side) const { return tiles(side) * steps() * reads_per_fragment(side); }
  Fragment fragment_of_read(Side side, int read) const;
  int last_read_of(Side side, Fragment fragment) const;

  /// What the MFMA at this position of the default order multiplies.
  std::array<Fragment, 2> fragments_of_mfma(int mfma) const;

  /// "256x96x64 NT bf16, 3 LDS buffers"
  std::string text() const;
};

/// Fills in the defaults. Throws InputError for what is not supported, by name.
LoopShape make_loop_shape(const LoopRequest& request);

/// Throws InputError if the sizes do not divide as the kernel needs.
void validate(const LoopShape& shape);

}  // namespace cdnasim
