#pragma once

#include <filesystem>
#include <string_view>

namespace cdnasim {

std::string_view version();

/// The folder that holds `configs/` and `kernels/`: $CDNASIM_DATA, or else the one that was set, or else
/// `../share/cdnasim` from the running program, or else the one that the build was configured for.
std::filesystem::path data_folder();

/// `libexec/cdnasim` in the installation that has the data folder, whatever $CDNASIM_DATA says.
std::filesystem::path helpers_folder();

/// For a program outside the installation. `folder` must outlive every use.
void set_data_folder(const char* folder);

/// The folder of the running program.
std::filesystem::path program_folder();

}  // namespace cdnasim
