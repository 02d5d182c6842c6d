// Holds the wait-state check to LLVM's hazard recognizer, on random instructions. CDNASIM_SEED gives others.
#include <cstdlib>
#include <map>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "sim/analysis/hazards/missing_wait_states.h"
#include "sim/support/process.h"
#include "sim/support/text.h"
#include "tests/sim/exec/coverage/llvm_opcodes.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {
namespace {

using Sequence = std::vector<const OpcodeExample*>;

constexpr int kExamplesOfClass = 120;
constexpr int kPairsOfClasses = 10;
constexpr int kLongerSequences = 2000;

/// Parts of an instruction's text. The first that it has is its class, and each class is drawn as often as any other.
// clang-format off
constexpr std::string_view kClasses[] = {
    "v_mfma_f64_4", "v_mfma_f64", "v_smfmac", "_f8f6f4", "b_f32 ", "x4_f32 ", "x2_f32 ", "v_mfma_f32_4x4",
    "v_mfma_f32_16x16", "v_mfma", "v_dot", "v_cmpx", "v_cmp", "v_cndmask", "_co_", "v_div_", "v_readlane",
    "v_readfirstlane", "v_writelane", "v_permlane", "v_swap", "v_accvgpr", "v_exp", "v_rcp", "v_sqrt", "v_sin",
    "v_fma_f64", "v_fmac", "v_fma_mix", "v_pk_", "fp4", "f8_", "v_cvt", "_dpp", "_sdwa", "16 ", "v_", "_addtid", "ds_gws",
    "ds_append", "ds_read", "ds_", "_lds", " lds", "tbuffer_", "s_buffer", "buffer_store", "store_dwordx", "_store",
    "_atomic", "s_load", "_load", "s_setreg", "s_getreg", "s_mov_b32", "s_movrel", "s_sendmsg", "s_ttrace", ""};
// clang-format on

/// They end a block of MIR, need a symbol, pad by themselves, are half an instruction or hide their destination.
constexpr std::string_view kLeftOut[] = {"branch", "s_endpgm", "pc_b64",   "s_call",
                                         "s_rfe",  "_nop",     "ld_scale", "s_movreld"};

std::size_t class_of(const OpcodeExample& example) {
  const auto has = [&](std::string_view part) { return contains(example.instruction.text, part); };
  return std::ranges::find_if(kClasses, has) - kClasses;
}

/// Every opcode a few times, and more of those whose class is small.
std::vector<std::vector<OpcodeExample>> examples_by_class(Target target, std::mt19937& random) {
  std::map<std::size_t, std::vector<unsigned>> classes;
  for (const OpcodeExample& example : llvm_opcodes(target).examples) {
    const auto has = [&](std::string_view part) { return contains(example.instruction.mnemonic, part); };
    if (std::ranges::none_of(kLeftOut, has)) classes[class_of(example)].push_back(example.opcode);
  }
  std::vector<unsigned> opcodes;
  for (const auto& [number, members] : classes) {
    for (std::size_t i = 0; i < members.size() + kExamplesOfClass; ++i) opcodes.push_back(members[i % members.size()]);
  }
  std::vector<std::vector<OpcodeExample>> examples(std::size(kClasses));
  for (OpcodeExample& example : varied_examples(target, opcodes, random)) {
    if (!example.mir.empty()) examples[class_of(example)].push_back(std::move(example));
  }
  std::erase_if(examples, [](const auto& members) { return members.empty(); });
  return examples;
}

/// The wait states that llc puts before each instruction of each sequence, all in one list.
std::vector<int> padding_by_llvm(Target target, const std::vector<Sequence>& sequences) {
  constexpr int kApart = 99;
  std::string mir = "---\nname: f\nbody: |\n  bb.0:\n";
  for (const Sequence& sequence : sequences) {
    for (const OpcodeExample* example : sequence) mir += "    " + example->mir + "\n";
    mir += fmt::format("    S_NOP {}\n", kApart);
  }
  const ScratchFolder folder;
  const ProcessOutput output =
      run_process({"llc-22", "-mtriple=amdgcn-amd-amdhsa", fmt::format("-mcpu={}", name_of(target)),
                   "-run-pass=post-RA-hazard-rec", "-o", "-", folder.write("pairs.mir", mir + "...\n")});
  std::string complaints;
  for (const std::string_view line : split(output.err, '\n')) {
    if (complaints.size() < 9000 && !line.starts_with("  ")) complaints.append(line).append("\n");
  }
  REQUIRE_MESSAGE(output.status == 0, complaints);

  std::vector<int> padding{0};
  for (const std::string_view line : split(std::string_view(output.out).substr(output.out.find("bb.0:")), '\n')) {
    if (!line.starts_with("    ")) continue;
    if (!line.starts_with("    S_NOP")) {
      padding.push_back(0);
    } else if (const auto count = parse_integer(line.substr(line.rfind(' ') + 1)); count != kApart) {
      padding.back() += static_cast<int>(count.value_or(0)) + 1;
    }
  }
  return padding;
}

std::vector<Finding> findings_with(Target target, const Sequence& sequence, std::span<const int> padding) {
  static const Instruction nop = parse_instruction("s_nop 0");
  Program program{.target = target};
  for (std::size_t i = 0; i < sequence.size(); ++i) {
    program.instructions.insert(program.instructions.end(), padding[i], nop);
    program.instructions.push_back(sequence[i]->instruction);
  }
  const auto facts = check::facts_of(program);
  return check::find_missing_wait_states(program, facts, std::vector<check::Exits>(facts.size()));
}

/// LLVM 22 leaves these unpadded, and they were seen to fail on hardware (llvm-project pull requests 197267 and
/// 218363).
bool fails_on_hardware(const Finding& finding) {
  return contains(finding.message, "with an SGPR offset") || contains(finding.message, "of another rate");
}

}  // namespace

