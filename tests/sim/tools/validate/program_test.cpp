// The profile's three launches of `scale` are predicted to take 4.5, 3.5 and 3.5 us.
#include <nlohmann/json.hpp>

#include "sim/support/process.h"
#include "sim/support/text.h"
#include "sim/tools/validate/validation.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim {
namespace {

class RecordedProgram : public testing::ScratchFolder {
 public:
  RecordedProgram() { write("program/profile.json", read_text("tests/ui/hip/profile_format_1.json", kMiB)); }

  /// Each row has an id, a kernel, its threads, a start and an end.
  void trace(const std::string& rows) const {
    std::string text = "Agent_Id,Workgroup_Size,Dispatch_Id,Kernel_Name,Grid_Size,Start_Timestamp,End_Timestamp\n";
    for (const std::string_view row : split(rows, ' ')) text += "Agent 1,64," + std::string(row) + "\n";
    write("recording/7_kernel_trace.csv", text);
  }

  ValidationReport run() const { return validate(request, {.against = path() / "recording"}); }

  Request request{.input = path() / "program"};
};

TEST_CASE("a program's launches are matched in order, past the runtime's kernels and others") {
  const RecordedProgram program;
  program.trace(
      "5,scale(float*),256,30000,33600 1,__amd_rocclr_fillBufferAligned,512,0,900 2,scale(float*),256,10000,19000 "
      "3,other,64,19000,19500 4,scale(float*),256,20000,23400");
  program.write("recording/pass_1/8_counter_collection.csv",
                "Agent_Id,Workgroup_Size,Dispatch_Id,Kernel_Name,Grid_Size,Counter_Name,Counter_Value\n"
                "Agent 1,64,9,scale,256,SQ_WAVES,4\n");
  const ValidationReport report = program.run();
  REQUIRE(report.launches.size() == 2);
  const Validation &first = report.launches[0], &repeats = report.launches[1];
  CHECK(first.row("time_us")->error() == -0.5);
  CHECK(first.row("SQ_WAVES")->verdict == Verdict::Pass);
  CHECK(repeats.ok());
  CHECK(repeats.row("SQ_WAVES") == nullptr);
  REQUIRE(repeats.calls.size() == 2);
  CHECK(repeats.calls[1].launch == 3);
  CHECK(repeats.calls[1].dispatch == 5);
  CHECK(repeats.calls[1].time_us == 3.6);
  CHECK(report.total_time().predicted == 11.5);
  CHECK(report.total_time().measured == doctest::Approx(16));
  CHECK(report.unsimulated == std::vector<std::string>{"other, 64 threads in workgroups of 64"});
  CHECK_FALSE(report.ok());

  std::vector<std::string> command{CDNASIM, "validate", program.request.input, "--against",
                                   program.path() / "recording"};
  const ProcessOutput table = run_process(command);
  CHECK(table.status == 1);
  CHECK_CONTAINS(table.out, "4.50          9.00     -50%  FAIL");
  command.emplace_back("--json");
  CHECK(nlohmann::json::parse(run_process(command).out).at("launches").at(1).at("calls").size() == 2);
}

TEST_CASE("launches that were not recorded are named, and another program or GPU is refused") {
  RecordedProgram program;
  program.trace("1,scale,256,0,4400");
  CHECK(program.run().unmeasured ==
        std::vector<std::string>{"scale, 256x1x1 threads in workgroups of 64x1x1 (2 times)"});
  const auto refusal = [&] { return testing::error_message([&] { program.run(); }); };
  program.trace("1,scale,512,0,4400");
  CHECK_CONTAINS(refusal(), "no dispatch matches a launch of the program");
  program.write("recording/7_agent_info.csv", "Logical_Node_Id,Agent_Type,Cu_Count,Name\n1,GPU,256,gfx950\n");
  CHECK_CONTAINS(refusal(), "another target: gfx950");
  program.request.settings = {"l2.latency=300"};
  CHECK_CONTAINS(refusal(), "compared as it was profiled");
}

}  // namespace
}  // namespace cdnasim
