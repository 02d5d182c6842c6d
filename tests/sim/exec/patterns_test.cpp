// Arithmetic on patterns must give every lane what the ALU gives it.
#include <random>

#include <fmt/format.h>

#include "tests/sim/exec/rig.h"

namespace cdnasim::testing {
namespace {

/// Lines of arithmetic on v2 to v13. Each result is the address of an LDS read, where the rig sees all its lanes.
class RandomArithmetic {
 public:
  explicit RandomArithmetic(unsigned seed) : random_(seed) {}

  std::string program() {
    std::string code = fmt::format("s_mul_i32 s8, s2, {:#x}\ns_mov_b32 s9, {:#x}\n", edge(), edge());
    for (int index = 2; index < 14; ++index) code += fresh(index);
    for (int line = 0; line < 40; ++line) code += random_() % 3 == 0 ? fresh(2 + below(12)) : operation();
    return code;
  }

 private:
  unsigned below(unsigned end) { return random_() % end; }

  /// Near where sums carry and signs change.
  std::uint32_t edge() {
    const std::uint32_t base = std::array{0U, 0U, 256U, 1U << 20, 1U << 31}[below(5)];
    return below(2) == 0 ? base : base + below(300) - 200;
  }

  std::string fresh(int index) {
    if (below(2) == 0) return fmt::format("v_mov_b32 v{}, {:#x}\n", index, edge());
    return fmt::format("v_{}_u32 v{}, {:#x}, v{}\n", below(4) == 0 ? "sub" : "add", index, edge(), below(2));
  }

  std::string operation() {
    constexpr const char* kForms[] = {"v_mov_b32 {d}, {x}",
                                      "v_add_u32 {d}, {x}, {a}",
                                      "v_add3_u32 {d}, {x}, {a}, {b}",
                                      "v_sub_u32 {d}, {x}, {a}",
                                      "v_subrev_u32 {d}, {x}, {a}",
                                      "v_mul_lo_u32 {d}, {a}, {x}",
                                      "v_lshlrev_b32 {d}, {n}, {a}",
                                      "v_lshl_add_u32 {d}, {a}, {n}, {x}",
                                      "v_add_lshl_u32 {d}, {a}, {x}, {n}",
                                      "v_or_b32 {d}, {x}, {a}",
                                      "v_lshl_or_b32 {d}, {a}, {n}, {x}",
                                      "v_ashrrev_i32 {d}, 31, {a}",
                                      "v_ashrrev_i32 {d}, {n}, {a}",
                                      "v_mov_b64 {D}, {X}",
                                      "v_lshl_add_u64 {D}, {A}, {m}, {X}",
                                      "v_lshlrev_b64 {D}, {n}, {A}",
                                      "v_mad_u64_u32 {D}, vcc, {a}, {b}, {X}\nv_cndmask_b32 v14, v0, v1, vcc",
                                      "v_cmp_{test} vcc, {x}, {a}\nv_cndmask_b32 v14, v0, v1, vcc"};
    constexpr const char* kTests[] = {"lt_u32", "gt_u32", "le_u32", "ge_u32", "lt_i32", "gt_i32", "le_i32", "ge_i32"};
    const auto vector = [&] { return fmt::format("v{}", below(14)); };
    const auto pair = [](unsigned first) { return fmt::format("v[{}:{}]", first, first + 1); };
    const unsigned result = 2 + 2 * below(6), form = below(std::size(kForms));
    const std::array<std::string, 4> any{vector(), "s8", "s9", std::to_string(static_cast<int>(below(80)) - 16)};
    const std::array<std::string, 3> any_pair{pair(2 * below(7)), "s[8:9]", "-4"};
    const std::array<std::string, 2> count{std::to_string(below(40)), vector()};
    const std::array sources{vector(),           vector(),           any[below(4)],
                             pair(2 * below(7)), any_pair[below(3)], count[below(6) / 5]};
    const unsigned small_count = below(6), test = below(8);
    return fmt::format(fmt::runtime(kForms[form]), fmt::arg("d", fmt::format("v{}", result)),
                       fmt::arg("D", pair(result)), fmt::arg("a", sources[0]), fmt::arg("b", sources[1]),
                       fmt::arg("x", sources[2]), fmt::arg("A", sources[3]), fmt::arg("X", sources[4]),
                       fmt::arg("n", sources[5]), fmt::arg("m", small_count), fmt::arg("test", kTests[test])) +
           fmt::format("\nds_read_b32 v15, v{}\nds_read_b32 v15, v{}\nds_read_b32 v15, v14\n", result, result + 1);
  }

  std::mt19937 random_;
};

TEST_CASE("address arithmetic gives the same lanes by patterns, wherever sums carry and signs change") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const std::string code = "v_mov_b32 v14, 0\n" + RandomArithmetic(seed).program();
    INFO(code);
    run_every_way({.code = code, .threads = 128, .workgroups = 3});
  }
}

}  // namespace
}  // namespace cdnasim::testing
