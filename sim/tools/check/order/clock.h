// What one wave is guaranteed about the progress of the others: a vector clock with several hands.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/tools/check/order/wave_history.h"

namespace cdnasim::check {

/// How far a wave's operations have got. All but `complete` are operation numbers.
struct Stamp {
  std::uint32_t issued = 0;
  std::uint32_t flushing = 0;  ///< A write-back of the L2 has been issued after these.
  std::uint32_t flushed = 0;   ///< And has completed.
  std::uint32_t observed = 0;  ///< This one operation is complete, because what it wrote has been read.
  QueueCounts complete{};

  void raise(const Stamp& other);
  friend bool operator==(const Stamp&, const Stamp&) = default;
};

/// One for each wave of a workgroup.
using Stamps = std::vector<Stamp>;

/// Stamps by workgroup. Copies share their parts, so that a counter that every workgroup passes through costs each of
/// them the logarithm of their number, and not their number. It is a Patricia tree.
class Clock {
 public:
  Clock() = default;
  Clock(std::uint32_t workgroup, Stamps stamps);

  /// Null if nothing is known.
  const Stamps* find(std::uint32_t workgroup) const;

 private:
  friend class Joiner;
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  Tree root_;
};

/// Joins clocks, and remembers the results. After a barrier across the grid, every workgroup joins nearly the same
/// two trees, and only the first has to walk them.
class Joiner {
 public:
  /// Adds its work to `effort`, in wave instructions.
  explicit Joiner(std::int64_t& effort) : effort_(effort) {}

  void join(Clock& clock, const Clock& other) { clock.root_ = joined(clock.root_, other.root_); }

 private:
  using Tree = Clock::Tree;
  struct Joined {
    Tree a, b, result;
  };

  Tree joined(const Tree& a, const Tree& b);
  Tree worked_out(const Tree& a, const Tree& b);

  std::int64_t& effort_;
  std::vector<Joined> recent_;
};

/// Never changed once it is shared.
struct Knowledge {
  Stamps local;
  Clock remote;
  Clock fresh;         ///< What `remote` was when the CU's L1 was last invalidated.
  Clock scalar_fresh;  ///< Likewise for the scalar cache, and with the wave's own workgroup.
};

/// What a wave learns by reading what others wrote.
struct Handover {
  Clock known;
  Clock fresh;
  std::uint32_t workgroup = 0;  ///< The only one to which `fresh` means anything.
};

}  // namespace cdnasim::check
