#include "sim/exec/memory/buffer_formats.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "sim/support/minifloat.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

enum Number : std::uint8_t { Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Reserved, Float };
constexpr std::string_view kNumberNames[] = {"UNORM", "SNORM", "USCALED",    "SSCALED",
                                             "UINT",  "SINT",  "RESERVED_6", "FLOAT"};

struct DataFormat {
  std::string_view name;
  std::array<int, 4> bits;  ///< Of each channel, lowest first; the name lists the highest first.
};

constexpr DataFormat kDataFormats[] = {
    {"INVALID", {}},
    {"8", {8}},
    {"16", {16}},
    {"8_8", {8, 8}},
    {"32", {32}},
    {"16_16", {16, 16}},
    {"10_11_11", {11, 11, 10}},
    {"11_11_10", {10, 11, 11}},
    {"10_10_10_2", {2, 10, 10, 10}},
    {"2_10_10_10", {10, 10, 10, 2}},
    {"8_8_8_8", {8, 8, 8, 8}},
    {"32_32", {32, 32}},
    {"16_16_16_16", {16, 16, 16, 16}},
    {"32_32_32", {32, 32, 32}},
    {"32_32_32_32", {32, 32, 32, 32}},
    {"RESERVED_15", {}},
};

constexpr int kNumberShift = 12;
constexpr int kDataShift = 15;
constexpr std::uint32_t kSelectRed = 4;

const DataFormat& data_format(std::uint32_t format) { return kDataFormats[format >> kDataShift & 15]; }
Number number_format(std::uint32_t format) { return static_cast<Number>(format >> kNumberShift & 7); }
std::uint32_t select(std::uint32_t format, int channel) { return format >> 3 * channel & 7; }
std::uint32_t ones(int bits) { return bits == 32 ? ~0U : (1U << bits) - 1; }
bool is_signed(Number number) { return number == Snorm || number == Sscaled || number == Sint; }
bool is_integer(Number number) { return number == Uint || number == Sint; }

/// Floats of 10 and 11 bits have the exponent of f16 and no sign.
Minifloat narrow_float(int bits) { return bits == 16 ? kF16 : Minifloat{5, bits - 5, 15, Minifloat::Specials::Ieee}; }

double value_of(std::uint32_t field, int bits, Number number) {
  if (number == Float && bits == 32) return std::bit_cast<float>(field);
  if (number == Float && bits >= 10) return narrow_float(bits).decode(field);
  const int unused = 32 - bits;
  const double whole =
      is_signed(number) ? static_cast<double>(static_cast<std::int32_t>(field << unused) >> unused) : field;
  if (number == Unorm) return whole / ones(bits);
  return number == Snorm ? std::max(-1.0, whole / ones(bits - 1)) : whole;
}

std::uint32_t field_of(double value, int bits, Number number) {
  if (number == Float && bits == 32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (number == Float && bits >= 10) return narrow_float(bits).encode(bits < 16 && value < 0 ? 0 : value) & ones(bits);
  if (std::isnan(value)) return 0;
  const double most = ones(is_signed(number) ? bits - 1 : bits);
  const double least = !is_signed(number) ? 0 : (number == Snorm ? -most : -most - 1);
  const double scaled = number == Unorm || number == Snorm ? value * most : value;
  return static_cast<std::uint32_t>(std::llrint(std::clamp(scaled, least, most))) & ones(bits);
}

/// How channels lie in registers: as integers or floats, of 32 bits or of 16.
struct RegisterFormat {
  int bits;
  Number number;

  explicit RegisterFormat(const Access& access)
      : bits(access.transfer->packed_halves ? 16 : 32),
        number(is_integer(number_format(access.format)) ? number_format(access.format) : Float) {}
};

using Words = std::array<std::uint32_t, 4>;

// No field straddles two dwords.
std::uint32_t field_at(const Words& words, int bit, int bits) { return words[bit / 32] >> bit % 32 & ones(bits); }
void set_field(Words& words, int bit, std::uint32_t field) { words[bit / 32] |= field << bit % 32; }

template <class Convert>
void convert_lanes(Access& access, const Convert& convert) {
  for_each_lane(access.reached, [&](int lane) {
    Words words;
    for (int i = 0; i < 4; ++i) words[i] = access.data[i][lane];
    words = convert(words);
    for (int i = 0; i < 4; ++i) access.data[i][lane] = words[i];
  });
}

}  // namespace

std::uint32_t named_format(std::string_view text) {
  constexpr std::uint32_t kIdentity = 4 | 5 << 3 | 6 << 6 | 7 << 9;
  std::uint32_t data = 1;
  std::uint32_t number = Unorm;
  if (const auto both = parse_integer(text)) {
    data = *both & 15;
    number = *both >> 4 & 7;
  } else if (text.size() > 2) {
    for (std::string_view part : split(text.substr(1, text.size() - 2), ',')) {
      if (take_prefix(part, "BUF_DATA_FORMAT_"))
        data = std::ranges::find(kDataFormats, part, &DataFormat::name) - kDataFormats;
      if (take_prefix(part, "BUF_NUM_FORMAT_")) number = std::ranges::find(kNumberNames, part) - kNumberNames;
    }
  }
  return kIdentity | (number & 7) << kNumberShift | (data & 15) << kDataShift;
}

int format_bytes(std::uint32_t format) {
  const auto& bits = data_format(format).bits;
  return std::reduce(bits.begin(), bits.end()) / 8;
}

void unpack_format(Access& access) {
  const int channels = access.transfer->channels;
  const auto& bits = data_format(access.format).bits;
  const RegisterFormat registers(access);
  std::fill(access.data.begin() + (access.bytes + 3) / 4, access.data.end(), Lanes{});
  access.reached = access.lanes;  // A select of one applies out of range too.
  convert_lanes(access, [&](const Words& element) {
    std::array<double, 8> selectable{0, 1};
    for (int channel = 0, bit = 0; channel < 4 && bits[channel] > 0; bit += bits[channel++]) {
      selectable[kSelectRed + channel] =
          value_of(field_at(element, bit, bits[channel]), bits[channel], number_format(access.format));
    }
    Words result{};
    for (int channel = 0; channel < channels; ++channel) {
      set_field(result, channel * registers.bits,
                field_of(selectable[select(access.format, channel)], registers.bits, registers.number));
    }
    return result;
  });
}

void pack_format(Access& access) {
  const int channels = access.transfer->channels;
  const auto& bits = data_format(access.format).bits;
  const RegisterFormat registers(access);
  std::fill(access.data.begin() + access.transfer->source_count, access.data.end(), Lanes{});
  convert_lanes(access, [&](const Words& sent) {
    Words element{};
    for (int channel = 0, bit = 0; channel < channels && bits[channel] > 0; bit += bits[channel++]) {
      const double value =
          value_of(field_at(sent, channel * registers.bits, registers.bits), registers.bits, registers.number);
      set_field(element, bit, field_of(value, bits[channel], number_format(access.format)));
    }
    return element;
  });
}

}  // namespace cdnasim
