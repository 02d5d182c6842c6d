#include "model/core/occupancy.h"

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "tests/support/error_message.h"

namespace cdnasim {
namespace {

TEST_CASE("the limiters of rocprofiler-compute's occupancy example") {
  const Machine machine = load_machine("mi300x");
  const Occupancy by_registers = occupancy(machine, {.waves = 4, .vgprs = 122});
  CHECK(by_registers.waves_per_simd == 4);
  CHECK(by_registers.limit == "vgprs");
  CHECK_CONTAINS(by_registers.next_step, "at most 96 VGPRs (26 fewer)");

  const Occupancy by_lds = occupancy(machine, {.waves = 4, .vgprs = 8, .lds_bytes = 65536});
  CHECK(by_lds.waves_per_simd == 1);
  CHECK(by_lds.limit == "lds");
  CHECK_CONTAINS(by_lds.next_step, "at most 32768 bytes");
}

TEST_CASE("the register steps are those of the ISA guide") {
  const Machine machine = load_machine("mi355x");
  for (const auto& [vgprs, waves] :
       {std::pair{64, 8}, {72, 7}, {80, 6}, {96, 5}, {128, 4}, {168, 3}, {256, 2}, {512, 1}}) {
    CHECK(occupancy(machine, {.waves = 4, .vgprs = vgprs}).waves_per_simd == waves);
    CHECK(occupancy(machine, {.waves = 4, .vgprs = vgprs + 1}).waves_per_simd == waves - 1);
  }
  CHECK(occupancy(machine, {.waves = 4, .sgprs = 102}).waves_per_simd == 7);
}

TEST_CASE("LDS is allocated in granules") {
  CHECK(occupancy(load_machine("mi300x"), {.lds_bytes = 4224}).lds_allocated == 4608);
  CHECK(occupancy(load_machine("mi355x"), {.waves = 4, .lds_bytes = 32768}).workgroups_per_cu == 4);
}

}  // namespace
}  // namespace cdnasim