TEST_CASE("what llc pads is at least a warning, and what it emits is no error") {
  const char* seed = std::getenv("CDNASIM_SEED");
  std::mt19937 random(seed != nullptr ? parse_integer(seed).value_or(0) : 1);
  for (const Target target : all_targets()) {
    const auto classes = examples_by_class(target, random);
    const auto draw = [&](const auto& list) { return &list[random() % list.size()]; };
    std::vector<Sequence> sequences;
    for (const auto& first : classes) {
      for (const auto& second : classes) {
        for (int i = 0; i < kPairsOfClasses; ++i) sequences.push_back({draw(first), draw(second)});
      }
    }
    const std::size_t pairs = sequences.size();
    for (int i = 0; i < kLongerSequences; ++i)
      sequences.push_back({draw(*draw(classes)), draw(*draw(classes)), draw(*draw(classes)), draw(*draw(classes))});

    const std::vector<int> all_padding = padding_by_llvm(target, sequences);
    std::span<const int> rest = all_padding;
    std::string wrong;
    int padded = 0;
    for (const Sequence& sequence : sequences) {
      const std::span<const int> padding = rest.first(sequence.size());
      rest = rest.subspan(sequence.size());
      const auto complain = [&](const std::string& cause) {
        for (std::size_t i = 0; i < sequence.size(); ++i)
          wrong += fmt::format("({}) {}; ", padding[i], sequence[i]->instruction.text);
        wrong += cause + "\n";
      };
      for (const Finding& finding : findings_with(target, sequence, padding)) {
        if (finding.severity == Severity::Error && !fails_on_hardware(finding)) complain(finding.message);
      }
      if (sequence.size() > 2 || padding[1] == 0) continue;
      ++padded;
      if (findings_with(target, sequence, std::array{0, padding[1] - 1}).empty()) complain("silent with one fewer");
    }
    MESSAGE(fmt::format("{}: {} classes, {} pairs, {} of them padded", name_of(target), classes.size(), pairs, padded));
    CHECK(rest.size() == 1);
    CHECK(padded > 2000);
    CHECK(wrong == "");
  }
}

}  // namespace cdnasim::testing
