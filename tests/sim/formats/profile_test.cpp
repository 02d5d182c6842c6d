// The columns are those that rocprofv3 and rocprof-compute write. The figures are from the vcopy workload on MI300X in
// ROCm/rocm-systems, projects/rocprofiler-compute/tests/workloads.
#include "sim/formats/counters/profile.h"

#include <array>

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
  CHECK_CONTAINS(testing::error_message([] { read_one(std::string("SQLite format 3\0", 16)); }), "database is damaged");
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

TEST_CASE("only the agent file of the same run names the GPU") {
  const std::string agents =
      "Node_Id,Logical_Node_Id,Agent_Type,Cu_Count,Name\n0,0,CPU,64,EPYC\n4,1,GPU,256,gfx950\n5,2,GPU,304,gfx942\n";
  const auto target_of = [&](const std::string& agent, const std::string& agent_file) {
    const ScratchFolder folder;
    folder.write(agent_file, agents);
    return read(folder.write("run_counter_collection.csv", replaced(kCounters, "Agent 3", agent))).device.target;
  };
  for (const char* agent : {"Agent 2", "Agent 5", "5", "GPU 1"})
    CHECK(target_of(agent, "run_agent_info.csv") == "gfx942");
  CHECK(target_of("GPU 0", "run_agent_info.csv") == "gfx950");
  CHECK(target_of("Agent 9", "run_agent_info.csv") == "");
  CHECK(target_of("Agent 2", "run2_agent_info.csv") == "");
}

TEST_CASE("the kernel traces of ROCm 6.2 are numbered by their rows") {
  const std::string row = "\"KERNEL_DISPATCH\",2,1,16,\"vecCopy(double*) (.kd)\",7,{},0,0,256,1,1,1024,1,1\n";
  const ScratchFolder folder;
  const CounterProfile profile = read(folder.write(
      "1_kernel_trace.csv",
      "Kind,Agent_Id,Queue_Id,Kernel_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp,Private_Segment_Size,"
      "Group_Segment_Size,Workgroup_Size_X,Workgroup_Size_Y,Workgroup_Size_Z,Grid_Size_X,Grid_Size_Y,Grid_Size_Z\n" +
          replaced(row, "{}", "1000,3000") + replaced(row, "{}", "5000,9000")));
  REQUIRE(profile.dispatches.size() == 2);
  CHECK(profile.dispatches[1].id == 2);
  CHECK(profile.dispatches[1].time_us == 4);
}

TEST_CASE("the passes of a newer rocprof-compute are read in each of their forms, and never added together") {
  const std::string header =
      "GPU_ID,Dispatch_ID,Grid_Size,Workgroup_Size,Kernel_Name,Start_Timestamp,End_Timestamp,Counter_Name,"
      "Counter_Value\n";
  const std::array<std::string, 2> passes{"0,1,512,256,vecCopy(),1000,3000,SQ_WAVES,8.0\n",
                                          "0,1,512,256,vecCopy(),7000,9500,SQ_WAVES,8.0\n"};
  const ScratchFolder folder;
  folder.write("sysinfo.csv", "gpu_model,gpu_arch,cu_per_gpu\nMI350,gfx950,256\n");
  SUBCASE("a file for each pass") {
    for (const int pass : {0, 1}) {
      const std::string ending = "_pmc_perf_" + std::to_string(pass) + ".csv.gz";
      folder.write("results" + ending, header + passes[pass]);
      folder.write("kernel_symbols" + ending, "Kernel_Name,Kernel_Short_Name\nvecCopy(),vecCopy\n");
    }
  }
  SUBCASE("one after another") { folder.write("pmc_perf.csv.gz", header + passes[0] + passes[1]); }
  SUBCASE("three files for each pass and process") {
    for (const std::string ending : {"_pmc_perf_0_41.csv.gz", "_pmc_perf_1_42.csv.gz"}) {
      folder.write("kernel_symbols" + ending, "kernel_id,kernel_name\n6,vecCopy()\n");
      folder.write("dispatch" + ending,
                   "dispatch_id,gpu_id,kernel_id,grid_size,workgroup_size,start_timestamp,end_timestamp\n"
                   "1,2,6,512,256,7000,9500\n");
      folder.write("counters" + ending, "dispatch_id,counter_name,counter_value\n1,SQ_WAVES,5\n1,SQ_WAVES,3\n");
    }
  }
  const CounterProfile profile = read(folder.path());
  CHECK(profile.device.target == "gfx950");
  REQUIRE(profile.dispatches.size() == 2);
  CHECK(profile.dispatches[0].recording != profile.dispatches[1].recording);
  CHECK(profile.dispatches[1].time_us == 2.5);
  for (const ProfiledDispatch& dispatch : profile.dispatches) CHECK(dispatch.counters.at("SQ_WAVES").value == 8);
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
