// One step of a rigid-body solver: each constraint's force, then J transposed times those forces.
//
// A workgroup is one wave, which serves 8 environments with 8 lanes each. The environment is every array's last
// index. SOURCE says where the product reads the forces from.
#include <hip/hip_runtime.h>

#define GLOBAL 0
#define REGISTERS 1
#define LDS 2

#ifndef SOURCE
#define SOURCE LDS
#endif
#ifndef PITCH
#define PITCH 64  // Floats between the environments' rows of the LDS cache.
#endif
#ifndef FEWEST
#define FEWEST 48  // Environments have from FEWEST to MOST constraints.
#endif
#ifndef MOST
#define MOST 80
#endif

constexpr unsigned kEnvironments = 8;
constexpr unsigned kLanesEach = 8;
constexpr unsigned kCached = SOURCE == GLOBAL ? 0 : 64;

extern "C" __global__ void __launch_bounds__(kEnvironments* kLanesEach)
    force_cache(const float* __restrict__ residual, const float* __restrict__ stiffness,
                const float* __restrict__ jacobian, int* __restrict__ active, float* __restrict__ force,
                float* __restrict__ product, unsigned environments, unsigned dofs) {
  __shared__ float cache[kEnvironments][PITCH];
  const unsigned row = threadIdx.x / kLanesEach;
  const unsigned position = threadIdx.x % kLanesEach;
  const unsigned environment = blockIdx.x * kEnvironments + row;
  const unsigned constraints = FEWEST + environment * 7 % (MOST - FEWEST + 1);
  const auto at = [&](unsigned index) { return index * environments + environment; };

  for (unsigned c = position; c < constraints; c += kLanesEach) {
    const bool pushes = residual[at(c)] < 0;
    const float value = stiffness[at(c)] * fmaxf(-residual[at(c)], 0);
    active[at(c)] = pushes;
    force[at(c)] = value;
    if (SOURCE == LDS && c < kCached) cache[row][c] = value;
  }
  __syncthreads();

#if SOURCE == REGISTERS
  float held[kCached];
#pragma unroll
  for (unsigned c = 0; c < kCached; ++c) held[c] = c < constraints ? force[at(c)] : 0;
#else
  const float* held = cache[row];
#endif

  for (unsigned dof = position; dof < dofs; dof += kLanesEach) {
    float sum = 0;
#if SOURCE == REGISTERS
#pragma unroll
#endif
    for (unsigned c = 0; c != kCached; ++c) {
      if (c < constraints) sum += jacobian[at(c * dofs + dof)] * held[c];
    }
    for (unsigned c = kCached; c < constraints; ++c) sum += jacobian[at(c * dofs + dof)] * force[at(c)];
    product[at(dof)] = sum;
  }
}
