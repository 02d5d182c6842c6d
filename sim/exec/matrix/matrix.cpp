// Products of 16 bits and fewer are exact in a float, and so are the sums of 8-bit integers. They are added up first
// and then added to C. The f32 and f64 instructions are chains of fused multiply-adds that start from C.
#include "sim/exec/matrix/matrix.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <vector>

#include "sim/exec/alu/mode.h"
#include "sim/exec/matrix/layout.h"
#include "sim/exec/matrix/products.h"
#include "sim/isa/mfma_shape.h"
#include "sim/support/text.h"
#include "sim/support/vectorized.h"

namespace cdnasim {
namespace {

/// Vector registers, or a scalar register or constant in every lane.
class Source {
 public:
  Source() = default;
  Source(const Operand& operand, bool f64) : kind_(operand.kind), index_(operand.index), bits_(operand.integer) {
    if (kind_ != Operand::Kind::Real) return;
    bits_ = f64 ? std::bit_cast<std::uint64_t>(operand.real)
                : std::bit_cast<std::uint32_t>(static_cast<float>(operand.real));
  }

  /// Null if it has none.
  const Lanes* registers(const WaveState& state) const {
    return kind_ == Operand::Kind::Vector ? &state.vector(index_) : nullptr;
  }

  /// The operand's register number `offset`; `spare` holds it if it is none.
  const Lanes& get(const WaveState& state, int offset, Lanes& spare, bool upper_half = false) const {
    if (kind_ == Operand::Kind::Vector) return state.vector(index_ + offset);
    spare.fill(kind_ == Operand::Kind::Scalar ? state.scalars[index_] : bits_ >> (upper_half ? 32 : 0));
    return spare;
  }

 private:
  Operand::Kind kind_ = Operand::Kind::Off;
  int index_ = 0;
  std::uint64_t bits_ = 0;
};

/// Some bits of each lane of an operand: scales, or the indices of a sparse matrix.
struct Field {
  Source source;
  int shift = 0;
  std::uint32_t mask = ~0U;

  Lanes read(const WaveState& state) const {
    Lanes values;
    values = source.get(state, 0, values);
    for (std::uint32_t& value : values) value = value >> shift & mask;
    return values;
  }
};

CDNASIM_VECTORIZED void accumulate(const Lanes& addend, const float* sums, bool integers, Lanes& result) {
  Lanes total;
  if (integers) {
    for (int lane = 0; lane < kLanes; ++lane) total[lane] = addend[lane] + static_cast<std::int32_t>(sums[lane]);
  } else {
    for (int lane = 0; lane < kLanes; ++lane) {
      total[lane] = std::bit_cast<std::uint32_t>(std::bit_cast<float>(addend[lane]) + sums[lane]);
    }
  }
  result = total;
}

struct MatrixInstruction {
  MfmaShape shape;
  MatrixLayout layout;
  int result;
  Source addend;
  bool integers = false;
  Factor a, b;
  std::vector<Tile> tiles;
  std::vector<Depth> depths;
  Field indices, a_scales, b_scales;

  void operator()(WaveState& state) const {
    Items a_items, b_items, sums;
    a.read(state, a_items);
    b.read(state, b_items);
    if (shape.pipe == MfmaShape::Pipe::Sgemm) return chain_singles(a_items, b_items, state);
    if (shape.sparse) {
      multiply_sparse(a_items, b_items, indices.read(state), tiles, depths, sums);
    } else if (shape.scaled) {
      multiply_scaled(a_items, b_items, a_scales.read(state), b_scales.read(state), layout.m, tiles, depths, sums);
    } else if (layout.m >= kTileColumns) {
      if (const Lanes* addends = addend.registers(state); addends != nullptr && !integers)
        return multiply_add(a_items, b_items, tiles, depths,
                            a.format.has_exact_products() && b.format.has_exact_products(), addends,
                            &state.vector(result));
      multiply(a_items, b_items, tiles, depths, sums);
    } else {
      std::fill_n(sums.begin(), position(layout.output_items(), 0), 0);
      chain(a_items, b_items, sums);
    }
    Lanes spare;
    for (int item = 0; item < layout.output_items(); ++item) {
      accumulate(addend.get(state, item, spare), &sums[position(item, 0)], integers, state.vector(result + item));
    }
  }

