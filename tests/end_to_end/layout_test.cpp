// A proposal's formula, put into the HIP source, gives the promised counters and the same values.
#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "tests/end_to_end/harness.h"

namespace cdnasim::testing {
namespace {

void check_promise(const std::string& kernel, const Dimensions& block, int conflicts) {
  const std::string file = "tests/end_to_end/moved_transposes.hip";
  const std::string in = "buffer=u32,count=1024,fill=random";
  const std::string out = "buffer=u32,count=1024";
  const nlohmann::json advice =
      cdnasim_json({"layout", file, "--kernel", kernel, "--lds", "4096", "--arg", in, "--arg", out, "--block",
                    std::to_string(block[0]) + "," + std::to_string(block[1])});
  CHECK(advice["conflict_cycles"] == conflicts);
  const nlohmann::json& best = advice["proposals"].at(0);
  CHECK(best["conflict_cycles"] == 0);

  Request request{.input = file, .kernel = kernel, .block = block, .dynamic_lds = 4096, .arguments = {in, out}};
  const ComputedRun before = run_with_values(prepare(request));
  request.defines = {"MOVED=" + best["address"].get<std::string>()};
  request.dynamic_lds = best["lds_bytes"].get<std::uint32_t>();
  const ComputedRun after = run_with_values(prepare(request));
  CHECK(before.result.counters.at("SQ_LDS_BANK_CONFLICT") == conflicts);
  CHECK(after.result.counters.at("SQ_LDS_BANK_CONFLICT") == 0);
  CHECK(largest_error(after.buffers.at(1), before.buffers.at(1)) == 0);
  CHECK(largest_error(after.buffers.at(1), after.buffers.at(0)) > 0);
}

TEST_CASE("the layout for a transpose of floats keeps its promise") { check_promise("floats", {32, 32, 1}, 16 * 62); }

TEST_CASE("the layout for a transpose of halves keeps its promise") { check_promise("halves", {256, 1, 1}, 448); }

TEST_CASE("one layout frees both of the GEMM's operands of conflicts, on two GPUs") {
  const nlohmann::json advice = cdnasim_json(
      {"layout", "kernels/gemm.toml", "--grid", "1", "-D", "SWIZZLE=0", "--gpu", "mi300x", "--gpu", "mi355x"});
  CHECK(advice["gpus"][1]["conflict_cycles"] > 0);
  CHECK(advice["conflict_free"] == true);
  CHECK(advice["proposals"][0]["range"] == nlohmann::json{0, 65536});
  CHECK(advice["proposals"][0]["gpus"][0]["cycles_saved"] > 0);
}

TEST_CASE("several accesses may follow one --access") {
  const std::string write = "ds_write_b32:4*lane";
  const std::string read = "ds_read_b32:128*(lane%32) + 4*(lane/32)";
  CHECK(cdnasim_json({"layout", "--access", write, read}) ==
        cdnasim_json({"layout", "--access", write, "--access", read}));
}

}  // namespace
}  // namespace cdnasim::testing
