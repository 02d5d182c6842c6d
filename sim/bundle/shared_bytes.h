#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace cdnasim::load {

/// Bytes that stay valid while a copy of this exists.
struct SharedBytes {
  std::string_view view;
  std::shared_ptr<const void> owner;

  SharedBytes part(std::string_view inside) const { return {inside, owner}; }
};

SharedBytes share(std::string bytes);

/// A small file is copied, and may then change. Of a large one, only the pages read take memory. Throws InputError.
SharedBytes map_file(const std::filesystem::path& path);

}  // namespace cdnasim::load
