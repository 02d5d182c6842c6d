// The machine's issue rules, worked out once for each instruction so that the issue loop only compares numbers.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "model/memory/footprint.h"
#include "sim/isa/program.h"
#include "sim/isa/timing_class.h"
#include "sim/result/cause.h"

namespace cdnasim {

struct Machine;

/// A SIMD starts at most one instruction through each port in a slot.
enum class Port : std::uint8_t { Vector, Scalar, Lds, Vmem, Branch, None };
inline constexpr int kPorts = 6;

/// Instructions that hold back later ones of their wave.
enum class Producer : std::uint8_t { Valu, ValuWritingScalar, Salu, None };
inline constexpr int kProducers = 4;

/// Instructions that an MFMA of any wave on the SIMD holds back.
enum class Follower : std::uint8_t { Valu, PackedF32, Mfma, Memory, None };
inline constexpr int kFollowers = 5;

/// The issue loop is compiled once more for each of the commonest kinds of instruction, without the cases that it never
/// meets. Any and Shared stand for the others. From Lds on, the other SIMDs notice the instruction, so a SIMD may not
/// go on alone to it: Shared has scalar memory, barriers, priorities, and whatever may end the wave.
enum class Form : std::uint8_t { Any, Valu, Mfma, Salu, Wait, Lds, Vmem, Shared };

struct TimedOp {
  TimingClass timing;
  Form form = Form::Any;
  Port port = Port::None;
  Producer producer = Producer::None;
  Follower follower = Follower::None;

  /// A later wave's vector instruction shares this one's slot if its `joins` has a bit in common with `leaves`.
  std::uint8_t leaves = 0;
  std::uint8_t joins = 0;
  bool seen_outside = false;     ///< Scalar memory, stores, atomics and loads of data: the CU may not run ahead to it.
  bool spares_attempts = false;  ///< An MFMA that is first attempted when the matrix unit may be free.
  bool passed_over = false;      ///< See Dispatch.
  bool writes_exec = false;
  bool interlocked = false;  ///< Some of `after` is not 0.
  bool straddles = false;    ///< Lies across two fetch blocks.
  std::uint32_t block = 0;   ///< The fetch block in which it starts.

  // In cycles from its issue.
  std::uint16_t port_cycles = kIssueSlot;
  std::uint16_t hold = kIssueSlot;  ///< Until its wave's next attempt.
  std::uint16_t lead = 0;           ///< Of an MFMA: how much later it starts if it did not stall.
  std::uint16_t busy = 0;           ///< Of the vector ALU, the matrix unit or the scalar ALU.
  std::uint16_t to_end = 0;         ///< Its wave cannot end sooner.

  std::array<std::uint16_t, kProducers> after{};   ///< How long it waits for each kind of producer.
  std::array<std::uint16_t, kFollowers> blocks{};  ///< Of an MFMA: how long each kind of follower waits for it.
  float effort = 0;               ///< What an execution adds to Wave::effort. The engine itself never sets or uses it.
  std::uint32_t line_number = 0;  ///< Of `code_line`, among those that the program has.
  Line code_line{};

  // Of the AluRun from here.
  std::uint16_t run_length = 0;
  Cycle run_cycles = kNever;  ///< Its last instruction cannot issue sooner after its first. kNever if there is none.

  Cause hold_cause() const {
    return timing.kind == TimingKind::Nop || timing.kind == TimingKind::Sleep ? Cause::Nop : Cause::Issue;
  }
};

std::vector<TimedOp> apply_issue_rules(const Machine& machine, const Program& program);

/// Sets each op's to_end.
void find_times_to_end(const Program& program, std::vector<TimedOp>& ops);

}  // namespace cdnasim
