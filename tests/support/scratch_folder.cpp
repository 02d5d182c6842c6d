#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {

std::filesystem::path ScratchFolder::write(const std::string& name, std::string_view contents) const {
  auto file = path() / name;
  std::filesystem::create_directories(file.parent_path());
  write_file(file, contents);
  return file;
}

}  // namespace cdnasim::testing
