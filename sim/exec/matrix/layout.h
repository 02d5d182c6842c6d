// Where the elements of a matrix instruction's operands lie (CDNA4 ISA guide, 7.1.4).
#pragma once

#include "model/machine/basics.h"
#include "sim/isa/timing_class.h"

namespace cdnasim {

/// An operand's registers hold a row of items in each lane, packed from the lowest bit. A position counts lanes first.
constexpr int position(int item, int lane) { return item * kLanes + lane; }

class MatrixLayout {
 public:
  explicit MatrixLayout(const MfmaShape& shape)
      : m(shape.m), k(shape.k), blocks(shape.blocks), f64_(shape.input_bits == 64) {}

  /// Of A and B in each lane.
  int items() const { return k * m * blocks / kLanes; }

  /// The position of A[0][depth] or B[depth][0] in the first block. Rows or columns follow lane by lane, then blocks.
  /// In an operand of eight registers, the first four hold the first half of the depth.
  int input(int depth, bool in_halves) const {
    const int run = in_halves ? items() / 2 : items();
    const int half_depth = in_halves ? k / 2 : k;
    return position(depth / half_depth * run + depth % run, m * blocks * (depth % half_depth / run));
  }

  /// The position of C[row][column] or D[row][column].
  int output(int block, int row, int column) const {
    if (f64_) return position(row / 4, column + m * block + 16 * (row % 4));
    const int row_groups = m == 4 ? 1 : kLanes / m;  // Side by side in the lanes, four rows each.
    const int blocks_across = kLanes / (m * row_groups);
    const int item = row % 4 + 4 * (row / 4 / row_groups) + m / row_groups * (block / blocks_across);
    return position(item, column + m * (row / 4 % row_groups + block % blocks_across));
  }

  int output_items() const { return m * m * blocks / kLanes; }

  int m;  ///< Every shape is square.
  int k;
  int blocks;

 private:
  bool f64_;
};

}  // namespace cdnasim
