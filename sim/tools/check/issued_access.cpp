#include "sim/tools/check/issued_access.h"

#include "sim/support/text.h"

namespace cdnasim::check {

std::array<StoredByte, 16> IssuedAccess::stored(int address, int lane, int bytes) const {
  std::array<StoredByte, 16> values{};
  values.fill(kUnknownByte);
  if (!data_known) return values;
  const int first = stored_register(facts, address);
  const int skipped = contains(facts.instruction->mnemonic, "_d16_hi") ? 2 : 0;
  for (int byte = 0; byte < bytes; ++byte) {
    // A store that converts formats can write more bytes than its registers hold.
    const int bit = facts.use.data[first + byte / 4] ? first + byte / 4 : first;
    const std::uint32_t dword =
        is_vector_bit(bit) ? state.vector(bit - kFirstVectorBit)[lane] : state.scalars[bit + lane];
    values[byte] = dword >> (byte + skipped) % 4 * 8 & 0xFF;
  }
  return values;
}

}  // namespace cdnasim::check
