// How fast long-lived workgroups go beside the mean. The oldest on a CU issues first, and one that is alone is faster
// still, which decides when each ends and so how long the launch's tail is.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "sim/engine/device.h"

namespace cdnasim {

/// A workgroup's standing among those of its CU.
struct Rank {
  int older = 0;
  int residents = 1;

  friend auto operator<=>(Rank, Rank) = default;
};

/// The workgroups that are resident at one moment.
struct Census {
  struct Entry {
    Rank rank;
    int running_waves = 0;
    double effort = 0, time = 0;
  };

  explicit Census(const Device& device);

  Cycle now;
  std::map<std::uint64_t, Entry> workgroups;
  int active_cus = 0;
};

class Speeds {
 public:
  /// From the workgroups that both censuses hold alike. Between them, the mean wave got through `mean_effort` in a
  /// cycle.
  void update(const Census& before, const Census& after, double mean_effort);

  /// Nothing if neither the workgroup nor others of its rank have been measured.
  std::optional<double> of(std::uint64_t workgroup, Rank rank) const;

  /// Whether it outlasts the others, and was still gaining priority while its speed was measured.
  bool was_climbing(std::uint64_t workgroup) const { return !are_long_lived() && climbing_.contains(workgroup); }

  /// Whether most workgroups outlast an interval, and so can drift apart.
  bool are_long_lived() const { return !by_rank_.empty(); }

 private:
  void discount_chance(const Census& census);

  std::map<Rank, double> by_rank_;
  std::map<std::uint64_t, double> own_;
  std::set<std::uint64_t> climbing_;

  // How far each was ahead of its rank in the last interval, and how such leads have carried over from one to the next.
  std::map<std::uint64_t, double> leads_;
  Cycle updated_ = 0;
  double covariance_ = 0, variance_ = 0;
};

}  // namespace cdnasim
