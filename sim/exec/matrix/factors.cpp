#include "sim/exec/matrix/factors.h"

#include <algorithm>
#include <bit>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "sim/exec/alu/lane_kernel.h"
#include "sim/exec/matrix/layout.h"
#include "sim/support/minifloat.h"
#include "sim/support/vectorized.h"

namespace cdnasim {
namespace {

using enum ItemFormat::Kind;
using Values = std::array<float, 256>;

template <class Decode>
Values tabulate(const Decode& decode) {
  Values values;
  for (std::uint32_t pattern = 0; pattern < values.size(); ++pattern) values[pattern] = decode(pattern);
  return values;
}

template <const Minifloat& kFormat>
ItemFormat tabulated() {
  static const Values values =
      tabulate([](std::uint32_t pattern) { return kFormat.decode(pattern % (1U << kFormat.bits())); });
  return {Table, kFormat.bits(), &values};
}

ItemFormat bytes() {
  static const Values values = tabulate([](std::uint32_t pattern) { return static_cast<std::int8_t>(pattern); });
  return {Table, 8, &values};
}

/// Without branches, and without host denormals, which are slow.
inline float widen_f16(std::uint32_t bits) {
  const std::uint32_t magnitude = bits & 0x7FFF;
  const std::uint32_t normal = (magnitude << 13) + (magnitude >= 0x7C00 ? 224U << 23 : 112U << 23);
  const auto tiny = std::bit_cast<std::uint32_t>(static_cast<float>(static_cast<std::int32_t>(magnitude)) * 0x1p-24F);
  return std::bit_cast<float>((magnitude < 0x400 ? tiny : normal) | (bits & 0x8000) << 16);
}

CDNASIM_VECTORIZED void decode(const Lanes* __restrict registers, const ItemFormat& format, int items,
                               float* __restrict out) {
  for (int item = 0; item < items; ++item, out += kLanes) {
    const int bit = item * format.bits;
    const int shift = bit % 32;
    const Lanes& words = registers[bit / 32];
    const auto each = [&](const auto& convert) __attribute__((always_inline)) {
      for (int lane = 0; lane < kLanes; ++lane) out[lane] = convert(words[lane] >> shift, lane);
    };
    const float* values = format.values != nullptr ? format.values->data() : nullptr;
    if (format.kind == F16) {
      each([](std::uint32_t word, int) { return widen_f16(word); });
    } else if (format.kind != Table) {
      const int up = 32 - format.bits;
      const std::uint32_t kept = format.kind == Xf32 ? 0xFFFF'E000 : ~0U;
      each([&](std::uint32_t word, int) { return std::bit_cast<float>(word << up & kept); });
    } else if (shift + format.bits <= 32) {
      each([&](std::uint32_t word, int) { return values[word & 255]; });
    } else {
      const Lanes& next = registers[bit / 32 + 1];
      each([&](std::uint32_t word, int lane) { return values[(word | next[lane] << (32 - shift)) & 255]; });
    }
  }
}

#ifdef __x86_64__
/// As decode, with the host's own conversion.
__attribute__((target("avx2,f16c"))) void convert_halves(const Lanes* registers, int items, float* out) {
  const __m256i apart = _mm256_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15,  //
                                         0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
  for (int item = 0; item < items; item += 2, ++registers) {
#pragma GCC unroll 8
    for (int lane = 0; lane < kLanes; lane += 8) {
      const __m256i words = _mm256_load_si256(reinterpret_cast<const __m256i*>(&(*registers)[lane]));
      const __m256i halves = _mm256_permute4x64_epi64(_mm256_shuffle_epi8(words, apart), 0b11'01'10'00);
      _mm256_store_ps(&out[position(item, lane)], _mm256_cvtph_ps(_mm256_castsi256_si128(halves)));
      _mm256_store_ps(&out[position(item + 1, lane)], _mm256_cvtph_ps(_mm256_extracti128_si256(halves, 1)));
    }
  }
}
#endif

void decode_on_host(const Lanes* registers, const ItemFormat& format, int items, float* out) {
#ifdef __x86_64__
  if (format.kind == F16 && alu::host_has_avx2()) return convert_halves(registers, items, out);
#endif
  decode(registers, format, items, out);
}

}  // namespace

std::optional<ItemFormat> item_format(std::string_view name, Target target) {
  const bool fnuz = traits_of(target).fnuz_fp8;
  if (name == "f32") return ItemFormat{F32, 32};
  if (name == "xf32") return ItemFormat{Xf32, 32};
  if (name == "f16") return ItemFormat{F16, 16};
  if (name == "bf16") return ItemFormat{Bf16, 16};
  if (name == "i8") return bytes();
  if (name == "fp8") return fnuz ? tabulated<kE4M3Fnuz>() : tabulated<kE4M3>();
  if (name == "bf8") return fnuz ? tabulated<kE5M2Fnuz>() : tabulated<kE5M2>();
  return std::nullopt;
}

std::optional<ItemFormat> mixed_format(std::int64_t number) {
  switch (number) {
    case 0: return tabulated<kE4M3>();
    case 1: return tabulated<kE5M2>();
    case 2: return tabulated<kE2M3>();
    case 3: return tabulated<kE3M2>();
    case 4: return tabulated<kE2M1>();
    default: return std::nullopt;
  }
}

void Factor::read(const WaveState& state, Items& out) const {
  decode_on_host(&state.vector(first_register), format, items, out.data());
  if (rotation == 0 && kept == kLanes - 1) return;
  for (int item = 0; item < items; ++item) {
    std::array<float, kLanes> own;
    std::copy_n(&out[position(item, 0)], kLanes, own.begin());
    for (int lane = 0; lane < kLanes; ++lane) out[position(item, lane)] = own[((lane + rotation) & kept) | chosen];
  }
}

}  // namespace cdnasim
