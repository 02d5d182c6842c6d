// Expected values follow the CDNA4 ISA guide, chapters 11 and 12.12.
#include "tests/sim/exec/rig.h"

namespace cdnasim::testing {
namespace {

/// Leaves the dwords 0 to 255 in LDS, and 16 times the lane in v2.
const std::string kIndices = R"(
  v_lshlrev_b32 v2, 4, v0
  global_load_dwordx4 v[4:7], v2, s[4:5]
  s_waitcnt vmcnt(0)
  ds_write_b128 v2, v[4:7]
)";

Words lanes(const Outcome& outcome, int vector, int count) {
  const Lanes& all = outcome.state().vector(vector);
  return {all.begin(), all.begin() + count};
}

TEST_CASE("reads of every width, with offsets scaled for read2") {
  const Outcome outcome = run(kIndices + R"(
    ds_read_b96 v[8:10], v2 offset:16
    ds_read2_b32 v[12:13], v1 offset0:1 offset1:5
    ds_read2st64_b32 v[14:15], v1 offset1:2
    ds_read2_b64 v[16:19], v2 offset0:3 offset1:1
    ds_read_i8 v20, v2 offset:512
    ds_read_u16_d16_hi v21, v2
    ds_read2_b32 v[2:3], v2 offset1:1)");
  CHECK(Words{outcome.v(10, 1), outcome.v(12, 1), outcome.v(13, 1), outcome.v(15, 1)} == Words{10, 2, 6, 129});
  CHECK(Words{outcome.v(16, 1), outcome.v(17, 1), outcome.v(18, 1), outcome.v(19, 1)} == Words{10, 11, 6, 7});
  CHECK(Words{outcome.v(20, 1), outcome.v(21, 1), outcome.v(2, 1), outcome.v(3, 1)} == Words{-124U, 4 << 16, 4, 5});
}

TEST_CASE("writes of parts, pairs and by lane") {
  const Outcome outcome = run(R"(
    v_mov_b32 v2, 0x11223344
    v_mov_b32 v3, 9
    ds_write_b8 v1, v2
    ds_write_b16_d16_hi v1, v2 offset:2
    ds_write2st64_b32 v1, v2, v3 offset0:1 offset1:2
    ds_write2_b32 v1, v3, v2 offset0:192 offset1:192
    s_mov_b32 m0, 1000
    ds_write_addtid_b32 v0 offset:24
    ds_read2st64_b32 v[4:5], v1 offset1:1
    ds_read2st64_b32 v[6:7], v1 offset0:2 offset1:3
    ds_read_addtid_b32 v8 offset:28)");
  CHECK(Words{outcome.v(4, 5), outcome.v(5, 5), outcome.v(6, 5), outcome.v(7, 5), outcome.v(8, 5)} ==
        Words{0x11220044, 0x11223344, 9, 9, 6});
}

TEST_CASE("out of range, reads give zero and writes are dropped, with a warning") {
  const Outcome outcome =
      run(Kernel{.code = "ds_write_b32 v1, v0 offset:500\nds_read_b32 v2, v1 offset:500", .lds_bytes = 100});
  CHECK(lanes(outcome, 2, 5) == Words{0, 1, 2, 0, 0});
  CHECK_CONTAINS(outcome.executor->warnings().at(0).message, "lane 3 is at LDS byte 512, but 512 bytes are allocated");
}

TEST_CASE("waves of a workgroup share its LDS, and the next workgroup gets a fresh one") {
  const Outcome outcome = run(Kernel{.code = R"(
    ds_add_u32 v1, v0
    s_barrier
    v_xor_b32 v1, 256, v1
    ds_read_b32 v2, v1)",
                                     .threads = 128,
                                     .workgroups = 2});
  CHECK(Words{outcome.v(2, 3, 0), outcome.v(2, 3, 1)} == Words{67, 3});
}

