#include "model/memory/tag_array.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

#include <sys/mman.h>

namespace cdnasim {

void TagArray::Set::demote_newest() const {
  for (std::uint32_t* words : {words_, &state(0)}) std::rotate(words, words + 1, words + ways_);
}

TagArray::TagArray(std::size_t sets, int ways, Kind kind)
    : ways_(ways),
      vectors_(divide_up(ways, Set::kWords)),
      words_per_set_(vectors_ * Set::kWords * (kind == Kind::WithState ? 2 : 1)) {
  constexpr std::size_t kHugePage = 2 << 20;
  const std::size_t bytes = sets * words_per_set_ * sizeof(std::uint32_t);
  const std::size_t alignment = bytes >= kHugePage ? kHugePage : kHostLineBytes;
  words_.reset(static_cast<std::uint32_t*>(std::aligned_alloc(alignment, round_up(bytes, alignment))));
  if (!words_) throw std::bad_alloc();
  // Lookups are scattered, so with small pages most would miss the host's TLB.
  if (alignment == kHugePage) madvise(words_.get(), bytes, MADV_HUGEPAGE);
  std::memset(words_.get(), 0, bytes);
}

void TagArray::Free::operator()(void* memory) const { std::free(memory); }

}  // namespace cdnasim
