// How the instruction sets differ. Other code asks the traits, and never tests for a target by name.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cdnasim {

/// A row of the table in target.cpp, whether it has a name here or not. Saved traces store the number.
enum class Target : std::uint8_t { Gfx942, Gfx950 };

/// For code that does not say what it is for.
inline constexpr Target kDefaultTarget{};

/// The one that hipBLASLt writes custom main-loop schedules for.
inline constexpr Target kScheduleTarget = Target::Gfx950;

/// Whose ISA guide gives the wait states.
enum class HazardTable : std::uint8_t { Cdna3, Cdna4 };

struct TargetTraits {
  std::string_view name;     ///< As LLVM's -mcpu takes it.
  std::string_view series;   ///< "MI300"
  std::string_view product;  ///< The machine file for code that names only its target.
  int isa_version = 0;       ///< As the device libraries number it.
  HazardTable hazards = HazardTable::Cdna3;
  bool fnuz_fp8 = false;    ///< Its 8-bit floats have no infinity and no negative zero, unlike the OCP formats.
  int f64_pass_factor = 1;  ///< How many times as long as on CDNA3 an f64 MFMA takes.
  std::span<const std::string_view> lacks;  ///< Parts of the mnemonics that only other targets have.
};

const TargetTraits& traits_of(Target target);
std::vector<Target> all_targets();

inline std::string_view name_of(Target target) { return traits_of(target).name; }
std::optional<Target> target_named(std::string_view name);

/// "gfx942 (MI300) and gfx950 (MI350)", with `conjunction` before the last.
std::string target_list(std::string_view conjunction);

/// False only for an opcode that another target has. A buffer load into LDS has "_lds" appended.
bool has_opcode(Target target, std::string_view mnemonic);

/// The first target for which has_opcode holds.
Target first_target_with(std::string_view mnemonic);

}  // namespace cdnasim
