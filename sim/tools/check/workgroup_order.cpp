#include "sim/tools/check/workgroup_order.h"

namespace cdnasim::check {

WorkgroupOrder::WorkgroupOrder(const Dimensions& grid, const std::vector<std::uint64_t>& first, std::uint64_t most)
    : grid_(grid), count_(std::uint64_t{grid[0]} * grid[1] * grid[2]), most_(most), first_(first.begin(), first.end()) {
  if (most < count_) begin_spread();
}

bool WorkgroupOrder::take(std::uint64_t workgroup) {
  if (workgroup < in_order_ || workgroup >= count_ || !others_.insert(workgroup).second) return false;
  while (others_.erase(in_order_) > 0) ++in_order_;
  return true;
}

void WorkgroupOrder::begin_spread() {
  spreading_ = true;
  const auto at_halves = [&](int x, int y, int z) {
    const auto part = [&](int axis, std::uint64_t halves) { return (grid_[axis] - 1) * halves / 2; };
    spread_.push_back((part(2, z) * grid_[1] + part(1, y)) * grid_[0] + part(0, x));
  };
  for (const int corner : {0, 7, 1, 2, 3, 4, 5, 6}) at_halves(corner % 2 * 2, corner / 2 % 2 * 2, corner / 4 * 2);
  at_halves(1, 2, 0);
  at_halves(2, 1, 0);
}

std::optional<std::uint64_t> WorkgroupOrder::next(double spent, bool linked) {
  for (; !first_.empty(); first_.pop_front()) {
    if (take(first_.front())) return first_.front();
  }
  const std::uint64_t given = in_order_ + others_.size();
  if (given >= std::min(count_, most_) || spent >= 1) return std::nullopt;
  const bool fits = spent * static_cast<double>(count_) <= static_cast<double>(given);
  if (!spreading_ && spent >= 0.5 && !fits && !linked) begin_spread();
  while (true) {
    if (spreading_ && spread_.empty()) {
      const std::uint64_t chosen = in_order_ + random_() % (count_ - in_order_);
      spread_ = {chosen, chosen + 1, chosen + grid_[0]};
    }
    const std::uint64_t workgroup = spreading_ ? spread_.front() : in_order_;
    if (spreading_) spread_.pop_front();
    if (take(workgroup)) return workgroup;
  }
}

std::optional<std::uint64_t> WorkgroupOrder::neighbour() {
  while (below_ > in_order_ || above_ + 1 < count_) {
    downwards_ = below_ > in_order_ && (!downwards_ || above_ + 1 >= count_);
    const std::uint64_t workgroup = downwards_ ? --below_ : ++above_;
    if (take(workgroup)) return workgroup;
  }
  return std::nullopt;
}

}  // namespace cdnasim::check
