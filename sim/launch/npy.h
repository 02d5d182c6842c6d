// NumPy's .npy arrays.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "sim/launch/launch.h"

namespace cdnasim {

/// The elements of a file, which must be of `type`. Throws InputError.
std::string read_npy(const std::filesystem::path& file, ElementType type);

/// How many elements read_npy would give, from the header alone.
std::uint64_t npy_count(const std::filesystem::path& file, ElementType type);

/// Types that NumPy lacks are written as unsigned integers of the same size.
void write_npy(const std::filesystem::path& file, ElementType type, std::string_view bytes);

}  // namespace cdnasim
