// The whole GPU: XCDs that run a window each on their own, and then meet.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "model/fabric.h"
#include "sim/engine/xcd.h"

namespace cdnasim {

class Device {
 public:
  explicit Device(const LaunchContext& launch);

  /// Takes over the caches that the machine keeps warm between launches.
  void inherit(Device& earlier);

  /// Is told, now and then, of the resident wave that has run the most instructions.
  using LongWaveCallback = std::function<void(std::uint64_t workgroup, std::int64_t instructions)>;

  /// Runs the launch, or its sample, to its end.
  void run(const LongWaveCallback& on_long_wave = {});

  /// Those that were given work, and in a sample only the one that ran to its end.
  const std::vector<std::unique_ptr<Xcd>>& xcds() const { return xcds_; }
  const Fabric& fabric() const { return fabric_; }
  double picojoules() const;  ///< Spent by xcds().
  std::int64_t stepped() const;

 private:
  void run_windows();
  void run_xcds(Window window, bool in_parallel);
  void meet(Window window);
  void narrow_to_sample();
  void update_clock(Cycle now);
  void watch(Cycle now);

  const LaunchContext* launch_;
  std::vector<std::unique_ptr<Xcd>> xcds_;
  std::vector<std::unique_ptr<Xcd>> stopped_;  ///< By sampling.
  Fabric fabric_;
  std::vector<std::vector<FabricMessage>*> messages_;
  Cycle next_clock_update_ = 0;
  LongWaveCallback on_long_wave_;
  bool threaded_ = false;
  Cycle all_spinning_since_ = kNever;
};

}  // namespace cdnasim
