// Sources: AMD's CDNA4 ISA guide, 4.5 and 7.6, and LLVM's GCNHazardRecognizer.cpp, which also covers CDNA3.
#include "model/core/wait_states.h"

#include <algorithm>
#include <array>
#include <bit>

namespace cdnasim {
namespace {

/// By the first MFMA's passes: 2, 4, 8 and 16. The f64 columns are 4x4x4 and 16x16x4.
struct MfmaRule {
  Hazard hazard;
  std::string_view description;
  std::array<int, 4> xdl_cdna3, xdl_cdna4, sgemm;
  std::array<int, 2> dgemm_cdna3, dgemm_cdna4;
};

/// The errors of each target start below its `certain` count.
struct Rule {
  Hazard hazard;
  std::string_view description;
  int required, certain_cdna3, certain_cdna4;
};

// clang-format off
constexpr MfmaRule kMfmaRules[] = {
    {Hazard::MfmaChain, "accumulates onto an MFMA's result",
     {2, 0, 0, 0},   {2, 0, 0, 0},   {2, 0, 0, 0},   {4, 0},  {4, 0}},
    {Hazard::MfmaToXdlAccumulator, "accumulates onto part of an MFMA's result, or that of another shape",
     {3, 5, 9, 17},  {4, 6, 10, 18}, {0, 0, 0, 0},   {0, 0},  {0, 0}},
    {Hazard::MfmaToWideAccumulator, "accumulates onto part of an MFMA's result, or that of another shape",
     {3, 5, 9, 17},  {3, 6, 10, 18}, {2, 4, 8, 16},  {4, 9},  {4, 17}},
    {Hazard::MfmaToOtherRateChain, "accumulates onto the result of an MFMA of another rate",
     {3, 5, 9, 17},  {4, 6, 10, 18}, {0, 0, 0, 0},   {0, 0},  {0, 0}},
    {Hazard::MfmaToRead, "reads an MFMA's result",
     {5, 7, 11, 19}, {5, 8, 12, 20}, {4, 6, 10, 18}, {6, 11}, {6, 19}},
    {Hazard::MfmaToOverwrite, "overwrites an MFMA's result",
     {5, 7, 11, 19}, {5, 8, 12, 20}, {4, 6, 10, 18}, {6, 11}, {6, 11}},
    {Hazard::MfmaToMemory, "sends an MFMA's result to LDS or memory",
     {5, 7, 11, 19}, {5, 8, 12, 20}, {4, 6, 10, 18}, {9, 18}, {9, 18}},
    {Hazard::AccumulatorOverwritten, "overwrites the accumulator that an MFMA is still reading",
     {1, 3, 7, 15},  {1, 3, 7, 15},  {0, 0, 0, 0},   {0, 0},  {0, 0}},
    {Hazard::LateF64Overwrite, "overwrites an MFMA's result",
     {0, 0, 0, 0},   {0, 0, 0, 0},   {0, 0, 0, 0},   {0, 0},  {0, 19}},
    {Hazard::F64MfmaToFma, "is an f64 multiply-add after an f64 MFMA",
     {0, 0, 0, 0},   {0, 0, 0, 0},   {0, 0, 0, 0},   {2, 2},  {2, 2}},
};

constexpr Rule kRules[] = {
    {Hazard::ValuToMfma,               "feeds a vector result to an MFMA",                             2, 2, 2},
    {Hazard::ValuToDpp,                "reads a vector result through DPP",                            2, 2, 2},
    {Hazard::ResultUnderDpp,           "writes through DPP over a vector result",                       2, 2, 2},
    {Hazard::LoadToDpp,                "uses DPP on a register that was just loaded",                   2, 2, 2},
    {Hazard::ValuToPermlane,           "permutes a vector result",                                     2, 2, 2},
    {Hazard::ValuToReadlane,           "reads one lane of a vector result",                            1, 1, 1},
    {Hazard::TranscendentalToValu,     "reads a transcendental's result",                              1, 1, 1},
    {Hazard::PartialResultToValu,      "reads a result that was moved within its register",            1, 1, 1},
    {Hazard::PartialResultOverwritten, "overwrites a result that was moved within its register",        1, 1, 1},
    {Hazard::PackedResultToValu,       "uses a packed instruction's result",                            1, 1, 1},
    {Hazard::DotToOther,               "uses a dot product's result",                                  3, 3, 3},
    {Hazard::ScalarResultToValu,       "reads as a constant what a vector instruction wrote",          2, 2, 2},
    {Hazard::ScalarResultToMask,       "reads as a mask or a carry what a vector instruction wrote",    2, 2, 2},
    {Hazard::ScalarResultToLaneSelect, "selects a lane with what a vector instruction wrote",          4, 4, 4},
    {Hazard::ScalarResultToMemory,     "addresses memory with what a vector instruction wrote",        5, 5, 5},
    {Hazard::VccToDivFmas,             "scales a division by the VCC that a vector instruction wrote", 4, 4, 4},
    {Hazard::MaskToZeroFlag,           "reads the zero flag of a mask that a vector instruction wrote", 5, 5, 5},
    {Hazard::ExecToMfma,               "is an MFMA after a vector instruction wrote EXEC",             4, 4, 4},
    {Hazard::ExecToDpp,                "uses DPP after a vector instruction wrote EXEC",               5, 5, 5},
    {Hazard::ExecToLaneAccess,         "picks lanes after a vector instruction wrote EXEC",            4, 4, 4},
    {Hazard::ExecToMemory,             "accesses memory after a vector instruction wrote EXEC",         5, 5, 5},
    {Hazard::M0ToUse,                  "uses the M0 that a scalar instruction wrote",                  1, 1, 1},
    {Hazard::SetRegisterToUse,         "uses the hardware register that s_setreg wrote",               2, 2, 2},
    {Hazard::StoreDataOverwritten,     "overwrites the data of a wide store",                          2, 2, 2},
    // The ISA guide exempts these stores, but on CDNA4 they were seen to need one (llvm-project pull request 197267).
    {Hazard::OffsetStoreDataOverwritten, "overwrites the data of a wide store with an SGPR offset",    2, 0, 1},
    {Hazard::ClauseOverwritesSource,   "is in a clause that overwrites one of its own sources",         1, 1, 1},
    {Hazard::ClauseStoresAfterLoad,    "writes memory or LDS in the same clause as a load",             1, 1, 1},
};
// clang-format on

/// A 16x16x32 MFMA followed by a 16x16x16 one was seen to need 5 (llvm-project pull request 218363).
constexpr int kReportedForOtherRate = 5;
constexpr int kReportedPasses = 4;

const MfmaRule* mfma_rule(Hazard hazard) {
  const auto* rule = std::ranges::find(kMfmaRules, hazard, &MfmaRule::hazard);
  return rule == std::end(kMfmaRules) ? nullptr : rule;
}

const Rule& plain_rule(Hazard hazard) { return *std::ranges::find(kRules, hazard, &Rule::hazard); }

bool is_cdna4(Target target) { return traits_of(target).hazards == HazardTable::Cdna4; }

int after_mfma(const MfmaRule& rule, Target target, MatrixPipe pipe, int passes) {
  const bool cdna4 = is_cdna4(target);
  if (pipe == MatrixPipe::Dgemm) {
    const int passes_of_large_shape = cdna4 ? 16 : 8;
    return (cdna4 ? rule.dgemm_cdna4 : rule.dgemm_cdna3)[passes >= passes_of_large_shape ? 1 : 0];
  }
  const int column = std::clamp(static_cast<int>(std::bit_width(static_cast<unsigned>(passes))) - 2, 0, 3);
  if (pipe == MatrixPipe::Sgemm) return rule.sgemm[column];
  return (cdna4 ? rule.xdl_cdna4 : rule.xdl_cdna3)[column];
}

}  // namespace

WaitStates wait_states(Hazard hazard, Target target, MatrixPipe pipe, int passes) {
  if (const MfmaRule* rule = mfma_rule(hazard)) {
    const int required = after_mfma(*rule, target, pipe, passes);
    if (hazard != Hazard::MfmaToOtherRateChain) return {required, required};
    return {required, passes == kReportedPasses ? std::min(required, kReportedForOtherRate) : 0};
  }
  const Rule& rule = plain_rule(hazard);
  return {rule.required, is_cdna4(target) ? rule.certain_cdna4 : rule.certain_cdna3};
}

std::string_view describe(Hazard hazard) {
  const MfmaRule* rule = mfma_rule(hazard);
  return rule != nullptr ? rule->description : plain_rule(hazard).description;
}

}  // namespace cdnasim
