// The many spellings of a copy and a fill.
#include "ui/hip/runtime.h"

namespace cdnasim::hip {
namespace {

/// A stream, or nothing for a call that waits.
using On = std::optional<const Stream*>;

Error transfer(const char* name, On stream, const std::function<Operation(Runtime&)>& make) {
  return call(name, [&](Runtime& runtime) {
    stream ? runtime.streams.submit(*stream, make(runtime)) : runtime.streams.perform(make(runtime));
  });
}

Error copy(const char* name, const CopyParameters* parameters, On stream) {
  return transfer(name, stream, [&](Runtime& runtime) {
    require(parameters != nullptr);
    return copy_operation(runtime, *parameters);
  });
}

Error copy(const char* name, void* to, const void* from, std::size_t bytes, CopyKind kind, On stream = {}) {
  const CopyParameters parameters = linear_copy(to, from, bytes, kind);
  return copy(name, &parameters, stream);
}

Error copy_rows(const char* name, PitchedPointer to, PitchedPointer from, Extent extent, CopyKind kind, On stream) {
  return transfer(name, stream, [&](Runtime& runtime) {
    require(extent.width <= std::min(to.pitch, from.pitch), Error::InvalidPitchValue);
    return copy_operation(runtime, {.from = from, .to = to, .extent = extent, .kind = kind});
  });
}

Error copy_to_variable(const char* name, const void* shadow, const void* from, std::size_t bytes, std::size_t offset,
                       CopyKind kind, On stream) {
  return transfer(name, stream, [&](Runtime& runtime) {
    require(kind != CopyKind::HostToHost && kind != CopyKind::DeviceToHost, Error::InvalidMemcpyDirection);
    return copy_operation(runtime, linear_copy(part_of_variable(runtime, shadow, offset, bytes), from, bytes, kind));
  });
}

Error copy_from_variable(const char* name, void* to, const void* shadow, std::size_t bytes, std::size_t offset,
                         CopyKind kind, On stream) {
  return transfer(name, stream, [&](Runtime& runtime) {
    require(kind != CopyKind::HostToHost && kind != CopyKind::HostToDevice, Error::InvalidMemcpyDirection);
    return copy_operation(runtime, linear_copy(to, part_of_variable(runtime, shadow, offset, bytes), bytes, kind));
  });
}

Error fill(const char* name, void* to, unsigned value, unsigned element_bytes, std::size_t count, On stream = {}) {
  return transfer(name, stream,
                  [&](Runtime& runtime) { return fill_operation(runtime, {to, element_bytes, 1, 0, value, count}); });
}

Error fill_box(const char* name, PitchedPointer to, unsigned value, Extent extent, On stream) {
  Error error = Error::Success;
  for (std::size_t z = 0; z < extent.depth && error == Error::Success; ++z) {
    const FillParameters slice{
        static_cast<char*>(to.pointer) + z * to.pitch * to.height, 1, extent.height, to.pitch, value, extent.width};
    error = transfer(name, stream, [&](Runtime& runtime) { return fill_operation(runtime, slice); });
  }
  return error;
}

Error copy_between_devices(const char* name, void* to, int to_device, const void* from, int from_device,
                           std::size_t bytes, On stream) {
  if (to_device != 0 || from_device != 0) return last_error() = Error::InvalidDevice;
  return copy(name, to, from, bytes, CopyKind::Default, stream);
}

}  // namespace

using std::size_t;

extern "C" {

Error hipMemcpy(void* to, const void* from, size_t bytes, CopyKind kind) {
  return copy(__func__, to, from, bytes, kind);
}

Error hipMemcpyAsync(void* to, const void* from, size_t bytes, CopyKind kind, Stream* stream) {
  return copy(__func__, to, from, bytes, kind, stream);
}

Error hipMemcpyWithStream(void* to, const void* from, size_t bytes, CopyKind kind, Stream* stream) {
  const Error error = copy(__func__, to, from, bytes, kind, stream);
  return error != Error::Success ? error : call(__func__, [&](Runtime& runtime) { runtime.streams.wait(stream); });
}

Error hipMemcpyDtoD(void* to, const void* from, size_t bytes) {
  return copy("hipMemcpy", to, from, bytes, CopyKind::Default);
}

Error hipMemcpyDtoDAsync(void* to, const void* from, size_t bytes, Stream* stream) {
  return copy("hipMemcpyAsync", to, from, bytes, CopyKind::Default, stream);
}

Error hipMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t bytes) {
  return copy_between_devices(__func__, to, to_device, from, from_device, bytes, {});
}

Error hipMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t bytes, Stream* stream) {
  return copy_between_devices(__func__, to, to_device, from, from_device, bytes, stream);
}

