// Runs a device's workgroups on without timing them, through the tags of its caches.
//
// Each resident workgroup occupies a slot of its CU. When a workgroup ends, the launch's next one takes its slot. At
// the end, every slot runs on until its waves stand at the very instructions at which the engine left them. The engine
// then carries on with its queues as full as they were, so the timed intervals join up as one run with no warming
// between.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sim/exec/untimed/runner.h"
#include "sim/sampling/pace.h"
#include "sim/sampling/speeds.h"

namespace cdnasim {

class FastForward {
 public:
  /// Borrows the workgroups. `code` must have the efforts of `pace`.
  FastForward(const LaunchContext& launch, Device& device, const UntimedCode& code, const Pace& pace,
              const Pace& overall, const Speeds& speeds);
  ~FastForward();

  /// Does the work of about `cycles`. Returns false, maybe sooner, if the device is running out of workgroups, a wave
  /// has come to an instruction of infinite effort, or a workgroup of unknown speed outlives the others.
  bool advance(double cycles);

  /// Runs each slot on to where the engine left it, if that comes soon.
  void seek();

  /// Returns the workgroups, and moves the launch's time on by `cycles`.
  void finish(Cycle cycles);

  bool depended_on_timing() const;

 private:
  class XcdSlots;

  void run(const std::function<void(XcdSlots&)>& task);

  Device* device_;
  const Pace* overall_;
  std::vector<std::unique_ptr<XcdSlots>> xcds_;
  double elapsed_ = 0;
};

}  // namespace cdnasim
