// The columns are those that rocprofv3 and rocprof-compute write. The figures are from the vcopy workload on MI300X in
// ROCm/rocm-systems, projects/rocprofiler-compute/tests/workloads.
#include "sim/formats/counters/profile.h"

#include <zlib.h>

#include "sim/support/text.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim {
namespace {

using testing::ScratchFolder;

const std::string kCounters =
    R"csv("Dispatch_Id","Agent_Id","Grid_Size","Kernel_Name","Workgroup_Size","Counter_Name","Counter_Value","Start_Timestamp","End_Timestamp"
1,"Agent 3",512,"void fill<4, int>(int*, int)",256,"SQ_WAVES",8.000000,716165268000000,716165268002000
2,"Agent 3",1048576,"vecCopy(double*, double*)",256,"SQ_WAVES",16384.000000,716165268071613,716165268087773
2,"Agent 3",1048576,"vecCopy(double*, double*)",256,"TCC_HIT_sum",66160.000000,716165268071613,716165268087773
2,"Agent 3",1048576,"vecCopy(double*, double*)",256,"SQ_INSTS_LDS",0.00000000e+00,716165268071613,716165268087773
)csv";

CounterProfile read(const std::filesystem::path& path) {
  return read_counter_profile(path, [](const DispatchIdentity& dispatch) { return dispatch.kernel == "vecCopy"; });
}

