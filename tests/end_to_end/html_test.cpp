// The page of --report, as a browser reads it.
#include <unistd.h>

#include "sim/support/files.h"
#include "sim/support/text.h"
#include "tests/end_to_end/harness.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {
namespace {

const std::string kHostileText = "</td></table><script>document.write('ran')</script><img src=x>&lt;";

/// The document that Chromium has built from the page.
std::string browsed(const ScratchFolder& folder, const std::filesystem::path& page) {
  std::vector<std::string> command{"chromium",
                                   "--headless",
                                   "--disable-gpu",
                                   "--disable-quic",
                                   "--no-first-run",
                                   "--disable-background-networking",
                                   "--disable-component-update",
                                   "--disable-sync",
                                   "--user-data-dir=" + (folder.path() / "profile").string(),
                                   "--dump-dom"};
  if (geteuid() == 0) command.emplace_back("--no-sandbox");
  command.push_back("file://" + page.string());
  const ProcessOutput output = run_process(command);
  REQUIRE_MESSAGE(output.status == 0, output.err);
  return output.out;
}

TEST_CASE("the page has every part, loads nothing, and keeps users' text as text") {
  const ScratchFolder folder;
  const std::string source = folder.write("<i>tile&.hip", R"(#include <hip/hip_runtime.h>
extern "C" __global__ void column_sums(float* sums, const float* rows) {
  __shared__ float tile[64][PITCH];
  for (int row = 0; row < 64; ++row) tile[row][threadIdx.x] = rows[(blockIdx.x * 64 + row) * 64 + threadIdx.x];
  float sum = 0;  // )" + kHostileText + R"(
  for (int column = 0; column < 64; ++column) sum += tile[threadIdx.x][column];
  sums[blockIdx.x * 64 + threadIdx.x] = sum;
})");
  const std::filesystem::path page = folder.path() / "report.html";
  const Arguments launch{
      "--grid", "64",       "--block",  "64", "--arg", "buffer=f32,count=4096", "--arg", "buffer=f32,count=262144",
      "-D",     "PITCH=64", "--report", page};
  Arguments command{"run", source};
  SUBCASE("of one run") {}
  SUBCASE("of two") { command = {"compare", source, source, "--b-define", "PITCH=65"}; }
  command.insert(command.end(), launch.begin(), launch.end());
  REQUIRE(cdnasim_output(command).status == 0);

  const std::string document = browsed(folder, page);
  for (const char* part : {"<h2>Findings</h2>", "bank conflict", "<h2>Roofline</h2><svg", "<h2>Memory chart</h2><svg",
                           "<h2>LDS banks</h2>", "<h2>Each XCD's L2</h2><svg", "rows, 1 MiB: 1.0 XCDs read each line",
                           "<h2>&lt;i&gt;tile&amp;.hip</h2>"})
    CHECK_CONTAINS(document, part);
  CHECK_CONTAINS(document, xml_escaped(kHostileText));
  for (const char* outside :
       {"<script", "<img", "<i>", "<link", "href=", "url(", "@import", "\"nan", "\"-nan", "\"inf"})
    CHECK_MESSAGE(!contains(document, outside), outside);
  if (command[0] == "compare") CHECK_CONTAINS(document, "hollow: the baseline");
}

TEST_CASE("the page never replaces a file of another kind") {
  const ScratchFolder folder;
  const std::string source = folder.write("loop.s", "s_nop 0\n");
  CHECK(cdnasim_output({"run", source, "--report", source}).status == 2);
  CHECK(read_file(source, kMiB) == "s_nop 0\n");
}

}  // namespace
}  // namespace cdnasim::testing
