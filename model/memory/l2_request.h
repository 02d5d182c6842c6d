// A request that leaves a CU, and its answer. An answer is delivered at a sync point, with a time that lies after it.
#pragma once

#include "model/memory/batch.h"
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

  LineRequest with(PhysicalLine other_line, unsigned other_halves, Requester other_requester) const {
    LineRequest other = *this;
    other.line = other_line;
    other.halves = other_halves;
    other.requester = other_requester;
    return other;
  }
};
using LineRequests = Batch<LineRequest>;

struct Answer {
  Cycle done = 0;
  std::uint32_t ticket = 0;
  std::uint8_t halves = 0;
};

/// A cache's inbox.
using Answers = Batch<Answer>;

struct L2Request : LineRequest {
  Cycle sent = 0;
  Answers* reply = nullptr;
  std::uint32_t ticket = 0;     ///< Tells the sender which request is answered.
  std::uint32_t set_index = 0;  ///< Set by the L2.
};

constexpr int count_halves(unsigned halves) { return static_cast<int>(halves - halves / 2); }

/// Those of one XCD since the last sync point.
using L2Requests = Batch<L2Request>;

/// The cycles from `begin` up to `end` that XCDs run between two sync points.
struct Window {
  Cycle begin = 0;
  Cycle end = 0;
};

/// Most requests are loads or stores of a vector L1 that the tags decide. The caches' rules are compiled once more for
/// each of these, without the cases that they never meet.
enum class Usual : std::uint8_t { Load, Store, No };

template <Usual kUsual>
constexpr MemoryOp op_of(MemoryOp op) {
  return kUsual == Usual::No ? op : (kUsual == Usual::Load ? MemoryOp::Load : MemoryOp::Store);
}

}  // namespace cdnasim
