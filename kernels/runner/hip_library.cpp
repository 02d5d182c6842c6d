// The HIP functions that the runner calls, each passed on to the runtime of the machine that it runs on. Linking would
// tie a packaged program to the builder's HIP, and Debian's knows neither target.
#ifdef __HIP_PLATFORM_AMD__

#include <dlfcn.h>
#include <fmt/core.h>

#include "kernels/runner/hip_calls.h"
#include "kernels/runner/tools.h"
#include "sim/support/rocm.h"

namespace cdnasim::runner {
namespace {

void* open_runtime() {
  const std::filesystem::path rocm = rocm_folder();
  if (const auto in_rocm = rocm.empty() ? std::nullopt : hip_library_in(rocm)) {
    if (void* library = dlopen(in_rocm->c_str(), RTLD_NOW | RTLD_GLOBAL)) return library;
    throw InputError(fmt::format("the HIP runtime cannot be loaded: {}", dlerror()));
  }
  for (const char* name : {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so"}) {
    if (void* library = dlopen(name, RTLD_NOW | RTLD_GLOBAL)) return library;
  }
  throw InputError("no HIP runtime was found; install ROCm, and set ROCM_PATH if it is not in /opt/rocm");
}

void* find_function(const char* name) {
  static void* const library = open_runtime();
  return dlsym(library, name);
}

/// HIP renames a function whose types change, so `name` has the types of the headers that we were compiled with.
template <class Result = hipError_t, class... Arguments>
Result call(const char* name, Arguments... arguments) {
  void* function = find_function(name);
  if (function == nullptr) throw InputError(fmt::format("the HIP runtime has no {}", name));
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

}  // namespace
}  // namespace cdnasim::runner

using cdnasim::runner::call;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
const char* hipGetErrorName(hipError_t error) { return call<const char*>(__func__, error); }
hipError_t hipRuntimeGetVersion(int* version) { return call(__func__, version); }
hipError_t hipGetDeviceCount(int* count) { return call(__func__, count); }
hipError_t hipSetDevice(int device) { return call(__func__, device); }
hipError_t hipGetDeviceProperties(hipDeviceProp_t* out, int device) { return call(__func__, out, device); }
hipError_t hipMalloc(void** memory, size_t bytes) { return call(__func__, memory, bytes); }
hipError_t hipFree(void* memory) { return call(__func__, memory); }
hipError_t hipModuleLoad(hipModule_t* module, const char* file) { return call(__func__, module, file); }
hipError_t hipModuleUnload(hipModule_t module) { return call(__func__, module); }
hipError_t hipEventCreate(hipEvent_t* event) { return call(__func__, event); }
hipError_t hipEventDestroy(hipEvent_t event) { return call(__func__, event); }
hipError_t hipEventSynchronize(hipEvent_t event) { return call(__func__, event); }

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return call(__func__, value, attribute, device);
}

hipError_t hipMemsetAsync(void* memory, int value, size_t bytes, hipStream_t stream) {
  return call(__func__, memory, value, bytes, stream);
}

hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  return call(__func__, to, from, bytes, kind);
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return call(__func__, function, module, name);
}

hipError_t hipModuleGetGlobal(void** address, size_t* bytes, hipModule_t module, const char* name) {
  return call(__func__, address, bytes, module, name);
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  return call(__func__, milliseconds, start, stop);
}

hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t x, uint32_t y, uint32_t z, uint32_t block_x,
                                    uint32_t block_y, uint32_t block_z, size_t lds, hipStream_t stream,
                                    void** parameters, void** extra, hipEvent_t start, hipEvent_t stop,
                                    uint32_t flags) {
  constexpr const char* kInHip5 =
      "_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j";
  static const char* const name = cdnasim::runner::find_function(__func__) != nullptr ? __func__ : kInHip5;
  return call(name, function, x, y, z, block_x, block_y, block_z, lds, stream, parameters, extra, start, stop, flags);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

#endif
