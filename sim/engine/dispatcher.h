// Hands one XCD's share of the workgroups to its CUs.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "sim/engine/compute_unit.h"

namespace cdnasim {

class Dispatcher {
 public:
  explicit Dispatcher(const XcdContext& context);

  /// How many CUs, from the first, can be given a workgroup.
  int cus_needed() const;

  /// Starts the CU's next workgroup, no earlier than `now`. False if none is left or it does not fit.
  bool start_one(ComputeUnit& cu, Cycle now);

  /// The number of the next workgroup, for the caller to run; nothing if none is left.
  std::optional<std::uint64_t> take_next();

  /// Has a workgroup that is under way go on at the CU of its placement, before any new one.
  void resume(StartedWorkgroup workgroup);

  std::uint64_t started() const { return started_; }

 private:
  bool start_pinned(ComputeUnit& cu);
  std::uint64_t workgroup_at(std::uint64_t position) const;

  const XcdContext* context_;
  std::uint64_t started_ = 0;
  double free_ = 0;                                     ///< For the next workgroup.
  std::vector<Cycle> engine_free_;                      ///< For each shader engine.
  std::vector<std::deque<std::uint64_t>> pinned_;       ///< For each CU.
  std::vector<std::deque<StartedWorkgroup>> resuming_;  ///< Likewise.
};

}  // namespace cdnasim
