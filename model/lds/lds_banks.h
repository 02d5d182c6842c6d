// The conflict rule: in each lane group, the bank with the most distinct dwords sets the number of passes.
#pragma once

#include <vector>

#include "model/lds/lds_access.h"

namespace cdnasim {

struct Machine;

struct LdsCost {
  int bank_cycles = 0;       ///< SQ_LDS_IDX_ACTIVE: every pass of every group.
  int conflict_cycles = 0;   ///< SQ_LDS_BANK_CONFLICT: the passes after each group's first.
  int address_cycles = 0;    ///< SQ_LDS_ADDR_CONFLICT: extra passes of atomics on one address.
  int unaligned_cycles = 0;  ///< SQ_LDS_UNALIGNED_STALL.

  int cycles() const { return bank_cycles + unaligned_cycles; }
  int lost_cycles() const { return conflict_cycles + address_cycles + unaligned_cycles; }
};

LdsCost lds_cost(const Machine& machine, const LdsOpcode& opcode, const LdsAccess& access);

/// One dword that one lane touches.
struct BankTouch {
  int lane = 0;
  std::uint32_t address = 0;  ///< Of the dword, in bytes.
  int bank = 0;
  int pass = 0;  ///< From 0, within the group.
};

struct LaneGroupPasses {
  LaneMask lanes = 0;  ///< The hardware's group, active or not.
  int address = 0;     ///< Which address of a read2 or write2.
  int passes = 1;
  int worst_bank = 0;
  LaneMask colliding = 0;  ///< The lanes that touch `worst_bank`, if there is more than one pass.
  std::vector<BankTouch> touches;
};

/// The same rule as lds_cost, lane by lane.
struct LdsExplanation {
  LdsCost cost;
  int banks = 0;
  bool groups_measured = false;
  LaneMask misaligned = 0;
  LaneMask out_of_range = 0;
  std::vector<LaneGroupPasses> groups;
};

LdsExplanation explain_lds(const Machine& machine, const LdsOpcode& opcode, const LdsAccess& access);

}  // namespace cdnasim
