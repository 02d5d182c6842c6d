#include "sim/exec/matrix/factors.h"

#include <algorithm>
#include <bit>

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
  decode(&state.vector(first_register), format, items, out.data());
  if (rotation == 0 && kept == kLanes - 1) return;
  for (int item = 0; item < items; ++item) {
    std::array<float, kLanes> own;
    std::copy_n(&out[position(item, 0)], kLanes, own.begin());
    for (int lane = 0; lane < kLanes; ++lane) out[position(item, lane)] = own[((lane + rotation) & kept) | chosen];
  }
}

}  // namespace cdnasim
