// The memory that a program has allocated or registered.
#pragma once

#include <cstdint>
#include <map>

#include "ui/hip/abi.h"

namespace cdnasim::hip {

class Runtime;

enum class MemoryKind : std::uint8_t { Device, Pinned, Managed, Registered };

struct Block {
  std::uint64_t address = 0, bytes = 0;
  MemoryKind kind = MemoryKind::Device;
  unsigned flags = 0;
};

class Allocations {
 public:
  explicit Allocations(Runtime& runtime) : runtime_(runtime) {}

  /// Null for no bytes.
  void* allocate(MemoryKind kind, std::uint64_t bytes, unsigned flags = 0);
  void register_host(void* memory, std::uint64_t bytes, unsigned flags);
  void release(Block block);
  void release_all();

  /// The block that holds the address. A module's variables count as one of device memory. Empty if there is none.
  Block block_at(const void* pointer) const;

  /// The same for a block that starts there, and that the program may free.
  Block allocated_at(const void* pointer) const;

  std::uint64_t capacity() const;
  std::uint64_t used() const { return used_; }

 private:
  void* map_pages(std::uint64_t bytes);

  Runtime& runtime_;
  std::map<std::uint64_t, Block> blocks_;
  std::uint64_t used_ = 0;    ///< Of the device's memory.
  std::uint64_t mapped_ = 0;  ///< Of the host's addresses, so far.
};

/// Whether the host cannot follow the pointer. It may yet be stale.
inline bool is_on_device(const void* pointer) { return address_of(pointer) >> 47 != 0; }

}  // namespace cdnasim::hip
