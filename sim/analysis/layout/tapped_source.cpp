#include "sim/analysis/layout/tapped_source.h"

#include <utility>

namespace cdnasim {
namespace {

class TappedWave : public WaveStream {
 public:
  TappedWave(WaveStream& wave, const Tap& tap) : wave_(wave), tap_(tap), next_(wave.first()) {}

  InstructionIndex first() const override { return wave_.first(); }
  std::uint64_t state_hash() const override { return wave_.state_hash(); }

  InstructionIndex step(Cycle now, Effects& effects) override {
    const InstructionIndex done = std::exchange(next_, wave_.step(now, effects));
    tap_(done, effects);
    return next_;
  }

 private:
  WaveStream& wave_;
  const Tap& tap_;
  InstructionIndex next_;
};

class TappedWorkgroup : public WorkgroupStream {
 public:
  TappedWorkgroup(std::unique_ptr<WorkgroupStream> workgroup, int waves, const Tap& tap)
      : workgroup_(std::move(workgroup)) {
    waves_.reserve(waves);
    for (int index = 0; index < waves; ++index) waves_.emplace_back(workgroup_->wave(index), tap);
  }

  WaveStream& wave(int index) override { return waves_[index]; }

 private:
  std::unique_ptr<WorkgroupStream> workgroup_;
  std::vector<TappedWave> waves_;
};

class TappedSource : public WaveSource {
 public:
  TappedSource(WaveSource& source, Tap tap, int extra_lds)
      : source_(source), tap_(std::move(tap)), dispatch_(source.dispatch()) {
    dispatch_.resources.lds_bytes += extra_lds;
  }

  const Program& program() const override { return source_.program(); }
  Dispatch dispatch() const override { return dispatch_; }
  void meet() override { source_.meet(); }

  std::unique_ptr<WorkgroupStream> start(std::uint64_t workgroup, const Placement& placement) override {
    return std::make_unique<TappedWorkgroup>(source_.start(workgroup, placement), dispatch_.resources.waves, tap_);
  }

 private:
  WaveSource& source_;
  Tap tap_;
  Dispatch dispatch_;
};

}  // namespace

std::unique_ptr<WaveSource> tapped(WaveSource& source, Tap tap, int extra_lds) {
  return std::make_unique<TappedSource>(source, std::move(tap), extra_lds);
}

}  // namespace cdnasim
