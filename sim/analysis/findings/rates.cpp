// The arithmetic that a launch does and the bytes that it moves, each with the machine's peak.
#include <algorithm>
#include <map>

#include "model/machine/machine.h"
#include "sim/analysis/findings/limiter.h"
#include "sim/analysis/totals.h"
#include "sim/isa/mfma_shape.h"
#include "sim/support/ranking.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

/// For each lane. Comparisons, conversions, minima and the steps of a division are not counted.
const std::map<std::string_view, int> kVectorOperations{
    {"add", 1},   {"sub", 1},  {"subrev", 1}, {"mul", 1},   {"exp", 1},   {"log", 1},  {"rcp", 1},
    {"rsq", 1},   {"sqrt", 1}, {"sin", 1},    {"cos", 1},   {"fma", 2},   {"fmac", 2}, {"fmaak", 2},
    {"fmamk", 2}, {"mad", 2},  {"mac", 2},    {"madak", 2}, {"madmk", 2}, {"dot2", 4}, {"dot2c", 4}};

/// What a SIMD does in a cycle, with packed multiply-adds where the type has them.
const std::map<std::string_view, int> kVectorPeaks{{"f16", 64}, {"bf16", 64}, {"f32", 64}, {"f64", 32}};

double active_lanes(const InstructionStats& stats) {
  return static_cast<double>(stats.executions * kLanes - stats.idle_lanes);
}

/// Its `peak` is for one SIMD and cycle.
FlopCount flops_of(const Evidence& evidence, InstructionIndex index) {
  const Instruction& instruction = evidence.program.instructions[index];
  const InstructionStats& stats = evidence.result.instructions[index];
  const TimingClass& timing = evidence.timing[index];
  const std::vector<std::string_view> words = split(instruction.mnemonic, '_');
  if (timing.unit == Unit::Mfma) {
    const MfmaShape& shape = timing.mfma;
    const std::string type =
        shape.input_bits > 8 || shape.integer ? std::string(words.back()) : "fp" + std::to_string(shape.input_bits);
    return {shape.sparse ? "sparse " + type : type, true,
            2.0 * shape.m * shape.n * shape.k * shape.blocks * static_cast<double>(stats.executions),
            2 * peak_products_per_pass(instruction, evidence.program.target) / evidence.machine.core.mfma.pass};
  }
  if (timing.unit != Unit::Valu || words.size() < 3 || !kVectorPeaks.contains(words.back())) return {};
  const bool packed = words[1] == "pk";
  const auto operations = kVectorOperations.find(words[packed ? 2 : 1]);
  if (operations == kVectorOperations.end()) return {};
  return {std::string(words.back()), false, operations->second * (packed ? 2 : 1) * active_lanes(stats),
          static_cast<double>(kVectorPeaks.at(words.back()))};
}

std::vector<LevelBytes> levels_of(const Evidence& evidence) {
  const Result& result = evidence.result;
  const Machine& machine = evidence.machine;
  const MemoryValues& memory = machine.memory;
  const double hertz = memory.clock.peak_mhz * 1e6;
  LevelBytes lds{.level = "lds",
                 .peak = hertz * machine.cus() * 4 * machine.lds.banking[static_cast<int>(LdsClass::ReadB128)].banks};
  LevelBytes l1{.level = "l1", .peak = hertz * machine.cus() * memory.l1.bytes_per_cycle};
  for (InstructionIndex index = 0; index < evidence.timing.size(); ++index) {
    const TimingClass& timing = evidence.timing[index];
    const double lanes = active_lanes(result.instructions[index]);
    if (timing.unit == Unit::Lds)
      (timing.lds.dwords_sent > 0 ? lds.written : lds.read) += lanes * timing.lds.bytes * timing.lds.addresses;
    if (timing.kind != TimingKind::Vmem) continue;
    (timing.memory.op == MemoryOp::Load ? l1.read : l1.written) += lanes * timing.memory.bytes;
    if (timing.memory.to_lds) lds.written += lanes * timing.memory.bytes;
  }
  const XcdStats all = summed_over_xcds(result);
  const auto bytes = [](std::int64_t count, int each = 1) { return static_cast<double>(count * each); };
  return {lds,
          l1,
          {"l2", bytes(all.l2_reads.requests(), kLineBytes),
           bytes(counter_of(result, "TCC_WRITE") + counter_of(result, "TCC_ATOMIC"), kHalfLineBytes),
           hertz * machine.device.xcds * memory.l2.channels * memory.l2.read_bytes_per_cycle},
          {"llc", bytes(all.fabric_read_bytes), bytes(all.fabric_write_bytes),
           1e9 * std::min(memory.llc.gb_per_s, machine.device.xcds * memory.fabric.read_gb_per_s)},
          {"hbm", bytes(result.hbm_read_bytes), bytes(result.hbm_write_bytes), 1e9 * memory.hbm.peak_gb_per_s}};
}

}  // namespace

void add_rates(const Evidence& evidence, Result& result) {
  // A recording holds only part of its launch.
  if (result.grid[0] == 0) return;
  const double simd_hertz = evidence.machine.memory.clock.peak_mhz * 1e6 * evidence.machine.cus() * kSimdsPerCu;
  std::map<std::pair<std::string, bool>, FlopCount> by_type;
  for (InstructionIndex index = 0; index < evidence.timing.size(); ++index) {
    const FlopCount own = result.instructions[index].executions > 0 ? flops_of(evidence, index) : FlopCount{};
    if (own.operations == 0) continue;
    FlopCount& total = by_type[{own.type, own.matrix}];
    total = {own.type, own.matrix, total.operations + own.operations, own.peak * simd_hertz};
  }
  for (const auto& [type, count] : by_type) result.flops.push_back(count);
  rank_by(result.flops, &FlopCount::operations);
  result.levels = levels_of(evidence);
}

}  // namespace cdnasim
