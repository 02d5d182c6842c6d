// Each thread stores an f64 argument and six functions of it, then the same for an f32 argument.
#include <hip/hip_runtime.h>

template <class T>
__device__ void evaluate(T x, double* out) {
  const T values[] = {x, sin(x), cos(x), atan(x), exp(-x), log(x), cbrt(x)};
  for (int i = 0; i < 7; ++i) out[i] = values[i];
}

extern "C" __global__ void math_library(double* out) {
  const int thread = blockIdx.x * 64 + threadIdx.x;
  const double significand = 1 + thread * 0.6180339887 / 1024;
  // Half the arguments are moderate, and the others span every exponent, denormals included.
  const bool moderate = thread % 2 == 0;
  evaluate(ldexp(significand, moderate ? thread / 2 % 12 - 6 : thread * 2096 / 1023 - 1074), out + 14 * thread);
  evaluate(ldexpf(significand, moderate ? thread / 2 % 12 - 6 : thread * 276 / 1023 - 149), out + 14 * thread + 7);
}
