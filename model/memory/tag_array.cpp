#include "model/memory/tag_array.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

#include <sys/mman.h>

namespace cdnasim {

void TagArray::Set::rotate(std::uint32_t* words, int count) { std::rotate(words, words + 1, words + count); }

TagArray::TagArray(std::size_t sets, int ways)
    : sets_(sets), ways_(ways), blocks_(divide_up(ways, kBlockWays)), words_per_set_(2 * kBlockWays * blocks_) {
  constexpr std::size_t kHugePage = 2 << 20;
  const std::size_t bytes = sets * words_per_set_ * sizeof(std::uint32_t);
  const std::size_t alignment = bytes >= kHugePage ? kHugePage : 2 * kHostLineBytes;
  words_.reset(static_cast<std::uint32_t*>(std::aligned_alloc(alignment, round_up(bytes, alignment))));
  if (!words_) throw std::bad_alloc();
  // Lookups are scattered, so with small pages most would miss the host's TLB.
  if (alignment == kHugePage) madvise(words_.get(), bytes, MADV_HUGEPAGE);
  std::memset(words_.get(), 0, bytes);
}

TagArray::TagArray(const TagArray& other) : TagArray(other.sets_, other.ways_) {
  std::copy_n(other.words_.get(), sets_ * words_per_set_, words_.get());
}

void TagArray::evict(std::size_t set, PhysicalLine first, std::uint32_t count) {
  const Set ways = (*this)[set];
  const auto drop = [&](std::uint32_t* words, int way) { *std::shift_left(words + way, words + ways_, 1) = 0; };
  for (int way = ways_ - 1; way >= 0; --way) {
    if (ways.words_[way] - static_cast<std::uint32_t>(first) >= count) continue;
    drop(ways.words_, way);
    drop(&ways.state(0), way);
  }
}

void TagArray::mask_states(std::uint32_t kept) {
  for (std::size_t set = 0; set < sets_; ++set) {
    for (std::uint32_t& state : std::span(&(*this)[set].state(0), ways_)) state &= kept;
  }
}

void TagArray::Free::operator()(void* memory) const { std::free(memory); }

}  // namespace cdnasim
