// How much work a running launch has in all.
#pragma once

#include "sim/engine/device.h"
#include "sim/sampling/time_launch.h"

namespace cdnasim {

/// Workgroups that have ended tell how long the others are. Until then, one is run ahead, untimed and on a source of
/// its own; if workgroups depend on each other, all are. Running ahead also finds an endless loop before thousands of
/// waves have each run up to the limit.
class Forecast {
 public:
  Forecast(const LaunchContext& launch, const Device& device, const SourceMaker& fresh_source);

  /// Call at each sync point. Throws the KernelFault of a workgroup that was run ahead.
  void update();

  /// The share of the launch's instructions that has been executed, or 0 if that cannot be told yet.
  double done() const;

  /// False once a workgroup that was run ahead has depended on timing.
  bool independent() const { return independent_; }

 private:
  void run_one_ahead(const Wave& wave);
  void run_all_ahead();

  const LaunchContext* launch_;
  const Device* device_;
  const SourceMaker* fresh_source_;
  std::int64_t syncs_ = 0;
  std::int64_t suspicious_length_;  ///< Of a wave.
  Cycle next_look_ = 0;             ///< No wave can be that long sooner.
  double workgroup_length_ = 0;     ///< Of the first that was run ahead.
  double launch_length_ = 0;        ///< If all were.
  bool independent_ = true;
  bool ran_all_ahead_ = false;
};

}  // namespace cdnasim
