// A run that computes only what timing needs must tell the engine exactly what a full run does.
#include "sim/exec/slice/slice.h"

#include <algorithm>
#include <random>

#include <fmt/core.h>

#include "tests/sim/exec/rig.h"

namespace cdnasim::testing {
namespace {

/// Whether the first instruction of that name is in the slice.
bool needs(const std::string& code, const std::string& mnemonic) {
  const Program program = Kernel{code}.program();
  const auto index =
      std::ranges::find(program.instructions, mnemonic, &Instruction::mnemonic) - program.instructions.begin();
  return find_slice(FlowGraph(program), true, {}).needed.at(index);
}

const std::string kIf = "v_cmp_gt_u32 vcc, 20, v0\ns_and_saveexec_b64 s[8:9], vcc\n";
const std::string kEndIf = "s_or_b64 exec, exec, s[8:9]\n";

TEST_CASE("a register that held data before it held an address does not pull the data in") {
  const std::string data = "v_mul_f32 v2, v0, v0\nds_write_b32 v1, v2\n";
  const std::string inner =
      "v_cmp_gt_u32 vcc, 9, v0\ns_and_saveexec_b64 s[10:11], vcc\ns_nop 0\ns_or_b64 exec, exec, s[10:11]\n";
  CHECK_FALSE(needs(data + "v_mov_b32 v2, v1\nds_read_b32 v3, v2", "v_mul_f32"));
  CHECK_FALSE(needs(data + kIf + kEndIf + "v_mov_b32 v2, v1\n" + kIf + kEndIf + "ds_read_b32 v3, v2", "v_mul_f32"));
  CHECK_FALSE(needs(data + kIf + "v_mov_b32 v2, v1\n" + inner + "ds_read_b32 v3, v2", "v_mul_f32"));
}

TEST_CASE("a write in some lanes does not hide the write before it") {
  const std::string first = "v_mul_u32_u24 v2, 8, v0\n" + kIf + "v_mov_b32 v2, 0\n";
  CHECK(needs(first + kEndIf + "ds_read_b32 v3, v2", "v_mul_u32_u24"));
  CHECK(needs(first + "v_readlane_b32 s12, v2, 40\ns_load_dword s13, s[4:5], s12", "v_mul_u32_u24"));
  CHECK_FALSE(needs(first + "ds_read_b32 v3, v2", "v_mul_u32_u24"));
}

TEST_CASE("a load of a skipped store's bytes starts the run again with that store alone") {
  struct Case {
    std::string store, other_store, load;
  };
  const Case cases[] = {
      {"ds_write_b32 v1, v2", "ds_write_b32 v1, v4 offset:256", "ds_read_b32 v3, v1"},
      {"global_load_lds_dword v2, s[4:5]", "ds_write_b32 v1, v4 offset:256", "ds_read_b32 v3, v1"},
      {"global_store_dword v1, v2, s[6:7]", "global_store_dword v1, v4, s[6:7] offset:256",
       "global_load_dword v3, v1, s[6:7]"},
      {"global_atomic_add v1, v2, s[6:7]", "global_store_dword v1, v4, s[4:5]", "global_load_dword v3, v1, s[6:7]"},
      {"scratch_store_dword off, v2, off", "scratch_store_dword off, v4, off offset:4",
       "scratch_load_dword v3, off, off"}};
  for (const Case& test : cases) {
    for (const std::string wait : {"\n", "\ns_waitcnt 0\n"}) {
      CAPTURE(test.store);
      const Outcome outcome =
          run_every_way({.code = "v_mul_u32_u24 v2, 12, v0\n" + test.store + "\n" + test.other_store + wait +
                                 test.load + "\ns_waitcnt 0\nds_read_b32 v5, v3",
                         .scratch_bytes = 16});
      CHECK(outcome.needed_stores == std::vector<InstructionIndex>{4});
    }
  }
}

TEST_CASE("a timing-relevant atomic does not miss a skipped one that another XCD makes before the same sync point") {
  const Kernel kernel{.code = R"(
    s_cmp_eq_u32 s2, 0
    s_cbranch_scc0 take_ticket
    global_atomic_add v1, v0, s[6:7]
    s_endpgm
  take_ticket:
    global_atomic_add v2, v1, v0, s[6:7] sc0
    s_waitcnt 0
    ds_read_b32 v3, v2)",
                      .workgroups = 2};
  const Program program = kernel.program();
  const auto executor = make_executor(program, kernel.launch(), {.xcds = 2});
  const std::array workgroups{executor->start(0, {.xcd = 0}), executor->start(1, {.xcd = 1})};
  Effects effects;
  for (const auto& workgroup : workgroups) {
    for (int step = 0; step < 6; ++step) workgroup->wave(0).step(0, effects);
  }
  CHECK_THROWS_AS(executor->synchronize(), StoresNeeded);
}

TEST_CASE("a needed store heals the poison of a skipped one") {
  const Outcome outcome = run_every_way({R"(
    ds_write_b32 v1, v9
    ds_write_b32 v1, v1
    ds_read_b32 v3, v1
    ds_read_b32 v4, v3)"});
  CHECK(outcome.needed_stores == std::vector<InstructionIndex>{4});
}

TEST_CASE("a fill that reaches an address is listed in both modes, and one that is only data is not") {
  const std::string load = "global_load_dword v2, v1, s[4:5]\ns_waitcnt 0\n";
  for (const bool values : {false, true}) {
    CHECK_CONTAINS(run(Kernel{.code = load + "ds_read_u8 v3, v2", .values = values}).assumptions(),
                   "fill of argument 1");
    CHECK(run(Kernel{.code = load + "ds_write_b32 v1, v2", .values = values}).assumptions().empty());
  }
}

// What clang makes of hip_bfloat16's rounding.
const std::string kRounding = R"(
    global_load_dword v2, v1, s[4:5]
    s_mov_b32 s8, 0x7f800000
    s_waitcnt 0
    v_and_b32 v3, 0x7f800000, v2
    v_cmp_ne_u32 vcc, s8, v3
    s_and_saveexec_b64 s[8:9], vcc
    s_xor_b64 s[8:9], exec, s[8:9]
    s_cbranch_execz special
    v_bfe_u32 v3, v2, 16, 1
  special:
    s_andn2_saveexec_b64 s[8:9], s[8:9]
    s_cbranch_execz done
    v_or_b32 v3, 0x10000, v2
  done:
    s_or_b64 exec, exec, s[8:9]
)";

TEST_CASE("rounding to bf16 takes the finite path without the value, and says so") {
  const std::string code = kRounding + "global_store_short_d16_hi v1, v3, s[6:7]";
  CHECK_FALSE(needs(code, "global_load_dword"));
  CHECK_CONTAINS(run_every_way({code}).assumptions(), "taken to be finite");
  CHECK(run(code).assumptions().find("finite") == std::string::npos);
}

TEST_CASE("a test for finiteness is computed if more than data depends on it") {
  const std::vector<std::string> infinities{"buffer=u32,count=64,fill=0x7f800000"};
  CHECK(run_every_way({kRounding + "ds_read_b32 v4, v3", infinities}).assumptions().find("finite") ==
        std::string::npos);
  std::string with_store = kRounding;
  with_store.insert(with_store.find("  done:"), "ds_write_b32 v1, v3\n");
  CHECK(run_every_way({with_store, infinities}).steps_of("ds_write_b32").size() == 1);
}

/// Structured control flow as the compiler lowers it, over a few registers that hold data and addresses in turn.
class RandomKernel {
 public:
  explicit RandomKernel(unsigned seed) : random_(seed) {}

