// Hardware counter readings, rebuilt from the address patterns of their sources.
#include "model/lds/lds_banks.h"

#include <algorithm>
#include <functional>
#include <random>

#include <doctest/doctest.h>

#include "model/lds/lds_cost_cache.h"
#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/isa/timing_class.h"

namespace cdnasim {
namespace {

const Machine& mi300x() {
  static const Machine kMachine = load_machine("mi300x");
  return kMachine;
}

const Machine& mi355x() {
  static const Machine kMachine = load_machine("mi355x");
  return kMachine;
}

LdsAccess access_at(const std::function<int(int)>& address, LaneMask active = kAllLanes) {
  LdsAccess access{.addresses = {}, .active = active, .limit = 65536};
  for (int lane = 0; lane < kLanes; ++lane) access.addresses[0][lane] = address(lane);
  return access;
}

LdsCost cost(const Machine& machine, const char* mnemonic, const std::function<int(int)>& address,
             LaneMask active = kAllLanes) {
  return lds_cost(machine, *lds_opcode(mnemonic), access_at(address, active));
}

auto stride(int bytes) {
  return [bytes](int lane) { return bytes * lane; };
}

LaneMask lanes(std::initializer_list<std::pair<int, int>> ranges) {
  LaneMask mask = 0;
  for (const auto& [first, last] : ranges) mask |= (kAllLanes >> (63 - last + first)) << first;
  return mask;
}

TEST_CASE("MI300X stride sweeps (nod-ai/amd-shark-ai, docs/empirical-lds)") {
  const std::pair<const char*, std::vector<int>> sweeps[] = {{"ds_read_b32", {0, 2, 6, 14, 30, 62, 62, 62}},
                                                             {"ds_read_b64", {0, 4, 12, 28, 60, 60, 60}},
                                                             {"ds_read_b128", {0, 8, 24, 56, 56, 56}}};
  for (const auto& [mnemonic, conflicts] : sweeps) {
    int bytes = 512 >> (conflicts.size() - 1);
    for (const int measured : conflicts) {
      CHECK(cost(mi300x(), mnemonic, stride(bytes)).conflict_cycles == measured);
      bytes *= 2;
    }
  }
}

TEST_CASE("MI355X: every pair of lanes on one bank (HazyResearch/HipKittens, analysis/paper_experiments/phases)") {
  const std::pair<const char*, std::vector<LaneMask>> low_half_groups[] = {
      {"ds_read_b64", {lanes({{0, 31}})}},
      {"ds_read_b96",
       {lanes({{0, 3}, {20, 23}}), lanes({{4, 7}, {16, 19}}), lanes({{8, 11}, {28, 31}}), lanes({{12, 15}, {24, 27}})}},
      {"ds_read_b128", {lanes({{0, 3}, {12, 15}, {20, 27}}), lanes({{4, 11}, {16, 19}, {28, 31}})}},
      {"ds_write_b64", {lanes({{0, 15}}), lanes({{16, 31}})}}};
  for (const auto& [mnemonic, groups] : low_half_groups) {
    int wrong = 0;
    for (int a = 0; a < kLanes; ++a) {
      for (int b = 0; b < a; ++b) {
        const LaneMask pair = LaneMask{1} << a | LaneMask{1} << b;
        const bool together = std::ranges::any_of(
            groups, [&](LaneMask group) { return (pair & ~group) == 0 || (pair & ~(group << 32)) == 0; });
        wrong += cost(mi355x(), mnemonic, stride(256), pair).conflict_cycles != (together ? 1 : 0) ? 1 : 0;
      }
    }
    CHECK_MESSAGE(wrong == 0, mnemonic);
  }
  CHECK(cost(mi355x(), "ds_write_b64", stride(256)).conflict_cycles == 60);
}

TEST_CASE("MI355X: the bank count depends on the opcode (HipKittens)") {
  for (const int bytes : {128, 384}) {
    CHECK(cost(mi355x(), "ds_read_b64", stride(bytes), 3).conflict_cycles == 0);
    CHECK(cost(mi355x(), "ds_read_b128", stride(bytes), 3).conflict_cycles == 0);
    CHECK(cost(mi355x(), "ds_read_b96", stride(bytes), 3).conflict_cycles == 1);
    CHECK(cost(mi355x(), "ds_write_b64", stride(bytes), 3).conflict_cycles == 1);
  }
  CHECK(cost(mi355x(), "ds_read_b96", stride(64), 3).conflict_cycles == 0);
  CHECK(cost(mi355x(), "ds_write_b64", stride(64), 3).conflict_cycles == 0);
}

TEST_CASE("MI355X: a misaligned access counts no conflict (HipKittens) and takes 64 cycles (gfx950 Gluon tutorials)") {
  const LdsCost misaligned = cost(mi355x(), "ds_read_b128", stride(260), 3);
  CHECK(misaligned.conflict_cycles == 0);
  CHECK(misaligned.cycles() == 64);
}

TEST_CASE("gfx950 padding sweep has the published degrees (ROCm/gfx950-gluon-tutorials)") {
  for (const auto& [padding, degree] : {std::pair{16, 2}, {32, 2}, {64, 2}, {128, 4}, {256, 8}}) {
    CHECK(cost(mi355x(), "ds_read_b128", [=](int l) {
            return (1024 + padding) * (l % 16) + 32 * (l / 16);
          }).bank_cycles == 4 * degree);
  }
  CHECK(cost(mi355x(), "ds_read_b128", [](int l) {
          return 1040 * (l % 16) + 32 * (l % 16 / 2) + 32 * (l / 16);
        }).bank_cycles == 4);
}

TEST_CASE("N lanes on one bank; an empty group still costs a cycle (rocprofiler-compute's LDS examples, MI250)") {
  for (int active = 1; active <= 20; ++active) {
    const LdsCost measured = cost(mi300x(), "ds_read_b32", stride(128), lanes({{0, active - 1}}));
    CHECK(measured.conflict_cycles == active - 1);
    CHECK(measured.bank_cycles == active + 1);
  }
}

TEST_CASE("halves of one dword do not conflict, and only the worst bank counts (Composable Kernel's tutorial)") {
  CHECK(cost(mi300x(), "ds_read_u16", stride(2), 0xFF).conflict_cycles == 0);
  CHECK(cost(mi300x(), "ds_read_u16", stride(128), 0xFF).conflict_cycles == 7);
  CHECK(cost(mi300x(), "ds_read_u16", [](int l) { return 512 * (l / 8) + 2 * (l % 8); }).conflict_cycles == 6);
}

TEST_CASE("lanes out of range touch no bank (tingqli/pyhip, archive/bank-conflict)") {
  CHECK(cost(mi300x(), "ds_read_b32", stride(2048)).bank_cycles == 33);
  CHECK(cost(mi300x(), "ds_read_b32", stride(4096)).bank_cycles == 17);
}

TEST_CASE("reads of one address are broadcast, but atomics take turns") {
  CHECK(cost(mi300x(), "ds_read_b32", stride(0)).bank_cycles == 2);
  const LdsCost atomic = cost(mi300x(), "ds_add_u32", stride(0));
  CHECK(atomic.address_cycles == 62);
  CHECK(atomic.conflict_cycles == 0);
}

TEST_CASE("the explanation names the lanes that collide") {
  const auto explained = explain_lds(mi300x(), *lds_opcode("ds_read_b32"), access_at(stride(64)));
  REQUIRE(explained.groups.size() == 2);
  CHECK(explained.groups[0].passes == 16);
  CHECK(explained.groups[0].colliding == 0x55555555);
  CHECK(explained.groups[0].touches[30].pass == 15);
}

TEST_CASE("the cost cache agrees with the rule on seeded patterns") {
  std::mt19937 random(1);
  LdsCostCache cache(mi355x());
  const char* mnemonics[] = {"ds_read_u16", "ds_read2_b32", "ds_read_b64", "ds_write_b128", "ds_add_u32"};
  for (int trial = 0; trial < 3000; ++trial) {
    const LdsOpcode opcode = *lds_opcode(mnemonics[random() % 5]);
    const int step = 16 << random() % 4;
    const int base = static_cast<int>(random() % 4 * 2 + random() % 4096 * 16);
    LdsAccess access = access_at([&](int lane) { return base + step * lane; }, random() % 4 == 0 ? 0xFFFF : kAllLanes);
    const int second = static_cast<int>(random() % 2 * 128);
    for (int lane = 0; lane < kLanes; ++lane) access.addresses[1][lane] = access.addresses[0][lane] + second;
    const LdsCost expected = lds_cost(mi355x(), opcode, access);
    const LdsCost cached = cache.cost(opcode, access);
    REQUIRE((cached.cycles() == expected.cycles() && cached.conflict_cycles == expected.conflict_cycles));
  }
}

}  // namespace
}  // namespace cdnasim
