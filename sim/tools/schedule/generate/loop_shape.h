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

inline constexpr int kLoopWaves = 4;

/// What the user says about the kernel. What is left empty comes from the schedule's text, or has a default.
struct LoopRequest {
  std::string tile;           ///< "256x96x64"
  std::string layout;         ///< NT, NN, TN or TT.
  std::string dtype;          ///< bf16, f16, tf32, fp8 or bf8.
  std::int64_t buffers = 0;   ///< 2 or 3.
  std::string wave_group;     ///< "2x2"
  std::string vector_widths;  ///< GlobalReadVectorWidth of A and B: "8,8".
  std::string mfma;           ///< "16x16x32"
};

/// The registers of one operand that an MFMA takes: a tile of rows by one step of K.
struct Fragment {
  int tile = 0;
  int step = 0;  ///< Along K.
  friend bool operator==(Fragment, Fragment) = default;
};

/// How an operand gets from LDS into its fragments.
enum class ReadKind : std::uint8_t {
  AlongK,      ///< K is contiguous: ds_read_b128.
  Transposed,  ///< ds_read_b64_tr_b16, as with LDSTrInst.
  AcrossK,     ///< Plain reads of one k each, which packs then sort.
};

/// Emulated TF32 splits each value into two bf16 ones, in this many packs for each fragment.
inline constexpr int kSplitByMfma = 10;
inline constexpr int kSplitBySubtraction = 24;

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
  bool direct_to_lds = true;              ///< Otherwise loads fill registers, and LW* writes those to LDS.
  bool transposed_reads = true;           ///< LDSTrInst, which only 16-bit types have.
  bool packs_ahead = true;                ///< UsePLRPack: Pack*1 follows LR*1, and does not open the next iteration.
  int mfma_edge = 16;
  int mfma_depth = 32;
  std::array<int, 2> vector_width{1, 1};  ///< How many tiles share one ReadKind::AcrossK read.
  int split_packs = kSplitByMfma;

  bool emulated() const { return dtype == "tf32"; }
  int element_bytes() const { return emulated() ? 4 : dtype.ends_with('8') ? 1 : 2; }
  int result_bytes() const { return emulated() ? 4 : 2; }
  int extent(Side side) const { return static_cast<int>(side == kSideA ? tile.m : tile.n); }
  int depth() const { return static_cast<int>(tile.k); }
  int steps() const { return depth() / mfma_depth; }
  int tiles(Side side) const { return extent(side) / (mfma_edge * waves[side]); }
  int fragments(Side side) const { return tiles(side) * steps(); }
  int fragment_registers() const { return element_bytes() == 2 ? 4 : 8; }

  /// Emulated TF32 multiplies high by high, A's low by B's high, and A's high by B's low.
  int terms() const { return emulated() ? 3 : 1; }
  int mfmas() const { return tiles(kSideA) * tiles(kSideB) * steps() * terms(); }
  int mfma_cycles() const { return mfma_edge == 16 && element_bytes() > 1 ? 16 : 32; }

  /// What the MFMAs of an iteration alone take.
  int floor_cycles() const { return mfmas() * mfma_cycles(); }

  int tile_bytes(Side side) const { return extent(side) * depth() * element_bytes(); }
  int loads(Side side) const;
  int loads() const { return loads(kSideA) + loads(kSideB); }
  bool k_contiguous(Side side) const { return layout[side] == (side == kSideA ? 'T' : 'N'); }
  ReadKind read_kind(Side side) const;

  /// Fragments are numbered by step, then tile, and are read and packed in groups of this many.
  int group(Side side) const { return read_kind(side) == ReadKind::AcrossK ? vector_width[side] : 1; }
  int reads_per_group(Side side) const;
  int swaps_per_group(Side side) const { return emulated() ? 4 * (group(side) - 1) : 0; }
  int packs_per_group(Side side) const;

  /// Of an iteration. LR*1 and Pack*1 hold the first half of each, and LR*0 and Pack*0 the rest.
  int reads(Side side) const { return fragments(side) / group(side) * reads_per_group(side); }
  int packs(Side side) const { return fragments(side) / group(side) * packs_per_group(side); }
  int early_reads(Side side) const { return reads(side) / 2; }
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
