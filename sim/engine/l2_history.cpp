#include "sim/engine/l2_history.h"

#include <algorithm>

namespace cdnasim {
namespace {

constexpr Cycle kMostSamples = 96;

/// Scratch memory has a vast range, which would cover the physical lines of others.
constexpr std::uint64_t kMostLinesOfScratch = 1 << 23;

}  // namespace

L2History::L2History(const std::vector<BufferRange>& buffers) {
  for (int number = 0; const BufferRange& buffer : buffers) {
    const auto lines = divide_up<std::uint64_t>(buffer.bytes, kLineBytes);
    ranges_.push_back({static_cast<std::uint32_t>(physical(LineTouch::whole(buffer.first).line())),
                       static_cast<std::uint32_t>(buffer.sized ? lines : kMostLinesOfScratch), number});
    ++number;
  }
  std::ranges::sort(ranges_, {}, &Range::first);
}

std::vector<L2State> L2History::states_of(const Xcds& xcds) const {
  std::vector<L2State> states;
  for (const auto& xcd : xcds) {
    std::vector<std::int64_t> lines(ranges_.size() + 1);
    xcd->l2().tags().for_each_line([&](PhysicalLine line) {
      const auto number = static_cast<std::uint32_t>(line);
      const auto next = std::ranges::upper_bound(ranges_, number, {}, &Range::first);
      ++lines[next != ranges_.begin() && number - next[-1].first < next[-1].lines ? next[-1].buffer + 1 : 0];
    });
    L2State& state = states.emplace_back(L2State{.channels = xcd->l2().stats().channels});
    for (int index = 0; index < std::ssize(lines); ++index) {
      if (lines[index] > 0) state.lines[index - 1] = lines[index];
    }
  }
  return states;
}

void L2History::catch_up(Cycle now, const Xcds& xcds) {
  if (now < next_) return;
  while (now >= kMostSamples * interval_) {
    interval_ *= 2;
    // A sample after untimed work has no neighbour to stand for it.
    Cycle kept = -interval_;
    std::erase_if(samples_, [&](const L2Sample& sample) {
      if (sample.cycle - kept < interval_) return true;
      kept = sample.cycle;
      return false;
    });
    next_ = round_up(next_, interval_);
  }
  if (now < next_) return;
  for (const std::vector<L2State> states = states_of(xcds); next_ <= now; next_ += interval_)
    samples_.push_back({next_, states});
}

void L2History::pass_over(Cycle now) { next_ = std::max(next_, round_up(now, interval_)); }

std::vector<L2Sample> L2History::samples(Cycle end, const Xcds& xcds) const {
  std::vector<L2Sample> all = samples_;
  std::erase_if(all, [&](const L2Sample& sample) { return sample.cycle >= end; });
  all.push_back({end, states_of(xcds)});
  return all;
}

}  // namespace cdnasim
