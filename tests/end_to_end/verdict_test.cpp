// `check` and `schedule` from the command line: JSON, exit statuses and --emit.
#include <nlohmann/json.hpp>

#include "tests/end_to_end/harness.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {
namespace {

TEST_CASE("check exits with 1 on an error, and gives its lines") {
  const ScratchFolder folder;
  const std::string file = folder.write("k.s", "ds_read_b32 v1, v0\ns_nop 0\nv_mov_b32 v2, v1\n");
  const ProcessOutput output = cdnasim_output({"check", file, "--json"});
  CHECK(output.status == 1);
  const nlohmann::json finding = nlohmann::json::parse(output.out)["findings"].at(0);
  CHECK(finding["severity"] == "error");
  CHECK(finding["lines"] == nlohmann::json{1, 3});
  CHECK_CONTAINS(cdnasim_output({"check", file}).out, "fix: Add s_waitcnt lgkmcnt(0) before line 3.");
}

TEST_CASE("check says in its first line what it could not check") {
  const auto first_line = [](const Arguments& arguments) {
    const std::string report = cdnasim_output(arguments).out;
    return report.substr(0, report.find('\n'));
  };
  CHECK(first_line({"check", "kernels/loop.s", "--register", "v0=0"}) == "loop on mi300x: no race or hazard found");
  CHECK_CONTAINS(first_line({"check", "kernels/loop.s"}), "unknown addresses were skipped");
  CHECK_CONTAINS(first_line({"check", "kernels/loop.s", "--workgroups", "0"}), "only wait states");
  CHECK_CONTAINS(cdnasim_output({"check", "kernels/copy.hip"}).err, "With --workgroups 0");
}

TEST_CASE("a schedule's kernel is emitted, and checked like any other") {
  const ScratchFolder folder;
  const std::string kernel = folder.path() / "k.s";
  const nlohmann::json report =
      cdnasim_json({"schedule", "kernels/schedules/tn_256x256.py", "--gemm", "256x256x512", "--emit", kernel});
  CHECK(report["mfma_efficiency"].get<double>() * report["cycles_per_iteration"].get<double>() ==
        doctest::Approx(128 * 16));
  const std::string matrix = "buffer=bf16,count=131072";
  const nlohmann::json checked = cdnasim_json({"check", kernel, "--arg", matrix, "--arg", matrix, "--arg", matrix});
  CHECK(checked["coverage"]["lds_accesses"] == 4 * 8 * (32 + 16));
}

TEST_CASE_FIXTURE(ScratchFolder, "an emitted kernel does not replace its input") {
  const std::string kernel = write("k.s", "s_endpgm\n");
  CHECK_CONTAINS(cdnasim_output({"schedule", kernel, "--emit", kernel}).err, "would overwrite this input");
}

TEST_CASE("a malformed schedule is bad input") {
  const ProcessOutput output = cdnasim_output({"schedule", "kernels/schedules/nt_draft.py", "--buffers", "2"});
  CHECK(output.status == 2);
  CHECK_CONTAINS(output.err, "LRSA has 4 entries, expected 1");
}

}  // namespace
}  // namespace cdnasim::testing
