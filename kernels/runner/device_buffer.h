#pragma once

#include <cstdint>
#include <string>

#include "kernels/runner/hip_calls.h"
#include "sim/launch/buffer_contents.h"

namespace cdnasim::runner {

/// Zeroed memory on the GPU.
Owned<void*> allocate(std::uint64_t bytes);

/// The same for a buffer, with room behind it.
Owned<void*> allocate(const BufferSpec& spec);

/// A buffer or a variable on the GPU.
class DeviceBuffer {
 public:
  /// Fills the memory at `address`, which must outlive it.
  DeviceBuffer(const BufferSpec& spec, void* address, const NamedAddresses& named);

  std::string download() const { return download(0, contents_.spec().bytes()); }

  /// If a launch has changed the buffer, keeps its first contents on the GPU for `restore`.
  void note_changes();
  bool changed() const { return original_ != nullptr; }
  void restore();

 private:
  void upload(void* to) const;
  std::string download(std::uint64_t offset, std::uint64_t bytes) const;
  std::string first_contents(std::uint64_t offset) const;

  BufferContents contents_;
  void* address_;
  Owned<void*> original_;
};

}  // namespace cdnasim::runner
