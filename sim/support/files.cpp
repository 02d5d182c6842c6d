#include "sim/support/files.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include <fmt/core.h>
#include <unistd.h>

#include "sim/support/error.h"
#include "sim/support/interrupts.h"

namespace cdnasim {
namespace {

bool write_directly(const std::filesystem::path& path, std::string_view contents) {
  std::ofstream stream(path, std::ios::binary);
  stream.write(contents.data(), static_cast<std::streamsize>(contents.size()));
  stream.close();
  return stream.good();
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  if (error) throw InputError(path, 0, "cannot read: " + error.message());
  if (size > limit) {
    throw InputError(path, 0,
                     fmt::format("{} bytes is over the limit of {} MiB for this kind of file", size, limit / kMiB));
  }
  std::string bytes(size, '\0');
  std::ifstream stream(path, std::ios::binary);
  if (!stream.read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw InputError(path, 0, fmt::format("cannot read: {}", std::strerror(errno)));
  }
  return bytes;
}

std::string read_text(const std::filesystem::path& path, std::size_t limit) {
  std::string text = read_file(path, limit);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i];
  }
  text.resize(kept);
  return text;
}

void write_file(const std::filesystem::path& path, std::string_view contents) {
  const auto failure = [&] { return InputError(path, 0, fmt::format("cannot write: {}", std::strerror(errno))); };
  std::error_code error;
  // Renaming over a device, a pipe or a link, such as /dev/stdout, would replace it.
  if (std::filesystem::is_other(path, error)) {
    if (!write_directly(path, contents)) throw failure();
    return;
  }
  const std::filesystem::path linked = std::filesystem::canonical(path, error);
  const std::filesystem::path& target = error ? path : linked;
  const std::string temporary = fmt::format("{}.{}.tmp", target.string(), getpid());
  const InterruptsHeld held;
  if (write_directly(temporary, contents) && std::rename(temporary.c_str(), target.c_str()) == 0) return;
  const int cause = errno;
  std::filesystem::remove(temporary, error);
  errno = cause;
  throw failure();
}

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent) {
  std::string name = std::filesystem::absolute(parent) / "cdnasim-XXXXXX";
  const InterruptsHeld held;
  if (mkdtemp(name.data()) == nullptr)
    throw InputError(name, 0, fmt::format("cannot create: {}", std::strerror(errno)));
  path_ = name;
  held.leftovers.folders.insert(path_);
}

TemporaryFolder::~TemporaryFolder() {
  const InterruptsHeld held;
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  held.leftovers.folders.erase(path_);
}

}  // namespace cdnasim
