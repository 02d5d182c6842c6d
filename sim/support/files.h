#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace cdnasim {

inline constexpr std::size_t kMiB = std::size_t{1} << 20;

/// The bytes of a file. Throws InputError if it cannot be read or is larger than `limit`.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

/// As read_file, without a UTF-8 byte-order mark and with CRLF turned into LF.
std::string read_text(const std::filesystem::path& path, std::size_t limit);

/// Writes through a temporary name, so that a failure leaves any earlier file whole. Throws InputError.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// A new folder, removed with the object.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent);
  TemporaryFolder() : TemporaryFolder(std::filesystem::temp_directory_path()) {}
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace cdnasim
