#include "sim/isa/mfma_shape.h"

#include <algorithm>

#include "sim/support/text.h"

namespace cdnasim {
namespace {

struct InputType {
  std::string_view name;
  int bits;
  int products_per_pass;  ///< Of the dense one-block shapes that CDNA3 has.
};

constexpr InputType kInputTypes[] = {
    {"f64", 64, 128}, {"f32", 32, 128}, {"xf32", 32, 512}, {"f16", 16, 1024},   {"bf16", 16, 1024},
    {"i8", 8, 2048},  {"fp8", 8, 2048}, {"bf8", 8, 2048},  {"f8f6f4", 8, 2048},
};

void read_dimensions(std::string_view word, MfmaShape& shape) {
  const auto number = [](std::string_view digits) {
    return static_cast<std::uint8_t>(parse_integer(digits).value_or(0));
  };
  if (const auto sizes = split(word, 'x'); sizes.size() == 3) {
    shape.m = number(sizes[0]);
    shape.n = number(sizes[1]);
    shape.k = number(sizes[2]);
  } else if (word.ends_with('b')) {
    shape.blocks = number(word.substr(0, word.size() - 1));
  }
}

int bits_of_format(std::int64_t format) {
  if (format < 2) return 8;
  return format < 4 ? 6 : 4;
}

}  // namespace

MfmaShape mfma_shape(const Instruction& instruction, Target target) {
  const auto words = split(instruction.mnemonic, '_');
  MfmaShape shape{.sparse = words[1] == "smfmac", .scaled = contains(instruction.mnemonic, "_scale_")};
  for (const std::string_view word : words) read_dimensions(word, shape);
  const auto* type = std::ranges::find(kInputTypes, words.back(), &InputType::name);
  if (type == std::end(kInputTypes) || shape.m == 0) return {.passes = 1};

  shape.input_bits = type->bits;
  shape.integer = type->name == "i8";
  const int products = shape.m * shape.n * shape.k * shape.blocks / (shape.sparse ? 2 : 1);
  int passes = products / type->products_per_pass;
  if (type->name == "f64") {
    shape.pipe = MfmaShape::Pipe::Dgemm;
    passes = std::max(passes, 4) * traits_of(target).f64_pass_factor;
  } else if (type->name == "f32") {
    shape.pipe = MfmaShape::Pipe::Sgemm;
  } else if (shape.blocks > 1) {
    passes = shape.m / 2;
  } else if (const int single_rate_passes = shape.m / 4; passes > single_rate_passes) {
    shape.double_rate = true;
    passes /= 2;
  }
  if (type->name == "f8f6f4") {
    shape.input_bits =
        std::max(bits_of_format(instruction.modifier("cbsz")), bits_of_format(instruction.modifier("blgp")));
    if (shape.input_bits < 8) passes /= 2;
  }
  shape.passes = passes;
  return shape;
}

double peak_products_per_pass(const Instruction& instruction, Target target) {
  const auto* type = std::ranges::find(kInputTypes, split(instruction.mnemonic, '_').back(), &InputType::name);
  if (type == std::end(kInputTypes)) return 0;
  const MfmaShape shape = mfma_shape(instruction, target);
  double products = type->products_per_pass;
  if (type->bits == 64) products /= traits_of(target).f64_pass_factor;
  if (type->bits <= 16 && has_opcode(target, "v_mfma_f32_16x16x32_f16")) products *= 2;
  return products * (shape.input_bits < 8 ? 2 : 1) * (shape.sparse ? 2 : 1);
}

}  // namespace cdnasim
