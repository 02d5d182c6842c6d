#include "model/machine/machine_keys.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "sim/support/error.h"
#include "sim/support/ranking.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr std::array<std::string_view, 6> kGroupingNames{"whole",   "halves",           "quarters",
                                                         "eighths", "crossed_quarters", "crossed_eighths"};

constexpr std::array<std::string_view, kLdsClasses> kLdsSections{"read_b32",  "read_b64",    "read_b96",  "read_b128",
                                                                 "read2_b64", "read_b64_tr", "write_b32", "write_b64",
                                                                 "write_b96", "write_b128"};

std::vector<MachineKey> structure_keys(Machine& m) {
  std::vector<MachineKey> keys{
      {"device.xcds", &m.device.xcds, 1, 32},
      {"device.cus_per_xcd", &m.device.cus_per_xcd, 1, 128},
      {"device.shader_engines", &m.device.shader_engines, 1, 16},
      {"cu.wave_slots", &m.cu.wave_slots, 1, 16},
      {"cu.vgprs", &m.cu.vgprs, 8, 4096},
      {"cu.vgpr_granule", &m.cu.vgpr_granule, 1, 64},
      {"cu.sgprs_for_all_slots", &m.cu.sgprs_for_all_slots, 16, 128},
      {"lds.size", &m.lds.size, 1024, 1 << 20},
      {"lds.granule", &m.lds.granule, 4, 1 << 16},
      {"lds.conflict_cycles", &m.lds.conflict_cycles, 0, 16},
      {"lds.misaligned_cycles", &m.lds.misaligned_cycles, 0, 1024},
      {"lds.merges_narrow_writes", &m.lds.merges_narrow_writes},
  };
  for (int kind = 0; kind < kLdsClasses; ++kind) {
    const std::string section = section_of(static_cast<LdsClass>(kind));
    keys.push_back({section + ".groups", &m.lds.banking[kind].groups});
    keys.push_back({section + ".banks", &m.lds.banking[kind].banks, 1, 128});
  }
  return keys;
}

std::vector<MachineKey> core_keys(CoreValues& c) {
  constexpr double kLongest = 1000;
  return {
      {"issue.valu_to_memory", &c.issue.valu_to_memory, 0, kLongest},
      {"issue.valu_to_salu", &c.issue.valu_to_salu, 0, kLongest},
      {"issue.valu_to_branch", &c.issue.valu_to_branch, 0, kLongest},
      {"issue.salu_to_branch", &c.issue.salu_to_branch, 0, kLongest},
      {"issue.salu_to_vmem", &c.issue.salu_to_vmem, 0, kLongest},
      {"issue.taken_branch", &c.issue.taken_branch, 4, kLongest},
      {"issue.barrier", &c.issue.barrier, 4, kLongest},
      {"issue.sleep", &c.issue.sleep, 1, kLongest},
      {"fetch.block_bytes", &c.fetch.block_bytes, 16, 1024},
      {"fetch.latency", &c.fetch.latency, 0, kLongest},
      {"fetch.interval", &c.fetch.interval, 0, kLongest},
      {"valu.slow", &c.valu.slow, 4, kLongest},
      {"valu.transcendental", &c.valu.transcendental, 4, kLongest},
      {"valu.transcendental_f64", &c.valu.transcendental_f64, 4, kLongest},
      {"valu.pairs", &c.valu.pairs},
      {"mfma.pass", &c.mfma.pass, 1, kLongest},
      {"mfma.valu_block", &c.mfma.valu_block, 4, kLongest},
      {"mfma.wide_valu_block", &c.mfma.wide_valu_block, 4, kLongest},
      {"mfma.wide_memory_block", &c.mfma.wide_memory_block, 0, kLongest},
      {"mfma.scaled_hold", &c.mfma.scaled_hold, 4, kLongest},
      {"mfma.scaled_lead", &c.mfma.scaled_lead, 0, kLongest},
      {"mfma.packed_gap", &c.mfma.packed_gap, 0, kLongest},
      {"lds.latency", &c.lds.latency},
      {"lds.write_latency", &c.lds.write_latency},
      {"lds.return_bytes", &c.lds.return_bytes, 1, 1024},
      {"lds.send_dword", &c.lds.send_dword, 0, kLongest},
      {"lds.queue", &c.lds.queue, 1, 64},
      {"lds.queue_linger", &c.lds.queue_linger, 0, kLongest},
      {"lds.swizzle", &c.lds.swizzle, 0, kLongest},
      {"dispatch.wave_interval", &c.dispatch.wave_interval},
      {"dispatch.first_issue", &c.dispatch.first_issue},
      {"dispatch.refill", &c.dispatch.refill},
  };
}

