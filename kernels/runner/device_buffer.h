#pragma once

#include <cstdint>
#include <string>

#include "kernels/runner/hip_calls.h"
#include "sim/launch/buffer_contents.h"

namespace cdnasim::runner {

/// Zeroed memory on the GPU.
Owned<void*> allocate(std::uint64_t bytes);

/// A buffer argument on the GPU.
class DeviceBuffer {
 public:
  explicit DeviceBuffer(const BufferSpec& spec);

  void* address() const { return memory_.get(); }
  std::string download() const { return download(0, contents_.spec().bytes()); }

  /// If a launch has changed the buffer, keeps its first contents on the GPU for `restore`.
  void note_changes();
  bool changed() const { return original_ != nullptr; }
  void restore();

 private:
  Owned<void*> upload() const;
  std::string download(std::uint64_t offset, std::uint64_t bytes) const;
  std::string first_contents(std::uint64_t offset) const;

  BufferContents contents_;
  Owned<void*> memory_;
  Owned<void*> original_;
};

}  // namespace cdnasim::runner
