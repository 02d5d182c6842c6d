// One kernel, ready to run: its instructions, what it asks of the hardware, and where each line came from.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "model/machine/basics.h"
#include "sim/isa/instruction.h"

namespace cdnasim {

/// An entry of the metadata's .args.
struct KernelArgument {
  std::string name;  ///< Often empty.
  std::string kind;  ///< global_buffer, by_value, hidden_block_count_x, ...
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

struct KernelDescriptor {
  bool present = false;  ///< False for a bare snippet, whose register counts are those that its code uses.
  int code_object_version = 5;
  int vgprs = 0, agprs = 0, sgprs = 0;
  int allocated_vgprs = 0;  ///< VGPRs and AGPRs together, as the hardware allocates them.
  int lds_bytes = 0, scratch_bytes = 0, kernarg_bytes = 0;
  bool dynamic_stack = false;
  bool xnack = true;  ///< It may run with XNACK on, where a page fault replays memory instructions.
  int max_workgroup_size = 1024;
  std::array<int, 3> required_workgroup_size{};  ///< Zero if any will do.

  // The initial registers, in the order of the ABI.
  bool private_segment_buffer = false, dispatch_ptr = false, queue_ptr = false, kernarg_ptr = false;
  bool dispatch_id = false, flat_scratch_init = false, private_segment_size = false;
  int preload_dwords = 0, preload_offset_dwords = 0;
  int user_sgprs = 0;
  std::array<bool, 3> workgroup_id{};
  bool workgroup_info = false;
  int workitem_id_dimensions = 1;
  std::uint32_t mode = 0x3F0;  ///< The MODE register: denormals kept, DX10 clamp and IEEE on.
};

/// A loaded part of the code object, with relocations applied: constants, globals and the code itself.
struct Segment {
  std::uint64_t address = 0;
  std::uint64_t size = 0;  ///< Zeros follow `bytes` up to this size.
  std::string bytes;
};

/// A __device__ or __constant__ variable that the host could set, and that holds only zeros until something does.
struct UnsetVariable {
  std::string name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
};

/// Data of the code object that has a symbol.
struct DataSymbol {
  std::string symbol;
  std::string name;  ///< Demangled.
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  bool external = false;  ///< The host can name it.
};

/// Where a launch maps its code object, unless that is a module of a Gpu.
inline constexpr std::uint64_t kImageBase = 0x7000'0000'0000;

struct SourceFile {
  std::string path;
  std::string text;  ///< Empty if the file was not found.
};

/// A line of a function that was inlined, or of the function that called it.
struct InlineFrame {
  std::string function, path;
  int line = 0;

  friend auto operator<=>(const InlineFrame&, const InlineFrame&) = default;
};

/// From the innermost function out to the kernel.
using InlineStack = std::vector<InlineFrame>;

struct Program {
  std::string name;    ///< Demangled, without parameters.
  std::string symbol;  ///< As in the code object.
  std::string file;    ///< What the user gave.
  Target target = kDefaultTarget;

  /// The kernel and the functions that it can call, by address.
  std::vector<Instruction> instructions;
  InstructionIndex entry = 0;  ///< Past the fallback prologue where arguments are preloaded.

  KernelDescriptor descriptor;
  bool has_metadata = false;
  std::vector<KernelArgument> arguments;
  std::vector<std::string> printf_formats;  ///< The metadata's amdhsa.printf, which buffered printf refers to.
  std::uint64_t image_base = kImageBase;    ///< s_getpc_b64 gives this plus an instruction's address.
  std::vector<Segment> segments;
  std::vector<UnsetVariable> unset_variables;  ///< By address.
  std::vector<DataSymbol> data_symbols;        ///< By address.

  /// The assembly given, or else our listing, which assembles again to the same kernel.
  std::string listing;
  bool listing_is_input = false;
  std::vector<SourceFile> source_files;
  std::vector<InlineStack> inline_stacks;
  std::vector<std::string> assumptions;  ///< Such as which compiler was used.

  /// kNoInstruction if no instruction starts there.
  InstructionIndex index_at(std::uint64_t address) const;

  /// "gemm.hip:41", or empty if unknown.
  std::string source_of(InstructionIndex index) const;

  /// For messages: "k.s:12", or "gemm.hip:41 (listing line 230)".
  std::string where(InstructionIndex index) const;
};

}  // namespace cdnasim
