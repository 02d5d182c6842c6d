#include "sim/bundle/bundle.h"

#include <algorithm>
#include <cstdint>

#include <elf.h>
#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>

#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

constexpr std::string_view kPlainMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view kCompressedMagic = "CCOB";
constexpr std::uint64_t kNewestVersion = 3;
constexpr std::uint64_t kZlib = 0;
constexpr std::uint64_t kZstd = 1;

// Code for a dozen GPUs in one bundle shrinks by a factor of tens.
constexpr std::uint64_t kLargestExpanded = 4096 * kMiB;
constexpr std::uint64_t kLargestRatio = 500;
constexpr std::uint64_t kAnyRatioUpTo = 64 * kMiB;

struct DamagedBundle {
  std::string cause;
};

class Header {
 public:
  explicit Header(std::string_view bytes) : bytes_(bytes) {}

  std::string_view take(std::uint64_t size) {
    if (size > bytes_.size() - position_) throw DamagedBundle{"its header is cut short"};
    position_ += size;
    return bytes_.substr(position_ - size, size);
  }
  std::uint64_t number(std::size_t size) {
    std::uint64_t value = 0;
    take(size).copy(reinterpret_cast<char*>(&value), size);
    return value;
  }
  std::size_t position() const { return position_; }

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
};

/// Returns the bundle's size.
std::size_t read_plain(const SharedBytes& bytes, const BundleVisitor& visit) {
  Header header(bytes.view);
  if (header.take(kPlainMagic.size()) != kPlainMagic) throw DamagedBundle{"it does not start as a bundle does"};
  std::vector<BundleEntry> entries;
  std::size_t end = 0;
  for (std::uint64_t left = header.number(8); left > 0; --left) {
    const std::uint64_t offset = header.number(8);
    const std::uint64_t size = header.number(8);
    const std::string_view id = header.take(header.number(8));
    if (id.empty()) throw DamagedBundle{"an entry has no name"};
    if (size == 0) continue;
    if (offset > bytes.view.size() || size > bytes.view.size() - offset)
      throw DamagedBundle{"an entry lies past its end"};
    entries.push_back({id, bytes.part(bytes.view.substr(offset, size))});
    end = std::max(end, offset + size);
  }
  visit(entries);
  return std::max(end, header.position());
}

/// Expands the stream at the start of `packed`, and cuts `packed` down to that stream.
SharedBytes expand(std::uint64_t method, std::string_view& packed, std::uint64_t size) {
  const std::shared_ptr<char[]> buffer(new (std::nothrow) char[size]);
  if (!buffer) throw DamagedBundle{"there is not enough memory to expand it"};
  std::size_t produced = size;
  if (method == kZstd) {
    packed = packed.substr(0, ZSTD_findFrameCompressedSize(packed.data(), packed.size()));
    produced = ZSTD_decompress(buffer.get(), size, packed.data(), packed.size());
    if (ZSTD_isError(produced) != 0)
      throw DamagedBundle{fmt::format("it does not decompress ({})", ZSTD_getErrorName(produced))};
  } else if (method == kZlib) {
    std::size_t consumed = packed.size();
    const int status = uncompress2(reinterpret_cast<Bytef*>(buffer.get()), &produced,
                                   reinterpret_cast<const Bytef*>(packed.data()), &consumed);
    if (status != Z_OK) throw DamagedBundle{fmt::format("it does not decompress ({})", zError(status))};
    packed = packed.substr(0, consumed);
  } else {
    throw DamagedBundle{fmt::format("compression method {} is neither zlib nor zstd", method)};
  }
  if (produced != size) throw DamagedBundle{"it decompresses to another size than its header says"};
  return {{buffer.get(), size}, buffer};
}

class BundleReader {
 public:
  BundleReader(const std::string& file, const BundleVisitor& visit) : file_(file), visit_(visit) {}

