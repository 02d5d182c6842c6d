#include "tests/fuzz/seeds.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/core.h>
#include <zstd.h>

#include "sim/formats/saved/result_fields.h"
#include "sim/launch/npy.h"
#include "sim/load/code_unit.h"
#include "sim/load/hip/compile.h"
#include "sim/load/kernel_code.h"
#include "sim/run/run.h"
#include "sim/support/files.h"
#include "tests/sim/exec/coverage/llvm_opcodes.h"
#include "tests/support/rocpd_file.h"

namespace cdnasim::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kCodeBytes = 128;

std::string contents(const fs::path& file) { return read_file(file, kMiB); }

std::string as_file(std::string_view name, const std::string& text) {
  return fmt::format("{}{}\n{}", kFileMark, name, text);
}

/// In the order of their names, so that the seeded test is the same everywhere.
std::set<fs::path> files_under(const fs::path& folder, std::string_view extension = "") {
  std::set<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && entry.path().string().ends_with(extension)) files.insert(entry.path());
  }
  return files;
}

Seeds stored(std::string_view target) {
  Seeds seeds;
  for (const fs::path& file : files_under(fs::path("tests/fuzz/seeds") / target)) seeds.push_back(contents(file));
  return seeds;
}

std::string assembled(const std::string& text, Target target) {
  return std::string(load::assembly_unit(text, "seed.s", {.target = target}).bytes.view);
}

std::string little_endian(std::uint64_t value, std::size_t size = 8) {
  return {reinterpret_cast<const char*>(&value), size};
}

std::string bundled(const std::string& object) {
  const std::string id = "hipv4-amdgcn-amd-amdhsa--gfx942";
  const std::string start = "__CLANG_OFFLOAD_BUNDLE__" + little_endian(1);
  return start + little_endian(start.size() + 24 + id.size()) + little_endian(object.size()) +
         little_endian(id.size()) + id + object;
}

std::string compressed(const std::string& bundle) {
  std::string packed(ZSTD_compressBound(bundle.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), bundle.data(), bundle.size(), 1));
  return "CCOB" + little_endian(3, 2) + little_endian(1, 2) + little_endian(32 + packed.size()) +
         little_endian(bundle.size()) + little_endian(0) + packed;
}

Program empty_kernel(Target target) { return load_kernel("tests/fuzz/kernel_around.s", {.target = target}).program; }

}  // namespace

Seeds launch_seeds() {
  Seeds seeds = stored("launch");
  for (const fs::path& file : files_under("kernels", ".toml")) {
    seeds.push_back(as_file(file.stem() == "study" ? "study.toml" : "launch.toml", contents(file)));
  }
  for (const fs::path& file : files_under("configs")) seeds.push_back(as_file("machine.toml", contents(file)));
  seeds.push_back(as_file("launch.toml", contents("tests/sim/launch/format_1.toml")));
  seeds.push_back(as_file("launch.toml", contents("tests/sim/launch/format_2.toml")));
  seeds.push_back(as_file("machine.toml", contents("tests/model/machine_format_1.toml")));
  seeds.push_back(as_file("study.toml", contents("tests/end_to_end/study_format_1.toml")));
  return seeds;
}

Seeds formula_seeds() {
  return {"ds_read_b32\nlane * 4\n", "ds_write_b128\n(lane ^ lane >> 3 & 7) << 4\nlane < 32 || !(lane % 3)",
          "ds_read2_b64 offset0:2 offset1:33\nlane >= 0x10u ? lane / 2 * 010 : ~-lane + 0b1 - lane\nlane != 7 && 1",
          "ds_read_b64_tr_b16 offset:64\n+lane * 8 | 1024\nlane <= 5 == 0"};
}

Seeds schedule_seeds() {
  Seeds seeds = stored("schedule");
  for (const fs::path& file : files_under("kernels", ".py")) seeds.push_back(contents(file));
  return seeds;
}

