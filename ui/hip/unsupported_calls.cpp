#include "ui/hip/runtime.h"

#define CDNASIM_UNSUPPORTED(name) \
  extern "C" Error name() { return refuse_call(#name); }

namespace cdnasim::hip {
namespace {

Error refuse_call(const char* name) {
  return call(name,
              [](Runtime&) { throw Failure{Error::NotSupported, "cdnasim's stand-in for HIP does not have it"}; });
}

}  // namespace

#include <unsupported_calls.inc>

/// It returns no error, so a program gets as far as the call that would use it.
struct ChannelFormat {
  int x, y, z, w, kind;
};
extern "C" ChannelFormat hipCreateChannelDesc(int x, int y, int z, int w, int kind) { return {x, y, z, w, kind}; }

}  // namespace cdnasim::hip
