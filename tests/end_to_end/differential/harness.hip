// What the random programs are built on. The same text compiles as a HIP kernel and as a host program that prints
// the kernel's output. The helpers define what C++ leaves undefined, and hide the sign and payload of a NaN.
#pragma clang fp contract(off)

#ifdef __HIP__
#include <hip/hip_runtime.h>
#define FUNCTION __device__ inline __attribute__((always_inline))
#else
#include <stdio.h>
#define FUNCTION inline
#endif

using u8 = unsigned char;
using i8 = signed char;
using u16 = unsigned short;
using i16 = short;
using u32 = unsigned;
using i32 = int;
using u64 = unsigned long long;
using i64 = long long;
using f16 = _Float16;
using f32 = float;
using f64 = double;

template <class T>
using Pair = T __attribute__((ext_vector_type(2)));

template <class T>
constexpr int kBits = 8 * sizeof(T);

/// Unsigned, and never promoted to int, so that its arithmetic wraps.
template <class T>
using Bits = unsigned _BitInt(kBits<T>);

FUNCTION u64 mix(u64 x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
  return x ^ x >> 32;
}

template <class T>
FUNCTION u64 bits(T value) {
  return value != value ? 1 : __builtin_bit_cast(Bits<T>, value);
}

template <class T>
FUNCTION T number(T value) {
  return value != value ? T(3) : value;
}

template <class T>
FUNCTION T from_bits(u64 pattern) {
  return number(__builtin_bit_cast(T, static_cast<Bits<T>>(pattern)));
}

/// Any pattern, a small number, or a pattern with few bits set or clear: zeros, denormals, infinities and limits.
template <class T>
FUNCTION T input(u64 seed) {
  const u64 hash = mix(seed);
  const u64 sparse = (hash >> 8 & 1) << (hash >> 9) % kBits<T> | (hash >> 16 & 1) << (kBits<T> - 1);
  switch (hash % 4) {
    case 0: return from_bits<T>(hash >> 7 ^ hash << 40);
    case 1: return from_bits<T>(sparse - (hash >> 20 & 1 ? 1ULL << (hash >> 21) % kBits<T> : 0));
    default: return T(i8(hash >> 8)) / T(__is_floating_point(T) ? 1 + (hash >> 30 & 7) : 1);
  }
}

template <class T>
FUNCTION bool divisible(T b) {
  return b != 0 && b != T(-1);
}

template <class T>
FUNCTION T quotient(T a, T b) {
  return divisible(b) ? a / b : a;
}

template <class T>
FUNCTION T modulo(T a, T b) {
  return divisible(b) ? a % b : a;
}

template <class T>
FUNCTION T rotated(T value, u32 count) {
  return Bits<T>(value) << count % kBits<T> | Bits<T>(value) >> -count % kBits<T>;
}

template <class T, class Float>
FUNCTION T to_integer(Float value) {
  const f32 limit = f32(1ULL << (kBits<T> - 1));
  return value < limit && value > (T(-1) < 0 ? -limit : 0) ? T(value) : T(7);
}

/// Rounds to bf16 and back. The host's runtime library has no such conversion.
FUNCTION f32 through_bf16(f32 value) {
#ifdef __HIP__
  return __bf16(number(value));
#else
  const u32 pattern = bits(number(value));
  return from_bits<f32>((pattern + 0x7fff + (pattern >> 16 & 1)) & 0xffff0000);
#endif
}

template <class T>
FUNCTION T element(T a, T b, T c, u32 index) {
  const T __attribute__((ext_vector_type(16))) table = {a, b, c, 1, 2, a, 3, b, 4, c, 5, 6, c, b, a, 7};
  return table[index % 16];
}

template <class T>
FUNCTION u64 bits(Pair<T> pair) {
  return bits<T>(pair.x) | bits<T>(pair.y) << 32;
}

/// `out` has a row of THREADS values for each statement. `group` is the same for a whole wave.
FUNCTION void run_program(u32 program, u32 group, u32 thread, u64* out);

#ifdef __HIP__
extern "C" __global__ __launch_bounds__(64) void random_programs(u64* out) {
  const u32 thread = blockIdx.x * 64 + threadIdx.x;
  run_program(blockIdx.y, blockIdx.x, thread, out + blockIdx.y * STATEMENTS * THREADS + thread);
}
#else
int main() {
  static u64 out[PROGRAMS][STATEMENTS][THREADS];
  for (u32 program = 0; program < PROGRAMS; ++program) {
    for (u32 thread = 0; thread < THREADS; ++thread)
      run_program(program, thread / 64, thread, &out[program][0][thread]);
  }
  fwrite(out, sizeof out, 1, stdout);
}
#endif
