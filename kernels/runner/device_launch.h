#pragma once

#include <map>
#include <string>
#include <vector>

#include "kernels/runner/device_buffer.h"
#include "sim/launch/measurement.h"

namespace cdnasim::runner {

/// A launch with its module loaded and its buffers on the GPU.
class DeviceLaunch {
 public:
  /// `plan` gives the code object, the symbol, the argument layout and whether caches start cold.
  DeviceLaunch(const Launch& launch, const Measurement& plan);

  /// Runs the kernel on the buffers' first contents, and returns its time in microseconds.
  /// Throws KernelFault if it cannot finish.
  double run();

  /// Whether the argument is a buffer that the first run changed.
  bool changed(int argument) const { return buffers_.contains(argument) && buffers_.at(argument).changed(); }
  std::string download(int argument) const { return buffers_.at(argument).download(); }

 private:
  void* variable_address(const Launch& launch, const BufferSpec& variable) const;

  Dimensions grid_, block_;
  std::uint32_t dynamic_lds_;
  Owned<hipModule_t> module_;
  hipFunction_t kernel_ = nullptr;
  Owned<hipEvent_t> start_, stop_;
  std::vector<Owned<void*>> memory_;
  std::map<int, DeviceBuffer> buffers_;  ///< By argument number. The other buffers and the variables follow.
  std::string segment_;
  Owned<void*> evictor_;
  bool ran_ = false;
};

}  // namespace cdnasim::runner
