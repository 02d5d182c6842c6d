#include <future>

#include "tests/sim/load/fixtures.h"

namespace cdnasim::testing {

using Texts = std::vector<std::string>;

TEST_CASE("an instruction knows its address, its line and its source line") {
  const Program program = load_assembly(kernel_assembly("k", R"(.file 1 "/src" "k.py"
    .loc 1 40 3
    s_mov_b32 s0, 0x12345
  again:
    .loc 1 41 3
    v_add_u32 v0, v0, v1
    s_cbranch_scc1 again
    s_endpgm
    .p2align 8
  )"),
                                        "k.s");
  CHECK(texts_of(program) ==
        Texts{"s_mov_b32 s0, 0x12345", "v_add_u32_e32 v0, v0, v1", "s_cbranch_scc1 65534", "s_endpgm"});
  CHECK(program.instructions[1].address == 8);
  CHECK(program.where(1) == "k.py:41 (k.s:11)");
  CHECK(program.source_of(0) == "k.py:40");
  CHECK(program.source_of(2) == "k.py:41");
  CHECK(program.source_files[0].path == "/src/k.py");
  CHECK(program.instructions[2].branch_target == 1);
}

TEST_CASE("the descriptor is read, and preloading skips the fallback prologue") {
  const std::string directives =
      ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_user_sgpr_kernarg_preload_length 4\n"
      ".amdhsa_group_segment_fixed_size 4096\n.amdhsa_system_sgpr_workgroup_id_y 1\n.amdhsa_float_denorm_mode_32 0\n";
  const Program program =
      load_assembly(kernel_assembly("k", "s_branch main\n.p2align 8\nmain: s_endpgm\n", directives), "k.s");
  CHECK(program.instructions[program.entry].address == 256);
  CHECK(program.descriptor.user_sgprs == 6);
  CHECK(program.descriptor.lds_bytes == 4096);
  CHECK(program.descriptor.allocated_vgprs == 16);
  CHECK(program.descriptor.workgroup_id == std::array{true, true, false});
  CHECK(program.descriptor.mode == 0x3C0);
  CHECK_CONTAINS(assembly_error(kernel_assembly("k", "s_endpgm\n", directives)), "256 bytes");
}

TEST_CASE("TensileLite's symbols and macros expand, and count to the line of the call") {
  const Program program = load_assembly(R"(.set vgprA, 4
    .macro INNER index:req
      v_accvgpr_read_b32 v[vgprA+\index], acc[\index]
    .endm
    .macro OUTER
      INNER 0
      INNER 1
    .endm
    OUTER /* line 9 */
    .set vgprA, 8
    OUTER // line 11
    .rept COUNT
      .long 0xbf800001
    .endr
    .set vgprA, UNDEF
  )",
                                        "k.s", {.defines = {{"COUNT", "2"}}});
  REQUIRE(program.instructions.size() == 6);
  CHECK(program.instructions[3].text == "v_accvgpr_read_b32 v9, a1");
  CHECK(program.instructions[5].text == "s_nop 1");
  const int lines[] = {9, 9, 11, 11, 12, 12};
  for (int i = 0; i < 6; ++i) CHECK(program.instructions[i].line == lines[i]);
  CHECK(program.descriptor.vgprs == 10);
  CHECK(program.descriptor.allocated_vgprs == 16);
}

TEST_CASE("a file of .long words is decoded") {
  const Program program =
      load_assembly(kernel_assembly("k", ".long 0xbe8000ff\n.long 0x12345\n.long 0xbf810000\n"), "k.s");
  CHECK(texts_of(program) == Texts{"s_mov_b32 s0, 0x12345", "s_endpgm"});
  CHECK(program.instructions[1].line == 8);
}

TEST_CASE("one of several kernels is chosen by any unique part of its name") {
  const std::string text = kernel_assembly("_Z4gemmILi64EEvPf") +
                           kernel_assembly("_Z4gemmILi128EEvPf", "s_nop 3\ns_endpgm\n") + kernel_assembly("copy") +
                           kernel_assembly("copy_wide");
  CHECK(load_assembly(text, "k.s", {.kernel = "<128>"}).instructions.size() == 2);
  CHECK(load_assembly(text, "k.s", {.kernel = "Li64"}).name == "gemm<64>");
  CHECK(load_assembly(text, "k.s", {.kernel = "copy"}).name == "copy");
  CHECK_CONTAINS(assembly_error(text), "4 kernels");
  CHECK_CONTAINS(assembly_error(text, {.kernel = "gemm"}), "gemm<128>(float*)");
  CHECK_CONTAINS(assembly_error(text, {.kernel = "softmax"}), "no kernel's name contains 'softmax'");
}

TEST_CASE("kernels in sections of their own keep their lines") {
  std::string second = kernel_assembly("second");
  second.replace(0, 5, ".section .text.second,\"axG\",@progbits,second,comdat");
  CHECK(load_assembly(kernel_assembly("first") + second, "k.s", {.kernel = "second"}).instructions[0].line == 19);
}

TEST_CASE("a pasted loop may come from a web page and branch to labels that were left behind") {
  const Program program = load_assembly(
      "\xEF\xBB\xBF```asm\r\n.LBB0_2:\r\n\xC2\xA0.loc 1 7 0\r\n ds_read_b64 v[2:3], v0\r\n s_cbranch_execz .LBB0_9\r\n "
      "s_branch .LBB0_2\r\n```",
      "loop.s");
  CHECK(program.name == "loop");
  CHECK_FALSE(program.descriptor.present);
  CHECK(program.instructions[0].line == 4);
  CHECK(program.instructions[program.instructions[1].branch_target].text == "s_endpgm");
  CHECK_CONTAINS(program.assumptions.back(), "(line 5) ends the wave");
  CHECK(load_assembly("s_cbranch_scc1 400\ns_branch 65534", "loop.s").instructions[0].branch_target == 2);
}

