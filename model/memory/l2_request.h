// A request that leaves a CU, and its answer. An answer is delivered at a sync point, with a time that lies after it.
#pragma once

#include <vector>

#include "model/memory/physical_line.h"
#include "model/memory/requester.h"

namespace cdnasim {

/// What is asked for. By itself, a request that waits in a CU's queue or is not timed at all.
struct LineRequest {
  PhysicalLine line{};
  std::uint8_t halves : 2 = 0;  ///< As in LineTouch.
  MemoryOp op : 2;              ///< As CachePolicy::home.
  bool vector : 1 = true;       ///< From a vector L1, and not from a scalar or instruction cache.
  Fence fence : 2;
  CachePolicy policy{};
  Requester requester{};
};
using LineRequests = std::vector<LineRequest>;

struct Answer {
  Cycle done = 0;
  std::uint32_t ticket = 0;
  std::uint8_t halves = 0;
};

/// A cache's inbox.
using Answers = std::vector<Answer>;

struct L2Request : LineRequest {
  Cycle sent = 0;
  Answers* reply = nullptr;
  std::uint32_t ticket = 0;     ///< Tells the sender which request is answered.
  std::uint32_t set_index = 0;  ///< Set by the L2.
};

constexpr int count_halves(unsigned halves) { return static_cast<int>(halves - halves / 2); }

/// Those of one XCD since the last sync point.
using L2Requests = std::vector<L2Request>;

/// The cycles from `begin` up to `end` that XCDs run between two sync points.
struct Window {
  Cycle begin = 0;
  Cycle end = 0;
};

/// Fills `ordered` with pointers to what `for_each` visits, by the issue slot of `sent` and otherwise as visited.
template <class Message, class ForEach>
void order_by_time(Window window, const ForEach& for_each, std::vector<std::uint32_t>& starts,
                   std::vector<Message*>& ordered) {
  const auto slot_of = [&](const Message& message) {
    return static_cast<std::size_t>(message.sent - window.begin) / kIssueSlot;
  };
  starts.assign((window.end - window.begin) / kIssueSlot + 2, 0);
  for_each([&](Message& message) { ++starts[slot_of(message) + 1]; });
  for (std::size_t slot = 1; slot < starts.size(); ++slot) starts[slot] += starts[slot - 1];
  ordered.resize(starts.back());
  for_each([&](Message& message) { ordered[starts[slot_of(message)]++] = &message; });
}

}  // namespace cdnasim
