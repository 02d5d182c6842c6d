// What happens to an access once its addresses are known, in each of the three address spaces.
#pragma once

#include "sim/exec/memory/memory_port.h"
#include "sim/exec/wave/access.h"
#include "sim/exec/wave/wave.h"

namespace cdnasim {

/// The register number of an operand that is left out.
inline constexpr int kAbsent = -1;

/// `footprint` holds the access's lines. A store or an atomic has captured its data, if `use` moves any.
void reach_global(Access& access, Extent extent, const Footprint& footprint, DataUse use, Wave& wave);

/// Does all that an access without data has to, with lane 0 at `address` and the others as `offsets` are from theirs.
/// False, having done nothing, if its lanes have to be looked at one by one.
bool reach_by_pattern(const Transfer& transfer, const Patterned& offsets, std::uint64_t address, Wave& wave,
                      Footprint& footprint);

/// The addresses are offsets in each lane's private memory. Adds the lines that they stand for to `footprint`.
void reach_scratch(Access& access, Footprint& footprint, DataUse use, Wave& wave);

void reach_lds(Access& access, DataUse use, Wave& wave);

/// Whether reach_lds has anything to do for this instruction.
inline bool matters_to_lds(const Transfer& transfer, DataUse use, const Wave& wave) {
  return moves_data(use) || (transfer.op != MemoryOp::Load && wave.workgroup->lds.tracks_poison());
}

/// For a load into LDS: finds its destination from M0 and `offset`, and reports it in `effects`.
CDNASIM_DECLARED_VECTORIZED void aim_at_lds(Access& access, std::uint32_t offset, DataUse use, Wave& wave,
                                            LdsAccess& effects);

/// Sets each address to `base` plus an offset. Returns the lowest and the highest offset.
CDNASIM_DECLARED_VECTORIZED Extent add_offsets(std::uint64_t base, const Lanes& offsets, std::uint32_t addend,
                                               LaneAddresses& addresses);

/// A scalar register or a constant that is part of an address.
class ScalarOffset {
 public:
  explicit ScalarOffset(const Operand& operand)
      : index_(operand.kind == Operand::Kind::Scalar ? operand.index : -1),
        constant_(static_cast<std::uint32_t>(operand.integer)) {}

  std::uint32_t operator()(const WaveState& state) const { return index_ < 0 ? constant_ : state.scalars[index_]; }

 private:
  int index_;
  std::uint32_t constant_;
};

}  // namespace cdnasim
