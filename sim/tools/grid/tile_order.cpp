#include "sim/tools/grid/tile_order.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "sim/isa/workgroup_ids.h"
#include "sim/support/error.h"
#include "sim/support/formula.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

void check_permutation(const std::string& formula, const std::vector<std::int64_t>& ids) {
  const auto count = static_cast<std::int64_t>(ids.size());
  std::vector<std::int64_t> owner(ids.size(), -1);
  std::string repeat;
  for (std::int64_t workgroup = 0; workgroup < count; ++workgroup) {
    const std::int64_t id = ids[workgroup];
    if (id < 0 || id >= count) {
      throw InputError(fmt::format("the mapping '{}' sends workgroup {} to tile {}, outside 0 to {}", formula,
                                   workgroup, id, count - 1));
    }
    if (owner[id] >= 0 && repeat.empty())
      repeat = fmt::format("repeats tile {} (workgroups {} and {})", id, owner[id], workgroup);
    owner[id] = workgroup;
  }
  if (repeat.empty()) return;
  throw InputError(
      fmt::format("the mapping '{}' is no permutation: it {} and skips {} of {} tiles, the first being tile {}",
                  formula, repeat, std::ranges::count(owner, -1), count, std::ranges::find(owner, -1) - owner.begin()));
}

TileWork whole_tile(std::int64_t id, std::int64_t group, const TileGrid& grid) {
  const std::int64_t tile = grouped_id(id, group, grid.rows, grid.columns);
  return {.row = static_cast<std::int32_t>(tile / grid.columns),
          .column = static_cast<std::int32_t>(tile % grid.columns),
          .end_step = static_cast<std::int32_t>(grid.steps)};
}

/// As in Composable Kernel, the last partial round and the one before it are split by steps.
std::int64_t streamed_tiles(const TileGrid& grid) {
  if (grid.tiles() % grid.resident == 0) return 0;
  const std::int64_t tiles = std::min(grid.tiles(), grid.resident + grid.tiles() % grid.resident);
  return tiles * grid.steps >= grid.resident ? tiles : 0;
}

/// A persistent workgroup takes whole tiles in strides of the grid, and then its share of the streamed steps.
std::vector<TileWork> stream_k_work(std::int64_t id, std::int64_t group, const TileGrid& grid) {
  const std::int64_t whole = grid.tiles() - streamed_tiles(grid);
  std::vector<TileWork> work;
  for (std::int64_t tile = id; tile < whole; tile += grid.resident) work.push_back(whole_tile(tile, group, grid));

  const std::int64_t steps = streamed_tiles(grid) * grid.steps;
  const auto start_of = [&](std::int64_t n) {
    return whole * grid.steps + n * (steps / grid.resident) + std::min(n, steps % grid.resident);
  };
  for (std::int64_t step = start_of(id); step < start_of(id + 1);) {
    TileWork& part = work.emplace_back(whole_tile(step / grid.steps, group, grid));
    part.first_step = static_cast<std::int32_t>(step % grid.steps);
    part.end_step = static_cast<std::int32_t>(std::min(grid.steps, part.first_step + start_of(id + 1) - step));
    step += part.end_step - part.first_step;
  }
  return work;
}

}  // namespace

std::string Remap::text() const {
  switch (kind) {
    case Kind::None: return "none";
    case Kind::Contiguous: return "contiguous";
    case Kind::Chunked: return fmt::format("chunked:{}", chunk);
    default: return formula;
  }
}

std::string TileOrder::text() const {
  const std::string mapping =
      remap.kind == Remap::Kind::Formula ? fmt::format("--map '{}'", remap.formula) : "--remap " + remap.text();
  return fmt::format("{} --group {}{}", mapping, group, stream_k ? " --stream-k" : "");
}

Remap parse_remap(std::string_view text) {
  constexpr std::string_view kChunked = "chunked:";
  constexpr std::int64_t kLargestChunk = 1 << 20;
  const std::string word = lower_case(trim(text));
  if (word == "none") return {};
  if (word == "contiguous") return {.kind = Remap::Kind::Contiguous};
  const auto chunk = word.starts_with(kChunked) ? parse_integer(word.substr(kChunked.size())) : std::nullopt;
  if (!chunk || *chunk < 1 || *chunk > kLargestChunk) {
    throw InputError(
        fmt::format("--remap {}: expected none, contiguous or chunked:C with C from 1 to {}", text, kLargestChunk));
  }
  return {.kind = Remap::Kind::Chunked, .chunk = *chunk};
}

std::vector<std::int64_t> remapped_ids(const Remap& remap, std::int64_t workgroups, const TileGrid& grid) {
  const bool given = remap.kind == Remap::Kind::Formula;
  const Formula formula(given ? remap.formula : "id", {"id", "workgroups", "xcds", "rows", "columns"});
  std::vector<std::int64_t> ids(workgroups);
  for (std::int64_t id = 0; id < workgroups; ++id) {
    switch (remap.kind) {
      case Remap::Kind::Contiguous: ids[id] = contiguous_id(id, workgroups, grid.xcds); break;
      case Remap::Kind::Chunked: ids[id] = chunked_id(id, workgroups, grid.xcds, remap.chunk); break;
      default: ids[id] = formula(std::array<std::int64_t, 5>{id, workgroups, grid.xcds, grid.rows, grid.columns});
    }
  }
  if (given) check_permutation(remap.formula, ids);
  return ids;
}

std::vector<std::vector<TileWork>> assign_tiles(const TileOrder& order, const TileGrid& grid) {
  const bool persistent = order.stream_k && (streamed_tiles(grid) > 0 || grid.tiles() > grid.resident);
  std::vector<std::vector<TileWork>> work;
  for (const std::int64_t id : remapped_ids(order.remap, persistent ? grid.resident : grid.tiles(), grid)) {
    work.push_back(persistent ? stream_k_work(id, order.group, grid) : std::vector{whole_tile(id, order.group, grid)});
  }
  return work;
}

}  // namespace cdnasim
