#include "sim/load/object/shared_bytes.h"

#include <llvm/Support/MemoryBuffer.h>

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
  auto buffer = llvm::MemoryBuffer::getFileSlice(path.string(), size, 0);
  if (!buffer) throw InputError(path, 0, "cannot read: " + buffer.getError().message());
  const std::string_view view = (*buffer)->getBuffer();
  return {view, std::shared_ptr<const llvm::MemoryBuffer>(std::move(*buffer))};
}

}  // namespace cdnasim::load
