// The measurement files here are made up, to test what is done with them.
#include "sim/launch/measurement.h"

#include "sim/launch/npy.h"
#include "sim/tools/validate/outputs.h"
#include "sim/tools/validate/validation.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim {
namespace {

namespace fs = std::filesystem;
using testing::error_message;

std::string bytes_of(const std::vector<float>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)};
}

/// A launch of axpy.s, and a measurement of it with the right output.
class MadeUp {
 public:
  MadeUp() {
    fs::copy_file("tests/kernels/runner/axpy.s", path("axpy.s"));
    folder_.write("axpy.toml", R"(code = "axpy.s"
args = [{ buffer = "f32", count = 64, fill = 3 }, { f32 = 2 }, { buffer = "f32", count = 64, fill = 1, save = "y.npy" }])");
    fs::create_directories(measurement.data_folder);
    measurement.code_hash = hash_of_code(path("axpy.s"));
    measurement.launch = record_of(read_launch(request.input));
  }

  fs::path path(const std::string& name) const { return folder_.path() / name; }
  void write(const std::string& name, const std::string& text) const { folder_.write(name, text); }

  ValidationReport report() const {
    write_measurement(path("results/axpy.json"), measurement);
    write_npy(measurement.output(2), ElementType::F32, bytes_of(output));
    return validate(request, options);
  }
  Validation run() const { return report().launches.at(0); }

 private:
  testing::ScratchFolder folder_;

 public:
  Request request{.input = path("axpy.toml")};
  ValidationOptions options{.against = path("results/axpy.json")};
  std::vector<float> output = std::vector<float>(64, 7);
  Measurement measurement{.device = {"Made-up MI325X", "gfx942", 304},
                          .kernel = "axpy",
                          .samples_us = {1000, 9000, 2000},
                          .data_folder = path("results/data"),
                          .outputs = {2}};
};

TEST_CASE("the caches begin as they did in the measurement") {
  MadeUp made;
  made.measurement.cold_caches = true;
  const Validation cold = made.run();
  made.measurement.cold_caches = false;
  const Validation warm = made.run();
  CHECK(cold.cache_state == CacheState::Cold);
  CHECK(warm.cache_state == CacheState::Warm);
  CHECK(warm.row("time_us")->predicted < cold.row("time_us")->predicted);
}

TEST_CASE("time is the median of the samples, judged at 15% unless told otherwise") {
  MadeUp made;
  Validation validation = made.run();
  CHECK(validation.gpu == "mi325x");
  CHECK(validation.row("time_us")->measured == 2000);
  CHECK_FALSE(validation.ok());
  CHECK_FALSE(fs::exists(made.path("y.npy")));

  const double predicted = validation.row("time_us")->predicted;
  for (const auto& [ratio, ok] : {std::pair{1.14, true}, {1.16, false}, {0.86, true}, {0.84, false}}) {
    made.measurement.samples_us = {predicted / ratio};
    CHECK(made.run().ok() == ok);
  }
  made.options.tolerances["time_us"] = 0.2;
  CHECK(made.run().ok());
  made.options.tolerances["time_su"] = 0.2;
  CHECK_CONTAINS(error_message([&] { made.run(); }), "no row is named 'time_su'; did you mean 'time_us'?");
}

TEST_CASE("the counters that the runner collected are read from its data folder") {
  MadeUp made;
  made.measurement.counters = {"SQ_WAVES"};
  made.write("results/data/counters/pass1/pmc_1/run_counter_collection.csv",
             "Dispatch_Id,Agent_Id,Grid_Size,Workgroup_Size,Kernel_Name,Counter_Name,Counter_Value\n"
             "1,2,512,256,__amd_rocclr_fillBufferAligned.kd,SQ_WAVES,8\n2,2,64,64,axpy.kd,SQ_WAVES,1\n");
  const Validation validation = made.run();
  CHECK(validation.row("SQ_WAVES")->measured == 1);
  CHECK(validation.row("SQ_WAVES")->verdict == Verdict::Pass);
}

TEST_CASE("an NVIDIA GPU and the stand-in give outputs only, and the stand-in is not hardware") {
  MadeUp made;
  for (const Platform platform : {Platform::StandIn, Platform::Nvidia}) {
    made.measurement.platform = platform;
    const Validation validation = made.run();
    CHECK(validation.rows.empty());
    CHECK(validation.ok());
    CHECK(validation.outputs.at(0).name == "y.npy");
    CHECK(validation.hardware == (platform == Platform::Nvidia));
  }
  made.output[5] = 8;
  const Validation validation = made.run();
  CHECK_FALSE(validation.ok());
  CHECK(validation.outputs.at(0).worst_index == 5);
  made.measurement.outputs.clear();
  CHECK_CONTAINS(error_message([&] { made.run(); }), "holds no saved output");
}

TEST_CASE("a measurement of anything else is refused with the reason") {
  const auto refusal = [](auto change) {
    MadeUp made;
    change(made);
    return error_message([&] { made.run(); });
  };
  CHECK_CONTAINS(refusal([](MadeUp& it) { it.write("axpy.s", "s_endpgm"); }), "is not what");
  CHECK_CONTAINS(refusal([](MadeUp& it) { it.measurement.kernel = "_Z5otherv"; }), "another kernel: other, not axpy");
  CHECK_CONTAINS(refusal([](MadeUp& it) { it.measurement.device.target = "gfx90a"; }), "another target: gfx90a");
  CHECK_CONTAINS(refusal([](MadeUp& it) { it.request.grid = Dimensions{8, 1, 1}; }), "it had grid 1x1x1, not 8x1x1");
  CHECK_CONTAINS(refusal([](MadeUp& it) { it.measurement.outputs = {7}; }), "no such buffer");
  CHECK_CONTAINS(refusal([](MadeUp& it) { it.output.pop_back(); }), "not of the buffer's size");
}

TEST_CASE("a folder pairs each launch with the measurement of its name") {
  MadeUp made;
  made.request.input = made.path("");
  made.options = {.against = made.path("results"), .ignored = {"time_us"}};
  made.write("later.toml", "code = 'axpy.s'");
  CHECK(made.report().ok());
  made.write("results/broken.json", "{");
  made.write("broken.toml", "code = 'axpy.s'");
  const ValidationReport report = made.report();
  CHECK(report.launches.size() == 1);
  CHECK(report.unmeasured == std::vector<std::string>{"later"});
  CHECK_CONTAINS(report.refused.at(0), "broken.json:1: the file is cut short");
  CHECK_FALSE(report.ok());
}

TEST_CASE("floats may differ by rounding, also where a sum cancels, and integers may not differ") {
  const auto wrong = [](const std::vector<float>& ours, const std::vector<float>& theirs, ElementType type) {
    return validation::compare_output(type, bytes_of(ours), bytes_of(theirs), {}).wrong;
  };
  const float nan = std::numeric_limits<float>::quiet_NaN();
  CHECK(wrong({1.000001F, 1e-7F, 0.0F, nan}, {1, -1e-7F, -0.0F, -nan}, ElementType::F32) == 0);
  CHECK(wrong({1.001F, nan, 1}, {1, 1, nan}, ElementType::F32) == 3);
  CHECK(wrong({1.000001F, 2}, {1, 2}, ElementType::U64) == 1);
}

}  // namespace
}  // namespace cdnasim
