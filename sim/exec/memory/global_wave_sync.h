// The barriers and semaphores that all waves of a launch share, as ds_gws_* uses them.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "sim/exec/wave/wave.h"

namespace cdnasim {

struct GwsRequest {
  enum class Kind : std::uint8_t { Init, Barrier, Signal, SignalMany, Wait, ReleaseAll } kind;
  std::uint32_t resource = 0;
  std::uint32_t value = 0;
  Wave* wave = nullptr;
};

/// Empty for any other instruction. The wave issues it again and again, until a sync point has released it.
Operation bind_global_wave_sync(const Instruction& instruction);

class GlobalWaveSync {
 public:
  void serve(const std::vector<GwsRequest>& requests);

  /// Call at each sync point. Throws KernelFault once every resident workgroup has long been waiting here.
  void watch(int resident_workgroups);

 private:
  struct Resource {
    std::optional<std::int64_t> counter;  ///< The runtime sets a barrier's to what its waves will say.
    std::deque<Wave*> waiting;
  };

  void release(Resource& resource, std::size_t waves);

  std::array<Resource, 64> resources_;
  std::size_t waiting_ = 0;
  int quiet_sync_points_ = 0;
};

}  // namespace cdnasim
