#include "sim/tools/inspect/tensile_launch.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "sim/support/text.h"
#include "sim/tools/inspect/inspect.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {
namespace {

/// A kernel that does nothing, with these arguments. A matrix is named by one letter.
std::string tensile_kernel(const std::string& name, std::string_view names) {
  std::string arguments;
  int offset = 0;
  for (const std::string_view argument : split(names, ',')) {
    const bool matrix = argument.size() == 1;
    arguments += fmt::format(
        "      - .name: {}\n        .size: {}\n        .offset: {}\n        .value_kind: {}\n        .value_type: {}\n",
        argument, matrix ? 8 : 4, offset, matrix ? "global_buffer" : "by_value",
        argument == "A" ? "fp8"
        : matrix        ? "f16"
                        : "u32");
    offset += matrix ? 8 : 4;
  }
  return fmt::format(R"(.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.text
.globl {0}
.p2align 8
.type {0},@function
{0}:
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel {0}
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 4
.end_amdhsa_kernel
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: {0}
    .symbol: {0}.kd
    .args:
{1}    .kernarg_segment_size: {2}
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .vgpr_count: 4
    .sgpr_count: 8
    .max_flat_workgroup_size: 128
...
.end_amdgpu_metadata
)",
                     name, arguments, offset);
}

TEST_CASE_FIXTURE(ScratchFolder, "init fills in a TensileLite kernel's launch from the product's size") {
  const auto launch_of = [&](const std::string& name, const std::string& names) {
    const auto code = write(name + ".s", tensile_kernel(name, names + ",D,C,A,B,strideA0,strideA1,strideB0,strideB1"));
    write_launch_template({.input = code}, path() / (name + ".toml"), GemmShape{300, 64, 512});
    return read_launch(path() / (name + ".toml"));
  };
  const auto scalars = [](const Launch& launch) {
    std::vector<std::uint64_t> values;
    values.reserve(launch.arguments.size());
    for (const LaunchArgument& argument : launch.arguments)
      values.push_back(argument.buffer ? argument.buffer->count : argument.bits);
    return values;
  };
  const std::string sizes = "SizesFree0,SizesFree1,SizesFree2,SizesSum0";
  using Values = std::vector<std::uint64_t>;

  // This metadata lists the sizes first, but the kernel reads them after the other two words.
  const Launch mislabelled = launch_of("Cijk_Alik_Bljk_MT128x32x64", sizes + ",Gemm info,kernel info");
  CHECK(mislabelled.grid == Dimensions{3, 2, 1});
  CHECK(mislabelled.block == Dimensions{128, 1, 1});
  CHECK(scalars(mislabelled) ==
        Values{1, 0x01200801, 300, 64, 1, 512, 19200, 19200, 153600, 32768, 512, 153600, 512, 32768});
  CHECK(mislabelled.arguments[8].buffer->type == ElementType::F8E4M3Fnuz);

  const Launch linear = launch_of("Cijk_Ailk_Bjlk_MT128x32x64", "Gemm info,kernel info0,kernel info1,numWG," + sizes);
  CHECK(linear.grid == Dimensions{6, 1, 1});
  CHECK(scalars(linear) ==
        Values{1, 0x01200001, 0x10008, 6, 300, 64, 1, 512, 19200, 19200, 153600, 32768, 300, 153600, 64, 32768});

  CHECK_CONTAINS(error_message([&] { launch_of("gemm", sizes); }), "--gemm is for TensileLite's kernels");
  CHECK_CONTAINS(error_message([&] { launch_of("Cijk_Ailk_Bljk", sizes); }), "macro tile");
  CHECK_CONTAINS(error_message([&] { launch_of("Cijk_Ailk_Bljk_MT16x16x16", sizes + ",odd,even"); }), "argument 'odd'");

  const auto strict = write("strict.s", tensile_kernel("Cijk_Ailk_Bljk_MT16x16x16", sizes + ",D,C,A,B") +
                                            "// AssertFree0ElementMultiple: 16\n");
  CHECK_CONTAINS(
      error_message([&] { write_launch_template({.input = strict}, path() / "strict.toml", GemmShape{300, 64, 512}); }),
      "M is 300, but the kernel's AssertFree0ElementMultiple asks for a multiple of 16");
}

}  // namespace
}  // namespace cdnasim::testing
