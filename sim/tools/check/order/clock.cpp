#include "sim/tools/check/order/clock.h"

#include <algorithm>
#include <bit>

namespace cdnasim::check {

struct Clock::Node {
  std::uint32_t prefix = 0;  ///< The bits above `bit` that all its workgroups share.
  std::uint32_t bit = 0;     ///< That tells its children apart; 0 in a leaf.
  std::array<Tree, 2> children;
  Stamps stamps;

  static std::uint32_t above(std::uint32_t key, std::uint32_t bit) { return key & ~(bit | (bit - 1)); }
  int side(std::uint32_t key) const { return (key & bit) != 0 ? 1 : 0; }
};

void Stamp::raise(const Stamp& other) {
  for (const auto hand : {&Stamp::issued, &Stamp::flushing, &Stamp::flushed, &Stamp::observed})
    this->*hand = std::max(this->*hand, other.*hand);
  for (std::size_t queue = 0; queue < complete.size(); ++queue)
    complete[queue] = std::max(complete[queue], other.complete[queue]);
}

Clock::Clock(std::uint32_t workgroup, Stamps stamps)
    : root_(std::make_shared<const Node>(Node{.prefix = workgroup, .stamps = std::move(stamps)})) {}

const Stamps* Clock::find(std::uint32_t workgroup) const {
  const Node* node = root_.get();
  while (node != nullptr && node->bit != 0) node = node->children[node->side(workgroup)].get();
  return node != nullptr && node->prefix == workgroup ? &node->stamps : nullptr;
}

Clock::Tree Clock::joined(const Tree& a, const Tree& b, std::int64_t& effort) {
  if (!a || !b || a == b) return a ? a : b;
  if (a->bit < b->bit) return joined(b, a, effort);
  ++effort;
  Node node = *a;
  if (a->bit == b->bit && a->prefix == b->prefix) {
    for (std::size_t wave = 0; wave < node.stamps.size(); ++wave) node.stamps[wave].raise(b->stamps[wave]);
    for (const int side : {0, 1}) node.children[side] = joined(a->children[side], b->children[side], effort);
    if (node.children == b->children && node.stamps == b->stamps) return b;
  } else if (a->bit > b->bit && Node::above(b->prefix, a->bit) == a->prefix) {
    Tree& child = node.children[a->side(b->prefix)];
    child = joined(child, b, effort);
  } else {
    const std::uint32_t bit = std::bit_floor(a->prefix ^ b->prefix);
    node = {.prefix = Node::above(a->prefix, bit), .bit = bit};
    node.children[node.side(a->prefix)] = a;
    node.children[node.side(b->prefix)] = b;
  }
  if (node.children == a->children && node.stamps == a->stamps) return a;
  return std::make_shared<const Node>(std::move(node));
}

}  // namespace cdnasim::check