Seeds instruction_seeds() {
  Seeds seeds = stored("instruction");
  seeds.push_back(as_file("k.s", contents("tests/kernels/runner/axpy.s")));
  const auto& examples = testing::llvm_opcodes(Target::Gfx950).examples;
  constexpr std::size_t kLinesInSeed = 16;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    if (i % kLinesInSeed == 0) seeds.push_back(as_file("printed", ""));
    seeds.back() += examples[i].instruction.text + "\n";
  }
  return seeds;
}

Seeds bundle_seeds() {
  const std::string object = assembled(contents("tests/kernels/runner/axpy.s"), Target::Gfx942);
  return {object, bundled(object), compressed(bundled(object)) + bundled(object),
          load::compile_hip("kernels/reduction.hip", {}).object};
}

Seeds npy_seeds() {
  const TemporaryFolder folder;
  Seeds seeds;
  for (const ElementType type : {ElementType::U8, ElementType::Bf16, ElementType::F32, ElementType::I64}) {
    write_npy(folder.path() / "seed.npy", type, "0123456789abcdef");
    seeds.push_back(contents(folder.path() / "seed.npy"));
  }
  return seeds;
}

Seeds profiler_seeds() {
  Seeds seeds = stored("profiler");
  seeds.push_back(as_file("measurement.json", contents("tests/sim/launch/measurement_1.json")));
  return seeds;
}

Seeds rocpd_seeds() {
  const TemporaryFolder folder;
  testing::add_rocpd_process(folder.path() / "seed.db");
  return {contents(folder.path() / "seed.db")};
}

Seeds saved_trace_seeds() {
  const TemporaryFolder folder;
  const fs::path code = folder.path() / "loop.s";
  write_file(code,
             "top:\nds_read_b32 v1, v2\nglobal_load_dword v3, v4, s[2:3]\ns_waitcnt 0\ns_barrier\ns_branch top\n");
  const Result result = simulate(prepare({.input = code, .registers = {"v2=lane * 8"}, .trips = 2}),
                                 {.engine = {.record = {.cus = {{}}}}});
  ArchiveWriter fields;
  fields(*result.program, result);
  return {contents("tests/sim/formats/version_1.cdnatrace"), contents("tests/sim/formats/version_2.cdnatrace"),
          fields.output()};
}

Seeds executor_seeds() {
  Seeds seeds;
  for (const Target target : {Target::Gfx942, Target::Gfx950}) {
    std::string text;
    std::set<std::string> known;
    if (target == Target::Gfx950) {
      for (const auto& example : testing::llvm_opcodes(Target::Gfx942).examples) known.insert(example.instruction.text);
    }
    for (const auto& example : testing::llvm_opcodes(target).examples) {
      if (!known.contains(example.instruction.text)) text += example.instruction.text + "\n";
    }
    const Program program = load_assembly(text, "seed.s", {.target = target});
    constexpr std::size_t kInstructionsInSeed = 6;
    for (std::size_t i = 0; i < program.instructions.size(); ++i) {
      // The first byte chooses the target, and asks for values.
      if (i % kInstructionsInSeed == 0) seeds.emplace_back(1, target == Target::Gfx950 ? 3 : 2);
      const Segment& code = program.segments.front();
      seeds.back() += code.bytes.substr(program.instructions[i].address - code.address, program.instructions[i].size);
    }
  }
  return seeds;
}

Program kernel_around(std::string_view code, bool gfx950) {
  static const Program empty[] = {empty_kernel(Target::Gfx942), empty_kernel(Target::Gfx950)};
  Program program = empty[gfx950 ? 1 : 0];
  for (const auto& [text, size] : load::disassemble(code.substr(0, kCodeBytes), program.file, program.target)) {
    Instruction instruction = load::parse_decoded(text);
    instruction.address = program.instructions.back().address;
    instruction.size = size;
    program.instructions.back().address += size;
    program.instructions.insert(program.instructions.end() - 1, std::move(instruction));
  }
  for (Instruction& instruction : program.instructions) {
    const auto target = load::branch_address(instruction);
    if (!target) continue;
    instruction.branch_target = program.index_at(*target);
    if (instruction.branch_target == kNoInstruction) throw InputError("a branch leads to no instruction");
  }
  return program;
}

}  // namespace cdnasim::fuzz
