// The scalar data cache or the instruction cache. Two CUs share one of each.
#pragma once

#include <optional>
#include <vector>

#include "model/machine/memory_values.h"
#include "model/memory/l2_request.h"
#include "model/memory/tag_array.h"

namespace cdnasim {

class ScalarCache {
 public:
  ScalarCache(const MemoryValues::ScalarCache& values, L2Requests& requests);

  /// This many consecutive lines never evict each other.
  static std::uint32_t capacity(const MemoryValues::ScalarCache& values);

  /// When the line is there. kNever means that it is on its way and its time is known after the next sync point.
  /// Writes, atomics and coherent reads always go to L2.
  Cycle access(Line line, Cycle now, MemoryOp op = MemoryOp::Load, CachePolicy policy = {});

  /// An untimed access: its line is there at once, and what it asks of L2 is added to `requests`.
  void touch(Line line, MemoryOp op, CachePolicy policy, LineRequests& requests);

  /// As access, and also asks for the lines that follow.
  Cycle fetch(Line line, Cycle now);

  /// Whether fetch would ask for nothing and return a known time.
  bool has_fetched(Line line) const;

  /// The time of a line that was on its way in the last window.
  Cycle arrival(Line line);

  /// Takes the answers to the last window's requests. Call it before the XCD discards them.
  void collect();

 private:
  /// Makes the line the newest. Returns its state if it hits, and otherwise gives it `state_on_miss`.
  std::optional<std::uint32_t> look_up(PhysicalLine tag, MemoryOp op, CachePolicy policy, std::uint32_t state_on_miss);
  TagArray::Set set_of(PhysicalLine line) const { return tags_[sets_.of(static_cast<std::uint32_t>(line))]; }

  MemoryValues::ScalarCache values_;
  L2Requests* requests_;
  Modulus sets_;
  TagArray tags_;  ///< A line's state is the issue slot in which it arrives.
  std::vector<std::size_t> sent_;
};

}  // namespace cdnasim