ProfiledDispatch read_one(const std::string& text) {
  const ScratchFolder folder;
  const CounterProfile profile = read(folder.write("a.csv", text));
  REQUIRE(profile.dispatches.size() == 1);
  return profile.dispatches.front();
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

void check_vec_copy(const ProfiledDispatch& dispatch) {
  CHECK(dispatch.id == 2);
  CHECK(dispatch.grid == std::vector<std::uint64_t>{1048576});
  CHECK(dispatch.time_us == 16.16);
  CHECK(dispatch.counters.size() == 3);
  CHECK(dispatch.counters.at("SQ_WAVES").value == 16384);
  CHECK(dispatch.counters.at("TCC_HIT").value == 66160);
  CHECK(dispatch.counters.at("SQ_INSTS_LDS").value == 0);
}

TEST_CASE("rocprofv3's counters are the same however a spreadsheet saves them") {
  const auto with_delimiter = [](const std::string& delimiter) {
    return replaced(replaced(replaced(kCounters, ", ", "|"), ",", delimiter), "|", ", ");
  };
  const std::string german = replaced(with_delimiter(";"), ".", ",");
  for (const std::string& text : {
           kCounters,
           "\xEF\xBB\xBF" + replaced(kCounters, "\n", "\r\n"),
           replaced(kCounters, "\n", "\r"),
           replaced(with_delimiter("\t"), "\"", ""),
           "sep=;\n" + replaced(german, "\"", ""),
           replaced(german, "1048576", "1.048.576"),
           replaced(german, "1048576", "1\u00A0048\u00A0576"),
           replaced(replaced(kCounters, "1048576", "\"1,048,576\""), "16384.000000", "\"16,384\""),
           "My run,,\n\n" + replaced(kCounters, "\n", ",,\n,,,\n"),
           replaced(kCounters, "Kernel_Name", " kernel_name "),
           std::string(trim(kCounters)),
       }) {
    CAPTURE(text);
    check_vec_copy(read_one(text));
  }
}

TEST_CASE("digits that a spreadsheet has rounded away are not invented") {
  const ProfiledDispatch dispatch = read_one(
      replaced(replaced(replaced(kCounters, "716165268071613", "7.16165E+14"), "716165268087773", "7.16165E+14"),
               "66160.000000", "6.62E+04"));
  CHECK(dispatch.timed);
  CHECK_FALSE(dispatch.time_us);
  CHECK(dispatch.counters.at("TCC_HIT").step == doctest::Approx(100));
  CHECK(read_one(replaced(kCounters, "716165268071613", "7.16165268071613E+014")).time_us == 16.16);
}

TEST_CASE("a file cut anywhere inside a row is refused with the line") {
  const std::size_t last_row = kCounters.rfind("2,\"Agent");
  for (std::size_t size = last_row + 1; size + 1 < kCounters.size(); ++size) {
    const std::string message = testing::error_message([&] { read_one(kCounters.substr(0, size)); });
    CHECK_CONTAINS(message, "a.csv:5: ");
  }
  CHECK_CONTAINS(testing::error_message([] { read_one(kCounters.substr(0, kCounters.find('\n'))); }), "no dispatches");
  CHECK_CONTAINS(testing::error_message([] { read_one(""); }), "not a profiler's CSV file");
  CHECK_CONTAINS(testing::error_message([] { read_one(std::string("\xFF\xFEK\0e\0", 6)); }), "UTF-8");
  CHECK_CONTAINS(testing::error_message([] { read_one(std::string("SQLite format 3\0", 16)); }), "--output-format csv");
  CHECK_CONTAINS(testing::error_message([] { read_one(replaced(kCounters, "66160.000000", "many")); }),
                 "a.csv:4: COUNTER_VALUE is 'many'");
}

TEST_CASE("a compressed file is read as it is") {
  const ScratchFolder folder;
  const std::filesystem::path file = folder.path() / "a_counter_collection.csv.gz";
  gzFile stream = gzopen(file.c_str(), "wb");
  gzputs(stream, kCounters.c_str());
  gzclose(stream);
  check_vec_copy(read(folder.path()).dispatches.at(0));
  std::filesystem::resize_file(file, 100);
  CHECK_CONTAINS(testing::error_message([&] { read(file); }), "cut short");
}

TEST_CASE("a rocprofv3 folder gives its passes, its kernel trace and the dispatch's agent") {
  const ScratchFolder folder;
  folder.write("pmc_1/7_counter_collection.csv", kCounters);
  folder.write("pmc_1/7_agent_info.csv",
               "Logical_Node_Id,Agent_Type,Cu_Count,Name,Product_Name\n0,CPU,64,EPYC,EPYC\n2,GPU,256,gfx950,other\n"
               "3,GPU,304,gfx942,AMD Instinct MI300X\n");
  folder.write(
      "trace/8_kernel_trace.csv",
      "Agent_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp,Workgroup_Size_X,Workgroup_Size_Y,"
      "Workgroup_Size_Z,Grid_Size_X,Grid_Size_Y,Grid_Size_Z\nAgent 3,2,vecCopy,1000,3500,256,1,1,1024,1024,1\n");
  const CounterProfile profile = read(folder.path());
  REQUIRE(profile.dispatches.size() == 2);
  CHECK(profile.device.name == "AMD Instinct MI300X");
  CHECK(profile.device.cus == 304);
  CHECK(profile.dispatches[1].grid == std::vector<std::uint64_t>{1024, 1024, 1});
  CHECK(profile.dispatches[1].time_us == 2.5);
}

TEST_CASE("rocprof-compute's channels are summed only where there is no total") {
  const ScratchFolder folder;
  folder.write("sysinfo.csv", "workload_name,gpu_model,gpu_arch,cu_per_gpu\nvcopy,MI300X_A1,gfx942,304\n");
  folder.write("SQ_INST_LEVEL_SMEM.csv", "not read");
  folder.write(
      "pmc_perf.csv",
      "Dispatch_ID,GPU_ID,Grid_Size,Workgroup_Size,SGPR,Kernel_Name,TCC_HIT[0],TCC_HIT_sum,TCC_MISS[0],TCC_MISS[1],"
      "SQ_INSTS,Kernel_ID_1\n0,60633,1048576,256,16,\"vecCopy(double*, int) (.kd)\",512.0,66160.0,1024.0,1030.0,,13\n");
  const CounterProfile profile = read(folder.path());
  CHECK(profile.tool == "rocprof-compute");
  CHECK(profile.device.target == "gfx942");
  const auto& counters = profile.dispatches.at(0).counters;
  CHECK(counters.size() == 2);
  CHECK(counters.at("TCC_HIT").value == 66160);
  CHECK(counters.at("TCC_MISS").value == 2054);
}

}  // namespace
}  // namespace cdnasim
