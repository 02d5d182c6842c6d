#include "sim/tools/schedule/loop/loop_replay.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/engine/engine.h"
#include "sim/support/error.h"

namespace cdnasim::reorder {
namespace {

/// The first two fill the queues, and in the last one other waves may have ended.
constexpr int kReplayed = 7;
constexpr int kFirstSteady = 2;
constexpr int kLastSteady = kReplayed - 1;

constexpr double kLatencyStep = 1.3;
constexpr int kLatenciesTried = 14;

/// Where too few iterations were recorded, their repeats touch other lines.
constexpr std::uint64_t kLinesApart = 4099;

}  // namespace

class LoopReplay::Source : public WaveSource {
 public:
  Source(const LoopReplay& replay, const std::vector<Slot>& slots) : replay(replay) {
    const LoopBody& body = replay.body_;
    const Program& whole = body.program();
    code.target = whole.target;
    starts.resize(body.end() - body.first());
    for (int stretch = 0; const Slot& slot : slots) {
      for (; stretch <= slot.stretch; ++stretch)
        starts[body.stretches()[stretch].first - body.first()] = static_cast<InstructionIndex>(origins.size());
      const std::vector<std::string> texts = slot_text(whole, slot);
      for (const std::string& text : texts) {
        const bool own = &text == &texts.back() && slot.instruction != kNoInstruction;
        code.instructions.push_back(own ? whole.instructions[slot.instruction] : parse_instruction(text));
        origins.push_back(own ? slot.instruction : kNoInstruction);
      }
    }
    code.instructions.push_back(parse_instruction("s_endpgm"));
    origins.push_back(kNoInstruction);
    for (std::uint64_t address = whole.instructions[body.first()].address;
         Instruction& instruction : code.instructions) {
      instruction.address = std::exchange(address, address + instruction.size);
      if (instruction.branch_target == kNoInstruction) continue;
      instruction.branch_target =
          body.holds(instruction.branch_target) ? starts[instruction.branch_target - body.first()] : last();
    }
  }

  const Program& program() const override { return code; }
  Dispatch dispatch() const override {
    return {.workgroups = replay.workgroups_.size(),
            .resources = {.waves = static_cast<int>(replay.workgroups_.front().size())},
            .pinned = replay.placements_};
  }
  std::unique_ptr<WorkgroupStream> start(std::uint64_t workgroup, const Placement& placement) override;
  InstructionIndex last() const { return static_cast<InstructionIndex>(origins.size() - 1); }

  const LoopReplay& replay;
  Program code;
  std::vector<InstructionIndex> origins;  ///< In the whole program.
  std::vector<InstructionIndex> starts;   ///< Of each stretch, by its first instruction's place in the loop.
  Cycle steady_cycles = 0;
};

class LoopReplay::Stream : public WaveStream {
 public:
  Stream(Source& source, const Wave& wave) : source_(source), wave_(wave) {}

  InstructionIndex first() const override { return 0; }

  InstructionIndex step(Cycle now, Effects& effects) override {
    if (at_ == source_.last()) return kNoInstruction;
    const InstructionIndex origin = source_.origins[at_++];
    if (origin == kNoInstruction) return at_;
    const LoopBody& body = source_.replay.body_;
    const Iteration& iteration = wave_[done_ % wave_.size()];
    const TimingClass& timing = body.facts(origin).timing;
    if (body.facts(origin).is_memory()) repeat_access(iteration.events[origin - body.first()], timing, effects);
    if (timing.kind != TimingKind::Branch) return at_;

    const InstructionIndex next = iteration.branches[branch_++];
    effects.branch_taken = next != origin + 1;
    at_ = source_.starts[next - body.first()];
    if (branch_ < iteration.branches.size()) return at_;
    branch_ = 0;
    ++done_;
    source_.steady_cycles += done_ == kLastSteady ? now : done_ == kFirstSteady ? -now : 0;
    return at_ = done_ == kReplayed ? source_.last() : at_;
  }

 private:
  void repeat_access(const Event* event, const TimingClass& timing, Effects& effects) const {
    const Recording& recording = source_.replay.recording_;
    effects.footprint.count = 0;
    effects.addresses_unknown = event == nullptr || event->link == kNoLink;
    if (effects.addresses_unknown) return;
    if (timing.unit == Unit::Lds) {
      effects.lds = recording.lds_accesses[event->link];
      return;
    }
    const LineRange range = recording.footprints[event->link];
    const std::uint64_t shift = timing.unit == Unit::Vmem ? done_ / wave_.size() * kLinesApart : 0;
    for (const LineTouch touch : std::span(recording.lines).subspan(range.first, range.count))
      effects.footprint.lines[effects.footprint.count++] = touch.moved(shift);
  }

