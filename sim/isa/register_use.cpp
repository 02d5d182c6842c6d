#include "sim/isa/register_use.h"

#include <algorithm>

#include "sim/isa/mnemonic.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

// clang-format off
constexpr std::string_view kScalarWithoutDestination[] = {
    "s_cmp", "s_bitcmp", "s_setpc", "s_rfe", "s_setreg", "s_setvskip", "s_set_gpr_idx", "s_cbranch"};
constexpr std::string_view kScalarKeepingDestination[] = {"s_cmov", "s_addk", "s_mulk", "s_bitset"};
constexpr std::string_view kWritingScc[] = {
    "s_add", "s_sub", "s_min", "s_max", "s_abs", "s_and", "s_or", "s_xor", "s_nand", "s_nor", "s_xnor", "s_not",
    "s_lshl", "s_lshr", "s_ashr", "s_bfe", "s_wqm", "s_bcnt", "s_quadmask", "s_cmp", "s_bitcmp"};
constexpr std::string_view kReadingScc[] = {"s_addc", "s_subb", "s_cselect", "s_cmov", "s_cbranch_scc"};
constexpr std::string_view kScalarReadingM0[] = {"s_movrel", "s_sendmsg", "s_ttracedata", "s_set_gpr_idx"};
constexpr std::string_view kScalarMemory[] = {
    "s_load", "s_store", "s_buffer_", "s_scratch_", "s_atomic", "s_dcache", "s_atc_probe"};

constexpr std::string_view kVectorMemory[] = {"global_", "flat_", "scratch_"};
constexpr std::string_view kBufferMemory[] = {"buffer_", "tbuffer_"};
constexpr std::string_view kLdsWithDestination[] = {
    "ds_read", "ds_swizzle", "ds_permute", "ds_bpermute", "ds_append", "ds_consume", "ds_ordered"};
constexpr std::string_view kLdsAddressedByM0[] = {
    "ds_read_addtid", "ds_write_addtid", "ds_append", "ds_consume", "ds_gws", "ds_ordered"};

constexpr std::string_view kSwapping[] = {"v_swap", "v_permlane16_swap", "v_permlane32_swap"};
constexpr std::string_view kWithScalarResultToo[] = {
    "v_add_co", "v_addc_co", "v_sub_co", "v_subb_co", "v_subrev_co", "v_subbrev_co",
    "v_div_scale", "v_mad_u64", "v_mad_i64"};
constexpr std::string_view kIgnoringExec[] = {"v_readlane", "v_writelane"};
constexpr std::string_view kAccumulating[] = {
    "v_mac_", "v_fmac_", "v_pk_fmac_", "v_dot2c_", "v_dot4c_", "v_dot8c_", "v_smfmac_"};
/// These write one lane, half or byte of their destination.
constexpr std::string_view kKeepingPart[] = {
    "v_writelane", "v_cvt_pkaccum", "v_fma_mixlo", "v_fma_mixhi", "v_cvt_pk_fp8", "v_cvt_pk_bf8", "v_cvt_sr_",
    "v_cvt_scalef32_pk_fp8", "v_cvt_scalef32_pk_bf8", "v_cvt_scalef32_pk_fp4", "v_cvt_scalef32_sr_fp8",
    "v_cvt_scalef32_sr_bf8", "v_cvt_scalef32_sr_pk_fp4", "v_cvt_scalef32_f16", "v_ashr_pk_",
    "v_mad_f16", "v_mad_u16", "v_mad_i16", "v_madak_f16", "v_madmk_f16", "v_fma_f16", "v_div_fixup_f16",
    "v_add_i16", "v_sub_i16", "v_min3_f16", "v_min3_i16", "v_min3_u16", "v_max3_f16", "v_max3_i16", "v_max3_u16",
    "v_med3_f16", "v_med3_i16", "v_med3_u16", "v_bitop3_b16"};
constexpr std::string_view kFloatTypes[] = {"f16", "f32", "f64"};
// clang-format on

RegisterSet range(int first, int count) {
  RegisterSet registers;
  for (int bit = first; bit < first + count; ++bit) registers.set(bit);
  return registers;
}

const RegisterSet kExecPair = range(kExec, 2);
const RegisterSet kVccPair = range(kVcc, 2);

/// The registers of `count` operands from `first`, as far as the instruction has them.
RegisterSet operands(const Instruction& instruction, std::size_t first, std::size_t count = 8) {
  RegisterSet registers;
  for (std::size_t i = first; i < std::min(first + count, instruction.operands.size()); ++i) {
    registers |= registers_of(instruction.operands[i]);
  }
  return registers;
}

