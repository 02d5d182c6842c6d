#include "sim/tools/check/order/clock.h"

#include <algorithm>
#include <bit>

#include "sim/support/hash.h"

namespace cdnasim::check {
namespace {

constexpr int kRememberedBits = 15;
constexpr int kEffortOfNode = 2;

constexpr std::uint64_t mixed(std::uint64_t a, std::uint64_t b) { return hash_bits((a ^ a >> 32) * 31 + b, 64); }

}  // namespace

struct Clock::Node {
  std::uint32_t prefix = 0;  ///< The bits above `bit` that all its workgroups share.
  std::uint32_t bit = 0;     ///< That tells its children apart; 0 in a leaf.
  std::uint64_t digest = 0;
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

Clock::Clock(std::uint32_t workgroup, Stamps stamps) {
  std::uint64_t digest = workgroup + 1;
  for (const Stamp& stamp : stamps) digest = mixed(digest, stamp.issued + stamp.flushed);
  root_ = std::make_shared<const Node>(Node{.prefix = workgroup, .digest = digest, .stamps = std::move(stamps)});
}

const Stamps* Clock::find(std::uint32_t workgroup) const {
  const Node* node = root_.get();
  while (node != nullptr && node->bit != 0) node = node->children[node->side(workgroup)].get();
  return node != nullptr && node->prefix == workgroup ? &node->stamps : nullptr;
}

Joiner::Tree Joiner::joined(const Tree& a, const Tree& b) {
  if (!a || !b || a == b) return a ? a : b;
  // By their contents and not their addresses, so that the effort is the same in every run.
  if (std::pair(a->bit, a->digest) < std::pair(b->bit, b->digest)) return joined(b, a);
  ++effort_;
  if (recent_.empty()) recent_.resize(std::size_t{1} << kRememberedBits);
  Joined& slot = recent_[hash_bits(mixed(a->digest, b->digest), kRememberedBits)];
  if (slot.a == a && slot.b == b) return slot.result;
  effort_ += kEffortOfNode;
  Tree result = worked_out(a, b);
  slot = {a, b, result};
  return result;
}

Joiner::Tree Joiner::worked_out(const Tree& a, const Tree& b) {
  using Node = Clock::Node;
  const bool alike = a->bit == b->bit && a->prefix == b->prefix;
  if (alike && a->bit == 0) {
    Stamps stamps = a->stamps;
    for (std::size_t wave = 0; wave < stamps.size(); ++wave) stamps[wave].raise(b->stamps[wave]);
    if (stamps == a->stamps) return a;
    return stamps == b->stamps ? b : Clock(a->prefix, std::move(stamps)).root_;
  }
  if (!alike && (a->bit == b->bit || Node::above(b->prefix, a->bit) != a->prefix)) {
    const std::uint32_t bit = std::bit_floor(a->prefix ^ b->prefix);
    Node parent{.prefix = Node::above(a->prefix, bit), .bit = bit, .digest = mixed(a->digest, b->digest)};
    parent.children[parent.side(a->prefix)] = a;
    parent.children[parent.side(b->prefix)] = b;
    return std::make_shared<const Node>(std::move(parent));
  }
  std::array<Tree, 2> children = a->children;
  for (const int side : {0, 1}) {
    if (alike || side == a->side(b->prefix)) children[side] = joined(children[side], alike ? b->children[side] : b);
  }
  if (children == a->children) return a;
  // Joining the two halves finds a parent that has been made before.
  return children == b->children ? b : joined(children[0], children[1]);
}

}  // namespace cdnasim::check