std::vector<MachineKey> memory_keys(MemoryValues& m) {
  constexpr double kMostWays = kMostL1Ways;
  constexpr double kFastest = 1e6;
  return {
      {"l1.sets", &m.l1.sets, 1, 256},
      {"l1.ways", &m.l1.ways, 1, kMostWays},
      {"l1.latency", &m.l1.latency, 4},
      {"l1.bytes_per_cycle", &m.l1.bytes_per_cycle, 1, 1024},
      {"l1.queue", &m.l1.queue, 1, 256},
      {"scalar_cache.size", &m.scalar_cache.size, 1024, 1 << 20},
      {"scalar_cache.latency", &m.scalar_cache.latency, 4},
      {"scalar_cache.always_hits", &m.scalar_cache.always_hits},
      {"instruction_cache.size", &m.instruction_cache.size, 1024, 1 << 20},
      {"instruction_cache.prefetch_lines", &m.instruction_cache.prefetch_lines, 0, 32},
      {"instruction_cache.always_hits", &m.instruction_cache.always_hits},
      {"l2.channels", &m.l2.channels, 1, 64},
      {"l2.sets", &m.l2.sets, 1, 4096},
      {"l2.ways", &m.l2.ways, 1, kMostWays},
      {"l2.latency", &m.l2.latency, 16},
      {"l2.store_latency", &m.l2.store_latency, 16},
      {"l2.dirty_bytes", &m.l2.dirty_bytes, 0, 1 << 30},
      {"l2.read_bytes_per_cycle", &m.l2.read_bytes_per_cycle, 1},
      {"l2.write_bytes_per_cycle", &m.l2.write_bytes_per_cycle, 1},
      {"l2.atomic_cycles", &m.l2.atomic_cycles},
      {"l2.always_hits", &m.l2.always_hits},
      {"l2.starts_warm", &m.l2.starts_warm},
      {"fabric.read_gb_per_s", &m.fabric.read_gb_per_s, 1, kFastest},
      {"fabric.write_gb_per_s", &m.fabric.write_gb_per_s, 1, kFastest},
      {"llc.channels", &m.llc.channels, 1, 256},
      {"llc.sets", &m.llc.sets, 1, 8192},
      {"llc.ways", &m.llc.ways, 1, 32},
      {"llc.latency_ns", &m.llc.latency_ns},
      {"llc.gb_per_s", &m.llc.gb_per_s, 1, kFastest},
      {"llc.starts_warm", &m.llc.starts_warm},
      {"hbm.latency_ns", &m.hbm.latency_ns},
      {"hbm.peak_gb_per_s", &m.hbm.peak_gb_per_s, 1, kFastest},
      {"hbm.efficiency", &m.hbm.efficiency, 0.01, 1},
  };
}

