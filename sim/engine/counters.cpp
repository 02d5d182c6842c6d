// The hardware counters that the model predicts, under AMD's names and in AMD's units.
#include "sim/engine/results.h"

namespace cdnasim {
namespace {

using Counters = std::map<std::string, std::int64_t>;

struct InstructionCounter {
  const char* name;
  bool (*counts)(const TimingClass&, const std::string& mnemonic);
};

template <Unit... Units>
bool in_units(const TimingClass& timing, const std::string& /*mnemonic*/) {
  return ((timing.unit == Units) || ...);
}

constexpr InstructionCounter kInstructionCounters[] = {
    {"SQ_INSTS", [](const TimingClass&, const std::string&) { return true; }},
    {"SQ_INSTS_VALU", in_units<Unit::Valu, Unit::Mfma>},
    {"SQ_INSTS_MFMA", in_units<Unit::Mfma>},
    {"SQ_INSTS_SALU", in_units<Unit::Salu>},
    {"SQ_INSTS_SMEM", in_units<Unit::Smem>},
    {"SQ_INSTS_LDS", in_units<Unit::Lds>},
    {"SQ_INSTS_VMEM", in_units<Unit::Vmem>},
    {"SQ_INSTS_BRANCH", in_units<Unit::Branch>},
    {"SQ_INSTS_VMEM_RD",
     [](const TimingClass& t, const std::string&) {
       return t.kind == TimingKind::Vmem && t.memory.op == MemoryOp::Load;
     }},
    {"SQ_INSTS_VMEM_WR",
     [](const TimingClass& t, const std::string&) {
       return t.kind == TimingKind::Vmem && t.memory.op != MemoryOp::Load;
     }},
    {"SQ_INSTS_FLAT",
     [](const TimingClass&, const std::string& name) {
       return name.starts_with("flat_") || name.starts_with("global_") || name.starts_with("scratch_");
     }},
};

void add_instruction_counters(const LaunchContext& launch, Result& result) {
  Counters& counters = result.counters;
  const auto& instructions = launch.source.program().instructions;
  for (const InstructionCounter& counter : kInstructionCounters) {
    std::int64_t& total = counters[counter.name];
    for (std::size_t index = 0; index < instructions.size(); ++index) {
      if (counter.counts(launch.ops[index].timing, instructions[index].mnemonic))
        total += result.instructions[index].executions;
    }
  }
  std::int64_t& mfma_busy = counters["SQ_VALU_MFMA_BUSY_CYCLES"];
  std::int64_t& valu_slots = counters["SQ_ACTIVE_INST_VALU"];
  std::int64_t& conflicts = counters["SQ_LDS_BANK_CONFLICT"];
  std::int64_t& unaligned = counters["SQ_LDS_UNALIGNED_STALL"];
  for (std::size_t index = 0; index < instructions.size(); ++index) {
    const InstructionStats& stats = result.instructions[index];
    const TimedOp& op = launch.ops[index];
    if (op.timing.unit == Unit::Mfma) mfma_busy += stats.busy_cycles;
    if (op.port == Port::Vector) valu_slots += stats.executions * (op.hold / kIssueSlot);
    conflicts += stats.lds_conflict_cycles;
    unaligned += stats.lds_unaligned_cycles;
  }
  counters["SQ_WAVE_CYCLES"] = result.wave_cycles.total() / kIssueSlot;
}

void add_xcd_counters(Xcd& xcd, const XcdStats& stats, Counters& counters) {
  const Tally& tally = xcd.tally();
  const L2Cache::Stats& l2 = xcd.l2().stats();
  const std::pair<const char*, std::int64_t> values[] = {
      {"SQ_WAVES", tally.waves},
      {"SQ_LDS_IDX_ACTIVE", tally.lds_bank_cycles},
      {"SQ_LDS_ADDR_CONFLICT", tally.lds_address_cycles},
      {"TCP_TCC_READ_REQ", tally.l1.reads.misses},
      {"TCP_TCC_WRITE_REQ", tally.l1.write_requests},
      {"TCC_HIT", stats.l2.hits},
      {"TCC_MISS", stats.l2.misses},
      {"TCC_REQ", stats.l2.requests()},
      {"TCC_READ", l2.reads},
      {"TCC_WRITE", l2.writes},
      {"TCC_ATOMIC", l2.atomics},
      {"TCC_EA0_RDREQ", stats.fabric_read_bytes / kLineBytes},
      {"TCC_EA0_WRREQ", stats.fabric_write_bytes / kHalfLineBytes},
  };
  for (const auto& [name, value] : values) counters[name] += value;
}

}  // namespace

void add_counters(const LaunchContext& launch, const Device& device, Result& result) {
  add_instruction_counters(launch, result);
  for (const auto& xcd : device.xcds()) add_xcd_counters(*xcd, result.xcd_stats[xcd->number()], result.counters);
}

}  // namespace cdnasim
