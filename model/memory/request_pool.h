#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <queue>
#include <utility>
#include <vector>

#include "model/machine/basics.h"

namespace cdnasim {

/// A limited number of requests in flight, each of which frees its slot when it is answered, in any order.
class RequestPool {
 public:
  static constexpr std::size_t kCalendarBytes = 1024;

  explicit RequestPool(int slots) : free_(slots) {}

  /// When the next slot is free, or kNever if not before `limit`.
  Cycle next_vacancy(Cycle limit) {
    while (free_ <= 0) [[unlikely]] {
      if (next_step_ * kStep >= limit) return kNever;
      advance();
    }
    return freed_at_;
  }

  /// May take more than are free; the next request then waits for longer.
  void take(int slots = 1) { free_ -= slots; }

  /// Call before giving back slots that were taken before `now`.
  void catch_up(Cycle now) {
    next_step_ = std::max(next_step_, (now / kStep) - kSteps);
    const Cycle end = (now - 1) / kStep;
    if (next_step_ >= end) return;
    int freed = 0;
    for (Cycle step = next_step_; step < end - 1; ++step) freed += std::exchange(answers_[step & (kSteps - 1)], 0);
    free_ += freed;
    next_step_ = end - 1;
    advance();
  }

  void give_back(Cycle when, int slots = 1) {
    const auto step = static_cast<Cycle>(static_cast<std::uint64_t>(when + kStep / 2) / kStep);
    if (step < next_step_ + kSteps) [[likely]] {
      answers_[std::max(step, next_step_) & (kSteps - 1)] += slots;
    } else {
      give_back_late(step, slots);
    }
  }

  void prefetch() const {
    for (const Cycle ahead : {0, 32, 64, 96}) __builtin_prefetch(&answers_[(next_step_ + ahead) % kSteps]);
  }

 private:
  static constexpr Cycle kStep = 16;
  static constexpr Cycle kSteps = kCalendarBytes / sizeof(std::uint16_t);

  void advance() {
    free_ += std::exchange(answers_[next_step_ & (kSteps - 1)], 0);
    if (!late_.empty()) [[unlikely]]
      take_late();
    freed_at_ = next_step_++ * kStep;
  }

  [[gnu::noinline]] void give_back_late(Cycle step, int slots) {
    while (slots-- > 0) late_.push(step);
  }

  [[gnu::noinline]] void take_late() {
    for (; !late_.empty() && late_.top() <= next_step_; late_.pop()) ++free_;
  }

  int free_;
  Cycle freed_at_ = 0;
  Cycle next_step_ = 0;
  std::priority_queue<Cycle, std::vector<Cycle>, std::greater<>> late_;  ///< Steps beyond the calendar.
  std::array<std::uint16_t, kSteps> answers_{};                          ///< A calendar, from `next_step_` on.
};

}  // namespace cdnasim
