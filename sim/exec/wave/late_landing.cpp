#include "sim/exec/wave/late_landing.h"

#include "sim/exec/wave/access.h"
#include "sim/exec/wave/wave.h"

namespace cdnasim {
namespace {

void perform_in_lds(Access& access, Wave& wave) { perform(access, wave.workgroup->lds); }

}  // namespace

void LateLanding::begin(const TimingClass& timing, Wave& wave) {
  unit_ = timing.unit;
  flat_ = timing.unit == Unit::Vmem && timing.memory.flat;
  if (flat_ || unit_ == Unit::Smem) return;
  Queue& queue = unit_ == Unit::Lds ? lds_ : vector_memory_;
  land(queue, (unit_ == Unit::Lds ? kMaxLgkmcnt : kMaxVmcnt) - 1, wave);
  queue.emplace_back();
}

std::shared_ptr<Access> LateLanding::hold(const Access& access, bool in_lds) {
  const Held held{std::make_shared<Access>(access), in_lds};
  if (flat_ || unit_ == Unit::Smem) {
    (flat_ && !in_lds ? flat_memory_ : unordered_).push_back({held});
  } else {
    (unit_ == Unit::Lds ? lds_ : vector_memory_).back().push_back(held);
  }
  return held.access;
}

void LateLanding::wait(int vmcnt, int lgkmcnt, Wave& wave) {
  land(lds_, lgkmcnt, wave);
  if (lgkmcnt == 0) land(unordered_, 0, wave);
  land(vector_memory_, vmcnt, wave);
  if (vmcnt == 0) land(flat_memory_, 0, wave);
}

void LateLanding::land(Queue& queue, std::size_t left, Wave& wave) {
  for (; queue.size() > left; queue.pop_front()) {
    for (const Held& held : queue.front()) {
      if (held.in_lds) perform_in_lds(*held.access, wave);
      deliver(*held.access, wave);
    }
  }
}

void finish(Access& access, Wave& wave) {
  if (wave.late) {
    wave.late->hold(access, false);
  } else {
    deliver(access, wave);
  }
}

void access_lds(Access& access, Wave& wave) {
  if (wave.late) {
    wave.late->hold(access, true);
  } else {
    perform_in_lds(access, wave);
    deliver(access, wave);
  }
}

}  // namespace cdnasim
