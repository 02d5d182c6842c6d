#include "sim/tools/grid/tiled_gemm.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "model/core/clock.h"
#include "sim/isa/timing_class.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr std::pair<std::string_view, int> kDtypes[] = {
    {"f32", 32}, {"fp32", 32}, {"f16", 16}, {"fp16", 16}, {"bf16", 16}, {"f8", 8},
    {"fp8", 8},  {"bf8", 8},   {"i8", 8},   {"int8", 8},  {"f4", 4},    {"fp4", 4},
};

/// The MFMA that multiplies inputs of this width fastest.
MfmaShape fastest_mfma(int input_bits, Target target) {
  const bool wide = has_opcode(target, "v_mfma_f32_16x16x128_f8f6f4");
  std::string text = "v_mfma_f32_16x16x4_f32 v0";
  if (input_bits == 16) text = wide ? "v_mfma_f32_16x16x32_f16 v0" : "v_mfma_f32_16x16x16_f16 v0";
  if (input_bits == 8) text = wide ? "v_mfma_f32_16x16x128_f8f6f4 v0" : "v_mfma_f32_16x16x32_fp8_fp8 v0";
  if (input_bits == 4 && !wide) throw InputError(fmt::format("--dtype: {} has no 4-bit MFMA", name_of(target)));
  if (input_bits == 4) text = "v_mfma_f32_16x16x128_f8f6f4 v0 cbsz:4 blgp:4";
  return timing_class(parse_instruction(text), target).mfma;
}

double products_of(const MfmaShape& shape) { return shape.m * shape.n * shape.k * shape.blocks; }

void stretch_mfma(Machine& machine, const TiledGemm& gemm) {
  const MfmaShape real = fastest_mfma(gemm.input_bits, machine.target);
  const MfmaShape stand_in = timing_class(parse_instruction(kStepMfma), machine.target).mfma;
  const double products = static_cast<double>(gemm.tile.m * gemm.tile.n * gemm.tile.k) / kSimdsPerCu;
  const double passes = products / products_of(real) * real.passes;
  machine.core.mfma.pass = std::max(1, static_cast<int>(passes * machine.core.mfma.pass / stand_in.passes));

  // A step is written to LDS once, and each half of it is read by two of the four waves.
  Activity step{.lds_bytes = 3.0 * static_cast<double>(gemm.step_bytes()) / kSimdsPerCu};
  step.add_products(gemm.input_bits, /*integer=*/false, products);
  machine.memory.power.product_pj_16_bit = energy_pj(machine.memory.power, step) / products_of(stand_in);
}

void shrink_memory(MemoryValues& memory, int by) {
  // A hash spreads all the rows evenly over the L1's sets, but would not so spread a few of them.
  if (memory.l1.hashes_sets && by > 1) memory.l1.ways *= std::exchange(memory.l1.sets, 1);
  for (int* count : {&memory.l1.ways, &memory.l1.bytes_per_cycle, &memory.l1.bytes_in_flight,
                     &memory.l2.misses_per_channel, &memory.l2.sets, &memory.l2.dirty_bytes, &memory.llc.sets}) {
    *count = divide_up(*count, by);
  }
  memory.l1.ways = std::min(memory.l1.ways, kMostL1Ways);
  for (double* rate : {&memory.l2.read_bytes_per_cycle, &memory.l2.write_bytes_per_cycle, &memory.fabric.read_gb_per_s,
                       &memory.fabric.write_gb_per_s, &memory.llc.gb_per_s, &memory.hbm.peak_gb_per_s}) {
    *rate /= by;
  }
  for (double* cost : {&memory.l2.atomic_cycles, &memory.llc.atomic_ns, &memory.power.l2_pj_per_byte,
                       &memory.power.hbm_pj_per_byte, &memory.clock.write_back_us_per_mb}) {
    *cost *= by;
  }
  // One dword store of the stream stands for many, which together fill its lines.
  memory.l2.merge_cycles = 0;
}

}  // namespace

int bits_of_dtype(std::string_view dtype) {
  std::vector<std::string_view> names;
  for (const auto& [name, bits] : kDtypes) {
    if (name == lower_case(dtype)) return bits;
    names.push_back(name);
  }
  throw InputError(fmt::format("--dtype {}: expected one of {}", dtype, fmt::join(names, ", ")));
}

WorkgroupResources tile_resources(const Machine& machine, const TiledGemm& gemm) {
  constexpr std::int64_t kOtherRegisters = 96;
  const std::int64_t accumulators = divide_up<std::int64_t>(gemm.tile.m * gemm.tile.n, kSimdsPerCu * kLanes);
  if (accumulators >= machine.cu.vgprs) {
    throw InputError(fmt::format("--tile {}: its {} accumulators for each lane do not fit the {} registers of {}",
                                 gemm.tile.text(), accumulators, machine.cu.vgprs, machine.name));
  }
  if (gemm.step_bytes() > machine.lds.size) {
    throw InputError(fmt::format("--tile {}: a step of {} bytes does not fit the {} bytes of LDS of {}",
                                 gemm.tile.text(), gemm.step_bytes(), machine.lds.size, machine.name));
  }
  return {.waves = kSimdsPerCu,
          .vgprs = static_cast<int>(std::min<std::int64_t>(accumulators + kOtherRegisters, machine.cu.vgprs)),
          .lds_bytes = static_cast<int>(std::min<std::int64_t>(2 * gemm.step_bytes(), machine.lds.size))};
}

Machine stream_machine(Machine machine, const TiledGemm& gemm) {
  stretch_mfma(machine, gemm);
  shrink_memory(machine.memory, gemm.row_stride);
  machine.memory.instruction_cache.always_hits = true;
  return machine;
}

}  // namespace cdnasim
