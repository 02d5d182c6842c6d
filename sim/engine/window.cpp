// What a CU does between two windows.
#include <algorithm>
#include <bit>

#include "sim/engine/compute_unit.h"

namespace cdnasim {

void ComputeUnit::prefetch_self() const {
  prefetch_range(this, reinterpret_cast<const char*>(&simds_) - reinterpret_cast<const char*>(this));
  for (const Simd& simd : simds_) prefetch_range(&simd, Simd::kHotBytes);
  memory_.prefetch_self();
}

void ComputeUnit::take_answers() {
  memory_.take_answers();
  answered_ = memory_.take_reported() & parked_for_answer_;
  std::size_t count = 0;
  const auto add = [&](const Wave* wave, bool due) {
    due_[count % due_.size()] = wave;
    count += due ? 1 : 0;
  };
  for (std::uint64_t waves = answered_; waves != 0; waves &= waves - 1) add(numbered_[std::countr_zero(waves)], true);
  if (has_attempts() || answered_ != 0 || parked_for_room_ != 0) {
    for (const Simd& simd : simds_) {
      const Cycle end = simd.waves.size() > 2 ? context_->window.end : kNever + 1;
      for (const WaveList::Entry& entry : simd.waves) add(entry.wave, entry.attempt.cycle() < end);
    }
    lds_.prefetch();
  }
  due_count_ = std::min(count, due_.size());
  for (const Wave* wave : std::span(due_).first(due_count_)) prefetch_range(wave, Wave::kHotBytes);
}

void ComputeUnit::wake_answered() {
  for (const Wave* wave : std::span(due_).first(due_count_)) {
    prefetch_range(wave->stream, WaveStream::kHotBytes);
    wave->lgkmcnt.prefetch();
    wave->vmcnt.prefetch();
  }
  unpark(answered_, context_->window.begin);
}

void ComputeUnit::prefetch_streams() const {
  for (const Wave* wave : std::span(due_).first(due_count_)) {
    if (!wave->draining) wave->stream->prefetch();
  }
}

void ComputeUnit::open_window() {
  const Window window = context_->window;
  memory_.open(window);
  if (memory_.accepts_at() != kNever) unpark(parked_for_room_, window.begin);
  unpark(memory_.take_reported() & parked_for_answer_, window.begin);
}

void ComputeUnit::settle() { unpark(parked(), context_->window.end); }

/// No resident wave can leave its slot sooner. With many waves that is not worth finding out.
Cycle ComputeUnit::earliest_end() const {
  constexpr std::size_t kFewWaves = 2;
  if (longest_alone_ == 0) return 0;
  Cycle earliest = kNever;
  for (const Simd& simd : simds_) {
    if (simd.waves.size() > kFewWaves) return 0;
    for (const WaveList::Entry& entry : simd.waves) {
      const Wave& wave = *entry.wave;
      const Cycle from = wave.ready != kNever ? wave.ready : std::min(next_attempt_, context_->window.end);
      earliest = std::min(earliest, from + (wave.draining ? 0 : ops_[wave.next].to_end));
    }
  }
  return earliest;
}

}  // namespace cdnasim
