#include "sim/launch/measurement.h"

#include "sim/launch/kernel_name.h"
#include "sim/launch/npy.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim {
namespace {

const std::filesystem::path kFixture = "tests/sim/launch/measurement_1.json";

std::string measurement_refusal(const std::string& text) {
  const testing::ScratchFolder folder;
  return testing::error_message([&] { read_measurement(folder.write("m.json", text)); });
}

std::string fixture_with(const std::string& old_text, const std::string& new_text) {
  std::string text = read_text(kFixture, kMiB);
  return text.replace(text.find(old_text), old_text.size(), new_text);
}

Launch fixture_launch() {
  return {.grid = {2, 1, 1},
          .defines = {{"N", "3"}},
          .arguments = {parse_argument("buffer=f32,count=128,fill=random", 0), parse_argument("f32=0.5,offset=8", 1)}};
}

TEST_CASE("format 1 is read, and written again with nothing lost") {
  const testing::ScratchFolder folder;
  write_measurement(folder.path() / "m.json", read_measurement(kFixture));
  const Measurement measurement = read_measurement(folder.path() / "m.json");
  CHECK(measurement.platform == Platform::StandIn);
  CHECK(measurement.device.target == "gfx942");
  CHECK(measurement.samples_us == std::vector<double>{3, 4, 5});
  CHECK(measurement.output(0) == folder.path() / "measurement_1.data-1/arg0.npy");
  CHECK(difference(measurement.launch, record_of(fixture_launch())) == "");
}

TEST_CASE("a damaged, foreign or newer file is refused") {
  CHECK_CONTAINS(measurement_refusal(fixture_with("\"format\": 1", "\"format\": 2")), "measurement format 2 is newer");
  CHECK_CONTAINS(measurement_refusal(fixture_with("[2, 1, 1]", "\"2\"")), "'launch/grid' must be whole");
  for (const char* grid : {"[1e308, 1, 1]", "[2.5, 1, 1]", "[-2, 1, 1]", "[4294967298, 1, 1]"}) {
    CHECK_CONTAINS(measurement_refusal(fixture_with("[2, 1, 1]", grid)), "'launch/grid' must be whole and in range");
  }
  CHECK_CONTAINS(measurement_refusal(fixture_with("[2, 1, 1]", "[2]")),
                 "'launch/grid' is missing or of the wrong type");
  CHECK_CONTAINS(measurement_refusal(fixture_with("measurement_1.data-1", "../other")),
                 "must name a folder beside the file");
  CHECK_CONTAINS(measurement_refusal(fixture_with("3.0", "1e999")), "out of range");
  CHECK_CONTAINS(measurement_refusal(read_text(kFixture, kMiB).substr(0, 70)), "m.json:4: the file is cut short");
  CHECK_CONTAINS(measurement_refusal("[1]"), "not a measurement file");
  CHECK_CONTAINS(measurement_refusal(std::string(100000, '[') + std::string(100000, ']')), "not a measurement file");
}

TEST_CASE("any change of a launch is a difference, but not where its arrays lie") {
  const auto change = [](auto edit) {
    Launch launch = fixture_launch();
    edit(launch);
    return difference(record_of(fixture_launch()), record_of(launch));
  };
  CHECK(change([](Launch& launch) { launch.grid[1] = 4; }) == "it had grid 2x1x1, not 2x4x1");
  CHECK(change([](Launch& launch) { launch.defines.clear(); }) == "it had defines N=3, not none");
  CHECK_CONTAINS(change([](Launch& launch) { launch.arguments[0].buffer->seed = 9; }), "as argument 1");
  CHECK(change([](Launch& launch) { launch.arguments[0].buffer->save = "x.npy"; }) == "");

  const testing::ScratchFolder folder;
  const auto with_array = [&](const char* name, const char* bytes) {
    write_npy(folder.path() / name, ElementType::U8, bytes);
    return record_of({.arguments = {parse_argument("buffer=u8,file=" + (folder.path() / name).string(), 0)}});
  };
  CHECK(difference(with_array("a.npy", "12"), with_array("b.npy", "12")) == "");
  CHECK(difference(with_array("a.npy", "12"), with_array("b.npy", "13")) != "");
}

TEST_CASE("the code's hash is FNV-1a, whatever its line endings") {
  const testing::ScratchFolder folder;
  CHECK(hash_of_code(folder.write("a", "foobar")) == "85944171f73967e8");
  CHECK(hash_of_code(folder.write("a", "a\r\nb")) == hash_of_code(folder.write("b", "a\nb")));
}

TEST_CASE("every spelling of a kernel's name gives one plain name") {
  for (const char* name : {"_Z7vecCopyPdS_S_ii", "_Z7vecCopyPdS_S_ii.kd", "vecCopy(double*, double*, int) (.kd)",
                           "vecCopy(double*) [clone .kd]", "vecCopy"}) {
    CHECK(plain_kernel_name(name) == "vecCopy");
  }
  CHECK(plain_kernel_name("void ns::scale<std::pair<int, int>, 4>(void (*)(int))") ==
        "ns::scale<std::pair<int,int>,4>");
  CHECK(base_kernel_name("ns::scale<std::pair<int,int>,4>") == "scale");
}

// The names are those that llvm-cxxfilt gives.
TEST_CASE("kernels with _Float16 or __bf16 in their signature have names") {
  CHECK(plain_kernel_name("_Z4gemmPKDF16_S0_Pfi") == "gemm");
  CHECK(plain_kernel_name("_ZN2ns5scaleIDF16_Li128EEEvPT_PDF16b.kd") == "ns::scale<_Float16,128>");
  CHECK(plain_kernel_name("_Z4castIDF16bPDF16_S0_EvT_T0_") == "cast<std::bfloat16_t,_Float16*,_Float16*>");
  CHECK(plain_kernel_name("_Z9gemmDF16_PDF16_") == "gemmDF16_");
}

}  // namespace
}  // namespace cdnasim
