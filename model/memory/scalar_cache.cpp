#include "model/memory/scalar_cache.h"

#include <bit>

namespace cdnasim {
namespace {

constexpr int kWays = 8;
constexpr std::uint32_t kOnItsWay = ~std::uint32_t{0};

Cycle time_of(std::uint32_t state) { return state == kOnItsWay ? kNever : state * kIssueSlot; }

std::uint32_t sets_of(const MemoryValues::ScalarCache& values, ScalarCache::Holds holds) {
  return values.size / (holds == ScalarCache::Holds::Code ? kLineBytes : kHalfLineBytes) / kWays;
}

Line after(Line line, int distance) { return Line{static_cast<std::uint64_t>(line) + distance}; }

PhysicalLine tag_of(PhysicalLine line, unsigned halves) {
  const auto number = static_cast<std::uint32_t>(line);
  return halves == LineTouch::kBothHalves ? line : PhysicalLine{std::rotl(number, 1) ^ halves / 2};
}

LineRequest code_request(Line line) {
  return {.line = physical(line), .halves = LineTouch::kBothHalves, .vector = false};
}

template <class Visit>
void for_each_half(LineTouch touch, MemoryOp op, CachePolicy policy, Requester requester, const Visit& visit) {
  for (const std::uint8_t half : {1, 2}) {
    if ((touch.halves() & half) != 0)
      visit(LineRequest{physical(touch.line()), half, op, false, Fence::None, policy, requester});
  }
}

}  // namespace

ScalarCache::ScalarCache(const MemoryValues& memory, Holds holds, L2Requests& requests)
    : values_(holds == Holds::Code ? memory.instruction_cache : memory.scalar_cache),
      requests_(&requests),
      sets_(sets_of(values_, holds)),
      tags_(sets_of(values_, holds), kWays),
      translations_(memory) {
  // Lines fetched ahead must not evict the one that they follow.
  values_.prefetch_lines = std::min<int>(values_.prefetch_lines, static_cast<int>(capacity(values_)) / 2);
}

std::uint32_t ScalarCache::capacity(const MemoryValues::ScalarCache& values) {
  return sets_of(values, Holds::Code) * kWays;
}

inline std::optional<std::uint32_t> ScalarCache::look_up(LineRequest request, Cycle now, std::uint32_t state_on_miss) {
  const bool cacheable = request.op == MemoryOp::Load && !request.policy.sc0;
  if (cacheable && values_.always_hits) return 0;
  const PhysicalLine tag = tag_of(request.line, request.halves);
  const TagArray::Set set = set_of(tag);
  const int way = set.find(tag);
  // Loads of the host's memory share a request while it is under way, and nothing more.
  const bool hit = cacheable && way >= 0 && (request.policy.home != Home::Host || time_of(set.state(way)) > now);
  const std::uint32_t state = hit ? set.state(way) : state_on_miss;
  if (way != 0 || !hit) set.renew(way < 0 ? set.oldest() : way, tag, state);
  return hit ? std::optional(state) : std::nullopt;
}

Cycle ScalarCache::ask(LineRequest request, Cycle now) {
  if (const auto state = look_up(request, now, kOnItsWay)) return time_of(*state);
  requests_->add() = {request, now, &answers_, static_cast<std::uint32_t>(request.line)};
  return kNever;
}

Cycle ScalarCache::access(LineTouch touch, Cycle now, MemoryOp op, CachePolicy policy, Requester requester) {
  Cycle ready = 0;
  for_each_half(touch, op, policy, requester, [&](LineRequest request) { ready = std::max(ready, ask(request, now)); });
  return ready;
}

void ScalarCache::touch(LineTouch touch, MemoryOp op, CachePolicy policy, Requester requester, LineRequests& requests) {
  for_each_half(touch, op, policy, requester, [&](LineRequest request) {
    if (!look_up(request, -1, 0)) requests.add() = request;
  });
}

Cycle ScalarCache::fetch(Line line, Cycle now) {
  const std::size_t requests = requests_->size();
  const Cycle ready = ask(code_request(line), now);
  // While it hits, the lines in between were asked for on the way here.
  const int nearest = requests_->size() != requests ? 1 : std::max(1, values_.prefetch_lines);
  for (int distance = nearest; distance <= values_.prefetch_lines; ++distance)
    ask(code_request(after(line, distance)), now);
  return ready;
}

bool ScalarCache::has_fetched(Line line) const {
  const PhysicalLine tag = physical(line);
  const PhysicalLine ahead = physical(after(line, values_.prefetch_lines));
  const int way = set_of(tag).find(tag);
  return values_.always_hits || (way >= 0 && set_of(tag).state(way) != kOnItsWay && set_of(ahead).find(ahead) >= 0);
}

Cycle ScalarCache::arrival(LineTouch touch) const {
  Cycle ready = 0;
  for_each_half(touch, MemoryOp::Load, {}, {}, [&](LineRequest request) {
    const PhysicalLine tag = tag_of(request.line, request.halves);
    if (const int way = set_of(tag).find(tag); way >= 0) ready = std::max(ready, time_of(set_of(tag).state(way)));
  });
  return ready;
}

void ScalarCache::collect() {
  for (const auto [done, line, halves] : answers_) {
    const PhysicalLine tag = tag_of(PhysicalLine{line}, halves);
    const Cycle arrives = done + translations_.delay(PhysicalLine{line});
    if (const int way = set_of(tag).find(tag); way >= 0) set_of(tag).state(way) = divide_up(arrives, kIssueSlot);
  }
  answers_.clear();
}

void ScalarCache::inherit(TagArray earlier) {
  tags_ = std::move(earlier);
  tags_.mask_states(0);
}

}  // namespace cdnasim
