// The file is a line of text with the version, and then one checksummed zstd frame of the result's fields.
#include "sim/formats/saved/saved_trace.h"

#include <fstream>

#include <fmt/core.h>
#include <zstd.h>

#include "sim/bundle/shared_bytes.h"
#include "sim/formats/saved/consistency.h"
#include "sim/formats/saved/result_fields.h"
#include "sim/formats/saved/version_1.h"
#include "sim/support/files.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr std::string_view kMagic = "cdnasim trace ";
constexpr int kVersion = 2;
constexpr std::size_t kMaxBytes = 2048 * kMiB;  ///< Unpacked.

std::string compress(std::string_view bytes) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

load::SharedBytes decompress(std::string_view frame) {
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size == ZSTD_CONTENTSIZE_ERROR || ZSTD_isError(ZSTD_findFrameCompressedSize(frame.data(), frame.size())) != 0) {
    throw InputError("it is truncated, or its framing is broken");
  }
  if (size > kMaxBytes) throw InputError(fmt::format("it claims to unpack to over {} MiB", kMaxBytes / kMiB));
  // Left uninitialised, so that a false claim costs nothing.
  const std::shared_ptr<char[]> bytes(new char[size]);
  const std::size_t status = ZSTD_decompress(bytes.get(), size, frame.data(), frame.size());
  if (ZSTD_isError(status) != 0) throw InputError(lower_case(ZSTD_getErrorName(status)));
  return {{bytes.get(), status}, bytes};
}

struct Framed {
  std::int64_t version;
  std::string_view frame;  ///< What follows the first line.
};

Framed frame_of(const std::filesystem::path& path, std::string_view contents) {
  if (contents.empty()) throw InputError(path, 0, "the file is empty");
  if (!contents.starts_with(kMagic))
    throw InputError(path, 0, "neither a trace saved by `cdnasim run --trace` nor a thread-trace folder");
  const std::size_t end = contents.substr(0, 32).find('\n');
  const auto version =
      end == std::string_view::npos ? std::nullopt : parse_integer(contents.substr(kMagic.size(), end - kMagic.size()));
  if (!version || *version < 1) throw InputError(path, 0, "the saved trace is damaged: its version is unreadable");
  if (*version > kVersion) {
    throw InputError(path, 0,
                     fmt::format("saved in format version {}, but this cdnasim reads up to {}", *version, kVersion));
  }
  return {*version, contents.substr(end + 1)};
}

Result unpack(std::string_view bytes) {
  ArchiveReader reader(bytes);
  Program program;
  Result result;
  reader(program, result);
  if (!reader.exhausted()) throw InputError("bytes follow its end");
  result.program = std::make_shared<const Program>(std::move(program));
  saved::check_consistency(result);
  return result;
}

}  // namespace

void save_trace(const std::filesystem::path& path, const Result& result) {
  ArchiveWriter writer;
  writer(*result.program, result);
  if (writer.output().size() > kMaxBytes) {
    throw InputError(path, 0, fmt::format("the trace is over the limit of {} MiB; record less", kMaxBytes / kMiB));
  }
  write_file(path, fmt::format("{}{}\n", kMagic, kVersion) + compress(writer.output()));
}

Result load_trace(const std::filesystem::path& path) {
  const std::string contents = read_file(path, kMaxBytes);
  const auto [version, frame] = frame_of(path, contents);
  try {
    const load::SharedBytes bytes = decompress(frame);
    if (version == kVersion) return unpack(bytes.view);
    Result result = unpack(saved::keyed_from_version_1(bytes.view));
    saved::complete_version_1(result);
    return result;
  } catch (const InputError& error) {
    throw InputError(path, 0, fmt::format("the saved trace is damaged: {}", error.what()));
  } catch (const std::bad_alloc&) {
    throw InputError(path, 0, "the saved trace needs more memory than there is");
  }
}

bool is_saved_trace(const std::filesystem::path& path) {
  if (lower_case(path.extension().string()) == ".cdnatrace") return true;
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return false;
  std::string start(kMagic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kMagic;
}

}  // namespace cdnasim
