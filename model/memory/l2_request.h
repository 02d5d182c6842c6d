// A request that leaves a CU. It is answered at the next sync point, with a time that lies after it.
#pragma once

#include <vector>

#include "model/memory/physical_line.h"

namespace cdnasim {

struct L2Request {
  Cycle sent = 0;
  Cycle done = kNever;
  PhysicalLine line{};
  std::uint32_t set_index = 0;  ///< Set by the L2, as is the next.
  std::uint32_t message = 0;    ///< The fabric message that brings its line.
  std::uint8_t halves = 0;      ///< As in LineTouch.
  MemoryOp op = MemoryOp::Load;
  bool vector = true;  ///< From a vector L1, and not from a scalar or instruction cache.
  bool sc0 : 1 = false, sc1 : 1 = false, nt : 1 = false;
};

/// The same without times, in a quarter of the room: one that waits in a CU's queue, or is not timed at all.
struct LineRequest {
  PhysicalLine line{};
  std::uint8_t halves = 0;
  MemoryOp op = MemoryOp::Load;
  bool vector = true;
  bool sc0 : 1 = false, sc1 : 1 = false, nt : 1 = false;

  /// Field by field: a copy would read them back as one vector, and stall.
  void fill(L2Request& request) const {
    request.line = line;
    request.halves = halves;
    request.op = op;
    request.vector = vector;
    request.sc0 = sc0;
    request.sc1 = sc1;
    request.nt = nt;
  }
};
using LineRequests = std::vector<LineRequest>;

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
