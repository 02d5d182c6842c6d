// Errors, and the texts of those that the stand-in returns or that programs commonly name.
#include <algorithm>
#include <utility>

#include "ui/hip/runtime.h"

namespace cdnasim::hip {
namespace {

struct ErrorText {
  int number;
  const char* name;
  const char* text;
};

// Programs compare and print these, so they are HIP's own.
constexpr ErrorText kErrors[] = {
    {0, "hipSuccess", "no error"},
    {1, "hipErrorInvalidValue", "invalid argument"},
    {2, "hipErrorOutOfMemory", "out of memory"},
    {3, "hipErrorNotInitialized", "initialization error"},
    {9, "hipErrorInvalidConfiguration", "invalid configuration argument"},
    {12, "hipErrorInvalidPitchValue", "invalid pitch argument"},
    {13, "hipErrorInvalidSymbol", "invalid device symbol"},
    {17, "hipErrorInvalidDevicePointer", "invalid device pointer"},
    {21, "hipErrorInvalidMemcpyDirection", "invalid copy direction for memcpy"},
    {52, "hipErrorMissingConfiguration", "__global__ function call is not configured"},
    {98, "hipErrorInvalidDeviceFunction", "invalid device function"},
    {100, "hipErrorNoDevice", "no ROCm-capable device is detected"},
    {101, "hipErrorInvalidDevice", "invalid device ordinal"},
    {200, "hipErrorInvalidImage", "device kernel image is invalid"},
    {201, "hipErrorInvalidContext", "invalid device context"},
    {209, "hipErrorNoBinaryForGpu", "no kernel image is available for execution on the device"},
    {215, "hipErrorUnsupportedLimit", "limit is not supported on this architecture"},
    {301, "hipErrorFileNotFound", "file not found"},
    {400, "hipErrorInvalidHandle", "invalid resource handle"},
    {401, "hipErrorIllegalState", "the operation cannot be performed in the present state"},
    {500, "hipErrorNotFound", "named symbol not found"},
    {600, "hipErrorNotReady", "device not ready"},
    {700, "hipErrorIllegalAddress", "an illegal memory access was encountered"},
    {701, "hipErrorLaunchOutOfResources", "too many resources requested for launch"},
    {705, "hipErrorPeerAccessNotEnabled", "peer access has not been enabled"},
    {709, "hipErrorContextIsDestroyed", "context is destroyed"},
    {710, "hipErrorAssert", "device-side assert triggered"},
    {712, "hipErrorHostMemoryAlreadyRegistered", "part or all of the requested memory range is already mapped"},
    {713, "hipErrorHostMemoryNotRegistered", "pointer does not correspond to a registered memory region"},
    {719, "hipErrorLaunchFailure", "unspecified launch failure"},
    {720, "hipErrorCooperativeLaunchTooLarge", "too many blocks in cooperative launch"},
    {801, "hipErrorNotSupported", "operation not supported"},
    {900, "hipErrorStreamCaptureUnsupported", "operation not permitted when stream is capturing"},
    {901, "hipErrorStreamCaptureInvalidated", "operation failed due to a previous error during capture"},
    {902, "hipErrorStreamCaptureMerge", "operation would result in a merge of separate capture sequences"},
    {903, "hipErrorStreamCaptureUnmatched", "capture was not ended in the same stream as it began"},
    {904, "hipErrorStreamCaptureUnjoined", "capturing stream has unjoined work"},
    {906, "hipErrorStreamCaptureImplicit",
     "operation would make the legacy stream depend on a capturing blocking stream"},
    {907, "hipErrorCapturedEvent", "operation not permitted on an event last recorded in a capturing stream"},
    {908, "hipErrorStreamCaptureWrongThread",
     "attempt to terminate a thread-local capture sequence from another thread"},
    {910, "hipErrorGraphExecUpdateFailure", "the graph update was not performed"},
    {999, "hipErrorUnknown", "unknown error"},
};

/// The last row stands for any other number.
const ErrorText& text_of(Error error) {
  return *std::ranges::find(kErrors, std::end(kErrors) - 1, static_cast<int>(error), &ErrorText::number);
}

Error give_text(Error error, const char* ErrorText::* part, const char** out) {
  if (out == nullptr || text_of(error).number != static_cast<int>(error)) return Error::InvalidValue;
  *out = text_of(error).*part;
  return Error::Success;
}

}  // namespace

const char* name_of(Error error) { return text_of(error).name; }

extern "C" {

const char* hipGetErrorName(Error error) { return name_of(error); }
const char* hipGetErrorString(Error error) { return text_of(error).text; }
Error hipDrvGetErrorName(Error error, const char** out) { return give_text(error, &ErrorText::name, out); }
Error hipDrvGetErrorString(Error error, const char** out) { return give_text(error, &ErrorText::text, out); }
Error hipGetLastError() { return std::exchange(last_error(), Error::Success); }
Error hipPeekAtLastError() { return last_error(); }

}  // extern "C"

CDNASIM_HIP_ALIAS(hipExtGetLastError, hipGetLastError);

}  // namespace cdnasim::hip