  template <class Numbers>
  void chain(const Numbers& a_items, const Numbers& b_items, Numbers& sums) const {
    for (int block = 0; block < layout.blocks; ++block) {
      for (int row = 0; row < layout.m; ++row) {
        auto* sum = &sums[layout.output(block, row, 0)];
        for (const Depth depth : depths) {
          const auto factor = a_items[depth.a + layout.m * block + row];
          const auto* others = &b_items[depth.b + layout.m * block];
          for (int column = 0; column < layout.m; ++column) sum[column] = std::fma(factor, others[column], sum[column]);
        }
      }
    }
  }

  void chain_singles(Items& a_items, Items& b_items, WaveState& state) const {
    const bool flushes = (state.mode & alu::input_denormals_bit({alu::Type::Number::Float, 32})) == 0;
    for (int lane = 0; flushes && lane < kLanes; ++lane) {
      for (float* value : {&a_items[lane], &b_items[lane]})
        *value = std::fpclassify(*value) == FP_SUBNORMAL ? *value * 0 : *value;
    }
    Items sums;
    Lanes spare;
    for (int item = 0; item < layout.output_items(); ++item) {
      std::ranges::transform(addend.get(state, item, spare), &sums[position(item, 0)],
                             std::bit_cast<float, std::uint32_t>);
    }
    chain(a_items, b_items, sums);
    for (int item = 0; item < layout.output_items(); ++item) {
      std::transform(&sums[position(item, 0)], &sums[position(item, 0)] + kLanes, state.vector(result + item).begin(),
                     std::bit_cast<std::uint32_t, float>);
    }
  }
};

using Doubles = std::array<double, 4 * kLanes>;

Doubles read_doubles(const Source& source, int items, bool negated, const WaveState& state) {
  Doubles values{};
  for (int item = 0; item < items; ++item) {
    Lanes spare_low, spare_high;
    const Lanes& low = source.get(state, 2 * item, spare_low);
    const Lanes& high = source.get(state, 2 * item + 1, spare_high, true);
    for (int lane = 0; lane < kLanes; ++lane) {
      const auto value = std::bit_cast<double>(std::uint64_t{high[lane]} << 32 | low[lane]);
      values[position(item, lane)] = negated ? -value : value;
    }
  }
  return values;
}

Computation bind_doubles(const Instruction& instruction, const MatrixInstruction& matrix) {
  const std::int64_t negations = instruction.modifier("neg", instruction.modifier("blgp"));
  return [matrix, negations, a = Source(instruction.operands[1], true),
          b = Source(instruction.operands[2], true)](WaveState& state) {
    const int items = matrix.layout.output_items();
    Doubles sums = read_doubles(matrix.addend, items, (negations & 4) != 0, state);
    matrix.chain(read_doubles(a, 1, (negations & 1) != 0, state), read_doubles(b, 1, (negations & 2) != 0, state),
                 sums);
    for (int at = 0; at < position(items, 0); ++at) {
      const auto bits = std::bit_cast<std::uint64_t>(sums[at]);
      state.vector(matrix.result + at / kLanes * 2)[at % kLanes] = static_cast<std::uint32_t>(bits);
      state.vector(matrix.result + at / kLanes * 2 + 1)[at % kLanes] = static_cast<std::uint32_t>(bits >> 32);
    }
  };
}

void lay_out(MatrixInstruction& matrix, bool a_in_halves, bool b_in_halves) {
  const MatrixLayout& layout = matrix.layout;
  MatrixLayout stored = layout;
  if (matrix.shape.sparse) stored.k /= 2;
  for (int depth = 0; depth < layout.k; ++depth) {
    matrix.depths.push_back({static_cast<std::uint16_t>(stored.input(depth % stored.k, a_in_halves)),
                             static_cast<std::uint16_t>(layout.input(depth, b_in_halves))});
  }
  for (int block = 0; block < layout.blocks && layout.m >= kTileColumns; ++block) {
    for (int row = 0; row < layout.m; row += kTileRows) {
      for (int column = 0; column < layout.m; column += kTileColumns) {
        matrix.tiles.push_back({static_cast<std::uint16_t>(layout.m * block + row),
                                static_cast<std::uint16_t>(layout.m * block + column),
                                static_cast<std::uint16_t>(layout.output(block, row, column))});
      }
    }
  }
}

/// Each group of 2^cbsz neighbouring blocks takes A from its block number abid. This is the rule of AMD's calculator;
/// the CDNA4 guide's differs where a group is not the whole wave. blgp spreads or rotates the lanes of B.
void set_broadcasts(const Instruction& instruction, int rows, Factor& a, Factor& b) {
  const int within_group = ((1 << instruction.modifier("cbsz") % 8) - 1) * rows % kLanes;
  a.kept &= ~within_group;
  a.chosen = static_cast<int>(rows * instruction.modifier("abid")) & within_group;
  const auto pattern = static_cast<int>(instruction.modifier("blgp"));
  if (pattern == 3) b.rotation = 16;
  if (pattern == 1 || pattern == 2) std::tie(b.kept, b.chosen) = std::pair(31, 32 * (pattern - 1));
  if (pattern >= 4) std::tie(b.kept, b.chosen) = std::pair(15, 16 * (pattern % 4));
}

/// A register holds several sets of indices, and abid picks one unless cbsz is set.
Field sparse_indices(const Instruction& instruction, int items) {
  const int bits = 2 * items;
  const std::int64_t set = (instruction.modifier("cbsz") & 3) == 0 ? instruction.modifier("abid") : 0;
  return {Source(instruction.operands[3], false), static_cast<int>(set * bits % 32)};
}

/// op_sel and op_sel_hi pick a byte; an inline float gives its exponent.
Field scales(const Instruction& instruction, int which) {
  const Operand& operand = instruction.operands[4 + which];
  const auto byte =
      (instruction.modifier("op_sel") >> which & 1) + 2 * (instruction.modifier("op_sel_hi") >> which & 1);
  return {Source(operand, false), operand.kind == Operand::Kind::Real ? 23 : static_cast<int>(8 * byte), 255};
}

std::optional<Factor> factor_of(const Instruction& instruction, int which, int items, Target target) {
  const std::vector<std::string_view> words = split(instruction.mnemonic, '_');
  const bool one_each = words.back() == "fp8" || words.back() == "bf8";
  const std::optional<ItemFormat> format = words.back() == "f8f6f4"
                                               ? mixed_format(instruction.modifier(which == 0 ? "cbsz" : "blgp"))
                                               : item_format(words[words.size() - (one_each ? 2 - which : 1)], target);
  const Operand& operand = instruction.operands[1 + which];
  if (!format || operand.kind != Operand::Kind::Vector || 32 * operand.count < items * format->bits)
    return std::nullopt;
  return Factor{*format, operand.index, items};
}

}  // namespace

Computation bind_matrix(const Instruction& instruction, Target target) {
  if (!instruction.mnemonic.starts_with("v_mfma_") && !instruction.mnemonic.starts_with("v_smfmac_")) return {};
  const MfmaShape shape = mfma_shape(instruction, target);
  const std::vector<Operand>& operands = instruction.operands;
  if (shape.m == 0 || operands.size() != (shape.scaled ? 6 : 4)) return {};
  const bool f64 = shape.pipe == MfmaShape::Pipe::Dgemm;
  MatrixInstruction matrix{shape, MatrixLayout(shape), operands[0].index, Source(operands[shape.sparse ? 0 : 3], f64),
                           instruction.mnemonic.ends_with("_i8")};
  if (f64) {
    lay_out(matrix, false, false);
    return bind_doubles(instruction, matrix);
  }
  const int items = matrix.layout.items();
  const std::optional<Factor> a = factor_of(instruction, 0, shape.sparse ? items / 2 : items, target);
  const std::optional<Factor> b = factor_of(instruction, 1, items, target);
  if (!a || !b) return {};
  matrix.a = *a;
  matrix.b = *b;
  const auto in_halves = [](const Factor& factor) { return factor.items * factor.format.bits == 8 * 32; };
  lay_out(matrix, in_halves(*a), in_halves(*b));
  if (shape.sparse) {
    matrix.indices = sparse_indices(instruction, a->items);
  } else if (shape.scaled) {
    matrix.a_scales = scales(instruction, 0);
    matrix.b_scales = scales(instruction, 1);
  } else if (!instruction.mnemonic.ends_with("f8f6f4")) {
    set_broadcasts(instruction, shape.m, matrix.a, matrix.b);
  }
  return matrix;
}

}  // namespace cdnasim
