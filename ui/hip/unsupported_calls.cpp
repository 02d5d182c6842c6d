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

}  // namespace cdnasim::hip
