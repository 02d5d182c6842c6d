// HIP on NVIDIA: what portable kernels and the runner use of it. The runner's calls go to CUDA's driver API.
#pragma once

#ifdef __CUDACC__
#include <cuda_fp16.h>
#else
#include <cstdio>

#include <cuda.h>

using hipError_t = CUresult;
using hipModule_t = CUmodule;
using hipFunction_t = CUfunction;
using hipEvent_t = CUevent;
enum hipMemcpyKind { hipMemcpyHostToDevice, hipMemcpyDeviceToHost, hipMemcpyDeviceToDevice };

#define hipSuccess CUDA_SUCCESS
#define hipErrorNoDevice CUDA_ERROR_NO_DEVICE
#define hipDeviceAttributeClockRate CU_DEVICE_ATTRIBUTE_CLOCK_RATE
#define hipDeviceAttributeMultiprocessorCount CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
#define HIP_LAUNCH_PARAM_BUFFER_POINTER CU_LAUNCH_PARAM_BUFFER_POINTER
#define HIP_LAUNCH_PARAM_BUFFER_SIZE CU_LAUNCH_PARAM_BUFFER_SIZE
#define HIP_LAUNCH_PARAM_END CU_LAUNCH_PARAM_END

#define hipRuntimeGetVersion cuDriverGetVersion
#define hipDeviceGetAttribute cuDeviceGetAttribute
#define hipModuleLoad cuModuleLoad
#define hipModuleUnload cuModuleUnload
#define hipModuleGetFunction cuModuleGetFunction
#define hipModuleGetGlobal(pointer, bytes, module, name) \
  cuModuleGetGlobal(reinterpret_cast<CUdeviceptr*>(pointer), bytes, module, name)
#define hipEventCreate(event) cuEventCreate(event, CU_EVENT_DEFAULT)
#define hipEventDestroy cuEventDestroy
#define hipEventSynchronize cuEventSynchronize
#define hipEventElapsedTime cuEventElapsedTime
#define hipMalloc(pointer, bytes) cuMemAlloc(reinterpret_cast<CUdeviceptr*>(pointer), bytes)
#define hipFree(pointer) cuMemFree(CUdeviceptr(pointer))
#define hipMemcpy(to, from, bytes, kind) cuMemcpy(CUdeviceptr(to), CUdeviceptr(from), bytes)
#define hipMemsetAsync(to, value, bytes, stream) cuMemsetD8Async(CUdeviceptr(to), value, bytes, stream)

#define CDNASIM_TRY(call) \
  if (const CUresult status = (call)) return status

inline const char* hipGetErrorName(CUresult error) {
  const char* name = nullptr;
  return cuGetErrorName(error, &name) == CUDA_SUCCESS ? name : "an unknown error";
}

inline CUresult hipGetDeviceCount(int* count) {
  CDNASIM_TRY(cuInit(0));
  return cuDeviceGetCount(count);
}

inline CUresult hipSetDevice(int device) {
  CUcontext context = nullptr;
  CDNASIM_TRY(cuDevicePrimaryCtxRetain(&context, device));
  return cuCtxSetCurrent(context);
}

struct hipDeviceProp_t {
  char name[256];
  char gcnArchName[32];
};

inline CUresult hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  int major = 0, minor = 0;
  CDNASIM_TRY(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  CDNASIM_TRY(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
  std::snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "sm_%d%d", major, minor);
  return cuDeviceGetName(properties->name, sizeof properties->name, device);
}

/// The grid is in threads.
inline CUresult hipExtModuleLaunchKernel(CUfunction kernel, unsigned x, unsigned y, unsigned z, unsigned block_x,
                                         unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream,
                                         void** parameters, void** extra, CUevent start, CUevent stop, unsigned) {
  CDNASIM_TRY(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes));
  CDNASIM_TRY(cuEventRecord(start, stream));
  CDNASIM_TRY(cuLaunchKernel(kernel, x / block_x, y / block_y, z / block_z, block_x, block_y, block_z, shared_bytes,
                             stream, parameters, extra));
  return cuEventRecord(stop, stream);
}
#endif
