#include "sim/isa/instruction.h"

#include "tests/support/error_message.h"

namespace cdnasim {

TEST_CASE("registers are numbered as in the encoding") {
  const Instruction mfma = parse_instruction("v_mfma_f32_16x16x16_f16 a[4:7], v[2:3], a[0:1], 0 cbsz:1");
  REQUIRE(mfma.operands.size() == 4);
  CHECK(mfma.operands[0].index == kFirstAgpr + 4);
  CHECK(mfma.operands[0].count == 4);
  CHECK(mfma.operands[3].kind == Operand::Kind::Integer);
  CHECK(mfma.modifier("cbsz") == 1);
  const Instruction move = parse_instruction("s_and_b32 vcc_hi, ttmp3, src_scc");
  CHECK(move.operands[0].index == kVcc + 1);
  CHECK(move.operands[1].index == kFirstTtmp + 3);
  CHECK(move.operands[2].name == "src_scc");
}

TEST_CASE("input modifiers are apart from a constant's sign") {
  const Instruction fma = parse_instruction("v_fma_f32 v0, -|v1|, neg(2.0), -0.5 clamp div:2");
  CHECK((fma.operands[1].neg && fma.operands[1].abs));
  CHECK((fma.operands[2].neg && fma.operands[2].real == 2.0));
  CHECK((!fma.operands[3].neg && fma.operands[3].real == -0.5));
  CHECK(fma.has("clamp"));
  CHECK(fma.modifier("div") == 2);
}

TEST_CASE("the suffix gives the form, and lists are packed first entry lowest") {
  const Instruction dpp = parse_instruction("v_mov_b32_dpp v0, v1 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0x3");
  CHECK(dpp.mnemonic == "v_mov_b32");
  CHECK(dpp.form == Instruction::Form::Dpp);
  CHECK(dpp.modifier("quad_perm") == 0xB1);
  CHECK(parse_instruction("v_pk_add_f16 v0, v1, v2 op_sel:[0,1]").modifier("op_sel") == 2);
}

TEST_CASE("modifiers may come without operands") {
  const Instruction wait = parse_instruction("s_waitcnt vmcnt(3) lgkmcnt(0)");
  CHECK(wait.operands.empty());
  CHECK(wait.modifier("vmcnt") == 3);
  CHECK(wait.modifier("lgkmcnt", 15) == 0);
  CHECK(parse_instruction("buffer_inv sc0 sc1").modifiers.size() == 2);
  CHECK(parse_instruction("s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 2)").operands[1].name == "hwreg(HW_REG_MODE, 4, 2)");
}

TEST_CASE("a swizzle's name becomes its offset field") {
  const auto offset = [](const std::string& pattern) {
    return parse_instruction("ds_swizzle_b32 v0, v1 offset:swizzle(" + pattern + ")").modifier("offset");
  };
  CHECK(offset("QUAD_PERM,0,1,2,3") == 0x80E4);
  CHECK(offset("SWAP,16") == 0x401F);
  CHECK(offset("REVERSE,8") == 0x1C1F);
  CHECK(offset("BROADCAST,4,1") == 0x003C);
  CHECK(offset("BITMASK_PERM,\"01pi0\"") == 0x0906);
}

TEST_CASE("text that is no instruction is refused") {
  for (const char* text : {"", "; comment", "v_mov_b32 v256, 0", "v_mov_b32 v[3:1], 0", "v_mov_b32 v0,", "s_nop 1x"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_instruction(text), InputError);
  }
}

}  // namespace cdnasim
