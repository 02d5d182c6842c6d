// A kernel that reads what nothing has set is told so.
#include <doctest/doctest.h>

#include "sim/tools/check/check.h"
#include "tests/support/error_message.h"
#include "tests/support/snippet.h"

namespace cdnasim::testing {
namespace {

std::string messages(const std::vector<Finding>& findings, const std::string& kind) {
  std::string text;
  for (const Finding& finding : findings) text += finding.kind == kind ? finding.message + "\n" : "";
  return text;
}

Job variables(const std::string& kernel) {
  return prepare({.input = "tests/end_to_end/unset_variables.hip",
                  .kernel = kernel,
                  .grid = Dimensions{2, 1, 1},
                  .block = waves(1),
                  .arguments = {"buffer=f32,count=64"}});
}

/// s[0:1] points to the arguments, and s2 is the workgroup's x.
Job kernel_of(const std::string& code) {
  return snippet(".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\nk:\n" + code + R"(s_endpgm
.amdhsa_kernel k
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_next_free_vgpr 8
.amdhsa_next_free_sgpr 16
.amdhsa_accum_offset 8
.end_amdhsa_kernel
)");
}

std::string register_messages(const std::string& code) {
  return messages(simulate(kernel_of(code)).findings, "unset_register");
}

TEST_CASE("a variable that nothing set is named, by run and by check, whether or not its value is computed") {
  const Job job = variables("reads_unset");
  for (const auto& findings :
       {simulate(job).findings, simulate(job, {.values = true}).findings, check_kernel(job).findings}) {
    CHECK_CONTAINS(messages(findings, "unset_variable"), "'weights'");
    CHECK_CONTAINS(messages(findings, "unset_variable"), "'tuning::scale'");
  }
}

TEST_CASE("a variable that has an initialiser, that some wave writes or that no wave reads is not") {
  CHECK(messages(simulate(variables("reads_set")).findings, "unset_variable") == "");
}

TEST_CASE("a bad address names the unset variable or register that it may come from") {
  CHECK_THROWS_WITH(simulate(variables("follows_unset")), doctest::Contains("the variable 'table'"));
  CHECK_THROWS_WITH(simulate(kernel_of("s_load_dword s8, s[4:5], 0\n")), doctest::Contains("uses s[4:5]"));
}

TEST_CASE("an SGPR that the descriptor does not set is named, also through a copy and in a loop") {
  CHECK_CONTAINS(register_messages("s_lshl_b32 s4, s3, 6\n"), "loop.s:3 uses s3, which nothing has set");
  CHECK_CONTAINS(register_messages("s_lshl_b32 s4, s3, 6\n"), "sets only s[0:2]");
  CHECK_CONTAINS(register_messages("v_mov_b32 v1, s3\nv_add_u32 v0, v0, v1\n"), "loop.s:4 uses s3");
  CHECK_CONTAINS(register_messages("top:\ns_add_u32 s5, s5, 1\ns_cmp_lt_u32 s5, 4\ns_cbranch_scc1 top\n"), "uses s5");
  CHECK_CONTAINS(
      messages(check_kernel(kernel_of("s_lshl_b32 s4, s3, 6\n"), {.workgroups = 0}).findings, "unset_register"),
      "uses s3");
}

TEST_CASE("an SGPR that is set, or whose value cannot matter, is not") {
  CHECK(register_messages("s_lshl_b32 s4, s2, 6\ns_add_u32 s4, s4, s0\n") == "");
  CHECK(register_messages("s_cmp_eq_u32 s2, 1\ns_cbranch_scc1 on\ns_mov_b32 s4, 1\non:\ns_add_u32 s5, s4, 1\n") == "");
  CHECK(register_messages("s_andn2_b64 s[4:5], s[4:5], exec\ns_mov_b64 s[6:7], s[2:3]\n") == "");
  CHECK(register_messages("v_pk_mul_f32 v[2:3], v[0:1], s[2:3] op_sel_hi:[1,0]\n") == "");
}

}  // namespace
}  // namespace cdnasim::testing
