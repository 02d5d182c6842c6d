#include "sim/exec/host/heap.h"

#include <bit>

#include "model/machine/basics.h"
#include "sim/support/files.h"

namespace cdnasim {
namespace {

// Blocks are powers of two, and are named by the number of their first granule.
constexpr std::uint64_t kGranuleBytes = 4096;
constexpr std::uint64_t kGranules = 1 << 20;
constexpr std::uint64_t kSlabGranules = 2 * kMiB / kGranuleBytes;
constexpr std::uint64_t kFirstGranule = 8 * kSlabGranules;  ///< Past the tables below.

constexpr std::uint64_t kUsedGranules = Heap::kAddress + kMiB;
constexpr std::uint64_t free_list(int order) { return kUsedGranules + 4 + 4 * order; }

/// Holds kInUse plus the block's order, or else the next block of its free list.
constexpr std::uint64_t block_entry(std::uint64_t block) { return Heap::kAddress + 2 * kMiB + 4 * block; }
constexpr std::uint32_t kInUse = 1U << 31;

}  // namespace

void Heap::map(DeviceMemory& memory) {
  if (memory.region_near(kAddress) == nullptr)
    memory.add({.name = "the heap", .base = kAddress, .size = kGranules * kGranuleBytes});
}

std::uint64_t Heap::allocate(std::uint64_t bytes) const {
  if (bytes > kGranules * kGranuleBytes) return 0;
  const std::uint64_t granules = std::bit_ceil((bytes + kGranuleBytes - 1) / kGranuleBytes);
  const int order = std::countr_zero(granules);
  std::uint64_t block = memory_->get<std::uint32_t>(free_list(order)) % kGranules;
  if (block != 0) {
    memory_->put(free_list(order), memory_->get<std::uint32_t>(block_entry(block)));
  } else {
    block = round_up(kFirstGranule + memory_->get<std::uint32_t>(kUsedGranules), std::min(granules, kSlabGranules));
    if (block + granules > kGranules) return 0;
    memory_->put<std::uint32_t>(kUsedGranules, block + granules - kFirstGranule);
  }
  memory_->put<std::uint32_t>(block_entry(block), kInUse + order);
  return kAddress + block * kGranuleBytes;
}

bool Heap::free(std::uint64_t address) const {
  const std::uint64_t block = (address - kAddress) / kGranuleBytes;
  if (address % kGranuleBytes != 0 || block >= kGranules) return false;
  const std::uint32_t order = memory_->get<std::uint32_t>(block_entry(block)) - kInUse;
  if (order >= std::bit_width(kGranules)) return false;
  memory_->put(block_entry(block), memory_->get<std::uint32_t>(free_list(static_cast<int>(order))));
  memory_->put<std::uint32_t>(free_list(static_cast<int>(order)), block);
  return true;
}

}  // namespace cdnasim
