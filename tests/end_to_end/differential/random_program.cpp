#include "tests/end_to_end/differential/random_program.h"

#include <random>
#include <span>
#include <string_view>

#include <fmt/core.h>

namespace cdnasim::testing {
namespace {

using Choices = std::span<const std::string_view>;

constexpr std::string_view kTypes[] = {"u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"};
constexpr Choices kIntegers = Choices(kTypes).first(8);
constexpr Choices kFloats = Choices(kTypes).last(3);
constexpr std::string_view kPairElements[] = {"u16", "i16", "f16", "f32"};

// In a form, $N is the name of the type; $T, $I and $F are expressions of that type, of any integer type and of any
// float type; $W is a $T whose arithmetic wraps; $P is a pair of $T; $C is a condition and $K a small number.
constexpr std::string_view kIntegerForms[] = {
    "$W + $W",
    "$W - $W",
    "$W * $W",
    "$W * $W + $W",
    "$W + $W + $W",
    "($W << $K % 5) + $W",
    "quotient($T, $T)",
    "modulo($T, $T)",
    "$T / ($K + 2)",
    "$T & $T",
    "$T | ~$T",
    "$T ^ $T ^ $T",
    "($T & $T) | $T",
    "($T ^ $T) & ~$T",
    "$W << (u32($I) % kBits<$N>)",
    "$T >> (u32($I) % kBits<$N>)",
    "$T >> $K % kBits<$N> & $K",
    "rotated($T, $I)",
    "__builtin_elementwise_min($T, $T)",
    "__builtin_elementwise_max($T, __builtin_elementwise_max($T, $T))",
    "__builtin_elementwise_min(__builtin_elementwise_max($T, $N(3)), $N(100))",
    "__builtin_elementwise_add_sat($T, $T)",
    "__builtin_elementwise_sub_sat($T, $T)",
    "__builtin_elementwise_bitreverse($T)",
    "__builtin_popcountg($W)",
    // LLVM 22 miscompiles this on 8 and 16 bits: it counts from bit 31.
    "__builtin_clzg(u32($I), -1)",
    "__builtin_clzg($W, 64)",
    "__builtin_ctzg($W, 64)",
    "__builtin_bswap64($T) >> (64 - kBits<$N>)",
    "u64(u32($I)) * u32($I) + $W",
    "i64(i32($I)) * i32($I) >> 32",
    "(u32($I) & 0xffffff) * (u32($I) >> 8) + u32($I)",
    "u32(u8($I)) << 24 | u32(u16($I)) << 8 | u32($I) >> 24",
    "$W + Bits<$N>($C)",
    "$C ? $T : $T",
    "element($T, $T, $T, $I)",
    "$I",
    "to_integer<$N>($F)",
    "bits($F)",
};

constexpr std::string_view kFloatForms[] = {
    "$T + $T",
    "$T - $T",
    "$T * $T",
    "$T / $T",
    "-$T * __builtin_elementwise_abs($T)",
    "__builtin_elementwise_fma($T, $T, $T)",
    "__builtin_elementwise_fma(f32($F), f32($F), f32($F))",
    "__builtin_elementwise_sqrt($T)",
    "__builtin_elementwise_floor($T)",
    "__builtin_elementwise_ceil($T)",
    "__builtin_elementwise_trunc($T)",
    "__builtin_elementwise_round($T)",
    "__builtin_elementwise_rint($T)",
    "__builtin_elementwise_copysign($T, number($T))",
    // Which zero is the smaller is unspecified, and adding 0 makes both the same.
    "__builtin_elementwise_minnum($T, $T) + 0",
    "__builtin_elementwise_minnum(__builtin_elementwise_maxnum($T, $N(0)), $N(1)) + 0",
    "__builtin_elementwise_maximum($T, __builtin_elementwise_minimum($T, $T))",
    "__builtin_ldexpf($F, i8($I))",
    "__builtin_ldexp($F, i16($I))",
    "through_bf16($F)",
    "$C ? $T : -$T",
    "$I",
    "$F",
    "from_bits<$N>($I)",
};

constexpr std::string_view kConditions[] = {
    "$T < $T",
    "$T <= $T",
    "$T == $T",
    "$T != $T",
    "!($T > $T)",
    "$T >= $T && $C",
    "$T > $K || $C",
    "($I >> $K % 8 & 1) != 0",
    "__builtin_isfpclass($F, $K * 13 % 1024 & ~3)",
};

constexpr std::string_view kPairForms[] = {
    "$P + $P", "$P - $P.yx", "$P * $P.xx", "-$P * 2", "__builtin_elementwise_max($P, $P) + 0", "$P.yy * $P + $P",
};

class Writer {
 public:
  explicit Writer(std::uint64_t seed) : random_(seed) {}