std::vector<MachineKey> device_keys(MemoryValues& m) {
  return {
      {"clock.peak_mhz", &m.clock.peak_mhz, 100, 10'000},
      {"clock.mhz", &m.clock.mhz, 0, 10'000},
      {"clock.launch_us", &m.clock.launch_us},
      {"clock.write_back_us_per_mb", &m.clock.write_back_us_per_mb},
      {"clock.longest_write_back_us", &m.clock.longest_write_back_us},
      {"power.budget_w", &m.power.budget_w, 1},
      {"power.product_pj_32_bit", &m.power.product_pj_32_bit},
      {"power.product_pj_16_bit", &m.power.product_pj_16_bit},
      {"power.product_pj_8_bit", &m.power.product_pj_8_bit},
      {"power.product_pj_4_bit", &m.power.product_pj_4_bit},
      {"power.lds_pj_per_byte", &m.power.lds_pj_per_byte},
      {"power.l2_pj_per_byte", &m.power.l2_pj_per_byte},
      {"power.hbm_pj_per_byte", &m.power.hbm_pj_per_byte},
      {"partition.compute", &m.partition.compute, 1, 32},
      {"partition.memory", &m.partition.memory, 1, 8},
  };
}

/// Those that a machine file of the first release lacks.
std::vector<MachineKey> later_keys(CoreValues& c, MemoryValues& m, Machine::Mending& mend) {
  std::vector<MachineKey> keys{
      {"dispatch.workgroup_interval", &c.dispatch.workgroup_interval},
      {"dispatch.jitter", &c.dispatch.jitter},
      {"dispatch.seed", &c.dispatch.seed, 0, 1 << 30},
      {"lds.data_queue", &c.lds.data_queue, 1, 256},
      {"l1.bytes_in_flight", &m.l1.bytes_in_flight, kLineBytes, 1 << 19},
      {"l1.hashes_sets", &m.l1.hashes_sets},
      {"instruction_cache.starts_warm", &m.instruction_cache.starts_warm},
      {"tlb.entries", &m.tlb.entries, 1, 4096},
      {"tlb.miss_ns", &m.tlb.miss_ns, 0, 10'000},
      {"l2.scalar_latency", &m.l2.scalar_latency, 16},
      {"l2.misses_per_channel", &m.l2.misses_per_channel, 1, 4096},
      {"l2.merge_cycles", &m.l2.merge_cycles},
      {"l2.write_back_ns", &m.l2.write_back_ns},
      {"l2.invalidate_ns", &m.l2.invalidate_ns},
      {"llc.spread_ns", &m.llc.spread_ns},
      {"llc.queue_ns", &m.llc.queue_ns},
      {"llc.atomic_ns", &m.llc.atomic_ns},
      {"llc.same_line_atomic_ns", &m.llc.same_line_atomic_ns},
      {"hbm.queue_ns", &m.hbm.queue_ns},
      {"hbm.refresh_ns", &m.hbm.refresh_ns},
      {"hbm.refresh_interval_ns", &m.hbm.refresh_interval_ns, 1},
      {"hbm.gib", &m.hbm.gib, 0.001, 1 << 16},
      {"host.latency_ns", &m.host.latency_ns},
      {"host.gb_per_s", &m.host.gb_per_s, 0.001, 1e6},
      {"power.product_pj_int8", &m.power.product_pj_int8},
      {"mend.spills", &mend.spills},
      {"mend.atomics", &mend.atomics},
      {"mend.fences", &mend.fences},
      {"mend.coalesces", &mend.coalesces},
      {"mend.halves_loads", &mend.halves_loads},
      {"mend.loads_early", &mend.loads_early},
      {"mend.occupancy", &mend.occupancy},
      {"mend.longest_first", &mend.longest_first},
      {"mend.xcd_run", &mend.xcd_run, 0, 1 << 30},
      {"mend.group_rows", &mend.group_rows, 1, 1 << 30},
      {"mend.grid_columns", &mend.grid_columns, 0, 1 << 30},
  };
  for (MachineKey& key : keys) key.optional = true;
  return keys;
}

}  // namespace

std::string section_of(LdsClass kind) { return fmt::format("lds.{}", kLdsSections[static_cast<int>(kind)]); }

std::vector<MachineKey> keys_of(Machine& machine) {
  auto keys = structure_keys(machine);
  for (const auto& more : {core_keys(machine.core), memory_keys(machine.memory), device_keys(machine.memory),
                           later_keys(machine.core, machine.memory, machine.mend)}) {
    keys.insert(keys.end(), more.begin(), more.end());
  }
  // By section, in the order of each section's first key.
  std::map<std::string, std::size_t> order;
  const auto section = [](const MachineKey& key) { return key.name.substr(0, key.name.rfind('.')); };
  for (const MachineKey& key : keys) order.try_emplace(section(key), order.size());
  rank_by<std::less<>>(keys, [&](const MachineKey& key) { return order.at(section(key)); });
  return keys;
}

void MachineKey::assign(const std::string& text) const {
  const auto refuse = [&](const std::string& expected) {
    return InputError(fmt::format("{} must be {}, not '{}'", name, expected, text));
  };
  const std::string word = lower_case(text);
  if (const auto* flag = std::get_if<bool*>(&value)) {
    if (word != "true" && word != "false") throw refuse("true or false");
    **flag = word == "true";
  } else if (const auto* grouping = std::get_if<LaneGrouping*>(&value)) {
    const auto* found = std::ranges::find(kGroupingNames, word);
    if (found == kGroupingNames.end()) throw refuse(fmt::format("one of {}", fmt::join(kGroupingNames, ", ")));
    **grouping = static_cast<LaneGrouping>(found - kGroupingNames.begin());
  } else {
    const auto integer = parse_integer(word);
    const double number = integer ? static_cast<double>(*integer) : parse_real(word).value_or(NAN);
    const bool whole = std::holds_alternative<int*>(value);
    if (std::isnan(number) || number < min || number > max || (whole && number != std::floor(number))) {
      throw refuse(fmt::format("a {}number from {} to {}", whole ? "whole " : "", min, max));
    }
    if (whole) {
      *std::get<int*>(value) = static_cast<int>(number);
    } else {
      *std::get<double*>(value) = number;
    }
  }
}

}  // namespace cdnasim
