#include "kernels/runner/device_buffer.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/support/files.h"

namespace cdnasim::runner {
namespace {

/// Buffers cross in pieces, so that the host needs no memory of their size.
constexpr std::uint64_t kPieceBytes = 64 * kMiB;

/// Tuned kernels prefetch past the end of their buffers.
constexpr std::uint64_t kRoomBehind = 2 * kMiB;

}  // namespace

Owned<void*> allocate(std::uint64_t bytes) {
  void* address = nullptr;
  check(hipMalloc(&address, bytes), fmt::format("allocating {} MiB on the GPU", bytes / kMiB));
  Owned<void*> memory(address);
  check(hipMemsetAsync(address, 0, bytes, nullptr), "clearing GPU memory");
  return memory;
}

Owned<void*> allocate(const BufferSpec& spec) { return allocate(spec.bytes() + kRoomBehind); }

DeviceBuffer::DeviceBuffer(const BufferSpec& spec, void* address, const NamedAddresses& named)
    : contents_(spec, named), address_(address) {
  upload(address_);
}

void DeviceBuffer::note_changes() {
  for (std::uint64_t offset = 0; offset < contents_.spec().bytes() && !original_; offset += kPieceBytes) {
    const std::string piece = first_contents(offset);
    if (piece == download(offset, piece.size())) continue;
    original_ = allocate(contents_.spec().bytes());
    upload(original_.get());
  }
}

void DeviceBuffer::restore() {
  if (!original_) return;
  check(hipMemcpy(address_, original_.get(), contents_.spec().bytes(), hipMemcpyDeviceToDevice), "restoring a buffer");
}

void DeviceBuffer::upload(void* to) const {
  if (const BufferSpec& spec = contents_.spec(); spec.fill == BufferSpec::Fill::Zero && spec.pointers.empty())
    return check(hipMemsetAsync(to, 0, spec.bytes(), nullptr), "clearing GPU memory");
  for (std::uint64_t offset = 0; offset < contents_.spec().bytes(); offset += kPieceBytes) {
    const std::string piece = first_contents(offset);
    check(hipMemcpy(static_cast<char*>(to) + offset, piece.data(), piece.size(), hipMemcpyHostToDevice),
          "filling a buffer");
  }
}

std::string DeviceBuffer::download(std::uint64_t offset, std::uint64_t bytes) const {
  std::string piece(bytes, '\0');
  check(hipMemcpy(piece.data(), static_cast<const char*>(address_) + offset, bytes, hipMemcpyDeviceToHost),
        "reading a buffer back");
  return piece;
}

std::string DeviceBuffer::first_contents(std::uint64_t offset) const {
  std::string piece(std::min(kPieceBytes, contents_.spec().bytes() - offset), '\0');
  contents_.read(offset, std::as_writable_bytes(std::span(piece)));
  return piece;
}

}  // namespace cdnasim::runner
