// Exchanges between lanes through the LDS crossbar. An inactive lane gives zero.
#include <bit>

#include "sim/exec/memory/memory.h"
#include "sim/exec/wave/access.h"

namespace cdnasim {
namespace {

/// The lane that `lane` reads in ds_swizzle_b32 (CDNA4 ISA guide, 12.12).
std::uint32_t swizzled(std::uint32_t lane, std::uint32_t pattern) {
  const std::uint32_t mask = pattern & 31;
  const std::uint32_t half = lane & 32;
  if (pattern >= 0xE000) {
    std::uint32_t reversed = 0;
    for (int bit = 0; bit < 5; ++bit) reversed |= (lane >> bit & 1) << (4 - bit);
    return half | reversed >> std::popcount(mask) | (lane & mask);
  }
  if (pattern >= 0xC000) {
    const std::uint32_t step = pattern >> 5 & 31;
    const std::uint32_t rotated = (pattern & 0x400) != 0 ? lane - step : lane + step;
    return half | (lane & mask) | (rotated & ~mask & 31);
  }
  if (pattern >= 0x8000) return (lane & ~3U) | (pattern >> 2 * (lane & 3) & 3);
  return half | (((lane & mask) | (pattern >> 5 & 31)) ^ (pattern >> 10 & 31));
}

struct Exchange {
  Transfer transfer;
  bool computes;
  bool pushes;

  /// `partners` are four times the lanes that each lane reads from or, if it pushes, writes to.
  void run(const Lanes& partners, Wave& wave) const {
    if (!computes) return;
    const Lanes& source = wave.state.vector(transfer.sources[0]);
    Access access(transfer, wave.state.exec());
    Lanes& result = access.data[0];
    result.fill(0);
    for_each_lane(access.lanes, [&](int lane) {
      const int partner = static_cast<int>(partners[lane] / 4);
      if (pushes) {
        result[partner] = source[lane];
      } else if (has_lane(access.lanes, partner)) {
        result[lane] = source[partner];
      }
    });
    finish(access, wave);
  }
};

}  // namespace

bool is_lane_exchange(const Instruction& instruction) {
  const std::string& name = instruction.mnemonic;
  return name == "ds_swizzle_b32" || name == "ds_permute_b32" || name == "ds_bpermute_b32";
}

Operation bind_lds_permute(const Instruction& instruction, bool computes) {
  const std::string& name = instruction.mnemonic;
  if (!is_lane_exchange(instruction)) return {};
  Exchange exchange{.computes = computes, .pushes = name == "ds_permute_b32"};
  exchange.transfer.receive(instruction.operands.at(0));
  exchange.transfer.send(instruction.operands.back());
  const auto offset = static_cast<std::uint32_t>(instruction.modifier("offset"));

  if (name == "ds_swizzle_b32") {
    Lanes partners;
    for (int lane = 0; lane < kLanes; ++lane) partners[lane] = 4 * swizzled(lane, offset);
    return [exchange, partners](Wave& wave, Effects& effects) {
      effects.lds.addresses[0] = partners;
      effects.lds.active = wave.state.exec();
      exchange.run(partners, wave);
    };
  }
  return [exchange, offset, address = instruction.operands.at(1).index](Wave& wave, Effects& effects) {
    const Lanes& addresses = wave.state.vector(address);
    Lanes& partners = effects.lds.addresses[0];
    for (int lane = 0; lane < kLanes; ++lane) partners[lane] = (addresses[lane] + offset) & 4 * (kLanes - 1);
    effects.lds.active = wave.state.exec();
    effects.lds.limit = 4 * kLanes;
    exchange.run(partners, wave);
  };
}

}  // namespace cdnasim
