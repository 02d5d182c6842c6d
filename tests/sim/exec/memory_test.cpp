// Expected values follow the CDNA4 ISA guide, chapters 8 to 10. The first buffer holds its own dword indices.
#include <bit>

#include "tests/sim/exec/rig.h"

namespace cdnasim::testing {
namespace {

/// A descriptor in s[8:11] for the buffer in s[4:5] or s[6:7].
std::string descriptor(int pointer, std::uint32_t records, std::uint32_t stride_and_flags = 0,
                       std::uint32_t format = 0x20000) {
  return "s_mov_b32 s8, s" + std::to_string(pointer) + "\ns_or_b32 s9, s" + std::to_string(pointer + 1) + ", " +
         std::to_string(stride_and_flags << 16) + "\ns_mov_b32 s10, " + std::to_string(records) + "\ns_mov_b32 s11, " +
         std::to_string(format) + "\n";
}

std::uint32_t bits(float value) { return std::bit_cast<std::uint32_t>(value); }

TEST_CASE("global loads and stores of every width, in both address forms") {
  const Outcome outcome = run(R"(
    v_lshlrev_b32 v2, 4, v0
    global_load_dwordx4 v[4:7], v2, s[4:5]
    v_mov_b32 v3, 0
    v_lshl_add_u64 v[8:9], v[2:3], 0, s[4:5]
    global_load_dwordx3 a[0:2], v[8:9], off offset:8
    global_load_dwordx2 v[10:11], v1, s[4:5] offset:1
    s_waitcnt vmcnt(0)
    global_store_dwordx4 v2, v[4:7], s[6:7]
    global_store_dwordx3 v2, a[0:2], s[6:7] offset:1024)");
  const Words out = outcome.buffer(1);
  CHECK(Words(&out[252], &out[264]) == Words{252, 253, 254, 255, 2, 3, 4, 0, 6, 7, 8, 0});
  CHECK(outcome.v(10, 5) == 6U << 24);
  CHECK(outcome.steps_of("global_load_dwordx4")[0].lines.size() == 8);
}

TEST_CASE("lanes that lie in several pages, or across the end of one, move as the others do") {
  for (const int offset : {0, 376}) {
    const Outcome outcome =
        run(Kernel{.code = "v_mul_u32_u24 v2, 1000, v0\nv_add_u32 v2, " + std::to_string(offset) + R"(, v2
      global_load_dwordx4 v[4:7], v2, s[4:5]
      s_waitcnt vmcnt(0)
      global_store_dwordx4 v2, v[4:7], s[6:7])",
                   .arguments = {"buffer=u32,count=16384,fill=index", "buffer=u32,count=16384"}});
    Words expected(16384);
    for (std::uint32_t dword = 0; dword < 4 * kLanes; ++dword) {
      const std::uint32_t index = dword / 4 * 250 + offset / 4 + dword % 4;
      expected[index] = index;
    }
    CHECK(outcome.buffer(1) == expected);
  }
}

TEST_CASE("narrow loads extend, and d16 loads zero the other half") {
  const Outcome outcome = run(Kernel{.code = R"(
    v_mov_b32 v6, -1
    v_mov_b32 v7, -1
    global_load_ubyte v2, v1, s[4:5]
    global_load_sbyte v3, v1, s[4:5]
    global_load_ushort v4, v1, s[4:5] offset:2
    global_load_sshort v5, v1, s[4:5] offset:2
    global_load_sbyte_d16 v6, v1, s[4:5]
    global_load_short_d16_hi v7, v1, s[4:5]
    s_waitcnt vmcnt(0)
    global_store_byte_d16_hi v1, v7, s[6:7]
    global_store_short v1, v4, s[6:7] offset:2)",
                                     .arguments = {"buffer=u32,count=64,fill=0x8899aabb", "buffer=u32,count=64"}});
  const Words loaded{outcome.v(2, 9), outcome.v(3, 9), outcome.v(4, 9),
                     outcome.v(5, 9), outcome.v(6, 9), outcome.v(7, 9)};
  CHECK(loaded == Words{0xbb, 0xffffffbb, 0x8899, 0xffff8899, 0xffbb, 0xaabb0000});
  CHECK(outcome.buffer(1)[9] == 0x889900bb);
}

TEST_CASE("inactive lanes keep their registers, and their addresses are not checked") {
  const Outcome outcome = run(R"(
    v_mov_b32 v2, 77
    v_mov_b32 v3, 0x7fffffff
    s_mov_b64 exec, 6
    v_mov_b32 v3, v1
    global_load_dword v2, v3, s[4:5])");
  CHECK(Words{outcome.v(2, 0), outcome.v(2, 1), outcome.v(2, 2), outcome.v(2, 3)} == Words{77, 1, 2, 77});
}

