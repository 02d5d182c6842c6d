#include "sim/launch/buffer_contents.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "sim/launch/element_type.h"
#include "sim/launch/npy.h"

namespace cdnasim {
namespace {

using Fill = BufferSpec::Fill;

static_assert(std::endian::native == std::endian::little, "buffers hold the GPU's byte order");

/// SplitMix64's output function.
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

/// The multiples of 2^-precision in [-1, 1), all of which the format holds exactly.
std::vector<std::uint16_t> evenly_spaced_values(const Minifloat& format) {
  const int steps = 2 << format.mantissa_bits;
  std::vector<std::uint16_t> values;
  for (int step = -steps; step < steps; ++step) values.push_back(format.encode(static_cast<double>(step) / steps));
  return values;
}

}  // namespace

BufferContents::BufferContents(BufferSpec spec, const NamedAddresses& addresses)
    : spec_(std::move(spec)), element_bits_(8 * size_of(spec_.type)) {
  const Minifloat* minifloat = traits_of(spec_.type).minifloat;
  if (spec_.fill == Fill::Random && minifloat != nullptr) random_minifloats_ = evenly_spaced_values(*minifloat);
  if (spec_.fill == Fill::File) {
    file_bytes_ = read_npy(spec_.file, spec_.type);
    spec_.count = file_bytes_.size() / size_of(spec_.type);
  }
  for (const auto& [at, pointer] : spec_.pointers) pointers_.emplace(at, address_of(pointer, addresses));
}

void BufferContents::read(std::uint64_t offset, std::span<std::byte> out) const {
  read_data(offset, out);
  const auto end = pointers_.lower_bound(offset + out.size());
  for (auto pointer = pointers_.lower_bound(std::max<std::uint64_t>(offset, 7) - 7); pointer != end; ++pointer) {
    for (std::uint64_t byte = 0, place = pointer->first - offset; byte < 8; ++byte, ++place) {
      if (place < out.size()) out[place] = static_cast<std::byte>(pointer->second >> 8 * byte);
    }
  }
}

void BufferContents::read_data(std::uint64_t offset, std::span<std::byte> out) const {
  const std::uint64_t bytes = spec_.bytes();
  const std::size_t inside =
      offset >= bytes || spec_.fill == Fill::Zero ? 0 : std::min<std::uint64_t>(out.size(), bytes - offset);
  std::ranges::fill(out.subspan(inside), std::byte{0});
  if (inside == 0) return;
  if (spec_.fill == Fill::File) {
    std::memcpy(out.data(), file_bytes_.data() + offset, inside);
    return;
  }
  for (std::size_t done = 0; done < inside;) {
    const std::uint64_t skipped = (offset + done) % 8;
    const std::uint64_t value = word((offset + done) / 8) >> (8 * skipped);
    const std::size_t taken = std::min<std::size_t>(8 - skipped, inside - done);
    if (taken == 8) {
      std::memcpy(&out[done], &value, 8);  // A constant size compiles to one store.
    } else {
      std::memcpy(&out[done], &value, taken);
    }
    done += taken;
  }
}

std::uint64_t BufferContents::word(std::uint64_t index) const {
  const std::uint64_t random = spec_.fill == Fill::Random ? mix(mix(spec_.seed) + (index + 1) * 0x9E3779B97F4A7C15) : 0;
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - element_bits_);
  std::uint64_t position = index << (6 - std::countr_zero(static_cast<unsigned>(element_bits_)));
  std::uint64_t result = 0;
  for (int shift = 0; shift < 64; shift += element_bits_, ++position) {
    std::uint64_t element = spec_.constant;
    if (spec_.fill == Fill::Random) element = random_element(random >> shift);
    if (spec_.fill == Fill::Index) element = encode_element(spec_.type, static_cast<double>(position));
    result |= (element & mask) << shift;
  }
  return result;
}

std::uint64_t BufferContents::random_element(std::uint64_t random_bits) const {
  if (!random_minifloats_.empty()) return random_minifloats_[random_bits & (random_minifloats_.size() - 1)];
  if (spec_.type == ElementType::F32) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(static_cast<std::int32_t>(random_bits) >> 7) * 0x1p-24F);
  }
  if (spec_.type == ElementType::F64) {
    return std::bit_cast<std::uint64_t>(static_cast<double>(static_cast<std::int64_t>(random_bits) >> 10) * 0x1p-53);
  }
  return random_bits;
}

}  // namespace cdnasim
