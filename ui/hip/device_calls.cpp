// The one device, and the settings that have no effect on it.
#include "ui/hip/runtime.h"

namespace cdnasim::hip {
namespace {

// Keys of Runtime::settings. The limits have their numbers in hipLimit_t.
constexpr int kStackLimit = 0, kHeapLimit = 2;
constexpr int kDeviceFlags = 10, kCacheConfig = 11, kSharedConfig = 12;

Error set_value(const char* name, int key, std::uint64_t value) {
  return call(name, [&](Runtime& runtime) { runtime.settings[key] = value; });
}

template <class Out>
Error get_value(const char* name, Out* out, int key, std::uint64_t at_first = 0) {
  return call(name, [&](Runtime& runtime) { give(out, runtime.settings.try_emplace(key, at_first).first->second); });
}

template <class Out>
Error give_constant(const char* name, Out* out, Out value, int device = 0) {
  return call(name, [&](Runtime&) {
    require(device == 0, Error::InvalidDevice);
    give(out, value);
  });
}

Error refuse(Error error) { return last_error() = error; }

}  // namespace

extern "C" {

Error hipInit(unsigned flags) {
  return call(__func__, [&](Runtime&) { require(flags == 0); });
}

Error hipGetDeviceCount(int* out) { return give_constant(__func__, out, 1); }
Error hipGetDevice(int* out) { return give_constant(__func__, out, 0); }
Error hipDeviceGet(int* out, int ordinal) { return give_constant(__func__, out, 0, ordinal); }
Error hipChooseDevice(int* out, const void* /*wanted*/) { return give_constant(__func__, out, 0); }

Error hipSetDevice(int device) {
  return call(__func__, [&](Runtime&) { require(device == 0, Error::InvalidDevice); });
}

/// The last release of each of the older series.
Error hipRuntimeGetVersion(int* out) {
  const int major = Runtime::hip_major(), minor = major == 5 ? 7 : major == 6 ? 4 : 0;
  return give_constant(__func__, out, major * 10'000'000 + minor * 100'000);
}

Error hipDeviceSynchronize() {
  return call(__func__, [&](Runtime& runtime) {
    runtime.streams.refuse_during_capture();
    runtime.streams.wait_for_all();
  });
}

Error hipDeviceReset() {
  return call(__func__, [&](Runtime& runtime) {
    runtime.streams.wait_for_all();
    runtime.allocations.release_all();
    runtime.settings.clear();
  });
}

Error hipSetDeviceFlags(unsigned flags) { return set_value(__func__, kDeviceFlags, flags); }
Error hipGetDeviceFlags(unsigned* out) { return get_value(__func__, out, kDeviceFlags); }
Error hipDeviceSetCacheConfig(int config) { return set_value(__func__, kCacheConfig, config); }
Error hipDeviceGetCacheConfig(int* out) { return get_value(__func__, out, kCacheConfig); }
Error hipDeviceSetSharedMemConfig(int config) { return set_value(__func__, kSharedConfig, config); }
Error hipDeviceGetSharedMemConfig(int* out) { return get_value(__func__, out, kSharedConfig, 1); }

Error hipDeviceSetLimit(int limit, std::size_t value) {
  return limit == kStackLimit || limit == kHeapLimit ? set_value(__func__, limit, value)
                                                     : refuse(Error::UnsupportedLimit);
}

Error hipDeviceGetLimit(std::size_t* out, int limit) {
  if (limit != kStackLimit && limit != kHeapLimit) return refuse(Error::UnsupportedLimit);
  return get_value(__func__, out, limit, limit == kStackLimit ? 1024 : 8 << 20);
}

Error hipDeviceCanAccessPeer(int* out, int device, int peer) { return give_constant(__func__, out, 0, device | peer); }
Error hipDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) { return refuse(Error::InvalidDevice); }
Error hipDeviceDisablePeerAccess(int peer) {
  return refuse(peer == 0 ? Error::PeerAccessNotEnabled : Error::InvalidDevice);
}

}  // extern "C"

CDNASIM_HIP_ALIAS(hipChooseDeviceR0000, hipChooseDevice);
CDNASIM_HIP_ALIAS(hipChooseDeviceR0600, hipChooseDevice);
CDNASIM_HIP_ALIAS(hipDriverGetVersion, hipRuntimeGetVersion);

}  // namespace cdnasim::hip
