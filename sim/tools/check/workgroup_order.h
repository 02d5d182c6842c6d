// Which workgroup to check next.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <random>
#include <unordered_set>
#include <vector>

#include "sim/launch/launch.h"

namespace cdnasim::check {

/// All of them in the order of dispatch, if the budget allows. Otherwise half of it goes to the first ones, and half to
/// the grid's corners and then to a random spread, in which each workgroup brings its neighbours.
class WorkgroupOrder {
 public:
  /// `first` come before the others, of which there are no more once `most` have been given.
  WorkgroupOrder(const Dimensions& grid, const std::vector<std::uint64_t>& first, std::uint64_t most);

  /// `spent` is the part of the budget that is used up. Workgroups that are `linked` by flags keep their order.
  std::optional<std::uint64_t> next(double spent, bool linked);

  /// neighbour() then gives the others, nearest first.
  void wait_at(std::uint64_t workgroup) { below_ = above_ = workgroup; }
  std::optional<std::uint64_t> neighbour();

  /// Whether no workgroup has been passed over.
  bool is_as_dispatched() const { return others_.empty(); }

 private:
  bool take(std::uint64_t workgroup);
  void begin_spread();

  Dimensions grid_;
  std::uint64_t count_, most_;
  std::deque<std::uint64_t> first_, spread_;
  bool spreading_ = false;
  std::mt19937_64 random_{1};
  std::uint64_t in_order_ = 0;  ///< All before this one have been given.
  std::unordered_set<std::uint64_t> others_;
  std::uint64_t below_ = 0, above_ = 0;
  bool downwards_ = false;
};

}  // namespace cdnasim::check
