// Where an error ends and a warning, a fault or silence begins.
#include <numeric>

#include "tests/sim/tools/check/checked.h"

namespace cdnasim::testing {
namespace {

TEST_CASE("kernels near the line between right and wrong fall on their side of it") {
  for (const char* target : {"mi300x", "mi355x"}) {
    Gpu gpu(target);
    const ModuleId module = gpu.load_module("tests/sim/tools/check/kernels/borderline.hip");
    std::vector<float> values(2048);
    std::iota(values.begin(), values.end(), 999.0F);
    const DeviceAddress in = gpu.allocate(8192);
    gpu.write(in, values.data(), 8192);
    const std::vector<ArgumentValue> arguments{in, gpu.allocate(8192), gpu.allocate(8192), gpu.allocate(8192), 100U};
    const auto check = [&](const std::string& kernel) {
      return check_kernel(gpu, gpu.job({module, kernel, {2, 1, 1}, {256, 1, 1}, 0, arguments}), {.advice = false});
    };
    const auto expect = [&](const std::string& kernel, Severity worst, const std::string& text) {
      INFO(kernel, " on ", std::string(target));
      const CheckReport report = check(kernel);
      REQUIRE(!report.findings.empty());
      CHECK(report.findings[0].severity == worst);
      CHECK_CONTAINS(report.findings[0].message, text);
    };
    expect("early_return", Severity::Warning, "does not wait for a wave that has ended");
    expect("whole_wave_counts", Severity::Warning, "one update for the wave");
    expect("clamped_index", Severity::Warning, "clamped index");
    expect("clamped_index_of_two_waves", Severity::Error, "no barrier between");
    expect("clamped_sum", Severity::Error, "different values");
    expect("pairs_count", Severity::Error, "only one of their updates counts");
    expect("volatile_maximum", Severity::Warning, "relaxed atomics");
    expect("padding_in_some_lanes", Severity::Warning, "may be padding");
    expect("masked_ballot_too_far", Severity::Error, "lane 37 of wave 1");
    expect("counted_ballot_too_far", Severity::Error, "lane 37 of wave 1");
    expect("shifted_ballot_too_far", Severity::Error, "lane 37 of wave 1");
    expect("scalar_ballot_too_far", Severity::Error, "of wave 1");
    expect("table_read_again_and_again", Severity::Error, "no barrier between");
    expect("differs_on_real_data", Severity::Error, "They store different values.");
    for (const char* kernel :
         {"masked_ballot", "counted_ballot", "shifted_ballot", "scalar_ballot", "wait_that_times_out"}) {
      for (const Finding& finding : check(kernel).findings) FAIL_CHECK(std::string(kernel), ": ", finding.message);
    }
    CHECK_CONTAINS(error_message<KernelFault>([&] { check("flag_that_nobody_sets"); }), "deadlock");
  }
}

}  // namespace
}  // namespace cdnasim::testing
