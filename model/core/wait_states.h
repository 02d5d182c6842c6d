// The dependences that the hardware does not interlock, and how many wait states software must leave for each.
// A wait state is one issued instruction, or one count of an s_nop.
#pragma once

#include <cstdint>
#include <string_view>

#include "model/machine/basics.h"

namespace cdnasim {

enum class Hazard : std::uint8_t {
  // The first instruction is an MFMA, and the count depends on its pipe and passes.
  MfmaChain,
  MfmaToXdlAccumulator,
  MfmaToWideAccumulator,
  MfmaToOtherRateChain,
  MfmaToRead,
  MfmaToOverwrite,
  MfmaToMemory,
  AccumulatorOverwritten,
  LateF64Overwrite,
  F64MfmaToFma,

  ValuToMfma,
  ValuToDpp,
  ResultUnderDpp,
  LoadToDpp,
  ValuToPermlane,
  ValuToReadlane,
  TranscendentalToValu,
  PartialResultToValu,
  PartialResultOverwritten,
  PackedResultToValu,
  DotToOther,
  ScalarResultToValu,
  ScalarResultToMask,
  ScalarResultToLaneSelect,
  ScalarResultToMemory,
  VccToDivFmas,
  MaskToZeroFlag,
  ExecToMfma,
  ExecToDpp,
  ExecToLaneAccess,
  ExecToMemory,
  M0ToUse,
  SetRegisterToUse,
  StoreDataOverwritten,
  OffsetStoreDataOverwritten,
  ClauseOverwritesSource,
  ClauseStoresAfterLoad,
};

enum class MatrixPipe : std::uint8_t { Xdl, Sgemm, Dgemm };

/// Fewer than `certain` wait states is an error. From there to below `required`, the sources disagree.
struct WaitStates {
  int required = 0;
  int certain = 0;
};

/// `pipe` and `passes` are those of the first instruction, if it is an MFMA.
WaitStates wait_states(Hazard hazard, Target target, MatrixPipe pipe = MatrixPipe::Xdl, int passes = 0);

/// What the second instruction does: "reads an MFMA's result".
std::string_view describe(Hazard hazard);

}  // namespace cdnasim
