#include "sim/load/object/descriptor.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/Support/AMDHSAKernelDescriptor.h>

namespace cdnasim::load {
namespace {

using namespace llvm::amdhsa;

constexpr int kRegisterGranule = 8;
constexpr int kAccumGranule = 4;
/// VCC, XNACK_MASK and FLAT_SCRATCH, which the assembler adds to next_free_sgpr.
constexpr int kReservedSgprs = 6;

/// A field of the MODE register, and where the descriptor holds its first value.
struct ModeField {
  std::string_view directive;
  int shift;
  int width;
  int descriptor_shift;
};

constexpr ModeField kModeFields[] = {
    {"float_round_mode_32", 0, 2, COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32_SHIFT},
    {"float_round_mode_16_64", 2, 2, COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_16_64_SHIFT},
    {"float_denorm_mode_32", 4, 2, COMPUTE_PGM_RSRC1_FLOAT_DENORM_MODE_32_SHIFT},
    {"float_denorm_mode_16_64", 6, 2, COMPUTE_PGM_RSRC1_FLOAT_DENORM_MODE_16_64_SHIFT},
    {"dx10_clamp", 8, 1, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_DX10_CLAMP_SHIFT},
    {"ieee_mode", 9, 1, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_IEEE_MODE_SHIFT},
    {"fp16_overflow", 23, 1, COMPUTE_PGM_RSRC1_GFX9_PLUS_FP16_OVFL_SHIFT},
};

struct Property {
  std::string_view directive;
  bool KernelDescriptor::* member;
  int bit;
};

constexpr Property kProperties[] = {
    {"user_sgpr_private_segment_buffer", &KernelDescriptor::private_segment_buffer,
     KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER},
    {"user_sgpr_dispatch_ptr", &KernelDescriptor::dispatch_ptr, KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_PTR},
    {"user_sgpr_queue_ptr", &KernelDescriptor::queue_ptr, KERNEL_CODE_PROPERTY_ENABLE_SGPR_QUEUE_PTR},
    {"user_sgpr_kernarg_segment_ptr", &KernelDescriptor::kernarg_ptr,
     KERNEL_CODE_PROPERTY_ENABLE_SGPR_KERNARG_SEGMENT_PTR},
    {"user_sgpr_dispatch_id", &KernelDescriptor::dispatch_id, KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_ID},
    {"user_sgpr_flat_scratch_init", &KernelDescriptor::flat_scratch_init,
     KERNEL_CODE_PROPERTY_ENABLE_SGPR_FLAT_SCRATCH_INIT},
    {"user_sgpr_private_segment_size", &KernelDescriptor::private_segment_size,
     KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_SIZE},
    {"uses_dynamic_stack", &KernelDescriptor::dynamic_stack, KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK},
};

std::uint32_t bits(std::uint32_t word, int shift, int width) { return word >> shift & ((1U << width) - 1); }

kernel_descriptor_t fields_of(std::string_view descriptor) {
  kernel_descriptor_t fields{};
  descriptor.copy(reinterpret_cast<char*>(&fields), sizeof fields);
  return fields;
}

/// A damaged size stays positive, and too large for any GPU.
int size_from(std::uint32_t field) { return static_cast<int>(std::min(field, 1U << 30)); }

void read_register_counts(const kernel_descriptor_t& fields, const KernelMetadata& metadata, KernelDescriptor& result) {
  const auto allocation = [](std::uint32_t granules, int granule) { return static_cast<int>(granules + 1) * granule; };
  const std::uint32_t rsrc1 = fields.compute_pgm_rsrc1;
  result.allocated_vgprs =
      allocation(AMDHSA_BITS_GET(rsrc1, COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT), kRegisterGranule);
  const int sgprs =
      allocation(AMDHSA_BITS_GET(rsrc1, COMPUTE_PGM_RSRC1_GRANULATED_WAVEFRONT_SGPR_COUNT), kRegisterGranule);
  const int first_agpr =
      allocation(AMDHSA_BITS_GET(fields.compute_pgm_rsrc3, COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET), kAccumGranule);

  // Hand-written metadata often has counts that the descriptor contradicts.
  const auto refined = [](int allocated, int stated) {
    return round_up(stated, kRegisterGranule) == allocated ? stated : allocated;
  };
  const int total = refined(result.allocated_vgprs, metadata.vgprs);
  result.sgprs = refined(sgprs, metadata.sgprs);
  result.vgprs = std::min(total, first_agpr);
  result.agprs = std::min(total - result.vgprs, kVectorRegisters - kFirstAgpr);
}

void read_initial_registers(const kernel_descriptor_t& fields, KernelDescriptor& result) {
  for (const Property& property : kProperties)
    result.*property.member = (fields.kernel_code_properties & property.bit) != 0;
  result.preload_dwords = AMDHSA_BITS_GET(fields.kernarg_preload, KERNARG_PRELOAD_SPEC_LENGTH);
  result.preload_offset_dwords = AMDHSA_BITS_GET(fields.kernarg_preload, KERNARG_PRELOAD_SPEC_OFFSET);
  const std::uint32_t rsrc2 = fields.compute_pgm_rsrc2;
  result.user_sgprs = AMDHSA_BITS_GET(rsrc2, COMPUTE_PGM_RSRC2_GFX6_GFX120_USER_SGPR_COUNT);
  for (int axis = 0; axis < 3; ++axis) {
    result.workgroup_id[axis] = bits(rsrc2, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X_SHIFT + axis, 1) != 0;
  }
  result.workgroup_info = AMDHSA_BITS_GET(rsrc2, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_INFO) != 0;
  result.workitem_id_dimensions =
      std::min<int>(AMDHSA_BITS_GET(rsrc2, COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID) + 1, 3);
  result.mode = 0;
  for (const ModeField& field : kModeFields) {
    result.mode |= bits(fields.compute_pgm_rsrc1, field.descriptor_shift, field.width) << field.shift;
  }
}

/// The metadata block is both YAML and assembly, where a semicolon starts a comment.
std::string yaml_string(std::string_view text) {
  std::string quoted = "!str \"";
  for (const char letter : text) {
    const bool plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\' && letter != ';';
    quoted += plain ? std::string(1, letter) : fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
  }
  return quoted + '"';
}

std::string metadata_directives(const Program& program) {
  const KernelDescriptor& descriptor = program.descriptor;
  std::string text = fmt::format(
      "\n\t.amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n  - .name: {}\n    .symbol: {}\n",
      yaml_string(program.symbol), yaml_string(program.symbol + ".kd"));
  const std::pair<std::string_view, int> numbers[] = {
      {"kernarg_segment_size", descriptor.kernarg_bytes},
      {"kernarg_segment_align", 8},
      {"group_segment_fixed_size", descriptor.lds_bytes},
      {"private_segment_fixed_size", descriptor.scratch_bytes},
      {"wavefront_size", kLanes},
      {"sgpr_count", descriptor.sgprs},
      {"vgpr_count", descriptor.vgprs + descriptor.agprs},
      {"agpr_count", descriptor.agprs},
      {"max_flat_workgroup_size", descriptor.max_workgroup_size},
  };
  for (const auto& [key, value] : numbers) text += fmt::format("    .{}: {}\n", key, value);
  if (descriptor.required_workgroup_size[0] > 0) {
    text += fmt::format("    .reqd_workgroup_size: [{}]\n", fmt::join(descriptor.required_workgroup_size, ", "));
  }
  if (!program.arguments.empty()) text += "    .args:\n";
  for (const KernelArgument& argument : program.arguments) {
    text += fmt::format("      - {{ .offset: {}, .size: {}, .value_kind: {}{} }}\n", argument.offset, argument.size,
                        argument.kind, argument.name.empty() ? "" : ", .name: " + yaml_string(argument.name));
  }
  if (!program.printf_formats.empty()) text += "amdhsa.printf:\n";
  for (const std::string& format : program.printf_formats) text += fmt::format("  - {}\n", yaml_string(format));
  return text + "...\n\t.end_amdgpu_metadata\n";
}

}  // namespace

std::int64_t entry_offset(std::string_view descriptor) { return fields_of(descriptor).kernel_code_entry_byte_offset; }

KernelDescriptor read_descriptor(std::string_view descriptor, const KernelMetadata* metadata) {
  const kernel_descriptor_t fields = fields_of(descriptor);
  const KernelMetadata nothing;
  const KernelMetadata& stated = metadata != nullptr ? *metadata : nothing;
  KernelDescriptor result{.present = true,
                          .lds_bytes = size_from(fields.group_segment_fixed_size),
                          .scratch_bytes = size_from(fields.private_segment_fixed_size),
                          .kernarg_bytes = std::max(size_from(fields.kernarg_size), stated.kernarg_bytes),
                          .required_workgroup_size = stated.required_workgroup_size};
  if (stated.max_workgroup_size > 0) result.max_workgroup_size = stated.max_workgroup_size;
  for (const KernelArgument& argument : stated.arguments) {
    result.kernarg_bytes = std::max(result.kernarg_bytes, size_from(argument.offset + argument.size));
  }
  read_register_counts(fields, stated, result);
  read_initial_registers(fields, result);
  return result;
}

std::string descriptor_directives(const Program& program, const std::string& label) {
  const KernelDescriptor& descriptor = program.descriptor;
  std::string text = fmt::format("\n\t.rodata\n\t.p2align 6\n\t.amdhsa_kernel {}\n", label);
  const auto add = [&](std::string_view directive, std::int64_t value) {
    text += fmt::format("\t\t.amdhsa_{} {}\n", directive, value);
  };
  add("next_free_vgpr", descriptor.allocated_vgprs);
  add("accum_offset", round_up(std::max(descriptor.vgprs, 1), kAccumGranule));
  add("next_free_sgpr", std::clamp(descriptor.sgprs - kReservedSgprs, 0, kFlatScratch));
  add("group_segment_fixed_size", descriptor.lds_bytes);
  add("private_segment_fixed_size", descriptor.scratch_bytes);
  add("enable_private_segment", descriptor.scratch_bytes > 0 || descriptor.dynamic_stack ? 1 : 0);
  add("kernarg_size", descriptor.kernarg_bytes);
  add("user_sgpr_count", descriptor.user_sgprs);
  for (const Property& property : kProperties) {
    if (descriptor.*property.member) add(property.directive, 1);
  }
  if (descriptor.preload_dwords > 0) {
    add("user_sgpr_kernarg_preload_length", descriptor.preload_dwords);
    add("user_sgpr_kernarg_preload_offset", descriptor.preload_offset_dwords);
  }
  for (int axis = 0; axis < 3; ++axis) {
    add(fmt::format("system_sgpr_workgroup_id_{}", "xyz"[axis]), descriptor.workgroup_id[axis] ? 1 : 0);
  }
  add("system_sgpr_workgroup_info", descriptor.workgroup_info ? 1 : 0);
  add("system_vgpr_workitem_id", descriptor.workitem_id_dimensions - 1);
  for (const ModeField& field : kModeFields) add(field.directive, bits(descriptor.mode, field.shift, field.width));
  text += "\t.end_amdhsa_kernel\n";
  return program.has_metadata ? text + metadata_directives(program) : text;
}

}  // namespace cdnasim::load
