// An edited simulation takes the place of a thread trace, which is read into the same form.
#include "sim/tools/validate/trace_rows.h"

#include "tests/support/error_message.h"

namespace cdnasim::validation {
namespace {

Job axpy(std::uint32_t workgroups) {
  return prepare({.input = "tests/kernels/runner/axpy.s",
                  .grid = Dimensions{workgroups, 1, 1},
                  .arguments = {"buffer=f32,count=1024", "f32=2", "buffer=f32,count=1024"}});
}

TEST_CASE("a trace of a few waves is compared with the whole launch wave for wave") {
  Result traced = simulate(axpy(2));
  const Result simulated = simulate(axpy(16));
  traced.workgroup_cycles.median = 2 * simulated.workgroup_cycles.median;
  Validation validation;
  add_trace_rows(traced, simulated, {}, validation);
  CHECK(validation.row("SQ_INSTS_VALU")->measured == 4);
  CHECK(validation.row("SQ_INSTS_VALU")->predicted == 4);
  CHECK(validation.row("SQ_WAVES") == nullptr);
  CHECK(validation.row("workgroup_cycles")->error() == -0.5);
  CHECK_FALSE(validation.ok());
}

TEST_CASE("a trace of other code is refused") {
  const Result traced = simulate(axpy(1));
  CHECK_NOTHROW(check_same_code(traced, axpy(16), "trace"));
  CHECK_CONTAINS(
      testing::error_message([&] { check_same_code(traced, prepare({.input = "kernels/vec_copy.toml"}), "trace"); }),
      "trace: this is a trace of another kernel");
}

}  // namespace
}  // namespace cdnasim::validation
