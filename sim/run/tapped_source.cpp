#include "sim/run/tapped_source.h"

#include <utility>

namespace cdnasim {
namespace {

struct Tapping {
  Tap tap;

  /// For each instruction, the one that a step from it carries out, if that is wanted; otherwise kNoInstruction.
  std::vector<InstructionIndex> reported;
};

class TappedWave : public WaveStream {
 public:
  TappedWave(WaveStream& wave, const Tapping& tapping, int xcd)
      : wave_(wave), tapping_(tapping), xcd_(xcd), next_(wave.first()) {}

  InstructionIndex first() const override { return wave_.first(); }
  std::uint64_t state_hash() const override { return wave_.state_hash(); }
  int active_lanes() const override { return wave_.active_lanes(); }
  void prefetch() override { wave_.prefetch(); }

  InstructionIndex step(Cycle now, Effects& effects) override {
    const InstructionIndex done = tapping_.reported[next_];
    next_ = wave_.step(now, effects);
    if (done != kNoInstruction) tapping_.tap(xcd_, done, effects);
    return next_;
  }

 private:
  WaveStream& wave_;
  const Tapping& tapping_;
  int xcd_;
  InstructionIndex next_;
};

class TappedWorkgroup : public WorkgroupStream {
 public:
  TappedWorkgroup(std::unique_ptr<WorkgroupStream> workgroup, int waves, const Tapping& tapping, int xcd)
      : workgroup_(std::move(workgroup)) {
    waves_.reserve(waves);
    for (int index = 0; index < waves; ++index) waves_.emplace_back(workgroup_->wave(index), tapping, xcd);
  }

  WaveStream& wave(int index) override { return waves_[index]; }

 private:
  std::unique_ptr<WorkgroupStream> workgroup_;
  std::vector<TappedWave> waves_;
};

class TappedSource : public WaveSource {
 public:
  TappedSource(WaveSource& source, const std::vector<bool>& wanted, Tap tap, int extra_lds)
      : source_(source),
        tapping_{std::move(tap), std::vector(wanted.size() + 1, kNoInstruction)},
        dispatch_(source.dispatch()) {
    dispatch_.resources.lds_bytes += extra_lds;
    for (auto index = static_cast<InstructionIndex>(wanted.size()); index-- > 0;) {
      if (!dispatch_.passed_over.empty() && dispatch_.passed_over[index]) {
        tapping_.reported[index] = tapping_.reported[index + 1];
      } else if (wanted[index]) {
        tapping_.reported[index] = index;
      }
    }
  }

  const Program& program() const override { return source_.program(); }
  Dispatch dispatch() const override { return dispatch_; }
  void synchronize() override { source_.synchronize(); }

  std::unique_ptr<WorkgroupStream> start(std::uint64_t workgroup, const Placement& placement) override {
    return std::make_unique<TappedWorkgroup>(source_.start(workgroup, placement), dispatch_.resources.waves, tapping_,
                                             placement.xcd);
  }

 private:
  WaveSource& source_;
  Tapping tapping_;
  Dispatch dispatch_;
};

}  // namespace

std::unique_ptr<WaveSource> tapped(WaveSource& source, const std::vector<bool>& wanted, Tap tap, int extra_lds) {
  return std::make_unique<TappedSource>(source, wanted, std::move(tap), extra_lds);
}

}  // namespace cdnasim
