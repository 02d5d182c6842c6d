#include "sim/tools/inspect/inspect.h"

#include <regex>

#include <fmt/format.h>

#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {
namespace {

/// out[lane] = scale * table[indices[lane]], `count` times. It has no metadata.
constexpr std::string_view kGather = R"(
gather:
  s_load_dwordx8 s[4:11], s[0:1], 0x0
  s_waitcnt lgkmcnt(0)
  v_writelane_b32 v9, s4, 0
  v_writelane_b32 v9, s5, 1
  v_lshlrev_b32 v0, 2, v0
again:
  s_cmp_le_i32 s11, 0
  s_cbranch_scc1 done
  global_load_dword v2, v0, s[8:9]
  v_mov_b32 v3, 0
  s_waitcnt vmcnt(0)
  v_lshl_add_u64 v[2:3], v[2:3], 2, s[6:7]
  global_load_dword v1, v[2:3], off
  v_readlane_b32 s12, v9, 0
  v_readlane_b32 s13, v9, 1
  s_and_b32 s13, s13, 0xffff
  s_mov_b32 s14, 256
  s_mov_b32 s15, 0x20000
  s_waitcnt vmcnt(0)
  v_mul_f32 v1, s10, v1
  buffer_store_dword v1, v0, s[12:15], 0 offen
  s_sub_i32 s11, s11, 1
  s_branch again
done:
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel gather
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 32
  .amdhsa_group_segment_fixed_size 20000
  .amdhsa_next_free_vgpr 10
  .amdhsa_next_free_sgpr 16
  .amdhsa_accum_offset 12
.end_amdhsa_kernel
)";

}  // namespace

TEST_CASE("without metadata, arguments are found from what the code does with them") {
  std::vector<std::string> found;
  for (const ArgumentGuide& argument : describe_arguments(load_assembly(kGather, "k.s"), {})) {
    found.push_back(fmt::format("{} {} {}", argument.offset, argument.type_name(), argument.use));
  }
  CHECK(fmt::format("{}", fmt::join(found, "\n")) ==
        "0 u8* written\n"
        "8 u8* read\n"
        "16 u8* read, its data determines addresses or branches, so give real data\n"
        "24 f32 used as a float\n"
        "28 i32 bounds a loop");
}

TEST_CASE("a struct is split into its fields, and the source's types are kept") {
  Program program = load_assembly(kGather, "k.s");
  program.has_metadata = true;
  program.arguments = {{"", "global_buffer", 0, 8}, {"rest", "by_value", 8, 24}, {"", "hidden_block_count_x", 32, 4}};
  const std::vector<ArgumentGuide> arguments =
      describe_arguments(program, {.parameters = {{"out", "float vector[4]*"}, {"", "Rest"}}});
  REQUIRE(arguments.size() == 5);
  CHECK(arguments[0].type_name() == "f32*");
  CHECK(arguments[1].random_data);
  CHECK_FALSE(arguments[2].random_data);
  CHECK(arguments[4].name == "rest+20");
  CHECK(parse_argument(arguments[4].placeholder(), 0).offset == 28);
}

TEST_CASE("inspecting gives resources, occupancy and what is unsupported") {
  const ScratchFolder folder;
  std::string text(kGather);
  text.insert(text.find("  s_endpgm"), "  s_rfe_b64 s[0:1]\n");
  int kernels = 0;
  Inspector({.gpu = "mi300x"}).inspect(folder.write("k.s", text), [&](const InspectedKernel& kernel) {
    ++kernels;
    CHECK(kernel.listed.name == "gather");
    CHECK(kernel.descriptor.agprs == 0);
    CHECK(kernel.occupancy.waves_per_simd == 3);  // 64 KiB hold three workgroups of 20,000 bytes.
    CHECK(kernel.code->instructions == 24);
    CHECK(kernel.code->unsupported == std::vector<std::string>{"s_rfe_b64"});
  });
  CHECK(kernels == 1);
}

TEST_CASE("the launch file that init writes is refused until it is filled in") {
  const ScratchFolder folder;
  const std::string text = launch_template(
      {.input = folder.write("a \"b\"/k.s", kGather), .gpu = "mi355x", .block = Dimensions{64, 1, 1}}, folder.path());
  const auto file = folder.write("k.toml", text);
  const std::string refusal = error_message([&] { prepare({.input = file}); });
  CHECK_CONTAINS(refusal, "k.toml:6: these placeholders");
  CHECK_CONTAINS(refusal, "line 6: the grid\n  line 10: the count of argument 1");
  CHECK_CONTAINS(refusal, "the value of argument 4");
  CHECK(error_message([&] { read_launch(file); }) == refusal);
  CHECK(error_message([&] { prepare({.input = file, .grid = Dimensions{3, 1, 1}}); }).find("grid") ==
        std::string::npos);
  CHECK(prepare({.input = file, .grid = Dimensions{3, 1, 1}, .arguments = {"i32=0"}}).launch.grid[0] == 3);

  const std::string filled = std::regex_replace(text, std::regex(R"("\?[^"]*")"), "4096");
  const Job written = prepare({.input = folder.write("k.toml", filled), .grid = Dimensions{3, 1, 1}});
  CHECK(written.gpu == "mi355x");
  REQUIRE(written.launch.arguments.size() == 5);
  CHECK(written.launch.arguments[2].buffer->fill == BufferSpec::Fill::Zero);
  CHECK(simulate(written).cycles > 0);
}

TEST_CASE("for a snippet, init lists the registers that addresses need") {
  const ScratchFolder folder;
  const auto file = folder.write("loop.s", "v_add_u32 v1, s4, v2\nds_write_b32 v1, v3\n");
  const std::string text = launch_template({.input = file, .registers = {"s4=64"}}, {});
  CHECK_CONTAINS(text, "# v2 = ");
  CHECK(text.find("v3 =") == std::string::npos);
  CHECK(prepare({.input = folder.write("loop.toml", text)}).launch.registers.at("s4") == "64");
}

}  // namespace cdnasim::testing
