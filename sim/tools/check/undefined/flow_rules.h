// How each ALU instruction passes an undefined value from its sources to its results.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "sim/analysis/hazards/instruction_facts.h"
#include "sim/exec/alu/dpp.h"

namespace cdnasim::check {

/// Registers by their bits in a RegisterSet, or a constant if there are none.
struct FlowOperand {
  int first = 0;
  int count = 0;
  std::int64_t constant = 0;
  bool lane_mask = false;            ///< A scalar pair with one bit for each lane.
  std::array<int, 2> picks{-1, -1};  ///< With op_sel: its dword for each of the result's, or kUnpicked.
};
inline constexpr int kUnpicked = -2;

struct FlowRule {
  enum class Kind : std::uint8_t {
    Opaque,     ///< Its results count as defined.
    Computes,   ///< Any undefined source spoils the result.
    Merges,     ///< Puts bit fields together, of which compilers leave the unused ones unset.
    Masks,      ///< One register can clear the other.
    Selects,    ///< By the last source, a lane mask or SCC.
    Logic,      ///< Scalar, and followed bit by bit, because it works on lane masks.
    ReadsLane,  ///< The lane that the second source names, or else the first active one.
    WritesLane,
    Swaps,
    Multiplies,  ///< Matrices.
    Branches,
  };
  struct Gate {
    enum class Op : std::uint8_t { And, Or, Xor } op = Op::Or;
    bool inverts_first = false, inverts_second = false, inverts_result = false;
  };

  Kind kind = Kind::Opaque;
  bool copies = false;  ///< It moves a value without computing on it.
  FlowOperand result;   ///< Not a lane mask that a vector instruction writes.
  std::vector<FlowOperand> sources;
  Gate gate;
  /// Of a vector instruction that works bit by bit: its result for each value of three sources, the first highest.
  std::optional<std::uint8_t> truth_table;
  std::optional<int> counts_from;  ///< The lane for bit 0, if each lane counts the first source's bits below its own.
  int shifts = 0;                  ///< 1 to the left, and -1 to the right, with zeros coming in.
  bool saves_exec = false;
  int swap_distance = 0;  ///< In lanes.
  std::shared_ptr<const alu::Dpp> dpp;
};

FlowOperand flow_operand(const Operand& operand);
FlowRule flow_rule(const InstructionFacts& facts);

}  // namespace cdnasim::check
