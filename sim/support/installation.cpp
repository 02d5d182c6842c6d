#include "sim/support/installation.h"

#include <cstdlib>

namespace cdnasim {
namespace {

/// A plain pointer, since another file's static initializer sets it.
constinit const char* given_folder = nullptr;

std::filesystem::path installed_data() {
  if (given_folder != nullptr) return given_folder;
  auto beside = program_folder().parent_path() / "share" / "cdnasim";
  return std::filesystem::exists(beside) ? beside : CDNASIM_INSTALLED_DATA;
}

}  // namespace

std::string_view version() { return CDNASIM_VERSION; }

std::filesystem::path program_folder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

void set_data_folder(const char* folder) { given_folder = folder; }

std::filesystem::path data_folder() {
  if (const char* folder = std::getenv("CDNASIM_DATA")) return folder;
  return installed_data();
}

std::filesystem::path helpers_folder() { return (installed_data() / "../../libexec/cdnasim").lexically_normal(); }

}  // namespace cdnasim
