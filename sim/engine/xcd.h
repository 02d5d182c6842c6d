// One XCD: its CUs, their dispatcher and its L2. Between sync points it depends on no other.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "model/memory/cache_contents.h"
#include "model/memory/l2_cache.h"
#include "sim/engine/compute_unit.h"
#include "sim/engine/dispatcher.h"

namespace cdnasim {

class Xcd {
 public:
  Xcd(const LaunchContext& launch, int number);

  // See Device.
  void inherit(const CacheContents& caches);
  void bequeath(CacheContents& caches);

  /// Takes the answers of the last sync point and runs the CUs to the next. They may run ahead, up to `horizon`.
  void run_cus(Window window, Cycle horizon);

  /// Then serves what they have asked of L2.
  void run_l2(Window window);

  /// The launch's time has moved on by `cycles` since the last window, and the CUs may have new work.
  void skip(Cycle cycles);

  /// kNever once all its workgroups have ended.
  Cycle next_event() const { return next_event_; }

  FabricMessages& messages() { return l2_.messages(); }
  int number() const { return context_.xcd; }
  Tally& tally() { return context_.tally; }
  L2Cache& l2() { return l2_; }
  XcdContext& context() { return context_; }
  Dispatcher& dispatcher() { return dispatcher_; }
  const std::vector<std::unique_ptr<ComputeUnit>>& cus() const { return cus_; }

 private:
  /// Kept here, so that a CU with nothing to do is not even brought into the host's cache.
  struct Outlook {
    ComputeUnit* cu;
    Cycle next_event = 0;
  };

  void run_cu(ComputeUnit& cu);
  void collect();
  void start_first_workgroups();

  XcdContext context_;
  Dispatcher dispatcher_;
  L2Cache l2_;
  std::deque<SharedCaches> caches_;
  std::vector<std::unique_ptr<ComputeUnit>> cus_;
  std::vector<Outlook> outlooks_;
  std::vector<ComputeUnit*> due_;  ///< In this window.
  Cycle next_event_ = 0;
  bool started_ = false;
};

}  // namespace cdnasim
