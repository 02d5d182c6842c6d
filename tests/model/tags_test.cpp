#include <algorithm>
#include <list>
#include <map>
#include <random>

#include <doctest/doctest.h>

#include "model/memory/address_hash.h"
#include "model/memory/tag_array.h"
#include "model/memory/wide_sets.h"

namespace cdnasim {
namespace {

/// The reference for both kinds of tags.
struct LruList {
  std::size_t ways;
  std::list<PhysicalLine> newest_first;

  bool use(PhysicalLine line) {
    const bool present = std::erase(newest_first, line) > 0;
    newest_first.push_front(line);
    if (newest_first.size() > ways) newest_first.pop_back();
    return present;
  }
};

TEST_CASE("a tag array hits exactly when a plain LRU list does") {
  for (const unsigned ways : {1, 5, 16, 64}) {
    std::mt19937 random(ways);
    const TagArray tags(1, static_cast<int>(ways));
    LruList list{ways};
    for (int trial = 0; trial < 20000; ++trial) {
      const PhysicalLine line = physical(Line{random() % (2 * ways)});
      const int way = tags[0].find(line);
      REQUIRE((way >= 0) == list.use(line));
      if (way >= 0) REQUIRE(tags[0].state(way) == ~static_cast<std::uint32_t>(line));
      tags[0].renew(way >= 0 ? way : tags[0].oldest(), line, ~static_cast<std::uint32_t>(line));
    }
  }
}

TEST_CASE("the oldest way with a bit of state is found, in a set of any size") {
  for (const int ways : {5, 16, 40}) {
    const TagArray tags(1, ways);
    CHECK(tags[0].oldest_with(4) == -1);
    for (int way = 0; way < ways; ++way) {
      tags[0].state(ways - 1) |= 3;
      tags[0].state(way) |= 4;
      CHECK(tags[0].oldest_with(12) == way);
    }
  }
}

TEST_CASE("a wide set hits as an LRU list does, from which lines are also removed") {
  for (const unsigned ways : {1, 2, 5, 64, 128}) {
    std::mt19937 random(ways);
    WideSets::Set set(static_cast<int>(ways));
    LruList list{ways};
    for (int trial = 0; trial < 20000; ++trial) {
      const PhysicalLine line = physical(Line{random() % (2 * ways)});
      const int way = set.find(line);
      if (random() % 8 == 0) {
        std::erase(list.newest_first, line);
        if (way >= 0) set.remove(way);
        continue;
      }
      REQUIRE(set.holds(way, line) == list.use(line));
      way >= 0 ? set.renew(way) : set.add(line);
    }
  }
}

TEST_CASE("no line is found in an empty cache, not even the one that is placed at 0") {
  const std::uint32_t first = static_cast<std::uint32_t>(physical(Line{0}));
  const PhysicalLine line = physical(Line{std::uint32_t{0} - first});
  CHECK(WideSets::Set(64).find(line) == -1);
  CHECK(TagArray(1, 16)[0].find(line) == -1);
}

TEST_CASE("no power-of-two stride crowds a channel") {
  for (const auto& [channels, sets] : {std::pair{16U, 128U}, {128U, 1024U}}) {
    const AddressHash hash(channels, sets);
    for (std::uint64_t stride = 1; stride <= 1 << 12; stride *= 2) {
      std::vector<int> counts(channels);
      for (std::uint64_t i = 0; i < 256 * channels; ++i)
        ++counts[hash.channel(hash.set_of(physical(Line{i * stride})))];
      CHECK(std::ranges::max(counts) < 256 * 5 / 4);
    }
  }
}

TEST_CASE("coalescing finds the half lines that any active lane touches") {
  std::mt19937_64 random(7);
  for (int trial = 0; trial < 2000; ++trial) {
    const int bytes = 1 << random() % 5;
    const std::uint64_t step = random() % 40;
    const LaneMask active = trial % 2 == 0 ? kAllLanes : random();
    LaneAddresses addresses;
    std::map<Line, unsigned> expected;
    for (int lane = 0; lane < kLanes; ++lane) {
      addresses[lane] = trial % 3 == 0 ? random() % 2000 : 60 + lane * step;
      for (std::uint64_t byte = addresses[lane]; (active >> lane & 1) != 0 && byte < addresses[lane] + bytes; ++byte) {
        expected[Line{byte / 128}] |= 1U << byte / 64 % 2;
      }
    }
    Footprint footprint;
    coalesce(addresses, active, bytes, footprint);
    std::map<Line, unsigned> found;
    for (const LineTouch touch : footprint.touches()) found[touch.line()] = touch.halves();
    REQUIRE(found == expected);
    REQUIRE(footprint.touches().size() == expected.size());
  }
}

}  // namespace
}  // namespace cdnasim
