#include "model/core/clock.h"

#include <doctest/doctest.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"

namespace cdnasim {
namespace {

/// A 16-bit GEMM in tiles of 256x256x64 whose matrix units are busy for this share of the time.
double gemm_mhz(const Machine& machine, double busy) {
  constexpr double kSteps = 1000;
  const double steps = kSteps * machine.cus();
  const Activity activity{.products_16_bit = steps * 256 * 256 * 64,
                          .lds_bytes = steps * 3 * 65536,
                          .l2_bytes = steps * 65536,
                          .hbm_bytes = steps * 65536 / 5};
  return sustained_mhz(machine.memory, energy_pj(machine.memory.power, activity),
                       static_cast<Cycle>(kSteps * 4096 / busy));
}

TEST_CASE("a denser GEMM runs at a lower clock") {
  const Machine machine = load_machine("mi300x");
  // Fitted: 1115 to 1207 MHz at 94% (ROCm blog on max-achievable FLOPS).
  CHECK(gemm_mhz(machine, 0.94) == doctest::Approx(1161).epsilon(0.04));
  // Not fitted: 1319 to 1379 MHz at about 585 TFLOPS (ROCm/gfx950-gluon-tutorials, kernels/gemm/gfx942).
  CHECK(gemm_mhz(machine, 0.70) == doctest::Approx(1349).epsilon(0.03));
}

TEST_CASE("a light kernel runs at the peak, and a given clock is kept") {
  CHECK(gemm_mhz(load_machine("mi300x"), 0.1) == 2100);
  CHECK(gemm_mhz(load_machine("mi300x", {"clock.mhz=1500"}), 0.94) == 1500);
}

TEST_CASE("a partition is a smaller device") {
  const Machine machine = load_machine("mi300x", {"partition.compute=8", "partition.memory=4"});
  CHECK(machine.cus() == 38);
  CHECK(machine.memory.llc.channels == 32);
  CHECK_THROWS(load_machine("mi300a", {"partition.compute=4"}));
}

}  // namespace
}  // namespace cdnasim