TEST_CASE("the target comes from the directive, or else from the instructions") {
  CHECK(load_assembly(".amdgcn_target \"amdgcn-amd-amdhsa--gfx950:sramecc+:xnack-\"\n" +
                          kernel_assembly("k", "s_endpgm\n", ".amdhsa_reserve_xnack_mask 0\n"),
                      "k.s")
            .target == Target::Gfx950);
  const std::string newer = "v_permlane32_swap_b32 v0, v1\n";
  CHECK(load_assembly(newer, "k.s").target == Target::Gfx950);
  CHECK(load_assembly("buffer_load_dwordx4 v0, s[0:3], 0 offen lds", "k.s").target == Target::Gfx950);
  CHECK_CONTAINS(assembly_error(newer, {.target = Target::Gfx942}), "--gpu mi355x");
  CHECK_CONTAINS(assembly_error("\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx950\"\ns_endpgm", {.target = Target::Gfx942}),
                 "k.s:2: the code is for gfx950");
  CHECK_CONTAINS(assembly_error(".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\n"), "gfx1100, another GPU family");
  CHECK_CONTAINS(assembly_error(".version 8.0\n.target sm_90\n"), "NVIDIA");
}

TEST_CASE("a fault in assembly is reported at its line") {
  CHECK_CONTAINS(assembly_error("s_nop 0\nv_add_f33 v0, v1, v2\n"), "k.s:2: invalid instruction");
  CHECK_CONTAINS(assembly_error(".macro M\nv_mov_b32 v999, 0\n.endm\n\nM\n"), "k.s:5: register index is out of range");
  CHECK_CONTAINS(assembly_error("s_nop 0\ns_branch nowhere\n"), "k.s:2: undefined label 'nowhere'");
  CHECK_CONTAINS(assembly_error(kernel_assembly("k", "s_branch .LBB0_1\n")), "k.s:6: undefined label");
  CHECK_CONTAINS(assembly_error("s_nop 0\nv_mov_b32 v0, width\n"), "k.s:2: undefined symbol 'width'");
  CHECK_CONTAINS(assembly_error(kernel_assembly("k", "s_branch 100\n")), "k.s:6: this branch leads to no instruction");
  CHECK_CONTAINS(assembly_error("; nothing\n"), "no instructions");
}

TEST_CASE("assembly that expands without end is refused") {
  CHECK_CONTAINS(assembly_error(".macro M\ns_nop 0\nM\n.endm\nM\n"), "k.s:5: macros cannot be nested");
  CHECK_CONTAINS(assembly_error("s_nop 0\n.rept 1000000000\ns_nop 0\n.endr\n"), "k.s:2: assembling takes over");
  CHECK_CONTAINS(assembly_error(".rept 10000\n.rept 10000\n.long 0\n.endr\n.endr\n"), "runaway macro");
  CHECK_CONTAINS(assembly_error(".zero 100000000000\n"), "assembling takes over");
  CHECK_CONTAINS(assembly_error("s_nop 0\ns_nop " + std::string(1'000'000, '(')), "k.s:2:");
}

TEST_CASE("an included file is found beside the assembly") {
  const ScratchFolder folder;
  folder.write("macros.inc", ".macro WAIT\ns_waitcnt vmcnt(0)\n.endm\ns_nop 2\n");
  const Program program = load_kernel(folder.write("k.s", "\n.include \"macros.inc\"\nWAIT\n")).program;
  CHECK(texts_of(program) == Texts{"s_nop 2", "s_waitcnt vmcnt(0)"});
  CHECK(program.instructions[1].line == 3);
}

TEST_CASE("threads assemble at the same time") {
  std::vector<std::future<Program>> programs;
  programs.reserve(8);
  for (int i = 0; i < 8; ++i) {
    programs.push_back(
        std::async(std::launch::async, [i] { return load_assembly("s_nop " + std::to_string(i), "k.s"); }));
  }
  for (int i = 0; i < 8; ++i) CHECK(texts_of(programs[i].get()) == Texts{"s_nop " + std::to_string(i)});
}

TEST_CASE("the text of llvm-objdump keeps its addresses, and its branches survive an edit") {
  const Program program = load_assembly(R"(
k.co:	file format elf64-amdgpu

Disassembly of section .text:

0000000000001600 <_Z5firstv>:
	s_endpgm                         // 000000001600: BF810000
		...

<_Z6secondv>:
	s_addc_u32 s1, s1, 0             // 000000001700: 8201FF01 00000000
	v_add_u32_e32 v0, v0, v1         // 000000001708: 68000300
	s_nop 7
	s_cbranch_scc1 65534             // 00000000170C: BF85FFFE <_Z6secondv+0x8>
	s_endpgm                         // 000000001710: BF810000
)",
                                        "k.txt", {.kernel = "second"});
  REQUIRE(program.instructions.size() == 5);
  CHECK(program.instructions[1].address == 0x1708);
  CHECK(program.instructions[1].line == 12);
  CHECK(program.instructions[3].branch_target == 1);
}

}  // namespace cdnasim::testing
