// Which workgroup ran on which CU, and when.
#pragma once

#include <vector>

#include "sim/result/result.h"
#include "ui/gui/logic/time_range.h"

namespace cdnasim::gui {

class DeviceMap {
 public:
  /// A stretch of columns in which a CU holds the same number of workgroups.
  struct Stretch {
    int first_column = 0, end_column = 0;
    int workgroups = 0;
    bool starts_workgroup = false;
  };

  /// Keeps a reference to `result`.
  explicit DeviceMap(const Result& result);

  /// The workgroups that `cu` holds at `cycle`.
  std::vector<WorkgroupSpan> resident(CuId cu, Cycle cycle) const;

  bool is_used(CuId cu) const { return !of(cu).spans.empty(); }
  bool is_used(int xcd) const;

  /// Those whose place and time are known.
  std::uint64_t workgroups() const { return workgroups_; }

  /// Null if it was not simulated.
  const WorkgroupSpan* find(std::uint64_t workgroup) const;

  /// What `cu` holds in the middle of each column. Empty stretches are left out.
  std::vector<Stretch> stretches(CuId cu, const TimeRange& range, int columns) const;

 private:
  struct Cu {
    std::vector<Cycle> begins, ends;  // Each sorted.
    std::vector<const WorkgroupSpan*> spans;
  };

  const Cu& of(CuId cu) const { return cus_[cu.xcd * result_->cus_per_xcd + cu.cu]; }

  const Result* result_ = nullptr;
  std::vector<Cu> cus_;
  std::uint64_t workgroups_ = 0;
};

}  // namespace cdnasim::gui
