// Turns a lambda on one lane's values into a VectorOperation. The lambda's signature gives the operands' types.
#pragma once

#include <utility>

#include "sim/exec/alu/half.h"
#include "sim/exec/alu/vector_operation.h"

namespace cdnasim::alu {

/// An integer result before it is narrowed to T: it wraps, or saturates with `clamp`.
template <class T>
struct Exact {
  static constexpr Type kType = type_of<T>();
  using Narrow = T;

  constexpr Exact(I64 number) : exact(number) {}

  I64 exact;
};

/// A result and the lane's bit of a scalar mask, such as a carry.
template <class T>
struct Flagged {
  static constexpr Type kType = type_of<T>();
  T value;
  bool flag;
};

template <class T>
concept IsExact = requires { typename T::Narrow; };
template <class T>
concept IsFlagged = requires(T result) { result.flag; };

template <class T>
T load_lane(const Lanes* source, const Context& context) {
  if constexpr (std::is_same_v<T, Context>) {
    return context;
  } else if constexpr (std::is_same_v<T, F16>) {
    return from_f16(source[0][context.lane]);
  } else if constexpr (sizeof(T) == 8) {
    return std::bit_cast<T>(join(source[0][context.lane], source[1][context.lane]));
  } else if constexpr (sizeof(T) == 4) {
    return std::bit_cast<T>(source[0][context.lane]);
  } else {
    return static_cast<T>(source[0][context.lane]);
  }
}

template <bool kSaturates, class T>
void store_lane(T value, Lanes* result, Lanes* flags, const Context& context) {
  const int lane = context.lane;
  if constexpr (std::is_same_v<T, bool>) {
    flags[0][lane] = -U32{value};
  } else if constexpr (IsFlagged<T>) {
    store_lane<kSaturates>(value.value, result, flags, context);
    store_lane<kSaturates>(value.flag, result, flags, context);
  } else if constexpr (IsExact<T>) {
    using Narrow = typename T::Narrow;
    result[0][lane] =
        static_cast<std::make_unsigned_t<Narrow>>(kSaturates ? saturate<Narrow>(value.exact) : value.exact);
  } else if constexpr (std::is_same_v<T, F16>) {
    result[0][lane] = to_f16(value, context);
  } else if constexpr (sizeof(T) == 8) {
    result[0][lane] = std::bit_cast<U64>(value);
    result[1][lane] = std::bit_cast<U64>(value) >> 32;
  } else if constexpr (sizeof(T) == 4) {
    result[0][lane] = std::bit_cast<U32>(value);
  } else {
    result[0][lane] = static_cast<std::make_unsigned_t<T>>(value);
  }
}

bool host_has_avx2();

// CDNASIM_VECTORIZED cannot clone a template, and has no fused multiply-add.
#if defined(__x86_64__)
#define CDNASIM_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#else
#define CDNASIM_AVX2
#endif

/// A row takes its sources and then, if it wants it, the Context.
template <class Row, class Signature = decltype(&Row::operator())>
struct LaneKernel;

template <class Row, class Result, class... Parameters>
struct LaneKernel<Row, Result (Row::*)(Parameters...) const> {
  using Indices = std::index_sequence_for<Parameters...>;

  template <bool kSaturates, std::size_t... kIndex>
  [[gnu::always_inline]] static void loop(Lanes* __restrict result, Lanes* __restrict flags, const Frame& frame,
                                          std::index_sequence<kIndex...>) {
    const Lanes* const sources[] = {frame.sources[kIndex % kMaxSources]...};
    Context context = frame.context;
#pragma GCC unroll 1
    for (int lane = 0; lane < kLanes; ++lane) {
      context.lane = lane;
      store_lane<kSaturates>(Row{}(load_lane<Parameters>(sources[kIndex], context)...), result, flags, context);
    }
  }

  template <bool kSaturates>
  static void portable(const Frame& frame) {
    loop<kSaturates>(frame.result, frame.flags, frame, Indices{});
  }

  [[gnu::flatten]] CDNASIM_AVX2 static void avx2(const Frame& frame) {
    loop<false>(frame.result, frame.flags, frame, Indices{});
  }

  static VectorOperation operation() {
    constexpr bool kCompares = std::is_same_v<Result, bool>;
    constexpr std::array<Type, kMaxSources + 1> kTypes{
        type_of<std::conditional_t<std::is_same_v<Parameters, Context>, void, Parameters>>()...};
    VectorOperation operation{.kernel = host_has_avx2() ? avx2 : portable<false>,
                              .result = kCompares ? Type{} : type_of<Result>(),
                              .sets_flags = kCompares || IsFlagged<Result>,
                              .sources = {kTypes[0], kTypes[1], kTypes[2], kTypes[3]}};
    if constexpr (IsExact<Result>) operation.saturating_kernel = portable<true>;
    return operation;
  }
};

}  // namespace cdnasim::alu