Error hipMemcpy2D(void* to, size_t to_pitch, void* from, size_t from_pitch, size_t width, size_t height,
                  CopyKind kind) {
  return copy_rows(__func__, {to, to_pitch}, {from, from_pitch}, {width, height}, kind, {});
}

Error hipMemcpy2DAsync(void* to, size_t to_pitch, void* from, size_t from_pitch, size_t width, size_t height,
                       CopyKind kind, Stream* stream) {
  return copy_rows(__func__, {to, to_pitch}, {from, from_pitch}, {width, height}, kind, stream);
}

Error hipMemcpy3D(const CopyParameters* parameters) { return copy(__func__, parameters, {}); }
Error hipMemcpy3DAsync(const CopyParameters* parameters, Stream* stream) { return copy(__func__, parameters, stream); }

Error hipMemcpyToSymbol(const void* shadow, const void* from, size_t bytes, size_t offset, CopyKind kind) {
  return copy_to_variable(__func__, shadow, from, bytes, offset, kind, {});
}

Error hipMemcpyToSymbolAsync(const void* shadow, const void* from, size_t bytes, size_t offset, CopyKind kind,
                             Stream* stream) {
  return copy_to_variable(__func__, shadow, from, bytes, offset, kind, stream);
}

Error hipMemcpyFromSymbol(void* to, const void* shadow, size_t bytes, size_t offset, CopyKind kind) {
  return copy_from_variable(__func__, to, shadow, bytes, offset, kind, {});
}

Error hipMemcpyFromSymbolAsync(void* to, const void* shadow, size_t bytes, size_t offset, CopyKind kind,
                               Stream* stream) {
  return copy_from_variable(__func__, to, shadow, bytes, offset, kind, stream);
}

Error hipMemset(void* to, int value, size_t bytes) { return fill(__func__, to, value, 1, bytes); }
Error hipMemsetD8(void* to, std::uint8_t value, size_t count) { return fill(__func__, to, value, 1, count); }
Error hipMemsetD16(void* to, std::uint16_t value, size_t count) { return fill(__func__, to, value, 2, count); }
Error hipMemsetD32(void* to, int value, size_t count) { return fill(__func__, to, value, 4, count); }

Error hipMemsetAsync(void* to, int value, size_t bytes, Stream* stream) {
  return fill(__func__, to, value, 1, bytes, stream);
}

Error hipMemsetD8Async(void* to, std::uint8_t value, size_t count, Stream* stream) {
  return fill(__func__, to, value, 1, count, stream);
}

Error hipMemsetD16Async(void* to, std::uint16_t value, size_t count, Stream* stream) {
  return fill(__func__, to, value, 2, count, stream);
}

Error hipMemsetD32Async(void* to, int value, size_t count, Stream* stream) {
  return fill(__func__, to, value, 4, count, stream);
}

Error hipMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return fill_box(__func__, {to, pitch}, value, {width, height}, {});
}

Error hipMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, Stream* stream) {
  return fill_box(__func__, {to, pitch}, value, {width, height}, stream);
}

Error hipMemset3D(PitchedPointer to, int value, Extent extent) { return fill_box(__func__, to, value, extent, {}); }

Error hipMemset3DAsync(PitchedPointer to, int value, Extent extent, Stream* stream) {
  return fill_box(__func__, to, value, extent, stream);
}

}  // extern "C"

CDNASIM_HIP_ALIAS(hipMemcpyHtoD, hipMemcpyDtoD);
CDNASIM_HIP_ALIAS(hipMemcpyDtoH, hipMemcpyDtoD);
CDNASIM_HIP_ALIAS(hipMemcpyHtoDAsync, hipMemcpyDtoDAsync);
CDNASIM_HIP_ALIAS(hipMemcpyDtoHAsync, hipMemcpyDtoDAsync);

}  // namespace cdnasim::hip
