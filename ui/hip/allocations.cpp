#include "ui/hip/allocations.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include "model/machine/machine.h"
#include "sim/support/text.h"
#include "ui/hip/runtime.h"

namespace cdnasim::hip {
namespace {

// Pinned and managed memory is asked for at the same addresses in every run, since addresses decide cache sets. The
// gaps make a stray access fault.
constexpr std::uint64_t kFirstHostAddress = 0x6800'A000'0000;
constexpr std::uint64_t kHostAddresses = std::uint64_t{1} << 42;
constexpr std::uint64_t kHostGap = 64 << 20;
constexpr std::uint64_t kHostAlignment = 2 << 20;

}  // namespace

std::uint64_t Allocations::capacity() const {
  return static_cast<std::uint64_t>(runtime_.machine().memory.hbm.gib * (1 << 30));
}

void* Allocations::map_pages(std::uint64_t bytes) {
  void* memory = mmap(pointer_to(kFirstHostAddress + mapped_ % kHostAddresses), bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    throw Failure{Error::OutOfMemory, fmt::format("the host cannot map {} bytes", with_commas(bytes))};
  mapped_ += round_up(bytes, kHostAlignment) + kHostGap;
  return memory;
}

void* Allocations::allocate(MemoryKind kind, std::uint64_t bytes, unsigned flags) {
  if (bytes == 0) return nullptr;
  const std::uint64_t room = capacity() - (kind == MemoryKind::Device ? used_ : 0);
  if (bytes > room) {
    throw Failure{Error::OutOfMemory, fmt::format("{} bytes were asked for, and {} has {} of its {} GiB free", bytes,
                                                  runtime_.machine().name, room, runtime_.machine().memory.hbm.gib)};
  }
  Gpu& gpu = runtime_.gpu();
  const DeviceAddress address = kind == MemoryKind::Device ? gpu.allocate(bytes) : gpu.map(map_pages(bytes), bytes);
  if (kind == MemoryKind::Device) used_ += bytes;
  blocks_[address] = {address, bytes, kind, flags};
  return pointer_to(address);
}

void Allocations::register_host(void* memory, std::uint64_t bytes, unsigned flags) {
  require(memory != nullptr && bytes > 0 && bytes <= capacity() && !is_on_device(memory));
  try {
    const DeviceAddress address = runtime_.gpu().map(memory, bytes);
    blocks_[address] = {address, bytes, MemoryKind::Registered, flags};
  } catch (const InputError&) {
    throw Failure{Error::HostMemoryAlreadyRegistered};
  }
}

void Allocations::release(Block block) {
  runtime_.gpu().free(block.address);
  blocks_.erase(block.address);
  if (block.kind == MemoryKind::Device) used_ -= block.bytes;
  if (block.kind == MemoryKind::Pinned || block.kind == MemoryKind::Managed)
    munmap(pointer_to(block.address), block.bytes);
}

void Allocations::release_all() {
  for (const auto& [address, block] : std::map(blocks_)) {
    if (!runtime_.modules.is_managed_variable(address)) release(block);
  }
}

Block Allocations::block_at(const void* pointer) const {
  const std::optional<Allocation> allocation = runtime_.gpu().allocation_at(address_of(pointer));
  if (!allocation) return {};
  const auto block = blocks_.find(allocation->address);
  return block != blocks_.end() ? block->second : Block{allocation->address, allocation->bytes};
}

Block Allocations::allocated_at(const void* pointer) const {
  const auto block = blocks_.find(address_of(pointer));
  return block != blocks_.end() ? block->second : Block{};
}

}  // namespace cdnasim::hip
