#include "sim/support/installation.h"

#include <cstdlib>

namespace cdnasim {

std::string_view version() { return CDNASIM_VERSION; }

std::filesystem::path program_folder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

std::filesystem::path data_folder() {
  if (const char* folder = std::getenv("CDNASIM_DATA")) return folder;
  auto beside = program_folder().parent_path() / "share" / "cdnasim";
  return std::filesystem::exists(beside) ? beside : CDNASIM_INSTALLED_DATA;
}

}  // namespace cdnasim
