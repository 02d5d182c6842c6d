#include "sim/bundle/shared_bytes.h"

#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim/support/error.h"
#include "sim/support/files.h"

namespace cdnasim::load {

SharedBytes share(std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return {*owner, owner};
}

SharedBytes map_file(const std::filesystem::path& path) {
  constexpr std::size_t kLargestCopied = 64 * kMiB;
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  if (error) throw InputError(path, 0, "cannot read: " + error.message());
  if (size <= kLargestCopied) return share(read_file(path, size));
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  void* const start = file < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  const int cause = errno;
  if (file >= 0) close(file);
  if (start == MAP_FAILED) throw InputError(path, 0, std::string("cannot read: ") + std::strerror(cause));
  return {{static_cast<const char*>(start), size},
          std::shared_ptr<void>(start, [size](void* mapped) { munmap(mapped, size); })};
}

}  // namespace cdnasim::load
