// Where a schedule's kernel keeps things: in registers, in LDS and in memory.
#pragma once

#include <array>

#include "sim/tools/schedule/generate/operand_code.h"

namespace cdnasim {

/// How one operand's tile lies in an LDS buffer. Load j of wave w fills block 4j + w.
///
/// An operand whose K is contiguous is kept as groups of 8 rows, each 64 bytes of K apart, with a swizzle that frees it
/// of conflicts. The other kind is kept as rows of one k each, in TensileLite's order and with its padding. A lane's
/// address must be a register plus a constant, which padding allows only if the rows are a power of two long.
struct TileLayout {
  static constexpr int kPaddedBlock = 1024;

  int start = 0;          ///< In the buffer.
  int row_bytes = 0;      ///< Of the second kind.
  int pad = 0;            ///< After each kPaddedBlock bytes.
  int interleave = 1;     ///< Neighbouring values of k lie 32 / interleave rows apart.
  int swizzled_span = 0;  ///< If set, stands in for padding: one bit of k flips the column of this many bytes.
  int swizzle_bit = 3;

  int padded(int offset) const { return offset + offset / kPaddedBlock * pad; }
  int row_of(int k) const;
};

class KernelPlan {
 public:
  /// Throws InputError if the registers or the LDS do not hold the tile, or the tile does not divide the product.
  KernelPlan(const LoopShape& shape, const GemmShape& product);

  const LoopShape& shape() const { return shape_; }
  const GemmShape& product() const { return product_; }
  const TileLayout& layout(Side side) const { return layouts_[side]; }
  int buffer_bytes() const { return buffer_bytes_; }
  int lds_bytes() const { return buffer_bytes_ * shape_.buffers; }

  /// Bytes from one row of the operand in memory to the next, along the dimension that is not contiguous.
  std::int64_t stride(Side side) const;
  std::int64_t matrix_bytes(Side side) const;

  /// The constant part of an LDS read's address.
  int read_offset(Side side, int read) const;

  /// The row or column of C that lane 0 of wave 0 has in this tile.
  int first_row(Side side, int tile) const;

  const OperandRegisters& registers() const { return registers_; }

 private:
  OperandRegisters registers_;
  LoopShape shape_;
  GemmShape product_;
  std::array<TileLayout, 2> layouts_;
  int buffer_bytes_ = 0;
};

}  // namespace cdnasim
