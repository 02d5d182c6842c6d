#include "sim/launch/buffer_contents.h"

#include <algorithm>
#include <cmath>

#include <doctest/doctest.h>

#include "sim/launch/element_type.h"
#include "sim/launch/npy.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim {
namespace {

using Fill = BufferSpec::Fill;

std::string bytes_of(const BufferContents& contents, std::uint64_t offset, std::size_t size) {
  std::string bytes(size, '?');
  contents.read(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

std::vector<double> values_of(const BufferSpec& spec) {
  const std::string bytes = bytes_of(BufferContents(spec), 0, spec.bytes());
  std::vector<double> values;
  values.reserve(spec.count);
  for (std::size_t i = 0; i < spec.count; ++i)
    values.push_back(decode_element(spec.type, element_at(spec.type, bytes, i)));
  return values;
}

TEST_CASE("random floats are spread evenly over [-1, 1)") {
  for (const std::string& name : element_type_names()) {
    const ElementType type = *find_element_type(name);
    if (!traits_of(type).is_float()) continue;
    CAPTURE(name);
    const std::vector<double> values = values_of({.type = type, .count = 8192, .fill = Fill::Random});
    CHECK(std::ranges::min(values) >= -1);
    CHECK(std::ranges::max(values) < 1);
    const auto share = [&](auto predicate) { return std::ranges::count_if(values, predicate) / 8192.0; };
    CHECK(std::fabs(share([](double value) { return value < 0; }) - 0.5) < 0.03);
    CHECK(std::fabs(share([](double value) { return value >= 0.5; }) - 0.25) < 0.03);
  }
}

TEST_CASE("seed 0 gives SplitMix64's published sequence, and another seed another") {
  const BufferContents contents({.type = ElementType::U64, .count = 2, .fill = Fill::Random});
  std::uint64_t words[2];
  contents.read(0, std::as_writable_bytes(std::span(words)));
  CHECK(words[0] == 0xE220A8397B1DCDAF);
  CHECK(words[1] == 0x6E789E6AA1B965F4);
  const BufferContents other({.type = ElementType::U64, .count = 2, .fill = Fill::Random, .seed = 1});
  CHECK(bytes_of(other, 0, 16) != bytes_of(contents, 0, 16));
}

TEST_CASE("any range agrees with the whole, and is zero past the end") {
  for (const Fill fill : {Fill::Zero, Fill::Random, Fill::Index, Fill::Constant}) {
    const BufferContents contents({.type = ElementType::F16, .count = 13, .fill = fill, .constant = 0x3C01});
    const std::string whole = bytes_of(contents, 0, 26) + std::string(40, '\0');
    for (std::size_t offset = 0; offset < 30; ++offset)
      CHECK(bytes_of(contents, offset, 19) == whole.substr(offset, 19));
    CHECK(bytes_of(contents, UINT64_MAX - 1, 4) == std::string(4, '\0'));
  }
}

TEST_CASE("index counts elements, wrapping in narrow integers") {
  CHECK(values_of({.type = ElementType::F32, .count = 3, .fill = Fill::Index}) == std::vector<double>{0, 1, 2});
  CHECK(values_of({.type = ElementType::I8, .count = 131, .fill = Fill::Index}).back() == -126);
  const BufferContents huge({.type = ElementType::U32, .count = 1ULL << 33, .fill = Fill::Index});
  CHECK(bytes_of(huge, 4ULL * 0x64636261, 4) == "abcd");
}

TEST_CASE("a file's bytes are the buffer's") {
  const testing::ScratchFolder folder;
  write_npy(folder.path() / "a.npy", ElementType::U16, "abcdef");
  const BufferContents contents({.type = ElementType::U16, .fill = Fill::File, .file = folder.path() / "a.npy"});
  CHECK(contents.spec().count == 3);
  CHECK(bytes_of(contents, 3, 5) == std::string("def\0\0", 5));
}

}  // namespace
}  // namespace cdnasim
