#include "sim/tools/layout/remap.h"

#include <algorithm>

#include "sim/run/tapped_source.h"
#include "sim/tools/layout/lds_collector.h"

namespace cdnasim {

LdsRemap remap_of(const LayoutAdvice& advice, std::vector<LayoutProposal> proposals) {
  for (const ByteRange array : advice.arrays) {
    const auto covers = [&](const LayoutProposal& proposal) { return proposal.range.holds(array.begin); };
    if (std::ranges::none_of(proposals, covers)) proposals.push_back({.range = array});
  }
  std::ranges::sort(proposals, {}, &LayoutProposal::range);
  LdsRemap remap;
  for (LayoutProposal& move : proposals) {
    remap.extra_bytes = round_up<int>(remap.extra_bytes, kArrayAlignment);
    move.new_begin = move.range.begin + remap.extra_bytes;
    remap.extra_bytes += static_cast<int>(move.map.size_after(move.range.size()) - move.range.size());
    if (!move.map.is_identity() || move.new_begin != move.range.begin) remap.moves.push_back(std::move(move));
  }
  return remap;
}

Job with_layout(Job job, const LdsRemap& remap) {
  std::vector<TimingClass> timing;
  std::vector<bool> moves;
  for (const Instruction& instruction : job.program->instructions) {
    const TimingClass& kind = timing.emplace_back(timing_class(instruction, job.program->target));
    moves.push_back(has_lds_lanes(instruction, kind) && addresses_memory(instruction.mnemonic, kind.lds));
  }
  const Tap tap = [timing, remap](int /*xcd*/, InstructionIndex index, Effects& effects) {
    if (!reaches_banks(timing[index], effects)) return;
    effects.lds = access_in_range(effects, timing[index].lds);
    effects.shifted_lds.pattern = nullptr;
    for (Lanes& addresses : std::span(effects.lds.addresses).first(timing[index].lds.addresses)) {
      for (std::uint32_t& address : addresses) {
        const auto move = std::ranges::find_if(remap.moves, [&](const auto& one) { return one.range.holds(address); });
        if (move != remap.moves.end()) address = (*move)(address);
      }
    }
  };
  job.rearrange = [moves, tap, extra = remap.extra_bytes](WaveSource& source) {
    return tapped(source, moves, tap, extra);
  };
  return job;
}

}  // namespace cdnasim