TEST_CASE("a load sees its own wave's store, and later loads do not overtake it") {
  const Outcome outcome = run(R"(
    v_add_u32 v2, 100, v0
    global_store_dword v1, v2, s[6:7]
    global_load_dword v3, v1, s[6:7]
    global_load_dword v4, v1, s[6:7]
    global_load_dword v4, v1, s[4:5]
    s_waitcnt vmcnt(0))");
  CHECK(outcome.v(3, 7) == 107);
  CHECK(outcome.v(4, 7) == 7);
}

TEST_CASE("stores reach other XCDs at the sync point, in the order of cycle and then XCD") {
  const Kernel kernel{
      .code = "v_mov_b32 v2, 1\nglobal_atomic_add v3, v1, v2, s[6:7] sc0\nglobal_load_dword v4, v1, s[6:7]",
      .workgroups = 4};
  const Program program = kernel.program();
  const auto executor = make_executor(program, kernel.launch(), {.values = true, .xcds = 4});
  std::vector<std::unique_ptr<WorkgroupStream>> workgroups(4);
  Effects effects;
  for (const int xcd : {3, 1, 0, 2}) {
    workgroups[xcd] = executor->start(xcd, {.xcd = xcd});
    for (int step = 0; step < 6; ++step) workgroups[xcd]->wave(0).step(xcd == 2 ? 10 : 20, effects);
  }
  CHECK(executor->buffer_bytes(1)[0] == 0);
  executor->synchronize();
  Words tickets;
  for (const auto& workgroup : workgroups) tickets.push_back(executor->state(workgroup->wave(0)).vector(3)[0]);
  CHECK(tickets == Words{1, 2, 0, 3});
  CHECK(executor->state(workgroups[1]->wave(0)).vector(4)[0] == 3);
}

TEST_CASE("atomics update memory lane by lane and return the old value") {
  struct Case {
    std::string name;
    std::uint32_t old, data, expected;
  };
  const Case cases[] = {{"swap", 5, 9, 9},
                        {"add", 5, 9, 14},
                        {"sub", 5, 9, -4U},
                        {"smin", 5, -9U, -9U},
                        {"umin", 5, -9U, 5},
                        {"smax", 5, -9U, 5},
                        {"umax", 5, -9U, -9U},
                        {"and", 12, 10, 8},
                        {"or", 12, 10, 14},
                        {"xor", 12, 10, 6},
                        {"inc", 9, 9, 0},
                        {"inc", 8, 9, 9},
                        {"dec", 0, 9, 9},
                        {"dec", 10, 9, 9},
                        {"dec", 9, 9, 8},
                        {"add_f32", bits(1.5F), bits(2), bits(3.5F)},
                        {"add_f32", 1, 1, 0},
                        {"pk_add_f16", 0x3c004000, 0x3c003c00, 0x40004200},
                        {"pk_add_bf16", 0x3f804000, 0x3f803f80, 0x40004040}};
  for (const Case& test : cases) {
    CAPTURE(test.name);
    const Outcome outcome = run(Kernel{.code = "v_mov_b32 v2, " + std::to_string(test.data) + "\nglobal_atomic_" +
                                               test.name + " v3, v1, v2, s[4:5] sc0",
                                       .arguments = {"buffer=u32,count=64,fill=" + std::to_string(test.old)}});
    CHECK(outcome.v(3, 1) == test.old);
    CHECK(outcome.buffer(0)[1] == test.expected);
  }

  const Outcome outcome = run(R"(
    v_mov_b32 v2, 0
    v_add_u32 v4, 1, v0
    v_mov_b32 v5, v0
    global_atomic_cmpswap v3, v2, v[4:5], s[6:7] sc0
    v_mov_b32 v4, -1
    v_mov_b32 v5, 0
    global_atomic_add_x2 v2, v[4:5], s[6:7] offset:8)");
  CHECK(outcome.v(3, 40) == 40);
  const Words out = outcome.buffer(1);
  CHECK(Words(&out[0], &out[4]) == Words{64, 0, -64U, 63});
}

