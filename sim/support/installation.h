#pragma once

#include <filesystem>
#include <string_view>

namespace cdnasim {

std::string_view version();

/// The folder that holds `configs/` and `kernels/`: $CDNASIM_DATA, or `../share/cdnasim` from the running program,
/// or the installation's.
std::filesystem::path data_folder();

/// The folder of the running program.
std::filesystem::path program_folder();

}  // namespace cdnasim
