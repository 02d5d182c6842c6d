// Conversions to and from floats of 8, 6 and 4 bits, and all conversions that scale or round stochastically.
// One kernel serves them all; a row only describes the conversion.
#include <vector>

#include "sim/exec/alu/rows/floats.h"
#include "sim/exec/alu/vector_table.h"
#include "sim/support/minifloat.h"

namespace cdnasim::alu {
namespace {

using enum Type::Number;

struct Format {
  std::string_view name;
  Type::Number number;  ///< Unsigned for the narrow formats, which MODE and the modifiers leave alone.
  Minifloat standard;
  Minifloat fnuz = standard;

  Type type(int elements) const { return {number, static_cast<U8>(standard.bits()), static_cast<U8>(elements)}; }
};

constexpr Format kSingle{"f32", Float, {8, 23, 127, Minifloat::Specials::Ieee}};
constexpr Format kHalf{"f16", Float, kF16};
constexpr Format kBrain{"bf16", BFloat, kBf16};
constexpr Format kFp8{"fp8", Unsigned, kE4M3, kE4M3Fnuz};
constexpr Format kBf8{"bf8", Unsigned, kE5M2, kE5M2Fnuz};
constexpr Format kFp6{"fp6", Unsigned, kE2M3};
constexpr Format kBf6{"bf6", Unsigned, kE3M2};
constexpr Format kFp4{"fp4", Unsigned, kE2M1};

/// The sources are the values, then the random bits if stochastic, then the scale if scaled.
struct Conversion {
  std::string_view prefix;
  Format to;
  Format from;
  int elements = 1;
  int value_sources = 1;  ///< With two, their elements alternate in the result.

  bool is_scaled() const { return prefix.starts_with("scalef32_"); }
  bool is_stochastic() const { return prefix.find("sr_") != std::string_view::npos; }
};

std::vector<Conversion> list_conversions() {
  std::vector<Conversion> list{{"sr_", kHalf, kSingle}, {"sr_", kBrain, kSingle}};
  for (const Format& byte : {kFp8, kBf8}) {
    list.push_back({"", kSingle, byte});
    list.push_back({"pk_", kSingle, byte, 2});
    list.push_back({"pk_", byte, kSingle, 2, 2});
    list.push_back({"sr_", byte, kSingle});
    list.push_back({"scalef32_", kSingle, byte});
    list.push_back({"scalef32_", kHalf, byte});
  }
  for (const Format& wide : {kSingle, kHalf, kBrain}) {
    const int pair_sources = wide.name == kSingle.name ? 2 : 1;
    for (const Format& narrow : {kFp8, kBf8, kFp4}) {
      list.push_back({"scalef32_pk_", wide, narrow, 2});
      list.push_back({"scalef32_pk_", narrow, wide, 2, pair_sources});
    }
    list.push_back({"scalef32_sr_", kFp8, wide});
    list.push_back({"scalef32_sr_", kBf8, wide});
    list.push_back({"scalef32_sr_pk_", kFp4, wide, 2});
    for (const Format& six_bits : {kFp6, kBf6}) {
      list.push_back({"scalef32_pk32_", wide, six_bits, 32});
      list.push_back({pair_sources == 2 ? "scalef32_2xpk16_" : "scalef32_pk32_", six_bits, wide, 32, pair_sources});
      list.push_back({"scalef32_sr_pk32_", six_bits, wide, 32});
    }
  }
  return list;
}

const std::vector<Conversion>& conversions() {
  static const std::vector<Conversion> kConversions = list_conversions();
  return kConversions;
}

// Elements lie end to end in a lane's dwords, so one of six bits can straddle two.
U32 read_element(const Lanes* value, int lane, int index, int width) {
  const int dword = index * width / 32;
  const int offset = index * width % 32;
  return bit_field(join(value[dword][lane], offset + width > 32 ? value[dword + 1][lane] : 0), offset, width);
}

void merge_element(Lanes* value, int lane, int index, int width, U32 bits) {
  const int dword = index * width / 32;
  const int offset = index * width % 32;
  value[dword][lane] |= bits << offset;
  if (offset + width > 32) value[dword + 1][lane] |= bits >> (32 - offset);
}

/// A scale is the exponent of an f32 alone, and NaN if that is all ones.
double scale_of(U32 bits) {
  const int exponent = bits >> 23 & 0xff;
  return exponent == 0xff ? std::numeric_limits<double>::quiet_NaN() : std::ldexp(1.0, exponent - 127);
}

/// Adds `random`, as a fraction of the format's last place, to the magnitude and truncates.
double round_stochastically(double value, const Minifloat& format, U32 random) {
  if (value == 0 || !std::isfinite(value)) return value;
  const double place = std::ldexp(1.0, std::max(std::ilogb(value), 1 - format.bias) - format.mantissa_bits);
  return std::copysign(std::floor(std::fabs(value) / place + random * 0x1p-32) * place, value);
}

double decode(const Minifloat& format, U32 bits) {
  return format.bits() == 32 ? std::bit_cast<F32>(bits) : format.decode(bits);
}

U32 encode(const Minifloat& format, double value, const Context& context) {
  if (format.bits() == 32) return std::bit_cast<U32>(static_cast<F32>(value));
  // FP16_OVFL saturates an infinity too on the way to 8 bits, but not to 16.
  return format.encode(value, context.has(kFp16Overflow) && (format.bits() == 8 || std::isfinite(value)));
}

void convert(const Frame& frame) {
  const Conversion& conversion = conversions()[frame.context.control];
  const Minifloat& from = frame.context.fnuz ? conversion.from.fnuz : conversion.from.standard;
  const Minifloat& to = frame.context.fnuz ? conversion.to.fnuz : conversion.to.standard;
  const int sources = conversion.value_sources;
  const Lanes* randoms = conversion.is_stochastic() ? frame.sources[sources] : nullptr;
  const Lanes* scales = conversion.is_scaled() ? frame.sources[sources + (randoms != nullptr ? 1 : 0)] : nullptr;

  std::fill_n(frame.result, conversion.to.type(conversion.elements).dwords(), Lanes{});
  for (int lane = 0; lane < kLanes; ++lane) {
    const double scale = scales != nullptr ? scale_of((*scales)[lane]) : 1;
    const double factor = to.bits() > from.bits() ? scale : 1 / scale;
    U32 random = randoms != nullptr ? (*randoms)[lane] : 0;
    for (int i = 0; i < conversion.elements; ++i, random = next_random(random)) {
      double value = decode(from, read_element(frame.sources[i % sources], lane, i / sources, from.bits())) * factor;
      if (randoms != nullptr) value = round_stochastically(value, to, random);
      merge_element(frame.result, lane, i, to.bits(), encode(to, value, frame.context));
    }
  }
}

}  // namespace

void add_narrow_float_rows(VectorTable& t) {
  U32 number = 0;
  for (const Conversion& conversion : conversions()) {
    VectorOperation operation{.kernel = convert, .result = conversion.to.type(conversion.elements)};
    Type* source = std::fill_n(operation.sources.data(), conversion.value_sources,
                               conversion.from.type(conversion.elements / conversion.value_sources));
    if (conversion.is_stochastic()) *source++ = type_of<U32>();
    if (conversion.is_scaled()) *source = type_of<F32>();
    std::string mnemonic = "v_cvt_";
    mnemonic.append(conversion.prefix).append(conversion.to.name).append("_").append(conversion.from.name);
    t.insert(mnemonic, operation, kRoundsToNearest | (operation.result.bits() < 32 ? kPreserves : 0), number++);
  }
}

}  // namespace cdnasim::alu
