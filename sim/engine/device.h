// The whole GPU: XCDs that run a window each on their own, and then meet.
#pragma once

#include <memory>
#include <vector>

#include "model/fabric.h"
#include "sim/engine/xcd.h"

namespace cdnasim {

class Device {
 public:
  explicit Device(const LaunchContext& launch);

  /// Runs the launch to its end.
  void run();

  /// Only those that were given work.
  const std::vector<std::unique_ptr<Xcd>>& xcds() const { return xcds_; }
  const Fabric& fabric() const { return fabric_; }
  double clock_mhz() const { return clock_mhz_; }

 private:
  void run_windows();
  void run_xcds(Window window, bool in_parallel);
  void watch(Cycle now);
  Progress progress(Cycle now) const;

  const LaunchContext* launch_;
  std::vector<std::unique_ptr<Xcd>> xcds_;
  Fabric fabric_;
  double clock_mhz_;
  bool threaded_ = false;
  Cycle all_spinning_since_ = kNever;
  std::int64_t longest_wave_ = 0;
};

}  // namespace cdnasim
