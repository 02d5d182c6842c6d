// The HIP runtime, with every call checked.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <type_traits>

#include <hip/hip_runtime.h>
#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_ext.h>
#endif

#include "sim/support/error.h"

namespace cdnasim::runner {

/// Throws `Error`, which decides the exit status, if a call failed while `doing` something.
template <class Error = InputError>
void check(hipError_t status, const std::string& doing) {
  if (status != hipSuccess) throw Error(doing + " failed: " + hipGetErrorName(status));
}

/// Destructors cannot throw, and a kernel's fault makes every later call fail with what was already reported.
inline void check_release(hipError_t status) {
  if (status == hipSuccess || std::uncaught_exceptions() > 0) return;
  std::fprintf(stderr, "warning: releasing a GPU resource failed: %s\n", hipGetErrorName(status));
}

struct Release {
  void operator()(void* memory) const { check_release(hipFree(memory)); }
  void operator()(hipEvent_t event) const { check_release(hipEventDestroy(event)); }
  void operator()(hipModule_t module) const { check_release(hipModuleUnload(module)); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

}  // namespace cdnasim::runner
