// An ordinary HIP program: one head of attention in three kernels, timed with events and checked on the host.
//
// The first kernel reads its tile of keys by columns. With a PITCH of 64 floats a column lies in one LDS bank.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <hip/hip_runtime.h>

#ifndef PITCH
#define PITCH 64
#endif

constexpr int kTokens = 512, kWidth = 64, kTile = 16, kWave = 64;

__global__ void scores(const float* queries, const float* keys, float* out) {
  __shared__ float query[kTile][kWidth], key[kTile][PITCH];
  const int x = threadIdx.x, y = threadIdx.y;
  for (int i = x; i < kWidth; i += kTile) {
    query[y][i] = queries[(blockIdx.y * kTile + y) * kWidth + i];
    key[y][i] = keys[(blockIdx.x * kTile + y) * kWidth + i];
  }
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < kWidth; ++i) sum += query[y][i] * key[x][i];
  out[(blockIdx.y * kTile + y) * kTokens + blockIdx.x * kTile + x] = sum / sqrtf(kWidth);
}

/// One wave for each row.
__global__ void softmax(const float* in, float* out) {
  const int first = blockIdx.x * kTokens + threadIdx.x;
  float weights[kTokens / kWave], sum = 0;
  for (int i = 0; i < kTokens / kWave; ++i) sum += weights[i] = __expf(in[first + i * kWave]);
  for (int distance = kWave / 2; distance > 0; distance /= 2) sum += __shfl_xor(sum, distance);
  for (int i = 0; i < kTokens / kWave; ++i) out[first + i * kWave] = weights[i] / sum;
}

/// Each wave of a workgroup sums a part of the tokens.
__global__ void mix(const float* weights, const float* values, float* out) {
  __shared__ float parts[kTile][kWidth];
  float sum = 0;
  for (int i = 0; i < kTokens / kTile; ++i) {
    const int token = threadIdx.y * (kTokens / kTile) + i;
    sum += weights[blockIdx.x * kTokens + token] * values[token * kWidth + threadIdx.x];
  }
  parts[threadIdx.y][threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.y > 0) return;
  for (int part = 1; part < kTile; ++part) sum += parts[part][threadIdx.x];
  out[blockIdx.x * kWidth + threadIdx.x] = sum;
}

void check(hipError_t error) {
  if (error == hipSuccess) return;
  std::printf("%s\n", hipGetErrorString(error));
  std::exit(1);
}

float* on_device(const std::vector<float>& data) {
  float* copy = nullptr;
  check(hipMalloc(&copy, data.size() * sizeof(float)));
  check(hipMemcpy(copy, data.data(), data.size() * sizeof(float), hipMemcpyHostToDevice));
  return copy;
}

/// Of self-attention over `tokens`.
double largest_error(const std::vector<float>& tokens, const std::vector<float>& result) {
  double largest = 0;
  for (int row = 0; row < kTokens; ++row) {
    double total = 0, sums[kWidth] = {};
    for (int other = 0; other < kTokens; ++other) {
      double score = 0;
      for (int i = 0; i < kWidth; ++i) score += tokens[row * kWidth + i] * tokens[other * kWidth + i];
      const double weight = std::exp(score / std::sqrt(kWidth));
      total += weight;
      for (int i = 0; i < kWidth; ++i) sums[i] += weight * tokens[other * kWidth + i];
    }
    for (int i = 0; i < kWidth; ++i)
      largest = std::fmax(largest, std::fabs(sums[i] / total - result[row * kWidth + i]));
  }
  return largest;
}

int main() {
  constexpr int kRepeats = 100;
  std::vector<float> tokens(kTokens * kWidth), result(kTokens * kWidth), square(kTokens * kTokens);
  for (std::size_t i = 0; i < tokens.size(); ++i) tokens[i] = std::sin(0.37 * i * i);
  float *in = on_device(tokens), *raw = on_device(square), *weights = on_device(square), *out = on_device(result);

  hipEvent_t start = nullptr, stop = nullptr;
  check(hipEventCreate(&start));
  check(hipEventCreate(&stop));
  check(hipEventRecord(start));
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    scores<<<dim3(kTokens / kTile, kTokens / kTile), dim3(kTile, kTile)>>>(in, in, raw);
    softmax<<<kTokens, kWave>>>(raw, weights);
    mix<<<kTokens, dim3(kWidth, kTile)>>>(weights, in, out);
  }
  check(hipEventRecord(stop));
  check(hipMemcpy(result.data(), out, result.size() * sizeof(float), hipMemcpyDeviceToHost));
  float milliseconds = 0;
  check(hipEventElapsedTime(&milliseconds, start, stop));

  const bool right = largest_error(tokens, result) < 1e-4;
  std::printf("attention: %.1f us, %s\n", 1000 * milliseconds / kRepeats, right ? "PASS" : "FAIL");
  return right ? 0 : 1;
}
