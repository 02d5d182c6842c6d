#include "sim/tools/check/order/shadow.h"

#include <algorithm>
#include <bit>

namespace cdnasim::check {
namespace {

/// Once a race is found in a history, this many more of its nodes are looked at, for other instructions' sake.
constexpr int kNodesAfterRace = 32;

/// A read is held against this many of the atomics before it, and an atomic against this many reads. Unlike a write,
/// neither empties the history, so the time would otherwise grow with the square of the launch.
constexpr int kMostNodesForOthers = 1024;

constexpr int kNodesForOwnReads = 32;

constexpr std::uint8_t kOwnLanes = 0xFF;  // In place of a number of troubles.

// Estimates, with the allocator's overhead.
constexpr std::size_t kBytesOfPage = 160, kBytesOfHandover = 1200, kBytesOfKnowledge = 300;

}  // namespace

Shadow::Shadow() : nodes_(1), accessors_(1) {}

std::size_t Shadow::bytes_held() const {
  return nodes_.capacity() * sizeof(Node) + accessors_.size() * sizeof(Accessor) + pages_.size() * kBytesOfPage +
         handovers_.size() * kBytesOfHandover + other_bytes_;
}

Shadow::AccessId Shadow::begin(Accessor accessor, Judge& judge) {
  if (accessor.knowledge && accessor.knowledge != accessors_.back().knowledge) other_bytes_ += kBytesOfKnowledge;
  current_ = accessors_.size();
  accessors_.push_back(std::move(accessor));
  judge_ = &judge;
  visited_.clear();
  clashes_.clear();
  troubles_.clear();
  return current_;
}

void Shadow::touch_each(const Lanes& addresses, std::uint32_t bytes) {
  std::uint32_t bits = 0, apart = 0;
  for (const std::uint32_t address : addresses) {
    bits |= address;
    apart |= address ^ addresses[0];
  }
  const int shift = std::has_single_bit(bytes) && bits % bytes == 0 ? std::countr_zero(bytes) : -1;
  Page* page = &page_at(addresses[0]);
  for (const std::uint32_t address : addresses) {
    if (apart >= kPageBytes) page = &page_at(address);
    if (page->shift == shift) [[likely]] {
      NodeId& cell = page->cells[address % kPageBytes >> shift];
      if (const Node& node = nodes_[cell]; node.visitor == current_ && node.troubles == 0) [[likely]] {
        cell = node.next;
        continue;
      }
    }
    touch(address, bytes);
  }
}

void Shadow::touch_slowly(std::uint64_t address, std::uint64_t bytes, const StoredByte* values) {
  while (bytes > 0) {
    const std::uint64_t offset = address % kPageBytes, here = std::min(bytes, kPageBytes - offset);
    Page& page = page_at(address);
    refine(page, std::countr_zero(offset | here));
    if (values != nullptr && page.values.empty()) {
      page.values.assign(kPageBytes, kUnknownByte);
      other_bytes_ += kPageBytes * sizeof(StoredByte);
    }
    for (std::uint64_t at = 0; at < here; at += 1U << page.shift)
      visit(page, address + at, values != nullptr ? values + at : nullptr);
    if (values != nullptr) {
      std::copy_n(values, here, &page.values[offset]);
      values += here;
    }
    address += here;
    bytes -= here;
  }
}

void Shadow::refine(Page& page, int shift) {
  if (shift >= page.shift) return;
  std::vector<NodeId> cells(kPageBytes >> shift);
  for (std::size_t cell = 0; cell < cells.size(); ++cell) cells[cell] = page.cells[cell >> (page.shift - shift)];
  other_bytes_ += (cells.size() - page.cells.size()) * sizeof(NodeId);
  page.cells = std::move(cells);
  page.shift = shift;
}

void Shadow::work_out(NodeId history) {
  const Accessor& access = accessors_.back();
  const auto id = static_cast<NodeId>(nodes_.size());
  Node& old = nodes_[history];
  old.visitor = current_;
  old.next = id;
  old.troubles = 0;
  old.first_trouble = troubles_.size();
  visited_.push_back(history);

  Node node{.access = current_, .write = old.write, .role = access.role, .visitor = current_, .next = id};
  if (access.role == Role::Write) {
    node.contested = check_write(history);
    node.previous = node.contested ? history : 0;
    node.first = old.write == 0;
    node.write = id;
    node.troubles = kOwnLanes;
  } else {
    check_read_or_atomic(history, access.role);
    // A loop's later access stands for its earlier one.
    const Accessor& last = accessors_[old.access];
    const bool repeats = history != 0 && last.instruction == access.instruction && last.wave == access.wave &&
                         last.workgroup == access.workgroup;
    node.previous = repeats ? old.previous : history;
  }
  node.other_role = nodes_[node.previous].role == node.role ? nodes_[node.previous].other_role : node.previous;
  nodes_.push_back(node);
}

/// Returns whether it races with a write. It then either stores the same, which harms no reader, or is reported.
bool Shadow::check_write(NodeId history) {
  for (NodeId write = nodes_[history].write; write != 0; write = nodes_[nodes_[write].previous].write) {
    if (!races(write)) continue;
    add_trouble(history, write);
    return true;
  }
  int left = kNodesAfterRace;
  for (NodeId node = history; node != 0 && left > 0; node = nodes_[node].previous) {
    if (nodes_[node].role != Role::Write && races(node)) add_trouble(history, node);
    if (nodes_[history].troubles > 0) --left;
  }
  return false;
}

void Shadow::check_read_or_atomic(NodeId history, Role role) {
  const NodeId write = nodes_[history].write;
  const Role opposed = role == Role::Read ? Role::Atomic : Role::Read;
  int left = role == Role::Poll ? 0 : kMostNodesForOthers;
  for (NodeId node = history; node > write && left > 0; --left) {
    const bool conflicts = nodes_[node].role == opposed;
    if (conflicts && races(node)) {
      add_trouble(history, node);
      left = std::min(left, kNodesAfterRace);
    }
    node = conflicts ? nodes_[node].previous : nodes_[node].other_role;
  }
  if (write == 0 || !races(write)) return;
  // Of writes that race with each other, a read needs only one to come before it.
  left = role == Role::Atomic ? 0 : kNodesAfterRace;
  for (NodeId rival = write; nodes_[rival].contested && left > 0; --left) {
    rival = nodes_[nodes_[rival].previous].write;
    if (!races(rival)) return;
  }
  add_trouble(history, write);
}

bool Shadow::races(NodeId node) {
  const AccessId earlier = nodes_[node].access;
  Verdict& verdict = verdicts_[earlier % verdicts_.size()];
  if (verdict.earlier != earlier || verdict.later != current_)
    verdict = {earlier, current_, judge_->races_with(accessors_[earlier])};
  return verdict.races;
}

std::uint32_t Shadow::clash_with(AccessId earlier) {
  const auto position =
      static_cast<std::uint32_t>(std::ranges::find(clashes_, earlier, &Clash::earlier) - clashes_.begin());
  if (position == clashes_.size()) clashes_.push_back({.earlier = earlier});
  return position;
}

void Shadow::add_trouble(NodeId history, NodeId earlier) {
  troubles_.push_back(clash_with(nodes_[earlier].access));
  clashes_[troubles_.back()].initialises |=
      nodes_[earlier].first || (accessors_.back().role == Role::Write && nodes_[history].write == 0);
  ++nodes_[history].troubles;
}

void Shadow::note(const Node& node, const Page& page, std::uint64_t address, const StoredByte* values) {
  const std::uint32_t bytes = 1U << page.shift;
  const auto widen = [&](std::uint32_t position) {
    Clash& clash = clashes_[position];
    clash.low_byte = std::min(clash.low_byte, address);
    clash.high_byte = std::max(clash.high_byte, address + bytes - 1);
    clash.bytes = std::min<std::uint64_t>(clash.bytes + bytes, clash.high_byte - clash.low_byte + 1);
    for (std::uint32_t at = 0; values != nullptr && at < bytes; ++at)
      clash.differs |= values[at] == kUnknownByte || values[at] != page.values[address % kPageBytes + at];
  };
  if (node.troubles == kOwnLanes) return widen(clash_with(current_));
  for (int trouble = 0; trouble < node.troubles; ++trouble) widen(troubles_[node.first_trouble + trouble]);
}

std::vector<InstructionIndex> Shadow::own_reads() const {
  const Accessor& access = accessors_.back();
  std::vector<InstructionIndex> reads;
  for (const NodeId history : visited_) {
    int left = kNodesForOwnReads;
    for (NodeId node = history; node > nodes_[history].write && left-- > 0; node = nodes_[node].previous) {
      const Accessor& read = accessors_[nodes_[node].access];
      const bool own = read.role < Role::Atomic && read.wave == access.wave && read.workgroup == access.workgroup;
      if (own && std::ranges::count(reads, read.instruction) == 0) reads.push_back(read.instruction);
    }
  }
  return reads;
}

Shadow::NodeId Shadow::newest_change(NodeId node) const {
  while (nodes_[node].role < Role::Atomic) node = nodes_[node].other_role;
  return node;
}

const Handover& Shadow::handover_of(NodeId node, Joiner& joiner) {
  std::vector<NodeId> sequence;
  NodeId oldest = node;
  while (oldest != 0 && !handovers_.contains(oldest)) {
    sequence.push_back(oldest);
    oldest = nodes_[oldest].role == Role::Write ? 0 : newest_change(nodes_[oldest].previous);
  }
  if (sequence.empty()) return handovers_[node];
  Handover all = handovers_[oldest];
  for (std::size_t position = sequence.size(); position-- > 0;) {
    Handover own = accessors_[nodes_[sequence[position]].access].handover(joiner);
    joiner.join(own.known, all.known);
    if (own.workgroup == all.workgroup) joiner.join(own.fresh, all.fresh);
    all = std::move(own);
  }
  return handovers_[node] = std::move(all);
}

std::vector<Handover> Shadow::handovers(Joiner& joiner) {
  std::vector<Handover> all;
  for (const NodeId history : visited_) {
    if (const NodeId change = newest_change(history); change != 0) all.push_back(handover_of(change, joiner));
  }
  return all;
}

}  // namespace cdnasim::check
