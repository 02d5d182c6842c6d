#pragma once

#include <cstdint>

namespace cdnasim {

struct HitCounts {
  std::int64_t hits = 0;
  std::int64_t misses = 0;

  void count(bool hit) { ++(hit ? hits : misses); }
  std::int64_t requests() const { return hits + misses; }
  double hit_rate() const { return requests() > 0 ? static_cast<double>(hits) / static_cast<double>(requests()) : 0; }
  HitCounts& operator+=(const HitCounts& other) {
    hits += other.hits;
    misses += other.misses;
    return *this;
  }
};

}  // namespace cdnasim