  /// Each statement changes a variable or computes a pair, and stores the outcome.
  void write_program(int number, RandomPrograms& programs) {
    programs.source += fmt::format("  if (program == {}) {{\n", number);
    for (const std::string_view type : kTypes) programs.source += declarations(type);
    for (int row = 0; row < kStatements; ++row) {
      uniform_ = below(4) == 0;
      programs.statements.push_back(statement(row));
      programs.source += "    " + programs.statements.back() + "\n";
    }
    programs.source += "  }\n";
  }

 private:
  static constexpr int kVariablesPerType = 3;  ///< The first is the same for a whole wave, which makes scalar code.

  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::string_view choose(Choices choices) { return choices[below(choices.size())]; }

  std::string variable(std::string_view type, int first = 0) {
    return fmt::format("{}_{}", type, uniform_ ? 0 : first + below(kVariablesPerType - first));
  }

  std::string declarations(std::string_view type) {
    std::string text;
    for (int i = 0; i < kVariablesPerType; ++i) {
      text +=
          fmt::format("    {0} {0}_{1} = input<{0}>({2} + {3}ULL);\n", type, i, i == 0 ? "group" : "thread", random_());
    }
    return text;
  }

  std::string statement(int row) {
    const std::string output = fmt::format("out[{} * THREADS] = bits", row);
    if (below(8) == 0) {
      const std::string_view type = choose(kPairElements);
      return fmt::format("{}<{}>({});", output, type, expand(choose(kPairForms), type, 1));
    }
    const std::string_view type = choose(kTypes);
    const std::string target = variable(type, 1);
    const std::string value = expression(type, 2);
    // Half the values are only stored, so that the variables do not all decay to zero or NaN.
    if (below(2) == 0) return fmt::format("{}({});", output, value);
    constexpr std::string_view kControls[] = {"", "if ($C) ", "for (u32 n = u8($I) % 5; n > 0; --n) "};
    return fmt::format("{}{} = {}; {}({});", expand(choose(kControls), type, 1), target, value, output, target);
  }

  std::string expression(std::string_view type, int depth) {
    if (depth <= 0 || (depth == 1 && below(3) == 0)) {
      return below(8) != 0 ? variable(type) : fmt::format("{}({})", type, static_cast<int>(below(90)) - 20);
    }
    const Choices forms = type.starts_with('f') ? Choices(kFloatForms) : Choices(kIntegerForms);
    return fmt::format("{}({})", type, expand(choose(forms), type, depth - 1));
  }

  std::string fill(char placeholder, std::string_view type, int depth) {
    switch (placeholder) {
      case 'N': return std::string(type);
      case 'I': return expression(choose(kIntegers), depth);
      case 'F': return expression(choose(kFloats), depth);
      case 'W': return expand("Bits<$N>($T)", type, depth);
      case 'P': return expand("Pair<$N>{$T, $T}", type, depth - 1);
      case 'K': return std::to_string(below(80));
      case 'C': {
        const std::string_view form = choose(kConditions);
        return "(" + expand(form, choose(kTypes), depth - 1) + ")";
      }
      default: return expression(type, depth);
    }
  }

  std::string expand(std::string_view form, std::string_view type, int depth) {
    std::string text;
    for (std::size_t i = 0; i < form.size(); ++i)
      text += form[i] == '$' ? fill(form[++i], type, depth) : std::string{form[i]};
    return text;
  }

  std::mt19937_64 random_;
  bool uniform_ = false;
};

}  // namespace

RandomPrograms random_programs(std::uint64_t seed, int count) {
  RandomPrograms programs{.source = "FUNCTION void run_program(u32 program, u32 group, u32 thread, u64* out) {\n"};
  Writer writer(seed);
  for (int number = 0; number < count; ++number) writer.write_program(number, programs);
  programs.source += "}\n";
  return programs;
}

}  // namespace cdnasim::testing
