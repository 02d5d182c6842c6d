// A racing load is let off only if no lane that races ever uses its value.
#include <regex>

#include "sim/support/files.h"
#include "tests/sim/tools/check/checked.h"

namespace cdnasim::testing {
namespace {

TEST_CASE("a race of a load is a warning while its value is unused, and an error once any lane uses it") {
  const std::string file = "tests/sim/tools/check/kernels/unused.hip", text = read_text(file, 1 << 20);
  const std::regex kernel(R"(\n(?:KERNEL|USED_BY)\((\w+))");
  for (const char* target : {"mi300x", "mi355x"}) {
    Gpu gpu(target);
    const ModuleId module = gpu.load_module(file);
    const DeviceAddress in = gpu.allocate(65536), out = gpu.allocate(65536), work = gpu.allocate(65536);
    int kernels = 0;
    for (auto name = std::sregex_iterator(text.begin(), text.end(), kernel); name != std::sregex_iterator(); ++name) {
      ++kernels;
      for (const unsigned used : {0, 1}) {
        INFO(name->str(1), " on ", std::string(target), " with n = ", used);
        const Job job = gpu.job({module, name->str(1), {40, 1, 1}, {256, 1, 1}, 0, {in, in, out, work, used}});
        const CheckReport report = check_kernel(gpu, job, {.advice = false});
        CHECK(report.clean() == (used == 0));
        CHECK(!report.findings.empty());
        for (const Finding& finding : report.findings) {
          INFO(finding.message);
          CHECK(finding.kind.ends_with("_race"));
          CHECK(contains(finding.message, "never used") == (used == 0));
        }
        if (used == 1 && name->str(1).starts_with("one_lane"))
          CHECK_CONTAINS(report.findings.at(0).message, "workgroup 37");
      }
    }
    CHECK(kernels > 20);
  }
}

TEST_CASE("a read is let off among the workgroups that fit the budget, unless one of them uses it") {
  Gpu gpu("mi300x");
  const ModuleId module = gpu.load_module("tests/sim/tools/check/kernels/unused.hip");
  const DeviceAddress out = gpu.allocate(1 << 20), work = gpu.allocate(1 << 22);
  for (const unsigned used : {0, 1}) {
    const Job job =
        gpu.job({module, "one_lane_of_one_workgroup", {4000, 1, 1}, {256, 1, 1}, 0, {out, out, out, work, used}});
    const CheckReport report = check_kernel(gpu, job, {.advice = false, .budget = 40'000});
    CHECK(report.coverage.workgroups.size() < 1000);
    CHECK(report.clean() == (used == 0));
  }
}

}  // namespace
}  // namespace cdnasim::testing