  Source& source_;
  const Wave& wave_;
  InstructionIndex at_ = 0;
  std::size_t branch_ = 0;
  std::size_t done_ = 0;
};

std::unique_ptr<WorkgroupStream> LoopReplay::Source::start(std::uint64_t workgroup, const Placement& /*placement*/) {
  struct Group : WorkgroupStream {
    WaveStream& wave(int index) override { return streams[index]; }
    std::vector<Stream> streams;
  };
  auto group = std::make_unique<Group>();
  for (const Wave& wave : replay.workgroups_[workgroup]) group->streams.emplace_back(*this, wave);
  return group;
}

LoopReplay::LoopReplay(const Job& job, const Result& result, const LoopBody& body)
    : body_(body), recording_(result.recording) {
  choose_waves();
  if (workgroups_.empty()) {
    throw InputError(body.program().file, 0,
                     "no wave of the first CU went round the loop twice, so no order can be timed");
  }
  choose_latency(job);
}

/// The events that a branch back to the loop's top leads to, and the one that enters it before those.
std::vector<std::size_t> LoopReplay::tops_of(const WaveTrace& wave) const {
  std::vector<std::size_t> tops;
  for (std::size_t event = 0; event < wave.events.size(); ++event) {
    const InstructionIndex instruction = wave.events[event].instruction;
    if (instruction != body_.first()) continue;
    const bool again = event > 0 && body_.holds(wave.events[event - 1].instruction);
    if (!again && tops.size() > 1) break;
    if (!again) tops.clear();
    tops.push_back(event);
  }
  return tops;
}

/// From the iteration with this number on.
LoopReplay::Wave LoopReplay::iterations_of(const WaveTrace& wave, std::size_t from) const {
  const std::vector<std::size_t> tops = tops_of(wave);
  Wave iterations;
  for (std::size_t top = from; top + 1 < tops.size() && iterations.size() < kReplayed; ++top) {
    Iteration& iteration =
        iterations.emplace_back(Iteration{std::vector<const Event*>(body_.end() - body_.first()), {}});
    bool branched = false;
    for (const Event& event : std::span(wave.events).subspan(tops[top], tops[top + 1] - tops[top] + 1)) {
      if (!body_.holds(event.instruction)) continue;
      if (branched) iteration.branches.push_back(event.instruction);
      branched = body_.facts(event.instruction).timing.kind == TimingKind::Branch;
      // A flat access that reached LDS has a link of the other kind.
      const Event*& known = iteration.events[event.instruction - body_.first()];
      if (known == nullptr && !body_.facts(event.instruction).timing.memory.flat) known = &event;
    }
  }
  return iterations;
}

/// The workgroups that share the CU while the first to run the loop is half way through it.
void LoopReplay::choose_waves() {
  const std::vector<WaveTrace>& waves = recording_.waves;
  const auto leader = std::ranges::find_if(waves, [&](const WaveTrace& wave) { return tops_of(wave).size() > 1; });
  if (leader == waves.end()) return;
  const std::vector<std::size_t> tops = tops_of(*leader);
  const std::size_t count = std::min<std::size_t>(kReplayed, tops.size() - 1);
  const std::size_t from = (tops.size() - 1 - count) / 2;
  const Cycle middle = leader->events[tops[from]].attempt;
  recorded_cycles_ = static_cast<double>(leader->events[tops.back()].attempt - leader->events[tops.front()].attempt) /
                     static_cast<double>(tops.size() - 1);

  std::map<std::uint64_t, std::vector<const WaveTrace*>> resident;
  for (const WaveTrace& wave : waves) {
    if (wave.begin <= middle && middle < wave.end && wave.xcd == leader->xcd && wave.cu == leader->cu)
      resident[wave.workgroup].push_back(&wave);
  }
  const Wave led = iterations_of(*leader, from);
  for (const auto& [number, members] : resident) {
    if (members.size() != resident.at(leader->workgroup).size()) continue;
    std::vector<Wave>& group = workgroups_.emplace_back();
    Placement& placement = placements_.emplace_back();
    for (const WaveTrace* member : members) {
      // A wave that runs another copy of the loop, or none, must still meet the others at their barriers.
      group.push_back(iterations_of(*member, from));
      if (group.back().size() != led.size()) group.back() = led;
      const double phase = static_cast<double>(workgroups_.size() - 1) / static_cast<double>(resident.size());
      placement.waves.push_back({member->simd, member->slot, static_cast<Cycle>(phase * recorded_cycles_)});
    }
  }
}

void LoopReplay::choose_latency(const Job& job) {
  const std::vector<Slot> own = LoopWriter(body_).own_slots();
  double latency = job.machine->memory.l2.latency;
  double least_error = HUGE_VAL;
  std::shared_ptr<const Machine> closest;
  for (int tried = 0; tried < kLatenciesTried; ++tried, latency *= kLatencyStep) {
    machine_ = with_settings(
                   job, {"device.xcds=1", "device.cus_per_xcd=4", "partition.compute=1", "l2.always_hits=true",
                         "l2.sets=1", "llc.sets=1", "instruction_cache.always_hits=true",
                         "scalar_cache.always_hits=true", "tlb.miss_ns=0", fmt::format("l2.latency={:.0f}", latency)})
                   .machine;
    const double error = cycles_of(own) - recorded_cycles_;
    if (std::abs(error) < least_error - 1) std::tie(least_error, closest) = std::pair(std::abs(error), machine_);
    if (error >= 0) break;
  }
  machine_ = closest;
}

double LoopReplay::cycles_of(const std::vector<Slot>& slots) const {
  Source source(*this, slots);
  run_engine(*machine_, source, {.threads = 1});
  return static_cast<double>(source.steady_cycles) / static_cast<double>(waves() * (kLastSteady - kFirstSteady));
}

}  // namespace cdnasim::reorder
