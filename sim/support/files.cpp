#include "sim/support/files.h"

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include <fmt/core.h>
#include <unistd.h>

#include "sim/support/error.h"

namespace cdnasim {
namespace {

/// Holds back Ctrl-C and termination while a temporary file exists.
class InterruptsDeferred {
 public:
  InterruptsDeferred() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
    pthread_sigmask(SIG_BLOCK, &signals, &previous_);
  }
  ~InterruptsDeferred() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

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
  std::error_code ignored;
  // Renaming over a device or a pipe, such as /dev/stdout, would replace it.
  const bool special = std::filesystem::is_other(path, ignored);
  const std::filesystem::path written = special ? path.string() : fmt::format("{}.{}.tmp", path.string(), getpid());
  const InterruptsDeferred deferred;
  if (write_directly(written, contents) && (special || std::rename(written.c_str(), path.c_str()) == 0)) return;
  const std::string cause = std::strerror(errno);
  if (!special) std::filesystem::remove(written, ignored);
  throw InputError(path, 0, "cannot write: " + cause);
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "cdnasim-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw InputError(name, 0, fmt::format("cannot create: {}", std::strerror(errno)));
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace cdnasim