  std::string block(int depth) {
    std::string code;
    for (int count = 2 + pick(4); count > 0; --count) code += depth < 3 && pick(3) == 0 ? nested(depth) : simple();
    return code;
  }

 private:
  int pick(int count) { return static_cast<int>(random_() % count); }
  std::string v() { return "v" + std::to_string(2 + pick(5)); }
  std::string number(int count) { return std::to_string(pick(count)); }
  static std::string pair(int first) { return "s[" + std::to_string(first) + ":" + std::to_string(first + 1) + "]"; }

  std::string simple() {
    const std::string address = v();
    const std::string bounded = "v_and_b32 " + address + ", 0x1fc, " + v() + "\n";
    switch (pick(10)) {
      case 0: return "v_mad_u32_u24 " + v() + ", v0, " + number(60) + ", " + number(60) + "\n";
      case 1: return "v_add_u32 " + v() + ", " + v() + ", " + v() + "\n";
      case 2: return "v_mov_b32_dpp " + v() + ", " + v() + " row_shr:1 bound_ctrl:1\n";
      case 3: return "v_readlane_b32 s8, " + v() + ", " + number(64) + "\nv_xor_b32 " + v() + ", s8, v1\n";
      case 4: return bounded + "ds_write_b32 " + address + ", " + v() + "\n";
      case 5: return bounded + "global_store_dword " + address + ", " + v() + ", s[4:5]\n";
      case 6: return bounded + "global_load_dword " + v() + ", " + address + ", s[4:5]\ns_waitcnt 0\n";
      case 7: return bounded + "ds_read_b32 " + v() + ", " + address + "\n";
      case 8: return "ds_bpermute_b32 " + v() + ", " + v() + ", " + v() + "\n";
      default: return "v_mul_u32_u24 " + v() + ", " + number(60) + ", v0\n";
    }
  }

