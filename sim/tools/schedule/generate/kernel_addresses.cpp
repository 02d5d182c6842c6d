// The code before and after the K loop, which works out each lane's addresses. v6 to v11 are temporaries.
#include <bit>

#include "model/machine/basics.h"
#include "sim/tools/schedule/generate/kernel_writer.h"

namespace cdnasim {
namespace {

using namespace kernel_registers;

constexpr int kSideC = 2;
constexpr int kRawBuffer = 0x20000;

int log2_of(int power) { return std::countr_zero(static_cast<unsigned>(power)); }

/// v`target` = v`source` * factor + `addend`, with 24-bit factors.
void multiply_add(Assembly& out, int target, int source, std::int64_t factor, std::string_view addend) {
  out("s_mov_b32 s{}, {}", kScalarTemporary, factor);
  out("v_mad_u32_u24 v{}, v{}, s{}, {}", target, source, kScalarTemporary, addend);
}

/// v`target` = the wave's position along `side`.
void wave_position(Assembly& out, const LoopShape& shape, Side side, int target) {
  const int bits_of_a = log2_of(shape.waves[kSideA]);
  out("v_bfe_u32 v{}, v0, {}, {}", target, 6 + (side == kSideA ? 0 : bits_of_a), log2_of(shape.waves[side]));
}

/// v`target` = the lane's number over the MFMA's edge.
void lane_quotient(Assembly& out, const LoopShape& shape, int target) {
  out("v_bfe_u32 v{}, v0, {}, {}", target, log2_of(shape.mfma_edge), 6 - log2_of(shape.mfma_edge));
}

/// Moves the descriptor's base on by s`count` times `bytes`, and its limit back.
void skip_tiles(Assembly& out, int descriptor, int count, std::int64_t bytes) {
  out("s_mul_i32 s{}, s{}, {}", kScalarTemporary, count, bytes);
  out("s_add_u32 s{0}, s{0}, s{1}", descriptor, kScalarTemporary);
  out("s_addc_u32 s{0}, s{0}, 0", descriptor + 1);
  out("s_sub_u32 s{0}, s{0}, s{1}", descriptor + 2, kScalarTemporary);
}

void write_descriptors(Assembly& out, const KernelPlan& plan) {
  const LoopShape& shape = plan.shape();
  const GemmShape& product = plan.product();
  out("; Buffer descriptors that start at this workgroup's tiles.");
  for (const int matrix : {kSideA, kSideB, kSideC}) {
    const int descriptor = kDescriptor + 4 * matrix;
    out("s_load_dwordx2 s[{}:{}], s[0:1], {}", descriptor, descriptor + 1, 8 * matrix);
    out("s_mov_b32 s{}, {}", descriptor + 2,
        matrix == kSideC ? shape.result_bytes() * product.m * product.n : plan.matrix_bytes(matrix));
    out("s_mov_b32 s{}, {:#x}", descriptor + 3, kRawBuffer);
  }
  out("s_waitcnt lgkmcnt(0)");
  for (const Side side : kSides) {
    const bool along_k = shape.k_contiguous(side);
    const std::int64_t increment = shape.depth() * (along_k ? shape.element_bytes() : plan.stride(side));
    skip_tiles(out, kDescriptor + 4 * side, kWorkgroupId + side,
               shape.extent(side) * (along_k ? plan.stride(side) : shape.element_bytes()));
    skip_tiles(out, kDescriptor + 4 * side, kFirstTile, increment);
    skip_tiles(out, kDescriptor + 4 * kSideC, kWorkgroupId + side,
               shape.result_bytes() * shape.extent(side) * (side == kSideA ? 1 : product.m));
    out("s_mov_b32 s{}, s{}", kShadowLimit + 2 * side, kDescriptor + 4 * side + 2);
    out("s_mov_b32 s{}, 0", kShadowLimit + 2 * side + 1);
    out("s_mov_b32 s{}, {}", kIncrement + side, increment);
    out("s_mov_b32 s{}, {}", kWrap + 2 * side, (1 - product.k / shape.depth()) * increment);
    out("s_mov_b32 s{}, -1", kWrap + 2 * side + 1);
  }
}

/// From v6, a byte of the tile in LDS before padding, to its row in memory (v7) and its byte in that row (v8).
void locate_along_k(Assembly& out, const LoopShape& shape) {
  const int step_bits = log2_of(shape.depth() * shape.element_bytes() / 64);
  out("v_lshrrev_b32 v9, {}, v6", 9 + step_bits);
  out("v_bfe_u32 v7, v6, 6, 3");
  out("v_lshl_add_u32 v7, v9, 3, v7");
  out("v_lshlrev_b32 v9, 5, v9");
  out("v_xor_b32 v8, v9, v6");
  out("v_and_b32 v8, 63, v8");
  out("v_bfe_u32 v9, v6, 9, {}", step_bits);
  out("v_lshl_add_u32 v8, v9, 6, v8");
}

void locate_across_k(Assembly& out, const TileLayout& layout) {
  out("s_mov_b32 s{}, {}", kScalarTemporary, divide_up<std::int64_t>(std::int64_t{1} << 32, layout.row_bytes));
  out("v_mul_hi_u32 v7, v6, s{}", kScalarTemporary);
  out("v_mul_u32_u24 v8, {}, v7", layout.row_bytes);
  out("v_sub_u32 v8, v6, v8");
  if (layout.interleave > 1) {
    const int low_bits = 5 - log2_of(layout.interleave);
    out("v_bfe_u32 v9, v7, {}, {}", low_bits, log2_of(layout.interleave));
    out("v_bfe_u32 v10, v7, 0, {}", low_bits);
    out("v_lshl_add_u32 v9, v10, {}, v9", log2_of(layout.interleave));
    out("v_and_or_b32 v7, v7, 32, v9");
  }
  if (layout.swizzled_span > 0) {
    out("v_bfe_u32 v9, v7, {}, 1", layout.swizzle_bit);
    out("v_lshlrev_b32 v9, {}, v9", log2_of(layout.swizzled_span));
    out("v_xor_b32 v8, v9, v8");
  }
}

void write_load_addresses(Assembly& out, const KernelPlan& plan, Side side) {
  const LoopShape& shape = plan.shape();
  const TileLayout& layout = plan.layout(side);
  const int bytes = shape.load_bytes[side];
  out("; Where each load of {} comes from, and where the wave's first goes.", side_letter(side));
  out("v_lshlrev_b32 v6, {}, v0", log2_of(bytes));
  for (int load = 0; load < shape.loads(side); ++load) {
    if (load > 0) out("v_add_u32 v6, {}, v6", kLoopWaves * kLanes * bytes);
    shape.k_contiguous(side) ? locate_along_k(out, shape) : locate_across_k(out, layout);
    multiply_add(out, plan.registers().load_offset(side, load), 7, plan.stride(side), "v8");
  }
  const int address = kWriteAddress + side;
  out("s_mul_i32 s{}, s{}, {}", address, kWave, layout.padded(kLanes * bytes));
  out("s_add_u32 s{0}, s{0}, {1}", address, layout.start);
  out("s_add_u32 s{}, s{}, {}", kScalarTemporary, address, plan.buffer_bytes());
  out("s_xor_b32 s{}, s{}, s{}", kWriteSwap + side, kScalarTemporary, address);
  if (shape.direct_to_lds) return;
  out("v_and_b32 v6, 63, v0");
  out("v_lshl_add_u32 v{}, v6, {}, s{}", kLaneWriteAddress + side, log2_of(bytes), address);
  out("v_add_u32 v6, {}, v{}", plan.buffer_bytes(), kLaneWriteAddress + side);
  out("v_xor_b32 v{}, v6, v{}", kLaneWriteSwap + side, kLaneWriteAddress + side);
}

/// v6 = the lane's part of a read's address. v7 holds the wave's position, and v8 the lane's number over the MFMA's
/// edge.
void read_address_along_k(Assembly& out, const LoopShape& shape) {
  const int group_bits = log2_of(shape.mfma_edge / 8);
  out("v_bfe_u32 v9, v0, 3, {}", group_bits);
  out("v_lshl_add_u32 v7, v7, {}, v9", group_bits);
  if (shape.mfma_edge == 32) out("v_lshlrev_b32 v8, 1, v8");
  out("v_lshlrev_b32 v9, 1, v9");
  out("v_and_b32 v9, 2, v9");
  out("v_xor_b32 v8, v9, v8");
  out("v_and_b32 v6, 7, v0");
  out("v_lshl_add_u32 v6, v6, 2, v8");
  out("v_lshlrev_b32 v6, 4, v6");
  multiply_add(out, 6, 7, 8 * shape.element_bytes() * shape.depth(), "v6");
}

void read_address_across_k(Assembly& out, const LoopShape& shape, Side side, const TileLayout& layout) {
  out("v_and_b32 v6, {}, v0", shape.mfma_edge - 1);
  out("v_lshl_add_u32 v6, v7, {}, v6", log2_of(shape.mfma_edge));
  out("v_lshlrev_b32 v6, {}, v6", log2_of(shape.group(side) * shape.element_bytes()));
  multiply_add(out, 6, 8, (shape.emulated() && shape.mfma_edge == 16 ? 4 : 8) * layout.row_bytes, "v6");
}

void read_address_transposed(Assembly& out, const TileLayout& layout) {
  const int interleave_bits = log2_of(layout.interleave);
  out("v_and_b32 v6, 3, v0");
  out("v_lshl_add_u32 v6, v7, 2, v6");
  out("v_lshlrev_b32 v6, 3, v6");
  out("v_bfe_u32 v9, v0, 2, 2");
  out("v_lshl_add_u32 v8, v8, 3, v9");
  out("v_bfe_u32 v9, v8, 0, {}", interleave_bits);
  out("v_lshrrev_b32 v8, {}, v8", interleave_bits);
  out("v_lshl_add_u32 v8, v9, {}, v8", 5 - interleave_bits);
  multiply_add(out, 6, 8, layout.row_bytes, "v6");
  out("v_lshrrev_b32 v9, {}, v6", log2_of(TileLayout::kPaddedBlock));
  out("v_mad_u32_u24 v6, v9, {}, v6", layout.pad);
}

void write_read_address(Assembly& out, const KernelPlan& plan, Side side) {
  const LoopShape& shape = plan.shape();
  out("; Where the lane reads {} in LDS.", side_letter(side));
  wave_position(out, shape, side, 7);
  lane_quotient(out, shape, 8);
  if (plan.layout(side).swizzled_span > 0) {
    out("v_and_b32 v9, 1, v8");
    out("v_xor_b32 v7, v9, v7");
  }
  switch (shape.read_kind(side)) {
    case ReadKind::AlongK: read_address_along_k(out, shape); break;
    case ReadKind::Transposed: read_address_transposed(out, plan.layout(side)); break;
    case ReadKind::AcrossK: read_address_across_k(out, shape, side, plan.layout(side)); break;
  }
  const int address = kReadAddress + side;
  out("v_add_u32 v{}, {}, v6", address, plan.layout(side).start);
  if (shape.buffers == 3) {
    out("v_mov_b32 v{}, v{}", kReadSwap + side, address);
  } else {
    out("v_add_u32 v6, {}, v{}", plan.buffer_bytes(), address);
    out("v_xor_b32 v{}, v6, v{}", kReadSwap + side, address);
  }
}

void write_pack_constants(Assembly& out) {
  out("; Selectors for v_perm_b32, and minus the 4x4 identity in bf16.");
  out("s_mov_b32 s{}, 0x05040100", OperandRegisters::kHalvesSelector);
  out("s_mov_b32 s{}, 0x07060302", OperandRegisters::kHalvesSelector + 1);
  out("v_mov_b32 v8, 0xbf80");
  out("v_mov_b32 v9, 0");
  out("v_lshlrev_b32 v6, 4, v0");
  out("v_lshlrev_b64 {}, v6, v[8:9]", vector_operand({OperandRegisters::kMinusIdentity, 2}));
}

/// Stores the four neighbouring values of a column that start at the lane's value number `first`.
void write_four_results(Assembly& out, const KernelPlan& plan, int first_tile, int tile_b, int first) {
  const LoopShape& shape = plan.shape();
  const int width = shape.group(kSideA);
  for (int i = 0; i < 4; ++i) {
    const auto [file, accumulator] = plan.registers().accumulator(first_tile + (first + i) % width, tile_b);
    out("{} v{}, {}{}", file == 'a' ? "v_accvgpr_read_b32" : "v_mov_b32", 6 + i, file,
        accumulator + (first + i) / width);
  }
  if (!shape.emulated()) {
    const std::string_view type = shape.dtype == "f16" ? "f16" : "bf16";
    out("v_cvt_pk_{}_f32 v10, v6, v7", type);
    out("v_cvt_pk_{}_f32 v11, v8, v9", type);
  }
  const int row = plan.first_row(kSideA, first_tile) + first / (4 * width) * 8 * width + first % (4 * width);
  const int descriptor = kDescriptor + 4 * kSideC;
  out("buffer_store_{}, v{}, s[{}:{}], s{} offen offset:{}", shape.emulated() ? "dwordx4 v[6:9]" : "dwordx2 v[10:11]",
      kOutputOffset, descriptor, descriptor + 3, kScalarTemporary, shape.result_bytes() * row);
  if (shape.emulated()) out("s_nop 1");
}

}  // namespace

void write_setup(Assembly& out, const KernelPlan& plan, const Expansion& expansion) {
  out("v_readfirstlane_b32 s{}, v0", kWave);
  write_mapping(out, plan, expansion);
  write_descriptors(out, plan);
  out("s_lshr_b32 s{0}, s{0}, 6", kWave);
  out("s_mov_b32 s{}, 0", kWriteOffset);
  out("s_mov_b32 s{}, 0", kReadOffset);
  for (const Side side : kSides) {
    write_load_addresses(out, plan, side);
    write_read_address(out, plan, side);
  }
  if (plan.shape().packs(kSideA) + plan.shape().packs(kSideB) > 0) write_pack_constants(out);
}

void write_results(Assembly& out, const KernelPlan& plan) {
  const LoopShape& shape = plan.shape();
  const std::int64_t column_bytes = shape.result_bytes() * plan.product().m;
  out("; A lane holds runs of neighbouring values of one column of C.");
  wave_position(out, shape, kSideA, 7);
  lane_quotient(out, shape, 6);
  out("v_lshl_add_u32 v6, v7, {}, v6", log2_of(shape.mfma_edge / 4));
  out("v_lshlrev_b32 v6, {}, v6", log2_of(4 * shape.group(kSideA) * shape.result_bytes()));
  wave_position(out, shape, kSideB, 7);
  out("v_and_b32 v8, {}, v0", shape.mfma_edge - 1);
  out("v_lshl_add_u32 v8, v7, {}, v8", log2_of(shape.mfma_edge));
  multiply_add(out, kOutputOffset, 8, shape.group(kSideB) * column_bytes, "v6");
  out("s_nop 7");
  for (int b = 0; b < shape.tiles(kSideB); ++b) {
    out("s_mov_b32 s{}, {}", kScalarTemporary, plan.first_row(kSideB, b) * column_bytes);
    for (int a = 0; a < shape.tiles(kSideA); a += shape.group(kSideA)) {
      for (int first = 0; first < shape.group(kSideA) * plan.registers().accumulator_size(); first += 4)
        write_four_results(out, plan, a, b, first);
    }
  }
}

}  // namespace cdnasim
