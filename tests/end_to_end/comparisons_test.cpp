// Every command that sets runs side by side does so in time, and says how the caches began.
#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "tests/end_to_end/harness.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {
namespace {

/// B has half of A's work, at a quarter of its clock.
struct TwoLoops : ScratchFolder {
  TwoLoops() {
    write("a.s", "s_nop 15\ns_nop 15\n");
    write("b.s", "s_nop 15\n");
  }
  std::string a = write("a.toml", "code = 'a.s'\ntrips = 2000\n");
  std::string b = write("b.toml", "code = 'b.s'\ntrips = 2000\n");
};

TEST_CASE_FIXTURE(TwoLoops, "compare answers in time, for launches and for saved traces") {
  const std::string saved_a = path() / "a.cdnatrace", saved_b = path() / "b.cdnatrace";
  const double a_us = cdnasim_json({"run", a, "--trace", saved_a})["time_us"];
  const double b_us = cdnasim_json({"run", b, "--trace", saved_b, "--set", "clock.mhz=500"})["time_us"];
  for (const Arguments& command :
       {Arguments{"compare", a, b, "--b-set", "clock.mhz=500"}, {"compare", saved_a, saved_b}}) {
    const nlohmann::json said = cdnasim_json(command);
    CHECK(said["b"]["cycles"] < said["a"]["cycles"]);
    CHECK(said["b"]["clock_mhz"] == 500);
    CHECK(said["verdict"] == "slower");
    CHECK(said["time_change"].get<double>() == doctest::Approx(b_us / a_us - 1));
    CHECK_CONTAINS(cdnasim_output(command).out, "% slower.");
  }
}

TEST_CASE_FIXTURE(TwoLoops, "of two GPUs, compare gives the first to A and the second to B") {
  const nlohmann::json said = cdnasim_json({"compare", a, a, "--gpu", "mi300x", "--gpu", "mi355x"});
  CHECK(said["a"]["gpu"] == "mi300x");
  CHECK(said["b"]["gpu"] == "mi355x");
  CHECK(said["verdict"] == "faster");  // The same cycles, at 2,400 MHz in place of 2,100.
  CHECK(cdnasim_output({"compare", a, a, "--gpu", "mi300x,mi325x,mi355x"}).status == 2);
}

TEST_CASE_FIXTURE(ScratchFolder, "compare does not explain a difference within the noise, unless asked") {
  const std::string loop = "top:\ns_nop 15\ns_branch top\n";
  Arguments command{"compare", write("a.s", loop), write("b.s", "s_nop 0\n" + loop), "--trips", "100"};
  const nlohmann::json said = cdnasim_json(command);
  CHECK(said["time_change"] > 0);
  CHECK(said["verdict"] == "same");
  CHECK(said["causes"].empty());
  CHECK(said["lines"].empty());
  CHECK(cdnasim_output(command).out.find("by line") == std::string::npos);
  command.emplace_back("--all");
  CHECK(!cdnasim_json(command)["lines"].empty());
}

TEST_CASE_FIXTURE(TwoLoops, "a study that measures cycles ranks and draws time") {
  const std::string study = write("study.toml", R"(format = 1
axes.loop = [{ label = "a", launch = "a.toml" }, { label = "b", launch = "b.toml", set = ["clock.mhz=500"] },
             { label = "a again", launch = "a.toml", set = ["llc.starts_warm=true"] }]
tables = [{ title = "t", rows = ["loop"], measures = ["cycles"] }])");
  const std::string chart = path() / "chart.svg";
  const nlohmann::json rows = cdnasim_json({"study", study, "--chart", chart})["tables"][0]["rows"];
  CHECK(rows[1]["values"][0] < rows[0]["values"][0]);
  CHECK(rows[0]["runs"][0]["rank"] == 1);
  CHECK(rows[1]["runs"][0]["rank"] == 3);
  CHECK(rows[2]["runs"][0]["rank"] == 1);
  CHECK(rows[1]["runs"][0]["verdict"] == "slower");
  CHECK_CONTAINS(read_file(chart, kMiB), "cycles at 500 MHz");
  CHECK_CONTAINS(cdnasim_output({"study", study}).out, "Caches start cold, but warm for a again.");
}

TEST_CASE("a search calls orders that are one and the same no different") {
  // With one column of tiles, every group of rows is the same order.
  const nlohmann::json orders =
      cdnasim_json({"grid", "--gemm", "1024x128x256", "--tile", "128x128x64", "--search"})["orders"];
  CHECK(orders.size() > 1);
  for (const nlohmann::json& order : orders) CHECK(order["verdict"] == "same");
}

TEST_CASE("each command says how the caches began") {
  const std::vector<Arguments> commands{{"run", "kernels/copy.toml", "--grid", "2"},
                                        {"layout", "kernels/transpose.toml", "--grid", "1"},
                                        {"grid", "--gemm", "256x256x128", "--tile", "128x128x64"}};
  for (Arguments command : commands) {
    CHECK(cdnasim_json(command)["cache_state"] == "cold");
    command.insert(command.end(), {"--set", "llc.starts_warm=true"});
    CHECK(cdnasim_json(command)["cache_state"] == "warm");
    CHECK_CONTAINS(cdnasim_output(command).out, "Caches start warm");
  }
}

TEST_CASE_FIXTURE(ScratchFolder, "validate predicts a profiler's file both cold and warm, and accepts either") {
  const double cold = cdnasim_json({"run", "kernels/copy.toml"})["counters"]["TCC_MISS"];
  const double warm = cdnasim_json({"run", "kernels/copy.toml", "--what-if", "warm-caches"})["counters"]["TCC_MISS"];
  REQUIRE(warm < 0.9 * cold);
  const auto against = [&](double misses) {
    const std::string file = write("counter_collection.csv",
                                   "Dispatch_Id,Kernel_Name,Grid_Size,Workgroup_Size,Counter_Name,Counter_Value\n"
                                   "1,copy,65536,256,TCC_MISS," +
                                       std::to_string(misses) + "\n");
    return Arguments{"validate", "kernels/copy.toml", "--against", file};
  };
  for (const auto& [misses, state] : {std::pair{cold, "cold"}, {warm, "warm"}}) {
    const nlohmann::json said = cdnasim_json(against(misses));
    CHECK(said["cache_state"] == state);
    CHECK(said["rows"][0]["predicted_cold"] == cold);
    CHECK(said["rows"][0]["predicted_warm"] == warm);
  }
  CHECK(cdnasim_output(against(2 * cold)).status == 1);
}

}  // namespace
}  // namespace cdnasim::testing