/// The leading operands are written and the others read.
RegisterUse explicit_use(const Instruction& instruction, int destinations) {
  return {.reads = operands(instruction, destinations),
          .writes = operands(instruction, 0, destinations),
          .destinations = std::min(destinations, static_cast<int>(instruction.operands.size()))};
}

bool names_mode_register(const Instruction& instruction) {
  return std::ranges::any_of(instruction.operands,
                             [](const Operand& operand) { return contains(operand.name, "HW_REG_MODE"); });
}

/// M0 picks the register at run time, so any SGPR from the named one upwards may be meant.
RegisterSet reachable_through_m0(const Operand& base) { return range(base.index, kFlatScratch - base.index); }

RegisterUse scalar_use(const Instruction& instruction) {
  const std::string_view name = instruction.mnemonic;
  const bool has_destination = !instruction.operands.empty() && instruction.operands[0].kind == Operand::Kind::Scalar &&
                               !in_family(name, kScalarWithoutDestination);
  RegisterUse use = explicit_use(instruction, has_destination ? 1 : 0);
  if (in_family(name, kScalarKeepingDestination)) use.reads |= use.writes;
  if (in_family(name, kReadingScc)) use.reads.set(kSccBit);
  if (in_family(name, kWritingScc)) use.writes.set(kSccBit);
  if (in_family(name, kScalarReadingM0)) use.reads.set(kM0);
  if (name.starts_with("s_cbranch_vcc")) use.reads |= kVccPair;
  if (contains(name, "exec")) use.reads |= kExecPair;
  if (name.ends_with("exec_b64")) use.writes |= kExecPair;

  const bool indexing = name.starts_with("s_set_gpr_idx");
  if (indexing && !name.ends_with("off")) use.writes.set(kM0);
  if (indexing || name == "s_setvskip" || names_mode_register(instruction)) {
    use.reads.set(kModeBit);
    use.writes[kModeBit] = !has_destination;
  }
  if (name.starts_with("s_movrel") && instruction.operands.size() == 2) {
    const bool indexes_destination = name.starts_with("s_movreld");
    const RegisterSet reachable = reachable_through_m0(instruction.operands[indexes_destination ? 0 : 1]);
    use.reads |= reachable;
    if (indexes_destination) use.writes |= reachable;
  }
  return use;
}

bool keeps_destination(const Instruction& instruction) {
  if (instruction.operands.empty() || instruction.operands[0].kind != Operand::Kind::Vector) return false;
  const auto says = [&](std::string_view name, std::string_view text) {
    const Modifier* modifier = instruction.find_modifier(name);
    return modifier != nullptr && modifier->text == text;
  };
  if (says("dst_unused", "UNUSED_PRESERVE") && !says("dst_sel", "DWORD")) return true;
  if (instruction.form == Instruction::Form::Dpp) {
    const bool all_enabled = (instruction.modifier("row_mask", 15) & instruction.modifier("bank_mask", 15)) == 15;
    if (!all_enabled || !instruction.has("bound_ctrl")) return true;
  }
  return in_family(instruction.mnemonic, kAccumulating) || in_family(instruction.mnemonic, kKeepingPart);
}

RegisterUse vector_use(const Instruction& instruction) {
  const std::string_view name = instruction.mnemonic;
  const bool swaps = in_family(name, kSwapping);
  const int destinations = swaps || in_family(name, kWithScalarResultToo) ? 2 : 1;
  RegisterUse use = explicit_use(instruction, name.starts_with("v_mfma_ld_scale") ? 0 : destinations);
  if (swaps) use.reads |= use.writes;
  if (keeps_destination(instruction)) use.reads |= operands(instruction, 0, 1);
  if (!in_family(name, kIgnoringExec)) use.reads |= kExecPair;
  if (name.starts_with("v_cmpx")) use.writes |= kExecPair;
  if (name.starts_with("v_div_fmas")) use.reads |= kVccPair;
  use.reads[kModeBit] = std::ranges::any_of(kFloatTypes, [&](std::string_view type) { return contains(name, type); });
  return use;
}

/// Completes a memory instruction's use from its destination, address and data.
RegisterUse memory_use(const Instruction& instruction, int destinations, RegisterSet address, const RegisterSet& data) {
  if (!instruction.mnemonic.starts_with("s_")) address |= kExecPair;
  RegisterUse use = explicit_use(instruction, destinations);
  use.address = address;
  use.data = data;
  use.reads = address | data;
  if (contains(instruction.mnemonic, "_d16")) use.reads |= use.writes;
  return use;
}

bool returns_old_value(const Instruction& instruction) {
  return contains(instruction.mnemonic, "_atomic") && (instruction.has("sc0") || instruction.has("glc"));
}

RegisterUse transfer_with_lds(const Instruction& instruction) {
  return memory_use(instruction, 0, operands(instruction, 0) | range(kM0, 1), {});
}

