#include "sim/support/text.h"

#include "sim/report/report.h"
#include "sim/tools/schedule/generate/schedule_text.h"
#include "tests/support/error_message.h"
#include "tests/support/snippet.h"

namespace cdnasim {
namespace {

Result short_loop() { return simulate(prepare({.input = "kernels/loop.s", .trips = 20})); }

TEST_CASE("headings are bold only when the caller asks") {
  const Result result = short_loop();
  CHECK_CONTAINS(report_of(result, {.bold = true}), "\033[1mHottest loop\033[0m");
  CHECK_FALSE(contains(report_of(result), "\033"));
  CHECK(report_of(result, {.json = true, .bold = true}) == report_of(result, {.json = true}));
}

TEST_CASE("an instruction that is too long for its column ends in an ellipsis") {
  CHECK_CONTAINS(
      report_of(simulate(testing::snippet(
          "v_mad_u64_u32 v[100:101], s[10:11], v102, v103, v[104:105]\nds_write_b32 v1, v2\n", {.trips = 20}))),
      "v_mad_u64_u32 v[100:101], s[10:11], v102, v...  pipeline interlock");
}

TEST_CASE("a schedule's cycles have thousands separators, alone and in a table") {
  const Schedule schedule = read_schedule("kernels/schedules/nt_draft.py", {});
  const EvaluatedSchedule timed{schedule, {.timing = {.cycles_per_iteration = 1234.4}}};
  CHECK_CONTAINS(report_of(std::vector{timed}), " 1,234 cycles per iteration");
  CHECK_CONTAINS(report_of(std::vector{timed, timed}), " 1,234 ");
}

TEST_CASE("the probes of a folder share one table, and each warning appears once") {
  const auto probe = [](const ProbedValue& value) {
    return Validation{.gpu = "mi300x", .source = "a GPU", .probed = {value}, .warnings = {"It was busy."}};
  };
  const ValidationReport folder{.launches = {probe({"lds.size", "64", "64", "a sweep", Verdict::Pass}),
                                             probe({"mfma.pass", "4", "", "a chain", Verdict::Fail})},
                                .folder = true};
  CHECK(report_of(folder) ==
        "probes on mi300x against a GPU\n"
        "machine value             configured        measured          verdict  from\n"
        "lds.size                  64                64                ok       a sweep\n"
        "mfma.pass                 4                 no value fits     FAIL     a chain\n"
        "warning: It was busy.\n"
        "\n"
        "The hardware contradicts mfma.pass.\n"
        "Within tolerance: 1 of 2.\n");
}

}  // namespace
}  // namespace cdnasim
