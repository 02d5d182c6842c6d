#include "sim/tools/grid/tile_order.h"

#include <algorithm>
#include <random>

#include "tests/support/error_message.h"

namespace cdnasim {
namespace {

using Ids = std::vector<std::int64_t>;
using testing::error_message;

constexpr TileGrid kGrid{.rows = 4, .columns = 4, .steps = 8, .resident = 16, .xcds = 8};

TEST_CASE("the contiguous remap is that of Composable Kernel and AITER") {
  CHECK(remapped_ids(parse_remap("contiguous"), 11, kGrid) == Ids{0, 2, 4, 6, 7, 8, 9, 10, 1, 3, 5});
  CHECK(remapped_ids(parse_remap("Contiguous"), 20, kGrid) ==
        Ids{0, 3, 6, 9, 12, 14, 16, 18, 1, 4, 7, 10, 13, 15, 17, 19, 2, 5, 8, 11});
}

TEST_CASE("the chunked remap leaves the ids after the last whole block") {
  CHECK(remapped_ids(parse_remap("chunked:2"), 18, kGrid) ==
        Ids{0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15, 16, 17});
}

TEST_CASE("every order computes every step of every tile once") {
  std::mt19937 random(3);
  const auto up_to = [&](int most) { return static_cast<std::int64_t>(random() % most + 1); };
  for (int trial = 0; trial < 300; ++trial) {
    const TileGrid grid{up_to(12), up_to(12), up_to(9), 6 * up_to(8), 6};
    const TileOrder order{{static_cast<Remap::Kind>(random() % 3), up_to(5)}, up_to(7), trial % 2 == 0};
    std::vector<int> visits(grid.tiles() * grid.steps);
    for (const auto& workgroup : assign_tiles(order, grid)) {
      REQUIRE(!workgroup.empty());
      for (const TileWork& part : workgroup) {
        for (int step = part.first_step; step < part.end_step; ++step)
          ++visits.at((part.row * grid.columns + part.column) * grid.steps + step);
      }
    }
    REQUIRE(std::ranges::count(visits, 1) == std::ssize(visits));
  }
}

TEST_CASE("a mapping that is no permutation is refused by tile") {
  const auto error_of = [](const char* formula) {
    return error_message([&] { assign_tiles({{Remap::Kind::Formula, 0, formula}}, kGrid); });
  };
  CHECK_CONTAINS(error_of("id & 14"),
                 "repeats tile 0 (workgroups 0 and 1) and skips 8 of 16 tiles, the first being tile 1");
  CHECK_CONTAINS(error_of("id + 1"), "sends workgroup 15 to tile 16");
  CHECK_CONTAINS(error_message([] { parse_remap("chunked:0"); }), "expected none, contiguous or chunked:C");
}

}  // namespace
}  // namespace cdnasim
