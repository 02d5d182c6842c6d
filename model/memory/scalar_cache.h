// The scalar data cache or the instruction cache. Two CUs share one of each.
#pragma once

#include <optional>
#include <vector>

#include "model/machine/memory_values.h"
#include "model/memory/l2_request.h"
#include "model/memory/tag_array.h"
#include "model/memory/translation_cache.h"

namespace cdnasim {

class ScalarCache {
 public:
  /// Data is kept in halves of a line, and code in whole lines.
  enum class Holds : std::uint8_t { Data, Code };

  ScalarCache(const MemoryValues& memory, Holds holds, L2Requests& requests);

  /// This many consecutive lines of code never evict each other.
  static std::uint32_t capacity(const MemoryValues::ScalarCache& values);

  /// When the data is there. kNever means that it is on its way and a later sync point gives its time. Writes, atomics
  /// and coherent reads always go to L2.
  Cycle access(LineTouch touch, Cycle now, MemoryOp op, CachePolicy policy, Requester requester = {});

  /// An untimed access: its data is there at once, and what it asks of L2 is added to `requests`.
  void touch(LineTouch touch, MemoryOp op, CachePolicy policy, Requester requester, LineRequests& requests);

  /// As access, for code. Also asks for the lines that follow.
  Cycle fetch(Line line, Cycle now);

  /// Whether fetch would ask for nothing and return a known time.
  bool has_fetched(Line line) const;

  /// The time of data that was asked for earlier.
  Cycle arrival(LineTouch touch) const;

  /// Takes the answers of the last sync point.
  void collect();

  /// Takes over the lines that an earlier launch left.
  void inherit(TagArray earlier);
  TagArray& tags() { return tags_; }

 private:
  /// Makes the entry the newest. Returns its state if it hits, and otherwise gives it `state_on_miss`.
  std::optional<std::uint32_t> look_up(LineRequest request, Cycle now, std::uint32_t state_on_miss);
  Cycle ask(LineRequest request, Cycle now);
  TagArray::Set set_of(PhysicalLine tag) const { return tags_[sets_.of(static_cast<std::uint32_t>(tag))]; }

  MemoryValues::ScalarCache values_;
  L2Requests* requests_;
  Modulus sets_;
  TagArray tags_;  ///< An entry's state is the issue slot in which it arrives.
  TranslationCache translations_;
  Answers answers_;
};

}  // namespace cdnasim
