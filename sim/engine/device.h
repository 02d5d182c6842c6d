// The whole GPU: XCDs that run a window each on their own, and then synchronize.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "model/memory/cache_contents.h"
#include "model/memory/fabric.h"
#include "sim/engine/l2_history.h"
#include "sim/engine/xcd.h"

namespace cdnasim {

class Device {
 public:
  explicit Device(const LaunchContext& launch);

  /// Before the run: starts from what earlier launches left in the caches.
  void inherit(const CacheContents& caches);

  /// After the run: moves the caches that it used into `caches`.
  void bequeath(CacheContents& caches);

  /// Runs the launch to its end. `at_sync` is called after each window, and may use all that follows.
  void run(const std::function<void()>& at_sync = {});

  /// Those that were given work.
  const std::vector<std::unique_ptr<Xcd>>& xcds() const { return xcds_; }
  const Fabric& fabric() const { return fabric_; }
  const std::optional<L2History>& l2_history() const { return l2_history_; }  ///< Only with a recording.
  Cycle now() const { return now_; }  ///< The end of the last window, without what was skipped.
  Cycle skipped() const { return xcds_.front()->context().skipped; }
  double picojoules() const;
  std::int64_t stepped() const;  ///< Timed instructions.
  Liveness liveness() const;
  Progress progress() const;

  /// Brings the tallies and the waves' times up to now(). Call it before reading them, or changing a TimedOp::effort.
  void settle();

  /// Throws Cancelled if the launch's progress callback says so.
  void report_progress() const;

  /// Calls `task` with each index of xcds(), on the run's threads, to do untimed work there. Then the XCDs synchronize:
  /// the L2s' untimed messages pass through the fabric, and the source carries out its stores.
  void run_untimed(const std::function<void(std::size_t)>& task);

  /// Adds `cycles` to the launch's time, for work that the caller has done in the device's stead. The windows go on
  /// from where they were, so every queue is as it was.
  void skip(Cycle cycles);

 private:
  void preload();
  void run_windows(const std::function<void()>& at_sync);
  void synchronize(Window window);
  void update_clock();
  void watch();

  const LaunchContext* launch_;
  std::vector<std::unique_ptr<Xcd>> xcds_;
  Fabric fabric_;
  std::optional<L2History> l2_history_;
  std::vector<FabricMessages*> messages_;
  Cycle next_clock_update_ = 0;
  Cycle now_ = 0;
  bool threaded_ = false;
  Cycle all_spinning_since_ = kNever;
};

}  // namespace cdnasim
