// What a CU does between two windows.
#include <algorithm>
#include <bit>

#include "sim/engine/compute_unit.h"

namespace cdnasim {

void ComputeUnit::prefetch_self() const {
  prefetch_range(this, reinterpret_cast<const char*>(&simds_) - reinterpret_cast<const char*>(this));
  memory_.prefetch_self();
}

void ComputeUnit::prefetch_parts() const {
  memory_.prefetch_queued();
  if (!has_attempts() && parked() == 0) return;
  for (const Simd& simd : simds_) prefetch_range(&simd, Simd::kHotBytes);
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
      const Cycle end = simd.waves.size() > kFewWaves ? context_->window.end : kNever + 1;
      for (const WaveList::Entry& entry : simd.waves) add(entry.wave, entry.attempt.cycle() < end);
    }
  }
  due_count_ = std::min(count, due_.size());
  for (const Wave* wave : std::span(due_).first(due_count_)) prefetch_range(wave, Wave::kHotBytes);
}

void ComputeUnit::prefetch_counters() const {
  if (due_count_ == 0 && parked_for_room_ == 0) return;
  memory_.prefetch_for_sending();
  lds_.prefetch();
  __builtin_prefetch(settled_code_.data());
  for (const Wave* wave : std::span(due_).first(due_count_)) {
    wave->lgkmcnt.prefetch();
    wave->vmcnt.prefetch();
    if (wave->ready != kNever || simds_[wave->simd].waves.size() <= kFewWaves)
      prefetch_range(wave->stream, WaveStream::kHotBytes);
  }
}

void ComputeUnit::wake_answered() {
  wait_again(answered_);
  for (const Wave* wave : std::span(due_).first(due_count_)) {
    const bool few = simds_[wave->simd].waves.size() <= kFewWaves;
    if (!wave->draining && (few || wave->ready < context_->window.end)) wave->stream->prefetch();
  }
}

void ComputeUnit::open_window() {
  const Window window = context_->window;
  memory_.open(window);
  if (const Cycle room = memory_.accepts_at(); room != kNever) unpark(parked_for_room_, std::max(room, window.begin));
  wait_again(memory_.take_reported() & parked_for_answer_);
}

void ComputeUnit::settle() { unpark(parked(), context_->window.end); }

}  // namespace cdnasim
