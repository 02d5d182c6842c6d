// A stand-in for the HIP runtime, for testing the runner's logic without a GPU. Its memory is the host's, its times
// count launches, and whatever it is asked to run, it computes what axpy.s does. Its device name marks its files.
//
// STAND_IN_FAILS names a function that is to fail.
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string_view>

#include <hip/hip_ext.h>

namespace {

constexpr std::size_t kLargestBuffer = std::size_t{64} << 20;

struct AxpyArguments {
  const float* x;
  float a;
  float* y;
};

int launches = 0;

hipError_t status(std::string_view function) {
  const char* failing = std::getenv("STAND_IN_FAILS");
  return failing != nullptr && function == failing ? hipErrorUnknown : hipSuccess;
}

template <class Value>
hipError_t answer(std::string_view function, Value* out, Value value) {
  *out = value;
  return status(function);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
const char* hipGetErrorName(hipError_t /*error*/) { return "hipErrorUnknown"; }
hipError_t hipGetDeviceCount(int* count) { return answer(__func__, count, 1); }
hipError_t hipSetDevice(int /*device*/) { return status(__func__); }
hipError_t hipRuntimeGetVersion(int* version) { return answer(__func__, version, 1); }

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int /*device*/) {
  std::strcpy(properties->name, "Test stand-in");
  std::strcpy(properties->gcnArchName, "gfx942:sramecc+:xnack-");
  return status(__func__);
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int /*device*/) {
  return answer(__func__, value, attribute == hipDeviceAttributeClockRate ? 1'000'000 : 1);
}

hipError_t hipMalloc(void** memory, size_t bytes) {
  *memory = std::malloc(bytes);
  if (*memory != nullptr && bytes <= kLargestBuffer) std::memset(*memory, 0xEE, bytes);
  return *memory == nullptr ? hipErrorOutOfMemory : status(__func__);
}

hipError_t hipFree(void* memory) {
  std::free(memory);
  return status(__func__);
}

hipError_t hipMemsetAsync(void* memory, int value, size_t bytes, hipStream_t /*stream*/) {
  if (bytes <= kLargestBuffer) std::memset(memory, value, bytes);  // Nothing reads what empties the caches.
  return status(__func__);
}

hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind /*kind*/) {
  std::memcpy(to, from, bytes);
  return status(__func__);
}

hipError_t hipModuleLoad(hipModule_t* module, const char* file) {
  return std::filesystem::exists(file) ? answer<hipModule_t>(__func__, module, nullptr) : hipErrorFileNotFound;
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t /*module*/, const char* name) {
  return std::string_view(name) == "axpy" ? answer<hipFunction_t>(__func__, function, nullptr) : hipErrorNotFound;
}

hipError_t hipModuleUnload(hipModule_t /*module*/) { return status(__func__); }
hipError_t hipEventCreate(hipEvent_t* event) { return answer<hipEvent_t>(__func__, event, nullptr); }
hipError_t hipEventDestroy(hipEvent_t /*event*/) { return status(__func__); }
hipError_t hipEventSynchronize(hipEvent_t /*event*/) { return status(__func__); }

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t /*start*/, hipEvent_t /*stop*/) {
  return answer(__func__, milliseconds, static_cast<float>(launches) / 1000);
}

hipError_t hipExtModuleLaunchKernel(hipFunction_t /*function*/, uint32_t threads, uint32_t /*y*/, uint32_t /*z*/,
                                    uint32_t /*block_x*/, uint32_t /*block_y*/, uint32_t /*block_z*/, size_t /*lds*/,
                                    hipStream_t /*stream*/, void** parameters, void** extra, hipEvent_t /*start*/,
                                    hipEvent_t /*stop*/, uint32_t /*flags*/) {
  if (parameters != nullptr || extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER ||
      extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE || extra[4] != HIP_LAUNCH_PARAM_END ||
      *static_cast<size_t*>(extra[3]) < sizeof(AxpyArguments)) {
    return hipErrorInvalidValue;
  }
  AxpyArguments arguments{};
  std::memcpy(&arguments, extra[1], sizeof arguments);
  for (uint32_t i = 0; i < threads; ++i) arguments.y[i] += arguments.a * arguments.x[i];
  ++launches;
  return status(__func__);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
