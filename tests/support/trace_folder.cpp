#include "tests/support/trace_folder.h"

#include <numeric>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "sim/load/load.h"

namespace cdnasim::testing {
namespace {

constexpr int kInternal = 9;
constexpr Cycle kFirstAttempt = 32;

int category_of(std::string_view mnemonic) {
  constexpr std::pair<std::string_view, int> kCategories[] = {
      {"s_load", 1},    {"buffer_", 3},   {"global_", 4},   {"scratch_", 4},  {"ds_", 5},
      {"v_", 6},        {"s_branch", 7},  {"s_cbranch", 8}, {"s_waitcnt", 9}, {"s_nop", 9},
      {"s_barrier", 9}, {"s_setprio", 9}, {"s_endpgm", 11}};
  for (const auto& [prefix, category] : kCategories) {
    if (mnemonic.starts_with(prefix)) return category;
  }
  return 2;
}

std::string wave_json(const Program& program, MadeUpWave wave) {
  if (wave.lines.empty()) {
    wave.lines.resize(program.instructions.size());
    std::iota(wave.lines.begin(), wave.lines.end(), 1);
  }
  std::string rows;
  Cycle time = wave.begin + kFirstAttempt;
  for (const int line : wave.lines) {
    const int category = category_of(program.instructions[line - 1].mnemonic);
    const Cycle duration = wave.stalls[line] + kIssueSlot;
    rows += fmt::format("{}[{},{},{},{},{}]", rows.empty() ? "" : ",", time, category,
                        category == kInternal ? duration : wave.stalls[line], duration, line);
    time += duration;
  }
  return fmt::format(
      R"({{"num_insts":{0},"num_stitched":{0},"wave":{{"begin":{1},"cu":1,"end":{2},"instructions":[{3}],)"
      R"("simd":{4},"slot":{5}}}}})",
      wave.lines.size(), wave.begin, time, rows, wave.simd, wave.slot);
}

}  // namespace

TraceFolder::TraceFolder(const std::string& code, const std::vector<MadeUpWave>& waves, Target target) {
  const Program program = load_assembly(code, "traced.s", {.target = target});
  std::string rows = R"json(["; _Z4madev",0,0,"made()",1,4096,0,0,0,0])json";
  for (int line = 1; const Instruction& instruction : program.instructions) {
    rows += fmt::format(R"(,["{}",0,{},"/src/made.hip:{}",1,{},0,0,0,0])", instruction.text, line, 10 + line,
                        4096 + instruction.address - program.instructions.front().address);
    ++line;
  }
  write("code.json", fmt::format(R"({{"code":[{}],"version":"3.0.0"}})", rows));
  std::map<std::string, int> uses;
  for (const MadeUpWave& wave : waves) {
    const std::string slot = fmt::format("se{}_sm{}_sl{}", wave.shader_engine, wave.simd, wave.slot);
    write(fmt::format("{}_wv{}.json", slot, uses[slot]++), wave_json(program, wave));
  }
}

void TraceFolder::edit(const std::string& name, const std::string& before, const std::string& after) const {
  std::string text = read_file(path() / name, kMiB);
  const std::size_t position = text.find(before);
  REQUIRE(position != std::string::npos);
  write(name, text.replace(position, before.size(), after));
}

std::vector<MadeUpWave> workgroup_of(MadeUpWave wave) {
  std::vector<MadeUpWave> waves;
  for (wave.simd = 0; wave.simd < kSimdsPerCu; ++wave.simd, wave.begin += kIssueSlot) waves.push_back(wave);
  return waves;
}

}  // namespace cdnasim::testing