  /// Returns the bundle's size.
  std::size_t read(const SharedBytes& bytes) {
    if (!bytes.view.starts_with(kCompressedMagic)) return read_plain(bytes, visit_);
    Header header(bytes.view);
    header.take(kCompressedMagic.size());
    const std::uint64_t version = header.number(2);
    if (version == 0 || version > kNewestVersion) {
      throw DamagedBundle{fmt::format("its compression header has version {}, and versions 1 to {} are known", version,
                                      kNewestVersion)};
    }
    const std::uint64_t method = header.number(2);
    const std::size_t size_bytes = version >= 3 ? 8 : 4;
    const std::uint64_t total = version >= 2 ? header.number(size_bytes) : bytes.view.size();
    const std::uint64_t expanded = header.number(size_bytes);
    header.take(8);  // A hash.
    if (total > bytes.view.size() || total < header.position()) throw DamagedBundle{"its compressed data is cut short"};

    std::string_view packed = bytes.view.substr(header.position(), total - header.position());
    refuse_bomb(packed.size(), expanded);
    read_plain(expand(method, packed, expanded), visit_);
    packed_bytes_ += packed.size();
    expanded_bytes_ += expanded;
    return version >= 2 ? total : header.position() + packed.size();
  }

 private:
  void refuse_bomb(std::uint64_t packed, std::uint64_t expanded) const {
    const std::uint64_t allowed = std::max(kAnyRatioUpTo, (packed_bytes_ + packed) * kLargestRatio);
    if (expanded <= kLargestExpanded && expanded_bytes_ + expanded <= allowed) return;
    throw InputError(
        file_, 0,
        fmt::format("a compressed bundle of {} bytes would expand to {} MiB, like a decompression bomb; the "
                    "limits are {} times the compressed size and {} MiB",
                    with_commas(packed), with_commas(expanded / kMiB), kLargestRatio, kLargestExpanded / kMiB));
  }

  const std::string& file_;
  const BundleVisitor& visit_;
  std::uint64_t packed_bytes_ = 0;
  std::uint64_t expanded_bytes_ = 0;
};

}  // namespace

bool is_bundle(std::string_view bytes) { return bytes.starts_with(kPlainMagic) || bytes.starts_with(kCompressedMagic); }

std::string_view code_at(const void* start, const std::string& file) {
  // Only the headers are read, so the view may reach beyond the code.
  const std::string_view bytes(static_cast<const char*>(start), kLargestExpanded);
  if (is_elf(bytes)) {
    Elf64_Ehdr header{};
    bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
    std::uint64_t end = header.e_shoff + std::uint64_t{header.e_shnum} * sizeof(Elf64_Shdr);
    for (std::uint64_t at = header.e_shoff, last = end; at < last && last < bytes.size(); at += sizeof(Elf64_Shdr)) {
      Elf64_Shdr section{};
      bytes.copy(reinterpret_cast<char*>(&section), sizeof section, at);
      if (section.sh_type != SHT_NOBITS) end = std::max(end, section.sh_offset + section.sh_size);
    }
    return bytes.substr(0, end < bytes.size() ? end : sizeof header);
  }
  if (!bytes.starts_with(kCompressedMagic) && !bytes.starts_with(kPlainMagic.substr(0, 4)))
    throw InputError(file, 0, "this is no code object or bundle");
  try {
    const BundleVisitor ignore = [](const std::vector<BundleEntry>&) {};
    return bytes.substr(0, BundleReader(file, ignore).read({bytes}));
  } catch (const DamagedBundle& damaged) {
    throw InputError(file, 0, "the offload bundle is damaged: " + damaged.cause);
  }
}

void for_each_bundle(const SharedBytes& bytes, const std::string& file, const BundleVisitor& visit) {
  BundleReader reader(file, visit);
  // A linker pads between bundles with zeros.
  std::size_t start = bytes.view.find_first_not_of('\0');
  for (int number = 1; start != std::string_view::npos; ++number) {
    try {
      start = bytes.view.find_first_not_of('\0', start + reader.read(bytes.part(bytes.view.substr(start))));
    } catch (const DamagedBundle& damaged) {
      throw InputError(file, 0, fmt::format("offload bundle {} is truncated or damaged: {}", number, damaged.cause));
    }
  }
}

}  // namespace cdnasim::load