/// Scalar and buffer instructions name their data first, and an atomic returns the old value in its place.
RegisterUse data_first_use(const Instruction& instruction) {
  const std::string_view name = instruction.mnemonic;
  if (instruction.has("lds")) return transfer_with_lds(instruction);
  if (contains(name, "_load")) return memory_use(instruction, 1, operands(instruction, 1), {});
  if (!contains(name, "_store") && !contains(name, "_atomic")) {
    return memory_use(instruction, 0, operands(instruction, 0), {});
  }
  RegisterUse use = memory_use(instruction, returns_old_value(instruction) ? 1 : 0, operands(instruction, 1),
                               operands(instruction, 0, 1));
  if (use.destinations == 1 && contains(name, "cmpswap")) {
    Operand returned = instruction.operands[0];
    returned.count /= 2;
    use.writes = registers_of(returned);
  }
  return use;
}

/// Global, flat and scratch instructions name destination, vector address, data and scalar address in that order.
RegisterUse address_first_use(const Instruction& instruction) {
  const std::string_view name = instruction.mnemonic;
  if (contains(name, "_load_lds") || instruction.has("lds")) return transfer_with_lds(instruction);
  if (contains(name, "_load")) return memory_use(instruction, 1, operands(instruction, 1), {});
  const int destinations = returns_old_value(instruction) ? 1 : 0;
  return memory_use(instruction, destinations,
                    operands(instruction, destinations, 1) | operands(instruction, destinations + 2),
                    operands(instruction, destinations + 1, 1));
}

RegisterUse lds_use(const Instruction& instruction) {
  const std::string_view name = instruction.mnemonic;
  const int destinations = in_family(name, kLdsWithDestination) || contains(name, "_rtn") ? 1 : 0;
  const bool by_m0 = in_family(name, kLdsAddressedByM0);
  const int addresses = by_m0 || name.starts_with("ds_swizzle") ? 0 : 1;
  RegisterSet address = operands(instruction, destinations, addresses);
  address[kM0] = by_m0 || instruction.has("gds");
  return memory_use(instruction, destinations, address, operands(instruction, destinations + addresses));
}

struct NamedRange {
  std::string_view name;
  int first;
  int count;
  bool numbered = false;
};

constexpr NamedRange kNamedRanges[] = {
    {"v", kFirstVectorBit, kFirstAgpr, true},
    {"a", kFirstVectorBit + kFirstAgpr, kVectorRegisters - kFirstAgpr, true},
    {"s", 0, kFlatScratch, true},
    {"ttmp", kFirstTtmp, kM0 - kFirstTtmp, true},
    {"flat_scratch", kFlatScratch, 2},
    {"xnack_mask", kXnackMask, 2},
    {"vcc", kVcc, 2},
    {"m0", kM0, 1},
    {"exec", kExec, 2},
    {"scc", kSccBit, 1},
    {"mode", kModeBit, 1},
};

std::string name_of_run(const NamedRange& file, int first, int last) {
  const std::string name(file.name);
  if (!file.numbered) return last - first + 1 == file.count ? name : name + (first == 0 ? "_lo" : "_hi");
  if (first == last) return name + std::to_string(first);
  return name + "[" + std::to_string(first) + ":" + std::to_string(last) + "]";
}

}  // namespace

RegisterSet registers_of(const Operand& operand) {
  if (operand.kind == Operand::Kind::Scalar) return range(operand.index, operand.count);
  if (operand.kind == Operand::Kind::Vector) return range(kFirstVectorBit + operand.index, operand.count);
  if (operand.name.ends_with("scc")) return range(kSccBit, 1);
  if (operand.name.ends_with("vccz")) return kVccPair;
  if (operand.name.ends_with("execz")) return kExecPair;
  return {};
}

RegisterUse register_use(const Instruction& instruction) {
  const std::string_view name = instruction.mnemonic;
  if (name.starts_with("v_")) return vector_use(instruction);
  if (name.starts_with("ds_")) return lds_use(instruction);
  if (in_family(name, kVectorMemory)) return address_first_use(instruction);
  if (in_family(name, kBufferMemory) || in_family(name, kScalarMemory)) return data_first_use(instruction);
  return scalar_use(instruction);
}

std::string register_names(const RegisterSet& registers) {
  std::string names;
  for (const NamedRange& file : kNamedRanges) {
    for (int i = 0; i < file.count; ++i) {
      if (!registers[file.first + i]) continue;
      const int first = i;
      while (i + 1 < file.count && registers[file.first + i + 1]) ++i;
      if (!names.empty()) names += ", ";
      names += name_of_run(file, first, i);
    }
  }
  return names;
}

bool writes_exec(const Instruction& instruction) { return (register_use(instruction).writes & kExecPair).any(); }

}  // namespace cdnasim
