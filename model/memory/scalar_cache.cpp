#include "model/memory/scalar_cache.h"

namespace cdnasim {
namespace {

constexpr int kWays = 8;
constexpr std::uint32_t kOnItsWay = ~std::uint32_t{0};

Cycle time_of(std::uint32_t state) { return state == kOnItsWay ? kNever : state * kIssueSlot; }
std::uint32_t sets_of(const MemoryValues::ScalarCache& values) { return values.size / kLineBytes / kWays; }

/// Lines fetched ahead must not evict the one that they follow.
MemoryValues::ScalarCache with_safe_prefetch(MemoryValues::ScalarCache values) {
  values.prefetch_lines = std::min<int>(values.prefetch_lines, static_cast<int>(sets_of(values)) * kWays / 2);
  return values;
}

Line after(Line line, int distance) { return Line{static_cast<std::uint64_t>(line) + distance}; }

}  // namespace

ScalarCache::ScalarCache(const MemoryValues::ScalarCache& values, L2Requests& requests)
    : values_(with_safe_prefetch(values)),
      requests_(&requests),
      sets_(sets_of(values)),
      tags_(sets_of(values), kWays, TagArray::Kind::WithState) {}

std::uint32_t ScalarCache::capacity(const MemoryValues::ScalarCache& values) { return sets_of(values) * kWays; }

inline std::optional<std::uint32_t> ScalarCache::look_up(PhysicalLine tag, MemoryOp op, CachePolicy policy,
                                                         std::uint32_t state_on_miss) {
  const bool cacheable = op == MemoryOp::Load && !policy.sc0;
  if (cacheable && values_.always_hits) return 0;
  const TagArray::Set set = set_of(tag);
  const int way = set.find(tag);
  const bool hit = cacheable && way >= 0;
  const std::uint32_t state = hit ? set.state(way) : state_on_miss;
  if (way != 0 || !hit) set.renew(way < 0 ? set.oldest() : way, tag, state);
  return hit ? std::optional(state) : std::nullopt;
}

Cycle ScalarCache::access(Line line, Cycle now, MemoryOp op, CachePolicy policy) {
  if (const auto state = look_up(physical(line), op, policy, kOnItsWay)) return time_of(*state);
  sent_.push_back(requests_->size());
  requests_->push_back({.sent = now, .line = physical(line), .halves = 1, .op = op, .vector = false});
  return kNever;
}

void ScalarCache::touch(Line line, MemoryOp op, CachePolicy policy, LineRequests& requests) {
  if (!look_up(physical(line), op, policy, 0))
    requests.push_back({.line = physical(line), .halves = 1, .op = op, .vector = false});
}

Cycle ScalarCache::fetch(Line line, Cycle now) {
  const std::size_t requests = sent_.size();
  const Cycle ready = access(line, now);
  // While it hits, the lines in between were asked for on the way here.
  const int nearest = sent_.size() != requests ? 1 : std::max(1, values_.prefetch_lines);
  for (int distance = nearest; distance <= values_.prefetch_lines; ++distance) access(after(line, distance), now);
  return ready;
}

bool ScalarCache::has_fetched(Line line) const {
  const PhysicalLine tag = physical(line);
  const PhysicalLine ahead = physical(after(line, values_.prefetch_lines));
  const int way = set_of(tag).find(tag);
  return values_.always_hits || (way >= 0 && set_of(tag).state(way) != kOnItsWay && set_of(ahead).find(ahead) >= 0);
}

Cycle ScalarCache::arrival(Line line) {
  const TagArray::Set set = set_of(physical(line));
  const int way = set.find(physical(line));
  return way >= 0 ? time_of(set.state(way)) : 0;
}

void ScalarCache::collect() {
  for (const std::size_t index : sent_) {
    const L2Request& request = (*requests_)[index];
    const TagArray::Set set = set_of(request.line);
    if (const int way = set.find(request.line); way >= 0) set.state(way) = divide_up(request.done, kIssueSlot);
  }
  sent_.clear();
}

}  // namespace cdnasim
