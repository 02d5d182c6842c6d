// The numbers and layouts of HIP's binary interface that the stand-in needs, from HIP's public headers. They are
// written out here because one library serves HIP 5, 6 and 7, and builds without any of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

/// Gives a function a second name.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a name that is declared
#define CDNASIM_HIP_ALIAS(name, original) extern "C" decltype(original) name __attribute__((alias(#original)))

namespace cdnasim::hip {

enum class Error : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  InvalidConfiguration = 9,
  InvalidPitchValue = 12,
  InvalidSymbol = 13,
  InvalidDevicePointer = 17,
  InvalidMemcpyDirection = 21,
  MissingConfiguration = 52,
  InvalidDeviceFunction = 98,
  InvalidDevice = 101,
  InvalidImage = 200,
  NoBinaryForGpu = 209,
  UnsupportedLimit = 215,
  FileNotFound = 301,
  InvalidHandle = 400,
  IllegalState = 401,
  NotFound = 500,
  NotReady = 600,
  PeerAccessNotEnabled = 705,
  ContextIsDestroyed = 709,
  HostMemoryAlreadyRegistered = 712,
  HostMemoryNotRegistered = 713,
  LaunchFailure = 719,
  CooperativeLaunchTooLarge = 720,
  NotSupported = 801,
  StreamCaptureUnsupported = 900,
  StreamCaptureInvalidated = 901,
  StreamCaptureMerge = 902,
  StreamCaptureUnmatched = 903,
  StreamCaptureUnjoined = 904,
  StreamCaptureImplicit = 906,
  CapturedEvent = 907,
  StreamCaptureWrongThread = 908,
  GraphExecUpdateFailure = 910,
};

const char* name_of(Error error);

/// Ends a call with an error. If it has a `cause`, the user is told, since many programs ignore what a call returns.
struct Failure {
  Error error;
  std::string cause;
};

inline void require(bool condition, Error error = Error::InvalidValue) {
  if (!condition) throw Failure{error};
}

/// Stores a call's result.
template <class Out, class Value>
void give(Out* out, Value&& value) {
  require(out != nullptr);
  *out = static_cast<Out>(std::forward<Value>(value));
}

template <class Out, class Value>
void give_if_wanted(Out* out, Value&& value) {
  if (out != nullptr) give(out, std::forward<Value>(value));
}

inline std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uint64_t>(pointer); }

inline char* pointer_to(std::uint64_t address) {
  return reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
}

struct Dim3 {
  std::uint32_t x, y, z;
};

struct Extent {
  std::size_t width, height = 1, depth = 1;  ///< The width is in bytes.
};

struct PitchedPointer {
  void* pointer;
  std::size_t pitch = 0, width = 0, height = 0;
};

struct Position {
  std::size_t x, y, z;
};

enum class CopyKind : int {
  HostToHost,
  HostToDevice,
  DeviceToHost,
  DeviceToDevice,
  Default,
  DeviceToDeviceNoCu = 1024
};

struct CopyParameters {
  void* from_array;
  Position from_position;
  PitchedPointer from;
  void* to_array;
  Position to_position;
  PitchedPointer to;
  Extent extent;
  CopyKind kind;
};

struct FillParameters {
  void* to;
  unsigned element_bytes;
  std::size_t height, pitch;
  unsigned value;
  std::size_t width;  ///< In elements.
};

struct KernelParameters {
  Dim3 block;
  void** extra;
  const void* function;
  Dim3 grid;
  void** arguments;
  unsigned dynamic_lds;
};

struct HostParameters {
  void (*function)(void*);
  void* data;
};

enum class NodeType : int { Kernel, Copy, Fill, Host, Graph, Empty, WaitEvent, RecordEvent };

}  // namespace cdnasim::hip
