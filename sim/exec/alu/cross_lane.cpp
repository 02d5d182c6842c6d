// Vector instructions that move dwords between lanes or swap registers.
#include "sim/exec/alu/families.h"
#include "sim/exec/alu/operands.h"
#include "sim/exec/registers/lanes.h"

namespace cdnasim::alu {
namespace {

using enum Operand::Kind;

Computation read_lane(const Instruction& instruction) {
  return [destination = register_at(instruction, 0, Scalar), source = register_at(instruction, 1, Vector),
          lane = uniform_at(instruction, 2, type_of<U32>())](WaveState& wave) {
    wave.scalars[destination] = (*source_registers(wave, source, 1, Slot::Source0))[lane.read(wave) % kLanes];
  };
}

Computation read_first_lane(const Instruction& instruction) {
  return [destination = register_at(instruction, 0, Scalar),
          source = register_at(instruction, 1, Vector)](WaveState& wave) {
    const int lane = std::countr_zero(wave.exec()) % kLanes;  // Lane 0 if none is active.
    wave.scalars[destination] = (*source_registers(wave, source, 1, Slot::Source0))[lane];
  };
}

Computation write_lane(const Instruction& instruction) {
  return [destination = register_at(instruction, 0, Vector), value = uniform_at(instruction, 1, type_of<U32>()),
          lane = uniform_at(instruction, 2, type_of<U32>())](WaveState& wave) {
    Lanes* lanes = indexed_registers(wave, destination, 1, Slot::Destination);
    if (lanes != nullptr) (*lanes)[lane.read(wave) % kLanes] = value.read(wave);
  };
}

/// Swaps lane `n + kDistance` of the first register with lane `n` of the second, for each `n` without that bit.
/// An inactive lane is read only with `fi`; otherwise it gives zero with `bound_ctrl` and nothing without.
template <int kDistance>
Computation swap_lanes(const Instruction& instruction) {
  return [first_index = register_at(instruction, 0, Vector), second_index = register_at(instruction, 1, Vector),
          fetches_inactive = instruction.modifier("fi") != 0, zeroes = instruction.has("bound_ctrl")](WaveState& wave) {
    Lanes* first = indexed_registers(wave, first_index, 1, Slot::Destination);
    Lanes* second = indexed_registers(wave, second_index, 1, Slot::Source0);
    if (first == nullptr || second == nullptr) return;
    const LaneMask active = wave.exec();
    const auto deliver = [&](U32 value, int from, Lanes& lanes, int to) {
      const bool readable = fetches_inactive || has_lane(active, from);
      if (has_lane(active, to) && (readable || zeroes)) lanes[to] = readable ? value : 0;
    };
    for (int low = 0; low < kLanes; ++low) {
      if ((low & kDistance) != 0) continue;
      const int high = low + kDistance;
      const U32 leaving_first = (*first)[high];
      deliver((*second)[low], low, *first, high);
      deliver(leaving_first, high, *second, low);
    }
  };
}

constexpr Binder kBinders[] = {
    {"v_readlane_b32", read_lane}, {"v_readfirstlane_b32", read_first_lane},  {"v_writelane_b32", write_lane},
    {"v_swap_b32", swap_lanes<0>}, {"v_permlane16_swap_b32", swap_lanes<16>}, {"v_permlane32_swap_b32", swap_lanes<32>},
};

}  // namespace

Computation bind_cross_lane(const Instruction& instruction) { return bind_by_mnemonic(kBinders, instruction); }

}  // namespace cdnasim::alu