TEST_CASE("a raw buffer checks each dword against its size, with the scalar offset") {
  const Outcome outcome = run(descriptor(4, 104) +
                              R"(
    v_lshlrev_b32 v2, 4, v0
    s_mov_b32 s12, 16
    buffer_load_dwordx4 v[4:7], v2, s[8:11], s12 offen offset:16
    s_waitcnt vmcnt(0))"
                              "\n" +
                              descriptor(6, 10) + "v_mov_b32 v3, 7\nbuffer_store_dword v3, v1, s[8:11], 0 offen");
  CHECK(Words{outcome.v(4, 3), outcome.v(7, 3)} == Words{20, 23});
  CHECK(Words{outcome.v(4, 4), outcome.v(5, 4), outcome.v(6, 4), outcome.v(4, 5)} == Words{24, 25, 0, 0});
  CHECK(outcome.steps_of("buffer_load_dwordx4")[0].lines.size() == 1);
  const Words out = outcome.buffer(1);
  CHECK(Words(&out[0], &out[3]) == Words{7, 7, 0});
}

TEST_CASE("an indexed buffer checks the index against its records") {
  const Outcome outcome = run(descriptor(4, 3, 40) + R"(
    v_mov_b32 v2, v0
    v_mov_b32 v3, 8
    buffer_load_dword v4, v[2:3], s[8:11], 4 idxen offen)");
  CHECK(Words{outcome.v(4, 0), outcome.v(4, 2), outcome.v(4, 3)} == Words{3, 23, 0});
}

TEST_CASE("a swizzled buffer interleaves the dwords of neighbouring indices") {
  // Records of 16 bytes in groups of 8, indexed by the lane.
  const Outcome outcome =
      run(descriptor(4, 0, 0x8000 | 16, 1 << 23) + "buffer_load_dwordx2 v[4:5], off, s[8:11], 0 offset:4");
  CHECK(Words{outcome.v(4, 0), outcome.v(5, 0), outcome.v(4, 3), outcome.v(4, 9)} == Words{8, 16, 11, 41});
}

TEST_CASE("formats convert between memory and registers") {
  constexpr std::uint32_t kSwappedUnorm8x4 = 10 << 15 | 5 | 4 << 3 | 1 << 6 | 7 << 9;
  const Outcome outcome = run(Kernel{.code = descriptor(4, 256, 0, kSwappedUnorm8x4) + R"(
    buffer_load_format_xyzw v[4:7], v1, s[8:11], 0 offen
    tbuffer_load_format_xy v[8:9], v1, s[8:11], 0 format:[BUF_DATA_FORMAT_16_16,BUF_NUM_FORMAT_SINT] offen
    tbuffer_load_format_d16_xy v10, v1, s[8:11], 0 format:[BUF_DATA_FORMAT_8_8,BUF_NUM_FORMAT_USCALED] offen
    v_mov_b32 v12, 1.0
    v_mov_b32 v13, -2.0
    s_waitcnt vmcnt(0)
    tbuffer_store_format_xy v[12:13], v1, s[8:11], 0 format:[BUF_DATA_FORMAT_16_16,BUF_NUM_FORMAT_FLOAT] offen)",
                                     .arguments = {"buffer=u32,count=64,fill=0xff003300"}});
  CHECK(Words{outcome.v(4, 1), outcome.v(5, 1), outcome.v(6, 1), outcome.v(7, 1)} ==
        Words{bits(0.2F), 0, bits(1), bits(1)});
  CHECK(Words{outcome.v(8, 1), outcome.v(9, 1), outcome.v(10, 1)} == Words{0x3300, 0xffffff00, 0x52600000});
  CHECK(outcome.buffer(0)[1] == 0xc0003c00);
}

TEST_CASE("loads into LDS go to M0 plus the offset plus the lane, and write zeros for lanes out of range") {
  const Outcome outcome = run(descriptor(4, 16) + R"(
    v_mov_b32 v2, -1
    ds_write_b32 v1, v2 offset:2048
    v_lshlrev_b32 v2, 4, v0
    s_mov_b32 m0, 240
    global_load_lds_dwordx4 v2, s[4:5] offset:16
    s_mov_b32 m0, 2048
    buffer_load_dword v1, s[8:11], 0 offen lds
    s_waitcnt vmcnt(0)
    ds_read_b32 v3, v1 offset:256
    ds_read_b32 v4, v1 offset:2048)");
  CHECK(outcome.v(3, 10) == 14);
  CHECK(Words{outcome.v(4, 3), outcome.v(4, 4)} == Words{3, 0});
  CHECK(outcome.steps_of("global_load_lds_dwordx4")[0].lds[2] == 256 + 32);
}

