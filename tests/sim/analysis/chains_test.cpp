// The what-if that puts a loop's MFMA chains one after another.
#include <random>

#include <fmt/core.h>

#include "sim/tools/check/check.h"
#include "tests/support/error_message.h"
#include "tests/support/snippet.h"

namespace cdnasim {
namespace {

using namespace testing;
using Lines = std::vector<std::string>;

std::string mfma(int sum, int operand) {
  return fmt::format("v_mfma_f32_16x16x16_f16 v[{0}:{1}], v[{2}:{3}], v[2:3], v[{0}:{1}]", sum, sum + 3, operand,
                     operand + 1);
}

std::string read(int operand) {
  return fmt::format("ds_read_b64 v[{}:{}], v1 offset:{}", operand, operand + 1, 64 * operand);
}
std::string wait(int count) { return fmt::format("s_waitcnt lgkmcnt({})", count); }

Job job_of(const Lines& lines, bool serialize = true) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  Request request{.registers = {"v1=8*lane"}, .trips = 3};
  if (serialize) request.what_ifs = {"serialize-mfma-chains"};
  return snippet(text, request);
}

Lines text_of(const Job& job) {
  Lines lines;
  for (const Instruction& instruction : job.program->instructions) lines.push_back(instruction.text);
  return lines;
}

int errors_in(const Job& job) {
  return std::ranges::count(check_kernel(job, {.advice = false}).findings, Severity::Error, &Finding::severity);
}

TEST_CASE("each MFMA in the new order waits for its own read and no more") {
  const Job job = job_of({read(20), read(22), read(24), read(26), wait(3), mfma(4, 20), wait(1), mfma(8, 24),
                          mfma(4, 22), wait(0), mfma(8, 26)});
  CHECK(text_of(job) == Lines{read(20), read(22), read(24), read(26), wait(3), mfma(4, 20), wait(2), mfma(4, 22),
                              wait(1), mfma(8, 24), wait(0), mfma(8, 26)});
}

TEST_CASE("a read from the previous trip keeps the wait that it had, and the branch its target") {
  const Job job = job_of({read(20), read(22), "loop:", wait(1), mfma(4, 20), wait(0), mfma(8, 22), mfma(4, 20),
                          mfma(8, 22), read(20), read(22), "s_cbranch_scc1 loop", "s_endpgm"});
  const Lines text = text_of(job);
  CHECK(Lines(text.begin() + 2, text.begin() + 8) ==
        Lines{wait(1), mfma(4, 20), mfma(4, 20), wait(0), mfma(8, 22), mfma(8, 22)});
  CHECK(job.program->instructions[10].branch_target == 2);
}

TEST_CASE("a hazard that the new order opens gets its wait states") {
  const Lines lines{"s_nop 7", mfma(8, 20), mfma(4, 20), mfma(4, 20), "s_nop 5", mfma(8, 20), "v_mov_b32 v30, v4"};
  REQUIRE(errors_in(job_of(lines, false)) == 0);
  const Job job = job_of(lines);
  CHECK(std::ranges::count(text_of(job), "s_nop 0") > 0);
  CHECK(errors_in(job) == 0);
}

TEST_CASE("a loop that cannot be reordered is refused with the reason") {
  const auto reason = [](const Lines& lines) { return error_message([&] { job_of(lines); }); };
  CHECK_CONTAINS(reason({mfma(4, 20), mfma(4, 20)}), "no loop has two chains");
  CHECK_CONTAINS(reason({mfma(4, 20), mfma(8, 20), "s_barrier", mfma(4, 20), mfma(8, 20)}), "no loop has two chains");
  CHECK_CONTAINS(reason({mfma(4, 20), mfma(4, 20), mfma(8, 20), mfma(8, 20)}), "already run one after another");
  CHECK_CONTAINS(reason({mfma(4, 20), mfma(8, 20), read(20), wait(0), mfma(4, 20), mfma(8, 20)}),
                 "at line 2 must stay before ds_read_b64 at line 3, as both use v[20:21]");
}

TEST_CASE("random correct loops stay correct, and each MFMA keeps its operands") {
  // Which read, and which earlier MFMA, feed each MFMA, by line.
  const auto dataflow = [](const Job& job) {
    std::map<int, int> writer;
    std::map<int, std::pair<int, int>> sources;
    for (const Instruction& instruction : job.program->instructions) {
      const auto& operands = instruction.operands;
      if (instruction.mnemonic.starts_with("v_mfma"))
        sources[instruction.line] = {writer[operands[1].index], writer[operands[3].index]};
      if (!instruction.mnemonic.starts_with("s_")) writer[operands[0].index] = instruction.line;
    }
    return sources;
  };
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  for (int trial = 0; trial < 20; ++trial) {
    Lines lines{mfma(4, 40), mfma(8, 40), mfma(4, 40), mfma(8, 40)};
    std::map<int, int> read_number;
    for (int reads = 0; lines.size() < 40;) {
      const int operand = 20 + 2 * static_cast<int>(random() % 6);
      if (random() % 2 == 0) {
        lines.push_back(read(operand));
        read_number[operand] = ++reads;
      } else if (read_number.contains(operand)) {
        lines.push_back(wait(std::min(14, reads - read_number[operand])));
        lines.push_back(mfma(4 + 4 * static_cast<int>(random() % 3), operand));
      }
    }
    lines.push_back(wait(0));
    INFO(trial);
    const Job job = job_of(lines);
    CHECK(dataflow(job) == dataflow(job_of(lines, false)));
    CHECK(errors_in(job) == 0);
  }
}

}  // namespace
}  // namespace cdnasim
