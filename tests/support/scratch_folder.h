#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "sim/support/files.h"

namespace cdnasim::testing {

/// A folder for a test's own files, removed with the object.
class ScratchFolder {
 public:
  const std::filesystem::path& path() const { return folder_.path(); }

  /// Writes a file, creating its folders, and returns its path.
  std::filesystem::path write(const std::string& name, std::string_view contents) const;

 private:
  TemporaryFolder folder_;
};

}  // namespace cdnasim::testing
