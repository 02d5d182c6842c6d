#include "model/memory/cache_contents.h"

#include "model/memory/address_hash.h"

namespace cdnasim {

void CacheContents::evict(const MemoryValues& values, std::uint64_t address, std::uint64_t bytes) {
  const PhysicalLine first = physical(Line{address / kLineBytes});
  const auto count = static_cast<std::uint32_t>(divide_up<std::uint64_t>(address % kLineBytes + bytes, kLineBytes));
  const auto evict_from = [&](TagArray& tags, const AddressHash& hash) {
    // Each line's set, or each set once, whichever are fewer.
    for (std::uint32_t i = 0; i < std::min(count, hash.sets()); ++i)
      tags.evict(count < hash.sets() ? hash.set_of(PhysicalLine{static_cast<std::uint32_t>(first) + i}) : i, first,
                 count);
  };
  for (auto& [xcd, tags] : l2) evict_from(tags, AddressHash(values.l2.channels, values.l2.sets));
  if (llc) evict_from(*llc, AddressHash(values.llc.channels, values.llc.sets));
}

}  // namespace cdnasim
