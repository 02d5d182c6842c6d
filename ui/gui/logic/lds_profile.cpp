#include "ui/gui/logic/lds_profile.h"

#include <algorithm>
#include <utility>

namespace cdnasim::gui {
namespace {

std::uint64_t key_of(const Event& event) { return std::uint64_t{event.instruction} << 32 | event.link; }

TimeRange span_of(const Recording& recording) {
  Cycle begin = kNever, end = 0;
  for (const WaveTrace& wave : recording.waves) {
    if (wave.events.empty()) continue;
    begin = std::min(begin, wave.begin);
    end = std::max(end, wave.events.back().end());
  }
  return {static_cast<double>(std::min(begin, end)), static_cast<double>(end + 1)};
}

BankDepths bank_depths(const LdsExplanation& explanation) {
  BankDepths depths{};
  for (const LaneGroupPasses& group : explanation.groups) {
    for (const BankTouch& touch : group.touches) {
      float& depth = depths[touch.bank % kMaxShownBanks];
      depth = std::max(depth, static_cast<float>(touch.pass + 1));
    }
  }
  return depths;
}

}  // namespace

LaneMask rivals_of(const LaneGroupPasses& group, const BankTouch& touch) {
  LaneMask rivals = 0;
  for (const BankTouch& other : group.touches) {
    if (other.bank == touch.bank && other.pass != touch.pass) rivals |= LaneMask{1} << other.lane;
  }
  return rivals;
}

void BankRow::show(const LdsExplanation& explanation) {
  banks = std::min(explanation.banks, kMaxShownBanks);
  depths = bank_depths(explanation);
  misaligned = explanation.misaligned != 0;
}

LdsProfile::LdsProfile(const Machine& machine, const Result& result, std::span<const TimingClass> timing)
    : span_(span_of(result.recording)) {
  add_recording(machine, result.recording, timing);
  add_rows(machine, result, timing);
}

int LdsProfile::lost_cycles(const Event& event) const {
  const auto found = accesses_.find(key_of(event));
  return found == accesses_.end() ? 0 : found->second.lost_cycles;
}

void LdsProfile::add_recording(const Machine& machine, const Recording& recording,
                               std::span<const TimingClass> timing) {
  const auto moment_of = [&](Cycle cycle) {
    return std::clamp(static_cast<int>(span_.fraction_of(static_cast<double>(cycle)) * kMoments), 0, kMoments - 1);
  };
  for (const WaveTrace& wave : recording.waves) {
    for (const Event& event : wave.events) {
      if (timing[event.instruction].unit != Unit::Lds || event.link >= recording.lds_accesses.size()) continue;
      const auto [entry, is_new] = accesses_.try_emplace(key_of(event));
      Access& access = entry->second;
      if (is_new) {
        const auto explanation =
            explain_lds(machine, timing[event.instruction].lds, recording.lds_accesses[event.link]);
        std::ranges::copy(bank_depths(explanation), access.depths.begin());
        access.lost_cycles = explanation.cost.lost_cycles();
        over_time_.resize(kMoments);
      }
      const Cycle done = leaves_banks(event);
      for (int moment = moment_of(done - std::max<int>(event.busy, 1)); moment <= moment_of(done - 1); ++moment) {
        if (std::exchange(access.last_moment, moment) == moment) continue;
        for (int bank = 0; bank < kMaxShownBanks; ++bank) {
          over_time_[moment][bank] = std::max<float>(over_time_[moment][bank], access.depths[bank]);
        }
      }
    }
  }
}

void LdsProfile::add_rows(const Machine& machine, const Result& result, std::span<const TimingClass> timing) {
  std::unordered_map<InstructionIndex, const LdsAccess*> worst;
  for (const WorstLdsAccess& entry : result.worst_lds) worst[entry.instruction] = &entry.access;

  for (InstructionIndex index = 0; index < result.instructions.size(); ++index) {
    const TimingClass& kind = timing[index];
    if (kind.unit != Unit::Lds || kind.lds.addresses == 0 || result.instructions[index].executions == 0) continue;
    BankRow& row = rows_.emplace_back(BankRow{.instruction = index});
    if (!worst.contains(index)) continue;
    row.show(explain_lds(machine, kind.lds, *worst[index]));
    banks_ = std::max(banks_, row.banks);
  }
}

}  // namespace cdnasim::gui
