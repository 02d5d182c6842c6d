#include "sim/launch/npy.h"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>

#include "sim/launch/element_type.h"
#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kMaxHeaderBytes = 16384;
constexpr std::size_t kMaxNpyBytes = 16384 * kMiB;
constexpr int kNewestVersion = 3;

struct Layout {
  std::size_t data_offset = 0;
  std::uint64_t count = 0;
};

/// NumPy's code for the type, without the byte order.
std::string type_code(ElementType type) {
  const ElementTraits& traits = traits_of(type);
  const bool native_float = traits.is_float() && (traits.minifloat == nullptr || type == ElementType::F16);
  const char kind = native_float ? 'f' : traits.kind == ElementTraits::Kind::Signed ? 'i' : 'u';
  return fmt::format("{}{}", kind, traits.size);
}

/// Floats that NumPy lacks arrive as integer views, or as ml_dtypes saves them. Masks arrive as booleans.
bool can_hold(std::string_view code, ElementType type) {
  const std::string own = type_code(type);
  if (code == own) return true;
  if (code.size() != 2 || code[1] != own[1]) return false;
  if (traits_of(type).is_float()) return own[0] == 'u' && (code[0] == 'i' || code[0] == 'V' || code == "f1");
  return code == "b1";
}

/// What follows 'key': in the header, which is a Python dictionary.
std::string_view value_of(std::string_view header, std::string_view key) {
  const auto colon = header.find(':', header.find(key));
  return colon == std::string_view::npos ? "" : trim(header.substr(colon + 1));
}

void check_type(const std::filesystem::path& file, std::string_view header, ElementType type) {
  const std::string_view value = value_of(header, "descr");
  if (value.size() < 4 || (value[0] != '\'' && value[0] != '"')) {
    throw InputError(file, 0, "the header names no plain element type");
  }
  const std::string_view descriptor = value.substr(1, value.find(value[0], 2) - 1);
  if (descriptor[0] == '>') throw InputError(file, 0, "the array is big-endian; save it little-endian");
  if (!can_hold(descriptor.substr(1), type)) {
    throw InputError(file, 0,
                     fmt::format("holds NumPy type '{:.20}', but a buffer of {} needs '{}'", descriptor.substr(1),
                                 name_of(type), type_code(type)));
  }
}

std::uint64_t element_count(const std::filesystem::path& file, std::string_view header) {
  const std::string_view value = value_of(header, "shape");
  if (!value.starts_with('(') || !contains(value, ")")) throw InputError(file, 0, "the header has no shape");
  std::uint64_t count = 1;
  int long_axes = 0;
  for (const std::string_view part : split(value.substr(1, value.find(')') - 1), ',')) {
    if (trim(part).empty()) continue;
    const auto extent = parse_integer(trim(part));
    if (!extent || *extent < 0 || __builtin_mul_overflow(count, *extent, &count) || count > kMaxNpyBytes) {
      throw InputError(file, 0, fmt::format("the shape is malformed or over {} elements", kMaxNpyBytes));
    }
    long_axes += *extent > 1 ? 1 : 0;
  }
  if (long_axes > 1 && value_of(header, "fortran_order").starts_with("True")) {
    throw InputError(file, 0, "the array is in Fortran order; save numpy.ascontiguousarray of it");
  }
  return count;
}

Layout read_layout(const std::filesystem::path& file, ElementType type) {
  std::error_code error;
  const std::uint64_t file_bytes = std::filesystem::file_size(file, error);
  if (error) throw InputError(file, 0, "cannot read: " + error.message());
  std::string start(std::min<std::uint64_t>(file_bytes, kMaxHeaderBytes), '\0');
  if (!std::ifstream(file, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()))) {
    throw InputError(file, 0, "cannot read");
  }
  if (!start.starts_with(kMagic) || start.size() < 12) throw InputError(file, 0, "not a NumPy .npy file");
  const int version = static_cast<unsigned char>(start[6]);
  if (version > kNewestVersion) {
    throw InputError(file, 0, fmt::format(".npy version {} is newer than {}, the last known", version, kNewestVersion));
  }
  const std::size_t header_offset = version == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t i = header_offset; i-- > 8;) length = length << 8 | static_cast<unsigned char>(start[i]);
  if (header_offset + length > start.size()) throw InputError(file, 0, "the header is cut short or too long");

  const std::string_view header = std::string_view(start).substr(header_offset, length);
  check_type(file, header, type);
  const Layout layout{header_offset + length, element_count(file, header)};
  if (file_bytes - layout.data_offset != layout.count * size_of(type)) {
    throw InputError(file, 0,
                     fmt::format("its shape needs {} bytes of data, but it holds {}", layout.count * size_of(type),
                                 file_bytes - layout.data_offset));
  }
  return layout;
}

}  // namespace

std::string read_npy(const std::filesystem::path& file, ElementType type) {
  const Layout layout = read_layout(file, type);
  std::string bytes = read_file(file, kMaxNpyBytes);
  bytes.erase(0, layout.data_offset);
  return bytes;
}

std::uint64_t npy_count(const std::filesystem::path& file, ElementType type) { return read_layout(file, type).count; }

void write_npy(const std::filesystem::path& file, ElementType type, std::string_view bytes) {
  constexpr std::size_t kHeaderBytes = 128 - 10;  // NumPy aligns the data to 64 bytes.
  const std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({},), }}",
                                         size_of(type) == 1 ? '|' : '<', type_code(type), bytes.size() / size_of(type));
  std::string contents(kMagic);
  contents += {1, 0, kHeaderBytes, 0};
  contents += fmt::format("{:{}}\n", header, kHeaderBytes - 1);
  contents += bytes;
  write_file(file, contents);
}

}  // namespace cdnasim
