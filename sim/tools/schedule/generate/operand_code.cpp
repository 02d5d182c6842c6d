// A TF32 fragment has eight registers: four of rounded values, then four of residuals. As in TensileLite, its first
// four f32 values are read into temporaries, and the others to where the residuals will be.
#include "sim/tools/schedule/generate/operand_code.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "model/machine/basics.h"
#include "sim/isa/instruction.h"

namespace cdnasim {
namespace {

constexpr int kValuesPerLane = 8;

}  // namespace

std::string vector_operand(RegisterRange range) {
  return range.count == 1 ? fmt::format("v{}", range.first)
                          : fmt::format("v[{}:{}]", range.first, range.first + range.count - 1);
}

std::string_view read_mnemonic(const LoopShape& shape, Side side) {
  constexpr std::string_view kPlain[] = {"ds_read_u16", "ds_read_b32", "ds_read_b64", "ds_read_b128"};
  if (shape.k_contiguous(side)) return "ds_read_b128";
  if (shape.read_kind(side) == ReadKind::Transposed) return "ds_read_b64_tr_b16";
  return kPlain[std::countr_zero(static_cast<unsigned>(shape.group(side) * shape.element_bytes())) - 1];
}

std::string Pack::text() const {
  const std::string to = vector_operand(target);
  const std::string a = vector_operand(sources[0]);
  const std::string b = vector_operand(sources[1]);
  constexpr int kTemporary = OperandRegisters::kPackTemporary;
  switch (kind) {
    case Kind::LowHalves:
    case Kind::HighHalves:
      return fmt::format("v_perm_b32 {}, {}, {}, s{}", to, b, a,
                         OperandRegisters::kHalvesSelector + (kind == Kind::HighHalves ? 1 : 0));
    case Kind::Swap: return fmt::format("v_swap_b32 {}, {}", a, b);
    case Kind::Round: return fmt::format("v_cvt_pk_bf16_f32 {}, {}, {}", to, a, b);
    case Kind::Residuals:
      return fmt::format("v_mfma_f32_4x4x4_16b_bf16 {}, {}, {}, {}", to,
                         vector_operand({OperandRegisters::kMinusIdentity, 2}), a, b);
    case Kind::WidenLow: return fmt::format("v_lshlrev_b32 v{}, 16, {}", kTemporary, a);
    case Kind::WidenHigh: return fmt::format("v_and_b32 v{}, 0xffff0000, {}", kTemporary, a);
    default: return fmt::format("v_sub_f32 {}, {}, v{}", to, a, kTemporary);
  }
}

OperandRegisters::OperandRegisters(LoopShape shape) : shape_(std::move(shape)) {
  end_ = staging_ = round_up(kFirstLoadOffset + shape_.loads(), 2);
  if (!shape_.direct_to_lds) end_ += 4 * shape_.loads();
  for (const Side side : kSides) {
    fragments_[side] = end_;
    unpacked_[side] = first_of(side, shape_.fragments(side));
    end_ = unpacked_[side] + unpacked_size(side);
  }
}

/// 16-bit values that are packed ahead leave their registers to the other half's.
int OperandRegisters::unpacked_size(Side side) const {
  if (shape_.emulated()) return 4 * shape_.fragments(side);
  if (shape_.packs(side) == 0) return 0;
  return shape_.reads(side) * std::max(shape_.group(side) / 2, 1) / (shape_.packs_ahead ? 2 : 1);
}

int OperandRegisters::load_offset(Side side, int load) const {
  return kFirstLoadOffset + (side == kSideB ? shape_.loads(kSideA) : 0) + load;
}

RegisterRange OperandRegisters::staging(Side side, int load) const {
  return {staging_ + 4 * (load_offset(side, load) - kFirstLoadOffset), shape_.load_bytes[side] / 4};
}

/// Where a TF32 fragment's value `k` lies before it is split.
int OperandRegisters::single(Side side, int fragment, int k) const {
  return k < 4 ? unpacked_[side] + 4 * fragment + k : first_of(side, fragment) + k;
}

RegisterRange OperandRegisters::read_target(Side side, int read) const {
  const int per_group = shape_.reads_per_group(side);
  const int width = shape_.group(side);
  const int fragment = read / per_group * width;
  const int part = read % per_group;
  if (shape_.emulated()) {
    if (shape_.k_contiguous(side)) return {single(side, fragment, 4 * part), 4};
    return {single(side, fragment + part % width, part - part % width), width};
  }
  if (shape_.packs(side) > 0) {
    const int count = std::max(width / 2, 1);
    return {unpacked_[side] + read * count % unpacked_size(side), count};
  }
  const int count = shape_.fragment_registers() / per_group;
  return {first_of(side, fragment) + part * count, count};
}

/// Transposes each square of `width` values of k by `width` tiles, one row of all squares after another.
Pack OperandRegisters::swap(Side side, int group, int number) const {
  const int width = shape_.group(side);
  const int squares = kValuesPerLane / width;
  int row = 0;
  for (; number >= squares * (width - 1 - row); ++row) number -= squares * (width - 1 - row);
  const int first_k = number / (width - 1 - row) * width;
  const int column = row + 1 + number % (width - 1 - row);
  return {.kind = Pack::Kind::Swap,
          .sources = {{{single(side, group * width + row, first_k + column), 1},
                       {single(side, group * width + column, first_k + row), 1}}},
          .last_read = group * kValuesPerLane + first_k + column};
}

Pack OperandRegisters::split(Side side, int fragment, int number) const {
  const int rounded = first_of(side, fragment);
  const auto round = [&](int pair, int target) {
    return Pack{Pack::Kind::Round,
                {target, 1},
                {{{single(side, fragment, 2 * pair), 1}, {single(side, fragment, 2 * pair + 1), 1}}}};
  };
  if (number < 4) {
    Pack first = round(number, rounded + number);
    const int width = shape_.group(side);
    first.last_read = shape_.k_contiguous(side)
                          ? 2 * fragment + number / 2
                          : fragment / width * kValuesPerLane + round_up(2 * number + 2, width) - 1;
    return first;
  }
  // The residuals are rounded from the last down, so that none is overwritten before its turn.
  if (const int pair = shape_.split_packs - 1 - number; pair < 4) return round(pair, rounded + 4 + pair);
  number -= 4;
  if (shape_.split_packs == kSplitByMfma) {
    const RegisterRange values{single(side, fragment, 4 * number), 4};
    return {Pack::Kind::Residuals, values, {{{rounded + 2 * number, 2}, values}}};
  }
  const int k = number / 2;
  if (number % 2 == 0) return {k % 2 == 0 ? Pack::Kind::WidenLow : Pack::Kind::WidenHigh, {}, {{{rounded + k / 2, 1}}}};
  const RegisterRange value{single(side, fragment, k), 1};
  return {Pack::Kind::Subtract, value, {{value}}};
}

Pack OperandRegisters::pack(Side side, int number) const {
  const int group = number / shape_.packs_per_group(side);
  const int width = shape_.group(side);
  number %= shape_.packs_per_group(side);
  if (number < shape_.swaps_per_group(side)) return swap(side, group, number);
  number -= shape_.swaps_per_group(side);
  if (shape_.emulated()) return split(side, group * width + number / shape_.split_packs, number % shape_.split_packs);

  const int tile = number / 4;
  const int read = group * kValuesPerLane + 2 * (number % 4);
  return {tile % 2 == 0 ? Pack::Kind::LowHalves : Pack::Kind::HighHalves,
          {first_of(side, group * width + tile) + number % 4, 1},
          {{{read_target(side, read).first + tile / 2, 1}, {read_target(side, read + 1).first + tile / 2, 1}}},
          read + 1};
}

RegisterRange OperandRegisters::factor(Side side, int mfma) const {
  const Fragment fragment = shape_.fragments_of_mfma(mfma)[side];
  const int first = first_of(side, fragment.step * shape_.tiles(side) + fragment.tile);
  if (!shape_.emulated()) return {first, shape_.fragment_registers()};
  return {first + (mfma % shape_.terms() == 1 + side ? 4 : 0), 4};
}

int OperandRegisters::agprs() const { return std::min(accumulators(), kFirstAgpr); }

std::pair<char, int> OperandRegisters::accumulator(int tile_a, int tile_b) const {
  const int first = accumulator_size() * (tile_a + shape_.tiles(kSideA) * tile_b);
  if (first < agprs()) return {'a', first};
  return {'v', end_ + first - agprs()};
}

}  // namespace cdnasim
