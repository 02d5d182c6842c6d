#include "model/machine/machine_file.h"

#include "model/machine/machine.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim {
namespace {

using testing::error_message;

std::string error_in(const std::string& contents) {
  const testing::ScratchFolder folder;
  return error_message([&] { load_machine(folder.write("gpu.toml", contents)); });
}

TEST_CASE("the products have AMD's CU counts") {
  for (const auto& [name, cus] :
       {std::pair{"mi300a", 228}, {"mi300x", 304}, {"mi325x", 304}, {"mi350x", 256}, {"MI355X", 256}}) {
    CHECK(load_machine(name).cus() == cus);
  }
}

TEST_CASE("every shipped value has a unit, a grade and a source") {
  for (const std::string& product : product_names()) {
    for (const MachineValue& value : list_machine_values(product)) {
      CHECK_MESSAGE((!value.unit.empty() && value.grade != "given" && !value.source.empty()), value.key);
    }
  }
}

TEST_CASE("a machine file of format 1 opens, and settings go over it") {
  const Machine machine = load_machine("tests/model/machine_format_1.toml", {"lds.size = 0x8000"});
  CHECK(machine.target == Target::Gfx950);
  CHECK(machine.cus() == 128);
  CHECK(machine.lds.size == 32768);
  CHECK(machine.lds.banking[0].groups == LaneGrouping::Whole);
  CHECK(machine.memory.clock.mhz == 1600);
}

TEST_CASE("a whole file of the first release keeps its values, and takes later ones from its target's product") {
  const testing::ScratchFolder folder;
  const std::string text = read_text("tests/model/machine_format_1_whole.toml", kMiB);
  const Machine machine = load_machine(folder.write("mi300x.toml", text));
  CHECK(machine.memory.llc.gb_per_s == 17200);
  CHECK(machine.memory.l1.bytes_in_flight == 80 * kLineBytes);
  CHECK(machine.memory.tlb.entries == load_machine("mi300x").memory.tlb.entries);
}

TEST_CASE("a byte-order mark, CRLF and letter case change nothing") {
  const testing::ScratchFolder folder;
  CHECK(load_machine(folder.write("gpu.toml",
                                  "\xEF\xBB\xBF"
                                  "base = \"MI300X\"\r\n[Device]\r\nXCDS = 2\r\n"))
            .cus() == 76);
}

TEST_CASE("mistakes are named with their line") {
  CHECK_CONTAINS(error_in("base = 'mi300x'\n[lds]\nsise = 4\n"),
                 "gpu.toml:3: unknown machine key 'lds.sise'; did you mean 'lds.size'?");
  CHECK_CONTAINS(error_in("base = 'mi300x'\ndevice.xcds = 0\n"),
                 "gpu.toml:2: device.xcds must be a whole number from 1");
  CHECK_CONTAINS(error_in("base = 'mi300x'\nlds.size = { value = 6400, unit = 'KiB' }\n"), "the unit of lds.size is B");
  CHECK_CONTAINS(error_in("base = 'mi300'\n"), "gpu.toml:1: unknown GPU");
  CHECK_CONTAINS(error_in("base = 'gpu.toml'\n"), "circular");
  CHECK_CONTAINS(error_in("format = 2\n"), "gpu.toml:1: machine format 2 is newer");
  CHECK_CONTAINS(error_in("format = 1e308\n"), "machine format 1e+308 is not format 1");
  CHECK_CONTAINS(error_in("base = 'mi300x'\nclock.mhz = 9007199254740993\n"), "clock.mhz must be a number from 0");
  CHECK_CONTAINS(error_in("\n[lds\n"), "gpu.toml:2:");
  CHECK_CONTAINS(error_in(""), "no value for");
  CHECK_CONTAINS(error_message([] { load_machine("mi300x", {"l2.latncy=3"}); }), "did you mean 'l2.latency'?");
  CHECK_CONTAINS(error_message([] { load_machine("mi300x", {"l2.latency"}); }), "expected KEY=VALUE");
}

TEST_CASE("a machine that would exhaust the stack or the memory is refused") {
  std::string dotted = "a";
  for (int level = 0; level < 400'000; ++level) dotted += ".a";
  CHECK_CONTAINS(error_in(dotted + " = 1"), "dots is over the limit");
  CHECK_CONTAINS(error_in("base = 'mi300x'\nl2 = { channels = 64, sets = 4096, ways = 128 }"), "the caches hold");
}

TEST_CASE("every what-if changes values that exist") {
  for (const WhatIf& what_if : what_ifs()) CHECK_NOTHROW(load_machine("mi300x", what_if.settings));
}

TEST_CASE("the first release's limit in lines becomes one in bytes") {
  CHECK(load_machine("mi300x", {"l1.misses_in_flight=80"}).memory.l1.bytes_in_flight == 10240);
  CHECK_THROWS_WITH_AS(load_machine("mi300x", {"l1.misses_in_flight=0"}), doctest::Contains("from 1 to 4096"),
                       InputError);
}

}  // namespace
}  // namespace cdnasim