TEST_CASE("scratch is private to a lane, and flat addresses reach LDS, scratch and memory") {
  const Outcome outcome = run(Kernel{.code = R"(
    v_add_u32 v2, 100, v0
    v_add_u32 v3, 200, v0
    s_mov_b32 s12, 4
    scratch_store_dwordx2 off, v[2:3], s12 offset:4
    ds_write_b32 v1, v2
    s_mov_b64 s[8:9], src_shared_base
    s_mov_b64 s[10:11], src_private_base
    v_add_u32 v4, s4, v1
    v_mov_b32 v5, s5
    s_mov_b64 exec, 2
    v_mov_b32 v4, v1
    v_mov_b32 v5, s9
    s_mov_b64 exec, 4
    v_mov_b32 v4, 12
    v_mov_b32 v5, s11
    s_mov_b64 exec, -1
    flat_load_dword v6, v[4:5])",
                                     .scratch_bytes = 16});
  CHECK(Words{outcome.v(6, 1), outcome.v(6, 2), outcome.v(6, 3)} == Words{101, 202, 3});
  CHECK(outcome.steps_of("scratch_store_dwordx2")[0].lines.size() == 4);
  CHECK_CONTAINS(fault_of({.code = "scratch_load_dword v2, off, off offset:16", .scratch_bytes = 16}),
                 "k.s:1: lane 0 is at byte 16 of its scratch memory, which has 16 bytes");
}

TEST_CASE("scalar loads, stores and atomics") {
  const Outcome outcome = run(descriptor(4, 24) + R"(
    s_mov_b32 s12, 34
    s_load_dwordx16 s[16:31], s[4:5], s12 offset:8
    s_buffer_load_dwordx4 s[32:35], s[8:11], 16
    s_waitcnt lgkmcnt(0)
    s_store_dwordx2 s[16:17], s[6:7], 8
    s_load_dword s13, s[6:7], 12
    s_atomic_add s31, s[6:7], 8 glc
    s_waitcnt lgkmcnt(0))");
  CHECK(Words{outcome.s(16), outcome.s(30), outcome.s(33), outcome.s(34), outcome.s(13), outcome.s(31)} ==
        Words{10, 24, 5, 0, 11, 10});
  CHECK(outcome.buffer(1)[2] == 35);
}

TEST_CASE("an address outside every buffer is a fault that says where, in both modes") {
  for (const bool values : {false, true}) {
    const std::string past =
        fault_of({.code = "v_add_u32 v1, 4000, v1\nglobal_store_dword v1, v0, s[6:7]", .values = values});
    CHECK_CONTAINS(past, "k.s:2: outside every buffer: lane 24 writes address 0x");
    CHECK_CONTAINS(past, "just past the end of argument 2 (4,096 bytes");
    CHECK_CONTAINS(past, "workgroup 0");
    CHECK_CONTAINS(fault_of({.code = "global_load_dword v2, v1, s[4:5] offset:-8", .values = values}),
                   "8 bytes before the start of argument 1");
    CHECK_CONTAINS(fault_of({.code = "v_mov_b32 v1, 0x1000000\nglobal_load_dword v2, v1, s[4:5]", .values = values}),
                   "16,773,120 bytes past the end of argument 1");
    CHECK_CONTAINS(fault_of({.code = "s_mov_b64 s[4:5], 0\ns_load_dword s8, s[4:5], 0", .values = values}),
                   "null pointer");
    CHECK_CONTAINS(fault_of({.code = "s_mov_b64 s[4:5], -16\nglobal_load_dword v2, v1, s[4:5]", .values = values}),
                   "near no buffer");
  }
}

TEST_CASE("a read just past a buffer gives zero and one warning") {
  const Outcome outcome =
      run(Kernel{.code = "v_add_u32 v1, 4000, v1\nglobal_load_dwordx2 v[2:3], v1, s[4:5]", .workgroups = 3});
  CHECK(Words{outcome.v(2, 23), outcome.v(3, 23), outcome.v(2, 24)} == Words{1023, 0, 0});
  REQUIRE(outcome.executor->warnings().size() == 1);
  CHECK(outcome.executor->warnings()[0].kind == "read-past-buffer");
}

TEST_CASE("a huge buffer is used at its far end, across a page") {
  const Outcome outcome = run(Kernel{.code = R"(
    s_add_u32 s5, s5, 60
    v_add_u32 v2, 1, v0
    global_store_dword v1, v2, s[4:5] offset:-2
    global_load_dword v3, v1, s[4:5] offset:-2)",
                                     .arguments = {"buffer=u8,count=270000000000,fill=random"}});
  CHECK(Words{outcome.v(3, 0), outcome.v(3, 63)} == Words{1, 64});
}

}  // namespace
}  // namespace cdnasim::testing
