// The accesses to each byte of LDS or global memory that a later one could race with.
//
// Neighbouring bytes nearly always have the same history. A cell therefore covers as many bytes as the accesses to
// its page allow, and holds only the number of a node in a list that cells share. An access works out what it does to
// a node once, however many cells have that node.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "sim/tools/check/order/ordering.h"

namespace cdnasim::check {

/// A stored byte, or one of these.
using StoredByte = std::uint16_t;
inline constexpr StoredByte kUnknownByte = 0x100;  ///< Equal to no value, not even itself.

class Judge {
 public:
  virtual ~Judge() = default;

  /// Whether the access at hand races with an earlier one to the same bytes.
  virtual bool races_with(const Accessor& earlier) = 0;
};

class Shadow {
 public:
  using AccessId = std::uint32_t;

  /// The bytes over which the access at hand races with one earlier access, or over which its own lanes collide.
  struct Clash {
    AccessId earlier = 0;
    std::uint64_t low_byte = ~std::uint64_t{0}, high_byte = 0;
    std::uint32_t bytes = 0;
    bool differs = false;      ///< Both stored values that were given, and those are not the same.
    bool initialises = false;  ///< One of the two is the first write to a byte.
  };

  Shadow();

  /// Starts an access, whose bytes follow by touch().
  AccessId begin(Accessor accessor, Judge& judge);

  void touch(std::uint64_t address, std::uint64_t bytes) {
    const std::uint64_t offset = address % kPageBytes;
    Page& page = page_at(address);
    if (((offset | bytes) & ((1U << page.shift) - 1)) != 0 || offset + bytes > kPageBytes)
      return touch_slowly(address, bytes, nullptr);
    for (std::uint64_t at = offset; at < offset + bytes; at += 1U << page.shift)
      visit(page, address - offset + at, nullptr);
  }

  /// The same for `bytes` from each of the addresses, in less time.
  void touch_each(const Lanes& addresses, std::uint32_t bytes);

  /// Also compares what a store writes with what the store that it races with wrote.
  void touch(std::uint64_t address, std::span<const StoredByte> values) {
    touch_slowly(address, values.size(), values.data());
  }

  // About the access at hand.
  std::span<const Clash> clashes() const { return clashes_; }
  bool saw_one_history() const { return visited_.size() == 1; }

  /// The instructions with which its wave has lately read the same bytes, since they were last written.
  std::vector<InstructionIndex> own_reads() const;

  /// What the writes that it read hand over: the last plain one and all atomics since, in each of its histories.
  std::vector<Handover> handovers(Joiner& joiner);

  const Accessor& accessor(AccessId id) const { return accessors_[id]; }
  std::size_t bytes_held() const;

 private:
  using NodeId = std::uint32_t;
  static constexpr int kPageShift = 12;
  static constexpr std::uint64_t kPageBytes = 1 << kPageShift;

  struct Page {
    int shift = kPageShift;  ///< Of a cell's size.
    std::vector<NodeId> cells{0};
    std::vector<StoredByte> values;
  };

  /// One access in a history. Node 0 is the empty history.
  struct Node {
    AccessId access = 0;
    NodeId previous = 0;
    NodeId other_role = 0;  ///< The nearest older node of another role.
    NodeId write = 0;       ///< The newest plain write, which may be this node.
    Role role = Role::Write;
    bool contested = false;  ///< A write that races with the one before it.
    bool first = false;      ///< A write that had none before it.

    // What the access `visitor` does to cells with this history.
    std::uint8_t troubles = 0;
    std::uint32_t first_trouble = 0;
    AccessId visitor = 0;
    NodeId next = 0;
  };

  Page& page_at(std::uint64_t address) {
    auto& [number, page] = recent_pages_[(address >> kPageShift) % recent_pages_.size()];
    if (page == nullptr || number != address >> kPageShift) page = &pages_[number = address >> kPageShift];
    return *page;
  }

  void visit(Page& page, std::uint64_t address, const StoredByte* values) {
    NodeId& cell = page.cells[address % kPageBytes >> page.shift];
    if (nodes_[cell].visitor != current_) work_out(cell);
    const Node& node = nodes_[cell];
    if (node.troubles != 0) note(node, page, address, values);
    cell = node.next;
  }

  void touch_slowly(std::uint64_t address, std::uint64_t bytes, const StoredByte* values);
  void refine(Page& page, int shift);
  void work_out(NodeId history);
  bool check_write(NodeId history);
  void check_read_or_atomic(NodeId history, Role role);
  bool races(NodeId node);
  void add_trouble(NodeId history, NodeId earlier);
  std::uint32_t clash_with(AccessId earlier);
  void note(const Node& node, const Page& page, std::uint64_t address, const StoredByte* values);
  NodeId newest_change(NodeId node) const;
  const Handover& handover_of(NodeId node, Joiner& joiner);

  std::unordered_map<std::uint64_t, Page> pages_;
  std::array<std::pair<std::uint64_t, Page*>, 64> recent_pages_{};
  std::vector<Node> nodes_;
  std::deque<Accessor> accessors_;
  std::unordered_map<NodeId, Handover> handovers_;
  std::size_t other_bytes_ = 0;

  AccessId current_ = 0;
  Judge* judge_ = nullptr;
  struct Verdict {
    AccessId earlier = 0, later = 0;
    bool races = false;
  };
  std::array<Verdict, 32> verdicts_{};
  std::vector<NodeId> visited_;
  std::vector<Clash> clashes_;
  std::vector<std::uint32_t> troubles_;  ///< Positions in clashes_.
};

}  // namespace cdnasim::check
