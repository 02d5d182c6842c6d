// The shared library finds its installation from its own path, since the program that loads it may be anywhere.
#include <dlfcn.h>

#include "sim/support/installation.h"

namespace {

[[gnu::constructor]] void find_data_folder() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&find_data_folder), &library) == 0) return;
  std::error_code failed;
  const std::filesystem::path file = std::filesystem::canonical(library.dli_fname, failed);
  static const std::string folder = (file.parent_path() / CDNASIM_LIBRARY_TO_DATA).lexically_normal();
  if (!failed) cdnasim::set_data_folder(folder.c_str());
}

}  // namespace