  std::string nested(int depth) {
    const std::string saved = pair(10 + 2 * depth);
    const std::string label = "L" + std::to_string(labels_++);
    const std::string restore = "s_or_b64 exec, exec, " + saved + "\n";
    if (pick(3) == 0) {
      const std::string counter = "v" + std::to_string(10 + depth);
      return "s_mov_b64 " + saved + ", 0\nv_and_b32 " + counter + ", 3, " + v() + "\n" + label + ":\n" +
             block(depth + 1) + "v_add_u32 " + counter + ", -1, " + counter + "\nv_cmp_gt_i32 vcc, 0, " + counter +
             "\ns_or_b64 " + saved + ", vcc, " + saved + "\ns_andn2_b64 exec, exec, " + saved + "\ns_cbranch_execnz " +
             label + "\n" + restore;
    }
    const std::string test =
        "v_and_b32 v9, 63, " + v() + "\nv_cmp_gt_u32 vcc, v9, v0\ns_and_saveexec_b64 " + saved + ", vcc\n";
    const std::string then = (pick(2) == 0 ? "s_cbranch_execz " + label + "\n" : "") + block(depth + 1) + label + ":\n";
    if (pick(2) == 0) return test + then + restore;
    return test + "s_xor_b64 " + saved + ", exec, " + saved + "\n" + then + "s_andn2_saveexec_b64 " + saved + ", " +
           saved + "\n" + block(depth + 1) + restore;
  }

  std::mt19937 random_;
  int labels_ = 0;
};

TEST_CASE("random divergent kernels give the same steps with and without values") {
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    RandomKernel random(seed);
    run_every_way({.code = random.block(0) + random.block(0), .threads = seed % 3 == 0 ? 40U : 64U, .workgroups = 2});
  }
}

TEST_CASE("a result that comes at a sync point replaces the pattern of an early read") {
  run_every_way({R"(
    v_mov_b32 v2, 0
    ds_read_b32 v3, v2
    global_atomic_add v2, v1, v0, s[4:5] sc0
    ds_read_b32 v3, v2
    s_waitcnt 0
    ds_read_b32 v3, v2)"});
}

/// A loop of address arithmetic in all lanes, whose accesses cross lines, wrap round and leave their ranges.
std::string random_address_loop(std::mt19937& random) {
  constexpr const char* kForms[] = {
      "v_add_u32 {0}, {3}, {1}",
      "v_add_u32 {0}, s9, {1}",
      "v_add_u32 {0}, {1}, {1}",
      "v_add_u32_e64 {0}, {1}, -8 clamp",
      "v_add3_u32 {0}, {1}, {2}, s9",
      "v_sub_u32 {0}, 0x400, {1}",
      "v_mov_b32 {0}, s9",
      "v_mov_b32 {0}, exec_lo",
      "v_lshlrev_b32 {0}, 3, v0",
      "v_xor_b32 {0}, s9, {1}",
      "v_mov_b32_dpp {0}, {1} row_shr:1",
      "v_cmp_gt_u32 vcc, s9, {1}\nv_cndmask_b32 {0}, {1}, {2}, vcc",
      "s_lshr_b64 exec, -1, s9\nv_add_u32 {0}, 4, {1}\ns_mov_b64 exec, -1",
      "ds_read_b32 v20, {1} offset:{3}",
      "ds_read2_b32 v[20:21], {1} offset1:{3}",
      "buffer_load_dwordx4 v[20:23], {1}, s[12:15], s9 offen offset:{3}",
      "buffer_store_dword v20, {1}, s[12:15], 0 offen",
      "v_and_b32 v8, 0x7ff, {1}\nglobal_load_dwordx2 v[20:21], v8, s[4:5] offset:{3}",
      "v_and_b32 v8, 0x7fc, {1}\nv_lshl_add_u64 v[10:11], v[8:9], 0, s[4:5]\nglobal_load_dword v20, v[10:11], off",
  };
  const auto v = [&] { return fmt::format("v{}", 2 + random() % 4); };
  std::string code =
      "s_mov_b64 s[12:13], s[6:7]\ns_mov_b32 s14, 2000\ns_mov_b32 s15, 0x20000\ns_mov_b32 s9, 0\n"
      "v_mov_b32 v2, v1\nv_mul_u32_u24 v3, 20, v0\nv_mov_b32 v4, 0\nv_sub_u32 v5, 600, v1\nagain:\n";
  for (int line = 0; line < 12; ++line) {
    const std::array registers{v(), v(), v()};
    const char* form = kForms[random() % std::size(kForms)];
    code += fmt::format(fmt::runtime(form), registers[0], registers[1], registers[2], random() % 64) + "\n";
  }
  return code + "s_add_u32 s9, s9, 12\ns_cmp_lt_u32 s9, 60\ns_cbranch_scc1 again";
}

TEST_CASE("addresses kept as patterns are those of the lanes") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const std::string code = random_address_loop(random);
    CAPTURE(code);
    run_every_way({.code = code, .threads = 128, .workgroups = 2});
  }
}

}  // namespace
}  // namespace cdnasim::testing
