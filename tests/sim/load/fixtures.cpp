#include "tests/sim/load/fixtures.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/support/process.h"

namespace cdnasim::testing {
namespace {

std::string summary_of(const KernelDescriptor& d) {
  return fmt::format("registers {} {} {} {}, bytes {} {} {}, initial {} {} {} {} {} {} {} {}, mode {:#x}, size {} {}",
                     d.vgprs, d.agprs, d.sgprs, d.allocated_vgprs, d.lds_bytes, d.scratch_bytes, d.kernarg_bytes,
                     d.user_sgprs, d.preload_dwords, d.kernarg_ptr, d.dispatch_ptr, d.workgroup_id[0],
                     d.workgroup_id[1], d.workgroup_id[2], d.workitem_id_dimensions, d.mode, d.max_workgroup_size,
                     d.required_workgroup_size[0]);
}

std::vector<std::string> details_of(const Program& program) {
  std::vector<std::string> details{program.symbol, summary_of(program.descriptor), std::to_string(program.entry)};
  for (const KernelArgument& argument : program.arguments) {
    details.push_back(fmt::format("{} {} {} {}", argument.name, argument.kind, argument.offset, argument.size));
  }
  for (InstructionIndex i = 0; i < program.instructions.size(); ++i) {
    const Instruction& instruction = program.instructions[i];
    details.push_back(fmt::format("{:#x} {} at {} from {}", instruction.address, instruction.text, instruction.line,
                                  program.source_of(i)));
  }
  return details;
}

}  // namespace

std::string kernel_assembly(const std::string& name, const std::string& body, const std::string& directives) {
  return fmt::format(
      ".text\n.globl {0}\n.p2align 8\n.type {0},@function\n{0}:\n{1}.rodata\n.p2align 6\n.amdhsa_kernel {0}\n"
      ".amdhsa_next_free_vgpr 16\n.amdhsa_next_free_sgpr 16\n.amdhsa_accum_offset 16\n{2}.end_amdhsa_kernel\n",
      name, body, directives);
}

std::string run_tool(const std::vector<std::string>& command) {
  const ProcessOutput output = run_process(command);
  REQUIRE_MESSAGE(output.status == 0, output.err);
  return output.out;
}

std::string link_assembly(const std::string& assembly, const std::string& processor) {
  const ScratchFolder folder;
  const auto object = folder.path() / "k.hsaco";
  run_tool({"clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=" + processor, "-nogpulib", folder.write("k.s", assembly),
            "-o", object});
  return read_file(object, kMiB);
}

std::string load_error(const std::filesystem::path& path, const LoadOptions& options) {
  return error_message([&] { load_kernel(path, options); });
}

std::string assembly_error(const std::string& text, const LoadOptions& options) {
  return error_message([&] { load_assembly(text, "k.s", options); });
}

std::vector<std::string> texts_of(const Program& program) {
  std::vector<std::string> texts(program.instructions.size());
  std::ranges::transform(program.instructions, texts.begin(), &Instruction::text);
  return texts;
}

void check_listing(const Program& program) {
  const std::vector<std::string> before = details_of(program);
  const std::vector<std::string> after = details_of(load_assembly(program.listing, "listing.s"));
  const auto [first, second] = std::ranges::mismatch(before, after);
  CHECK((first != before.end() ? *first : "") == (second != after.end() ? *second : ""));
}

}  // namespace cdnasim::testing
