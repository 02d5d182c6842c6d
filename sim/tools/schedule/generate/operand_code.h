// The instructions that bring an operand from LDS to its MFMAs, and the vector registers that they use.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "sim/tools/schedule/generate/loop_shape.h"

namespace cdnasim {

struct RegisterRange {
  int first = 0;
  int count = 0;
};

/// One instruction of a Pack stream.
struct Pack {
  enum class Kind : std::uint8_t {
    LowHalves,  ///< Joins the 16-bit values of two neighbouring k.
    HighHalves,
    Swap,       ///< Transposes what wide reads brought.
    Round,      ///< Two f32 values to bf16.
    Residuals,  ///< A small MFMA takes the rounded values from four f32 ones.
    WidenLow,   ///< One rounded value into a temporary, which the next pack subtracts.
    WidenHigh,
    Subtract,
  };

  Kind kind = Kind::Round;
  RegisterRange target;
  std::array<RegisterRange, 2> sources{};
  int last_read = -1;  ///< The last LDS read that it takes directly, if any.

  bool fills_temporary() const { return kind == Kind::WidenLow || kind == Kind::WidenHigh; }
  std::string text() const;
};

class OperandRegisters {
 public:
  /// Those below have fixed jobs.
  static constexpr int kFirstLoadOffset = 16;
  static constexpr int kPackTemporary = 6;
  static constexpr int kMinusIdentity = 10;   // v[10:11]
  static constexpr int kHalvesSelector = 34;  // s34, s35

  explicit OperandRegisters(LoopShape shape);

  const LoopShape& shape() const { return shape_; }

  int load_offset(Side side, int load) const;

  /// Where a load waits for its LW*, without DirectToLds.
  RegisterRange staging(Side side, int load) const;

  /// Reads and packs go by their numbers in the K tile.
  RegisterRange read_target(Side side, int read) const;
  Pack pack(Side side, int number) const;

  /// What the MFMA at this position of the default order takes.
  RegisterRange factor(Side side, int mfma) const;

  /// The register file and the first register: {'a', 12}. VGPRs take what the AGPRs cannot.
  std::pair<char, int> accumulator(int tile_a, int tile_b) const;
  int accumulator_size() const { return shape_.mfma_edge * shape_.mfma_edge / 64; }

  int vgprs() const { return end_ + accumulators() - agprs(); }
  int agprs() const;

 private:
  int accumulators() const { return accumulator_size() * shape_.tiles(kSideA) * shape_.tiles(kSideB); }
  int first_of(Side side, int fragment) const { return fragments_[side] + fragment * shape_.fragment_registers(); }
  int unpacked_size(Side side) const;
  int single(Side side, int fragment, int k) const;
  Pack swap(Side side, int group, int number) const;
  Pack split(Side side, int fragment, int number) const;

  LoopShape shape_;
  int staging_ = 0;
  std::array<int, 2> fragments_{};
  std::array<int, 2> unpacked_{};  ///< What is read and has yet to be packed.
  int end_ = 0;
};

std::string_view read_mnemonic(const LoopShape& shape, Side side);

/// "v4" or "v[4:7]"
std::string vector_operand(RegisterRange range);

}  // namespace cdnasim
