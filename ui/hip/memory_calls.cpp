// Allocating memory, and asking about it.
#include <algorithm>

#include "model/machine/basics.h"
#include "ui/hip/runtime.h"

namespace cdnasim::hip {
namespace {

constexpr std::size_t kPitchAlignment = 256;
constexpr int kCpuDevice = -1;

// Keys of Runtime::settings.
constexpr int kPoolAttributes = 100;

// The attributes of a pool before this one are switches, and those after it count bytes in use.
constexpr int kReleaseThreshold = 4, kLastPoolAttribute = 8;

struct PointerAttributes {
  int type, device;
  void *device_pointer, *host_pointer;
  int managed;
  unsigned flags;
};

Error allocate(const char* name, void** out, MemoryKind kind, std::size_t bytes, unsigned flags = 0) {
  return call(name, [&](Runtime& runtime) {
    give(out, nullptr);
    runtime.streams.refuse_during_capture();
    give(out, runtime.allocations.allocate(kind, bytes, flags));
  });
}

Error allocate_rows(const char* name, void** out, std::size_t* pitch, std::size_t width, std::size_t rows) {
  if (pitch == nullptr) return last_error() = Error::InvalidValue;
  *pitch = round_up(width, kPitchAlignment);
  std::size_t bytes = 0;
  if (*pitch < width || __builtin_mul_overflow(*pitch, rows, &bytes)) bytes = SIZE_MAX;
  return allocate(name, out, MemoryKind::Device, bytes);
}

Block block_to_free(Runtime& runtime, const void* pointer) {
  const Block block = runtime.allocations.allocated_at(pointer);
  if (block.bytes > 0 && block.kind != MemoryKind::Registered) return block;
  throw Failure{Error::InvalidValue, "no allocation starts at that address, which may have been freed before"};
}

Block known_block(Runtime& runtime, const void* pointer, Error otherwise = Error::InvalidValue) {
  const Block block = runtime.allocations.block_at(pointer);
  require(block.bytes > 0, otherwise);
  return block;
}

/// HIP 6 made room for unregistered memory at 0.
int memory_type(MemoryKind kind) {
  if (Runtime::hip_major() == 5) return kind == MemoryKind::Device ? 1 : 0;
  return kind == MemoryKind::Device ? 2 : kind == MemoryKind::Managed ? 3 : 1;
}

/// Where managed memory lies makes no difference here.
Error advise(const char* name, const void* pointer, std::size_t bytes, int device) {
  return call(name, [&](Runtime& runtime) {
    require(pointer != nullptr && bytes > 0);
    require(device == 0 || device == kCpuDevice, Error::InvalidDevice);
    const Block block = runtime.allocations.block_at(pointer);
    require(block.bytes == 0 || bytes <= block.address + block.bytes - address_of(pointer));
  });
}

}  // namespace

using std::size_t;

extern "C" {

Error hipMalloc(void** out, size_t bytes) { return allocate(__func__, out, MemoryKind::Device, bytes); }
Error hipMallocHost(void** out, size_t bytes) { return allocate(__func__, out, MemoryKind::Pinned, bytes); }

Error hipExtMallocWithFlags(void** out, size_t bytes, unsigned flags) {
  return allocate(__func__, out, MemoryKind::Device, bytes, flags);
}

Error hipHostMalloc(void** out, size_t bytes, unsigned flags) {
  return allocate(__func__, out, MemoryKind::Pinned, bytes, flags);
}

Error hipMallocManaged(void** out, size_t bytes, unsigned flags) {
  constexpr unsigned kAttachGlobal = 1, kAttachHost = 2;
  if (bytes == 0 || (flags != kAttachGlobal && flags != kAttachHost)) return last_error() = Error::InvalidValue;
  return allocate(__func__, out, MemoryKind::Managed, bytes, flags);
}

Error hipMallocPitch(void** out, size_t* pitch, size_t width, size_t height) {
  return allocate_rows(__func__, out, pitch, width, height);
}

Error hipMalloc3D(PitchedPointer* out, Extent extent) {
  size_t rows = 0;
  if (out == nullptr || __builtin_mul_overflow(extent.height, extent.depth, &rows))
    return last_error() = Error::InvalidValue;
  *out = {nullptr, 0, extent.width, extent.height};
  return allocate_rows(__func__, &out->pointer, &out->pitch, extent.width, rows);
}

Error hipMallocAsync(void** out, size_t bytes, Stream* stream) {
  return call(__func__, [&](Runtime& runtime) {
    give(out, nullptr);
    runtime.streams[stream];
    give(out, runtime.allocations.allocate(MemoryKind::Device, bytes));
  });
}

Error hipMallocFromPoolAsync(void** out, size_t bytes, void* pool, Stream* stream) {
  return pool != nullptr ? hipMallocAsync(out, bytes, stream) : last_error() = Error::InvalidValue;
}

Error hipFree(void* pointer) {
  return call(__func__, [&](Runtime& runtime) {
    if (pointer == nullptr) return;
    runtime.streams.refuse_during_capture();
    runtime.streams.wait_for_all();
    runtime.allocations.release(block_to_free(runtime, pointer));
  });
}

Error hipHostFree(void* pointer) {
  return is_on_device(pointer) ? last_error() = Error::InvalidValue : hipFree(pointer);
}

Error hipFreeAsync(void* pointer, Stream* stream) {
  return call(__func__, [&](Runtime& runtime) {
    // A graph may be launched many times, so it keeps what was allocated for it.
    if (pointer == nullptr || runtime.streams[stream]->capture) return;
    const auto release = [&runtime, block = block_to_free(runtime, pointer)] {
      if (runtime.allocations.allocated_at(pointer_to(block.address)).bytes > 0) runtime.allocations.release(block);
      return 0.0;
    };
    runtime.streams.submit(stream, {.perform = release});
  });
}

Error hipHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return call(__func__, [&](Runtime& runtime) { runtime.allocations.register_host(pointer, bytes, flags); });
}

Error hipHostUnregister(void* pointer) {
  return call(__func__, [&](Runtime& runtime) {
    require(pointer != nullptr);
    runtime.streams.wait_for_all();
    const Block block = runtime.allocations.allocated_at(pointer);
    require(block.kind == MemoryKind::Registered, Error::HostMemoryNotRegistered);
    runtime.allocations.release(block);
  });
}

Error hipHostGetDevicePointer(void** out, void* pointer, unsigned /*flags*/) {
  return call(__func__, [&](Runtime& runtime) {
    require(known_block(runtime, pointer).kind != MemoryKind::Device);
    give(out, pointer);
  });
}

Error hipHostGetFlags(unsigned* out, void* pointer) {
  return call(__func__, [&](Runtime& runtime) { give(out, known_block(runtime, pointer).flags); });
}

Error hipMemGetInfo(size_t* free, size_t* total) {
  return call(__func__, [&](Runtime& runtime) {
    give_if_wanted(free, runtime.allocations.capacity() - runtime.allocations.used());
    give_if_wanted(total, runtime.allocations.capacity());
  });
}

Error hipMemGetAddressRange(void** base, size_t* bytes, void* pointer) {
  return call(__func__, [&](Runtime& runtime) {
    const Block block = known_block(runtime, pointer, Error::NotFound);
    give_if_wanted(base, pointer_to(block.address));
    give_if_wanted(bytes, block.bytes);
  });
}

Error hipMemPtrGetInfo(void* pointer, size_t* bytes) {
  return call(__func__, [&](Runtime& runtime) { give(bytes, known_block(runtime, pointer).bytes); });
}

Error hipPointerGetAttributes(PointerAttributes* out, void* pointer) {
  return call(__func__, [&](Runtime& runtime) {
    constexpr int kNoDevice = -2;
    const Block block = runtime.allocations.block_at(pointer);
    require(pointer != nullptr && (block.bytes > 0 || Runtime::hip_major() > 5));
    if (block.bytes == 0) return give(out, PointerAttributes{.device = kNoDevice});
    give(out,
         PointerAttributes{memory_type(block.kind), 0, pointer, block.kind == MemoryKind::Device ? nullptr : pointer,
                           block.kind == MemoryKind::Managed ? 1 : 0, block.flags});
  });
}

Error hipGetSymbolAddress(void** out, const void* shadow) {
  return call(__func__, [&](Runtime& runtime) { give(out, pointer_to(runtime.modules.variable(shadow).address)); });
}

Error hipGetSymbolSize(size_t* out, const void* shadow) {
  return call(__func__, [&](Runtime& runtime) { give(out, runtime.modules.variable(shadow).bytes); });
}

Error hipMemAdvise(const void* pointer, size_t bytes, int /*advice*/, int device) {
  return advise(__func__, pointer, bytes, device);
}

Error hipMemPrefetchAsync(const void* pointer, size_t bytes, int device, Stream* /*stream*/) {
  return advise(__func__, pointer, bytes, device);
}

Error hipStreamAttachMemAsync(Stream* /*stream*/, void* pointer, size_t bytes, unsigned /*flags*/) {
  return advise(__func__, pointer, std::max<size_t>(bytes, 1), 0);
}

// All pools are one, which keeps nothing in reserve.

Error hipDeviceGetDefaultMemPool(void** out, int device) {
  return call(__func__, [&](Runtime& runtime) {
    require(device == 0, Error::InvalidDevice);
    give(out, &runtime.allocations);
  });
}

Error hipMemPoolCreate(void** out, const void* properties) {
  return properties != nullptr ? hipDeviceGetDefaultMemPool(out, 0) : last_error() = Error::InvalidValue;
}

Error hipMemPoolDestroy(void* pool) {
  return call(__func__, [&](Runtime& runtime) { require(pool == &runtime.allocations); });
}

Error hipMemPoolTrimTo(void* pool, size_t /*bytes*/) { return hipMemPoolDestroy(pool); }

Error hipMemPoolSetAttribute(void* pool, int attribute, const void* value) {
  return call(__func__, [&](Runtime& runtime) {
    require(pool == &runtime.allocations && value != nullptr && attribute > 0 && attribute <= kLastPoolAttribute);
    const bool wide = attribute >= kReleaseThreshold;
    runtime.settings[kPoolAttributes + attribute] =
        wide ? *static_cast<const std::uint64_t*>(value) : *static_cast<const int*>(value);
  });
}

Error hipMemPoolGetAttribute(void* pool, int attribute, void* out) {
  return call(__func__, [&](Runtime& runtime) {
    require(pool == &runtime.allocations && attribute > 0 && attribute <= kLastPoolAttribute);
    if (attribute > kReleaseThreshold) throw Failure{Error::NotSupported, "the use of a pool is not tracked"};
    const std::uint64_t value = runtime.settings[kPoolAttributes + attribute];
    attribute == kReleaseThreshold ? give(static_cast<std::uint64_t*>(out), value)
                                   : give(static_cast<int*>(out), value);
  });
}

}  // extern "C"

CDNASIM_HIP_ALIAS(hipHostAlloc, hipHostMalloc);
CDNASIM_HIP_ALIAS(hipExtHostAlloc, hipHostMalloc);
CDNASIM_HIP_ALIAS(hipMemAllocHost, hipMallocHost);
CDNASIM_HIP_ALIAS(hipMemAllocPitch, hipMallocPitch);
CDNASIM_HIP_ALIAS(hipFreeHost, hipHostFree);
CDNASIM_HIP_ALIAS(hipDeviceGetMemPool, hipDeviceGetDefaultMemPool);

}  // namespace cdnasim::hip
