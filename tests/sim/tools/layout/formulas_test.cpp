// Layouts for accesses given as formulas. Proposals are checked through their printed text, as a user would apply them.
#include <bit>
#include <random>
#include <set>

#include <fmt/core.h>

#include "model/lds/lds_banks.h"
#include "model/machine/machine_file.h"
#include "sim/support/formula.h"
#include "sim/tools/layout/advice.h"
#include "tests/support/error_message.h"

namespace cdnasim {
namespace {

using Accesses = std::vector<LdsFormulas>;

const Machine& mi300x() {
  static const Machine machine = load_machine("mi300x");
  return machine;
}

const Machine& mi355x() {
  static const Machine machine = load_machine("mi355x");
  return machine;
}

void check_one_to_one(const Formula& moved, std::uint32_t old_bytes, std::uint32_t new_bytes) {
  std::vector<bool> taken(new_bytes);
  bool valid = true;
  for (std::uint32_t offset = 0; offset < old_bytes && valid; ++offset) {
    const std::int64_t address = moved(offset);
    valid = address >= 0 && address < new_bytes && !taken[address];
    if (valid) taken[address] = true;
  }
  REQUIRE(valid);
}

/// The cost of an access once moved, which must keep each lane's bytes together and aligned.
LdsCost cost_after(const Machine& machine, const LdsFormulas& formulas, const Formula& moved) {
  auto [mnemonic, opcode, access] = lds_pattern(machine, formulas);
  bool valid = true;
  for (Lanes& addresses : std::span(access.addresses).first(opcode.addresses)) {
    for (std::uint32_t& address : addresses) {
      for (int byte = 1; byte < opcode.bytes; ++byte) valid &= moved(address + byte) == moved(address) + byte;
      const unsigned alignment = std::bit_ceil(unsigned{opcode.bytes});
      valid &= address % alignment != 0 || moved(address) % alignment == 0;
      address = moved(address);
    }
  }
  REQUIRE(valid);
  return lds_cost(machine, opcode, access);
}

/// Checks every proposal by brute force.
LayoutAdvice checked_advice(const std::vector<Machine>& machines, const Accesses& accesses) {
  LayoutAdvice advice = advise_layout(machines, accesses);
  REQUIRE(!advice.proposals.empty());
  std::int64_t previous = 0;
  for (const LayoutProposal& proposal : advice.proposals) {
    INFO(proposal.address());
    const Formula moved(proposal.address(), {"offset"});
    check_one_to_one(moved, advice.lds_bytes, proposal.lds_bytes);
    std::int64_t conflicts = 0;
    std::int64_t unaligned = 0;
    for (const Machine& machine : machines) {
      REQUIRE(static_cast<int>(proposal.lds_bytes) <= machine.lds.size);
      for (const LdsFormulas& access : accesses) {
        const LdsCost cost = cost_after(machine, access, moved);
        conflicts += cost.conflict_cycles;
        unaligned += cost.unaligned_cycles;
      }
    }
    REQUIRE(conflicts == proposal.conflict_cycles);
    REQUIRE(unaligned == proposal.unaligned_cycles);
    REQUIRE(conflicts + unaligned >= previous);
    REQUIRE(conflicts + unaligned <= advice.conflict_cycles + advice.unaligned_cycles);
    previous = conflicts + unaligned;
  }
  return advice;
}

TEST_CASE("the transpose gets a swizzle at no cost, and the padding of one float") {
  const LayoutAdvice advice =
      checked_advice({mi300x()}, {{"ds_write_b32", "4*lane"}, {"ds_read_b32", "4*(32*(lane%32) + 30 + lane/32)"}});
  CHECK(advice.conflict_cycles == 62);
  REQUIRE(advice.proposals.size() == 2);
  CHECK(advice.proposals[0].address() == "offset ^ ((offset >> 5) & 0x7c)");
  CHECK(advice.proposals[0].lds_bytes == 4096);
  CHECK_CONTAINS(advice.proposals[0].triton, "vec=1, per_phase=1, max_phase=32), for rows of 32 4-byte elements");
  CHECK(advice.proposals[1].address() == "offset + offset / 128 * 4");
  CHECK(advice.proposals[1].lds_bytes == 32 * 33 * 4);
  CHECK(advice.proposals[1].conflict_cycles == 0);
  CHECK_CONTAINS(advice.proposals[1].triton, "[[32, 1]]");
}

TEST_CASE("every pitch of the gfx950 padding sweep can be freed of conflicts, the misaligned one too") {
  for (const int padding : {0, 4, 16, 32, 64, 128, 256}) {
    INFO(padding);
    const LayoutAdvice advice =
        checked_advice({mi355x()}, {{"ds_read_b128", fmt::format("{}*(lane%16) + 32*(lane/16)", 1024 + padding)}});
    CHECK(advice.conflict_cycles + advice.unaligned_cycles > 0);
    CHECK(advice.lost_cycles_left == 0);
  }
}

TEST_CASE("a swizzle that suits gfx950 alone is replaced by one that ports") {
  const auto chunk = [](const char* row, const char* column) {
    return fmt::format("128*({0}) + 16*(({1}) ^ ({0})/2%8)", row, column);
  };
  const Accesses accesses{{"ds_read_b128", chunk("lane%16", "lane/16")},
                          {"ds_read_b128", chunk("lane%16", "lane/16+4")},
                          {"ds_write_b128", chunk("lane/8", "lane%8")},
                          {"ds_write_b128", chunk("lane/8+8", "lane%8")}};
  const LayoutAdvice advice = checked_advice({mi300x(), mi355x()}, accesses);
  CHECK(advice.gpus[0].conflict_cycles == 16);
  CHECK(advice.gpus[1].conflict_cycles == 0);
  CHECK(advice.lost_cycles_left == 0);
}

TEST_CASE("where no layout is free of conflicts, the advice says what is left") {
  // 16-byte writes keep four dwords together, so the first dwords of 32 vectors can spread over 8 banks at most.
  const LayoutAdvice advice =
      checked_advice({mi300x()}, {{"ds_write_b128", "16*lane"}, {"ds_read_b32", "128*(lane%32)"}});
  CHECK(advice.conflict_cycles == 62);
  CHECK(advice.lost_cycles_left == 6);
}

TEST_CASE("a layout without conflicts is left alone") {
  const LayoutAdvice advice = checked_advice({mi300x()}, {{"ds_read_b64", "8*lane"}});
  REQUIRE(advice.proposals.size() == 1);
  CHECK(advice.proposals[0].address() == "offset");
}

TEST_CASE("proposals for random accesses hold by brute force") {
  const std::vector<std::pair<std::string, int>> opcodes{
      {"ds_read_u16", 2},  {"ds_read_b32", 4},  {"ds_write_b32", 4},  {"ds_read2_b32", 4},  {"ds_read_b64", 8},
      {"ds_write_b64", 8}, {"ds_read_b96", 16}, {"ds_read_b128", 16}, {"ds_write_b128", 16}};
  std::mt19937 random(9);  // NOLINT(bugprone-random-generator-seed)
  int improved = 0;
  for (int trial = 0; trial < 24; ++trial) {
    const unsigned pitch = trial % 2 == 0 ? 32U << random() % 4 : 16 * (2 + random() % 14);
    Accesses accesses;
    for (unsigned count = 1 + random() % 3; count > 0; --count) {
      const auto& [opcode, width] = opcodes[random() % opcodes.size()];
      const unsigned rows = 2U << random() % 5;
      const unsigned step = 1 + random() % 3;
      const unsigned skew = random() % 3;
      accesses.push_back({opcode, fmt::format("{0}*(lane%{1}) + {2}*((lane/{1}*{3} + lane%{1}*{4}) % {5})", pitch, rows,
                                              width, step, skew, pitch / width)});
    }
    INFO(trial);
    const LayoutAdvice advice = checked_advice({trial % 3 == 0 ? mi355x() : mi300x()}, accesses);
    improved += advice.lost_cycles_left < advice.conflict_cycles ? 1 : 0;
  }
  CHECK(improved >= 12);
}

TEST_CASE("bad accesses are refused with their cause") {
  const auto error = [](const LdsFormulas& access) {
    return testing::error_message([&] { advise_layout({mi300x()}, {access}); });
  };
  CHECK_CONTAINS(error({"ds_read_b32", "4*lane +"}), "column 9");
  CHECK_CONTAINS(error({"ds_raed_b32", "4*lane"}), "did you mean 'ds_read_b32'");
  CHECK_CONTAINS(error({"ds_read_b64_tr_b16", "8*lane"}), "exists on gfx950");
  CHECK_CONTAINS(error({"ds_read_b32", "2048*lane"}), "lane 32 has address 65536, outside the 65,536 bytes");
  CHECK_CONTAINS(error({"ds_read_b32", "4*lane - 4"}), "lane 0 has address -4");
  CHECK_CONTAINS(error({"ds_read2_b32 offset1:256", "4*lane"}), "from 0 to 255");
  CHECK_CONTAINS(error({"ds_bpermute_b32", "4*lane"}), "no layout changes it");
}

}  // namespace
}  // namespace cdnasim
