// Every text format gives the same result however an editor saves it, and wherever it lies.
#include <map>

#include <doctest/doctest.h>

#include "sim/launch/measurement.h"
#include "sim/support/text.h"
#include "tests/end_to_end/robustness/shell.h"
#include "tests/fuzz/seeds.h"

namespace cdnasim::testing {
namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;

struct Form {
  std::string folder, start, line_end;
};

const std::string kByteOrderMark = "\xEF\xBB\xBF";
const Form kPlain{"plain", "", "\n"};
const Form kOtherForms[] = {{"crlf", "", "\r\n"},
                            {"mark", kByteOrderMark, "\n"},
                            {"both", kByteOrderMark, "\r\n"},
                            {"Zoë's kernels 核", "", "\n"}};

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// `command` finds the files in "$F". Temporary files go there too.
std::string output_with(const Files& files, const std::string& command, const Form& form) {
  const ScratchFolder scratch;
  for (const auto& [name, text] : files) {
    scratch.write(form.folder + "/" + name, form.start + replaced(text, "\n", form.line_end));
  }
  const fs::path folder = scratch.path() / form.folder;
  const ProcessOutput output = shell(folder, "F=$PWD; cd /; TMPDIR=$F cdnasim " + command + " --json");
  CHECK_MESSAGE(output.status == 0, output.err);
  return replaced(output.out, folder, "F");
}

void check_every_form(const Files& files, const std::string& command) {
  const std::string expected = output_with(files, command, kPlain);
  for (const Form& form : kOtherForms) {
    CAPTURE(form.folder);
    CHECK(output_with(files, command, form) == expected);
  }
}

std::string text_of(const fs::path& file) { return read_text(file, kMiB); }

/// The files in one of the fuzzer's seeds.
Files seed(const std::string& name) {
  Files files;
  std::string* file = nullptr;
  const std::string text = text_of("tests/fuzz/seeds/" + name);
  for (const std::string_view line : split(trim(text), '\n')) {
    if (line.starts_with(fuzz::kFileMark)) {
      file = &files[std::string(line.substr(fuzz::kFileMark.size()))];
    } else if (file != nullptr) {
      file->append(line).push_back('\n');
    }
  }
  return files;
}

Files axpy() {
  return {{"axpy.s", text_of("tests/kernels/runner/axpy.s")},
          {"axpy.toml",
           "code = 'axpy.s'\ngpu = 'mi300x'\nargs = [\n  { buffer = 'f32', count = 64 },\n  { f32 = 2 },\n"
           "  { buffer = 'f32', count = 64 },\n]\n"}};
}

TEST_CASE("launch, machine and study files") {
  Files files = axpy();
  files.merge(seed("launch/machine.txt"));
  files["study.toml"] =
      "format = 1\n[axes]\nkernel = [{ label = 'axpy', launch = 'axpy.toml' }]\n"
      "[[tables]]\ntitle = 'Time'\nrows = ['kernel']\nmeasures = ['cycles']\n";
  check_every_form(files, R"(run "$F/axpy.toml" --gpu "$F/machine.toml")");
  check_every_form(files, R"(study "$F/study.toml")");
}

TEST_CASE("assembly with an included file, a disassembly and a Triton cache folder") {
  check_every_form(seed("instruction/macros.txt"), R"(run "$F/k.s" --trips 2)");
  check_every_form(seed("instruction/objdump.txt"), R"(run "$F/k.s" --trips 2)");
  check_every_form(seed("instruction/triton.txt"), R"(inspect "$F")");
}

TEST_CASE("HIP with a header") {
  check_every_form({{"k.hip", "#include \"k.h\"\n__attribute__((global)) void k(int* out) {\n  STORE(7);\n}\n"},
                    {"k.h", "#define STORE(value) \\\n  *out = value\n"}},
                   R"(run "$F/k.hip" --arg buffer=i32,count=1)");
}

TEST_CASE("a schedule") {
  check_every_form({{"s.py", "x = 1 + \\\n  2\n\"\"\"Two\nlines\"\"\"\n" + text_of("kernels/schedules/nt_merged.py")}},
                   R"(schedule "$F/s.py")");
}

TEST_CASE("a thread trace") { check_every_form(seed("profiler/thread_trace.txt"), R"(replay "$F")"); }

TEST_CASE("counters, and a measurement that was taken of the plain code") {
  Files files = axpy();
  files["1_counter_collection.csv"] =
      "Dispatch_Id,Agent_Id,Grid_Size,Kernel_Name,Workgroup_Size,Counter_Name,Counter_Value\n"
      "1,2,64,axpy,64,SQ_WAVES,1\n";
  check_every_form(files, R"(validate "$F/axpy.toml" --against "$F/1_counter_collection.csv")");

  const ScratchFolder scratch;
  write_measurement(scratch.path() / "m.json",
                    {.device = {"Made-up MI300X", "gfx942", 304},
                     .code_hash = hash_of_code(scratch.write("axpy.s", files["axpy.s"])),
                     .kernel = "axpy",
                     .launch = record_of(read_launch(scratch.write("axpy.toml", files["axpy.toml"]))),
                     .samples_us = {3},
                     .data_folder = "data"});
  files["m.json"] = text_of(scratch.path() / "m.json");
  check_every_form(files, R"(validate "$F/axpy.toml" --against "$F/m.json" --ignore time_us)");
}

}  // namespace
}  // namespace cdnasim::testing
