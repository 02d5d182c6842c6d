#include "model/scalar_cache.h"

namespace cdnasim {
namespace {

constexpr int kWays = 8;

Line after(Line line, int distance) { return Line{static_cast<std::uint64_t>(line) + distance}; }

}  // namespace

ScalarCache::ScalarCache(const MemoryValues::ScalarCache& values, L2Requests& requests)
    : values_(values), requests_(&requests), sets_(values.size / kLineBytes / kWays), tags_(sets_, kWays) {}

Cycle ScalarCache::access(Line line, Cycle now, MemoryOp op, CachePolicy policy) {
  const bool cacheable = op == MemoryOp::Load && !policy.sc0;
  if (cacheable && values_.always_hits) return 0;
  const auto lookup = tags_.use(set_of(line), line);
  const bool hit = cacheable && lookup.hit;
  lookups_.count(hit);
  if (!hit) {
    *lookup.entry = {line, kNever};
    sent_.push_back(requests_->size());
    requests_->push_back({.sent = now, .touch = {line, 1}, .op = op, .vector = false});
  }
  return lookup.entry->state;
}

Cycle ScalarCache::fetch(Line line, Cycle now) {
  const std::int64_t misses = lookups_.misses;
  const Cycle ready = access(line, now);
  // While it hits, the lines in between were asked for on the way here.
  const int nearest = lookups_.misses != misses ? 1 : std::max(1, values_.prefetch_lines);
  for (int distance = nearest; distance <= values_.prefetch_lines; ++distance) access(after(line, distance), now);
  return ready;
}

Cycle ScalarCache::arrival(Line line) {
  const auto* entry = tags_.find(set_of(line), line);
  return entry != nullptr ? entry->state : 0;
}

void ScalarCache::collect() {
  for (const std::size_t index : sent_) {
    const L2Request& request = (*requests_)[index];
    const Line line = request.touch.line();
    if (auto* entry = tags_.find(set_of(line), line)) entry->state = request.done;
  }
  sent_.clear();
}

}  // namespace cdnasim
