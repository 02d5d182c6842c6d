#include "sim/tools/replay/recorded_waves.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "sim/result/branches.h"
#include "sim/support/hash.h"

namespace cdnasim {

class RecordedWaves::Wave : public WaveStream {
 public:
  Wave(const RecordedWaves& source, std::size_t number)
      : source_(source), trace_(source.recorded_.recording.waves[number]), number_(number) {}

  InstructionIndex first() const override { return trace_.events.front().instruction; }

  InstructionIndex step(Cycle /*now*/, Effects& effects) override {
    const Event& event = trace_.events[position_];
    switch (source_.classes_[event.instruction].unit) {
      case Unit::Branch: effects.branch_taken = takes_branch(source_.program(), trace_, position_); break;
      case Unit::Lds: give_lds_addresses(event, effects); break;
      case Unit::Smem:
      case Unit::Vmem: give_memory_access(event, effects); break;
      default: break;
    }
    return ++position_ < trace_.events.size() ? trace_.events[position_].instruction : kNoInstruction;
  }

 private:
  void give_lds_addresses(const Event& event, Effects& effects) const {
    effects.addresses_unknown = event.link == kNoLink;
    if (!effects.addresses_unknown) effects.lds = source_.recorded_.recording.lds_accesses[event.link];
  }

  void give_memory_access(const Event& event, Effects& effects) const {
    if (const auto* latencies = std::get_if<Latencies>(&source_.memory_)) {
      const AccessTimes& times = (*latencies)[number_][position_];
      effects.latency = times.latency;
      effects.answered = times.answered;
      effects.address_delay = times.address_delay;
    } else {
      effects.assumed_home =
          std::get<DeviceLoad>(source_.memory_)
              .home_of(source_.classes_[event.instruction].memory, random_share({number_, position_}));
    }
    effects.addresses_unknown = event.link == kNoLink;
    if (effects.addresses_unknown) return;
    const Recording& recording = source_.recorded_.recording;
    const LineRange range = recording.footprints[event.link];
    effects.footprint.count = static_cast<int>(range.count);
    std::copy_n(recording.lines.begin() + range.first, range.count, effects.footprint.lines.begin());
  }

  const RecordedWaves& source_;
  const WaveTrace& trace_;
  std::size_t number_;
  std::size_t position_ = 0;
};

class RecordedWaves::Workgroup : public WorkgroupStream {
 public:
  Workgroup(const RecordedWaves& source, const std::vector<std::size_t>& positions) {
    for (const std::size_t position : positions) waves_.emplace_back(source, position);
  }

  WaveStream& wave(int index) override { return waves_[index]; }

 private:
  std::vector<Wave> waves_;
};

std::vector<std::vector<std::size_t>> workgroups_of(const Recording& recording) {
  std::vector<std::vector<std::size_t>> workgroups;
  std::map<std::tuple<int, int, std::uint64_t>, std::size_t> numbers;
  for (std::size_t position = 0; const WaveTrace& wave : recording.waves) {
    const auto [entry, added] = numbers.emplace(std::tuple(wave.xcd, wave.cu, wave.workgroup), workgroups.size());
    if (added) workgroups.emplace_back();
    workgroups[entry->second].push_back(position++);
  }
  for (auto& members : workgroups) {
    std::ranges::sort(members, {}, [&](std::size_t position) { return recording.waves[position].wave; });
  }
  return workgroups;
}

RecordedWaves::RecordedWaves(const Result& recorded, const ReplayMemory& memory)
    : recorded_(recorded), memory_(memory), workgroups_(workgroups_of(recorded.recording)) {
  for (const Instruction& instruction : recorded.program->instructions) {
    classes_.push_back(timing_class(instruction, recorded.program->target));
  }
}

Dispatch RecordedWaves::dispatch() const {
  Dispatch dispatch{.workgroups = workgroups_.size(), .resources = recorded_.resources};
  std::set<std::tuple<int, int, int, int>> used_slots;
  for (const auto& members : workgroups_) {
    const WaveTrace& first = recorded_.recording.waves[members.front()];
    Placement& placement = dispatch.pinned.emplace_back(Placement{.xcd = first.xcd, .cu = first.cu});
    for (const std::size_t position : members) {
      const WaveTrace& wave = recorded_.recording.waves[position];
      const bool first_in_slot = used_slots.emplace(wave.xcd, wave.cu, wave.simd, wave.slot).second;
      placement.waves.push_back({.simd = wave.simd, .slot = wave.slot, .not_before = first_in_slot ? wave.begin : 0});
    }
  }
  return dispatch;
}

std::unique_ptr<WorkgroupStream> RecordedWaves::start(std::uint64_t workgroup, const Placement& /*placement*/) {
  return std::make_unique<Workgroup>(*this, workgroups_[workgroup]);
}

}  // namespace cdnasim
