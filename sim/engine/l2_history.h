// Looks into the L2s at even intervals, which double as the launch goes on.
#pragma once

#include <memory>
#include <vector>

#include "sim/engine/xcd.h"

namespace cdnasim {

class L2History {
 public:
  using Xcds = std::vector<std::unique_ptr<Xcd>>;

  explicit L2History(const std::vector<BufferRange>& buffers);

  /// Call before each window. The L2s have been as they are since the last one ended.
  void catch_up(Cycle now, const Xcds& xcds);

  /// Call after untimed work, of which only the end can be seen.
  void pass_over(Cycle now);

  /// With a last one at `end`. Their buffers are numbered as in the Dispatch.
  std::vector<L2Sample> samples(Cycle end, const Xcds& xcds) const;

 private:
  struct Range {
    std::uint32_t first, lines;
    int buffer;
  };

  std::vector<L2State> states_of(const Xcds& xcds) const;

  std::vector<Range> ranges_;  ///< In physical lines, by their first.
  std::vector<L2Sample> samples_;
  Cycle interval_ = 256, next_ = 0;
};

}  // namespace cdnasim