TEST_CASE("atomics that only the LDS has") {
  struct Case {
    std::string instruction;
    std::uint32_t old, first, second, expected;
  };
  const Case cases[] = {{"ds_rsub_rtn_u32 v5, v1, v3", 5, 9, 0, 4},
                        {"ds_mskor_rtn_b32 v5, v1, v3, v4", 0xff, 0x0f, 0x101, 0x1f1},
                        {"ds_cmpst_rtn_b32 v5, v1, v3, v4", 5, 5, 7, 7},
                        {"ds_cmpst_rtn_b32 v5, v1, v3, v4", 5, 7, 5, 5},
                        {"ds_cmpst_rtn_f32 v5, v1, v3, v4", 0, 0x80000000, 7, 7},
                        {"ds_wrap_rtn_b32 v5, v1, v3, v4", 5, 6, 10, 15},
                        {"ds_wrxchg_rtn_b32 v5, v1, v3", 5, 6, 0, 6},
                        {"ds_min_rtn_f32 v5, v1, v3", 0, 0x80000000, 0, 0x80000000},
                        {"ds_max_rtn_f32 v5, v1, v3", 0x7fc00000, 0xbf800000, 0, 0xbf800000}};
  for (const Case& test : cases) {
    CAPTURE(test.instruction);
    const Outcome outcome = run("v_mov_b32 v2, " + std::to_string(test.old) + "\nv_mov_b32 v3, " +
                                std::to_string(test.first) + "\nv_mov_b32 v4, " + std::to_string(test.second) +
                                "\nds_write_b32 v1, v2\n" + test.instruction + "\nds_read_b32 v6, v1");
    CHECK(Words{outcome.v(5, 2), outcome.v(6, 2)} == Words{test.old, test.expected});
  }
}

TEST_CASE("append and consume count the active lanes") {
  const Outcome outcome =
      run("ds_append v2 offset:8\ns_mov_b64 exec, 14\nds_consume v3 offset:8\nds_append v4 offset:8");
  CHECK(Words{outcome.v(2, 3), outcome.v(3, 3), outcome.v(4, 3)} == Words{0, 64, 61});
}

TEST_CASE("permutes, as in the guide's examples") {
  const std::string setup =
      "v_add_u32 v2, 10, v0\nv_mov_b32 v3, 0\nv_writelane_b32 v3, 12, 2\nv_writelane_b32 v3, 4, 3\n";
  const std::string both = "\nds_permute_b32 v4, v3, v2\nds_bpermute_b32 v5, v3, v2";
  const Outcome all = run(setup + "s_mov_b64 exec, 15" + both);
  CHECK(lanes(all, 4, 4) == Words{11, 13, 0, 12});
  CHECK(lanes(all, 5, 4) == Words{10, 10, 13, 11});
  const Outcome odd = run(setup + "s_mov_b64 exec, 10" + both);
  CHECK(lanes(odd, 4, 4) == Words{0, 13, 0, 0});
  CHECK(lanes(odd, 5, 4) == Words{0, 0, 0, 11});
}

TEST_CASE("swizzles of each mode") {
  const auto swizzle = [](const std::string& pattern) {
    return lanes(run("ds_swizzle_b32 v2, v0 offset:" + pattern), 2, 5);
  };
  CHECK(swizzle("swizzle(QUAD_PERM,3,2,0,0)") == Words{3, 2, 0, 0, 7});
  CHECK(swizzle("swizzle(SWAP,16)") == Words{16, 17, 18, 19, 20});
  CHECK(swizzle("swizzle(BROADCAST,4,1)") == Words{1, 1, 1, 1, 5});
  CHECK(swizzle("swizzle(ROTATE,1,1)") == Words{31, 0, 1, 2, 3});
  CHECK(swizzle("swizzle(FFT,0)") == Words{0, 16, 8, 24, 4});
}

TEST_CASE("a transposed read gives each lane a column of its sixteen lanes' matrix") {
  const auto read = [](const std::string& type, int stride, const std::string& instruction) {
    return run(Kernel{.code = kIndices + "v_mul_u32_u24 v3, " + std::to_string(stride) + ", v0\n" + instruction,
                      .arguments = {"buffer=" + type + ",count=1024,fill=index"}});
  };
  const Outcome halves = read("u16", 8, "ds_read_b64_tr_b16 v[8:9], v3");
  CHECK(Words{halves.v(8, 21), halves.v(9, 21)} == Words{69 | 85 << 16, 101 | 117 << 16});
  const Outcome bytes = read("u8", 8, "ds_read_b64_tr_b8 v[8:9], v3");
  CHECK(Words{bytes.v(8, 25), bytes.v(9, 25)} == Words{0xb9a99989, 0xf9e9d9c9});
  // Row r starts with the byte 8r, whose upper nibble is r / 2.
  const Outcome nibbles = read("u8", 8, "ds_read_b64_tr_b4 v[8:9], v3");
  CHECK(Words{nibbles.v(8, 1), nibbles.v(9, 1)} == Words{0x33221100, 0x77665544});
  // Row r starts with the byte 16r, whose low six bits are 0, 16, 32, 48 in turn.
  const Outcome sixes = read("u8", 16, "ds_read_b96_tr_b6 v[8:10], v3");
  CHECK(Words{sixes.v(8, 0), sixes.v(9, 0), sixes.v(10, 0)} == Words{0x00c20400, 0x0400c204, 0xc20400c2});
}

}  // namespace
}  // namespace cdnasim::testing
