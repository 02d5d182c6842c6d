// The GPU's address space: regions, far apart, whose pages exist only where their data is used.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "sim/exec/wave/host_span.h"
#include "sim/isa/instruction.h"

namespace cdnasim {

/// A launch's own regions have a slot of 512 GiB each, and start well inside it. A Gpu's share the upper half of the
/// slots.
inline constexpr int kSlotBits = 39;
inline constexpr int kSlots = 512;
inline constexpr int kMaxBuffers = 200;
inline constexpr std::uint64_t kMaxBufferBytes = std::uint64_t{384} << 30;

constexpr std::uint64_t slot_address(std::uint64_t slot) { return slot << kSlotBits | std::uint64_t{1} << 36; }

inline constexpr std::uint64_t kDispatchAddress = slot_address(8);
inline constexpr std::uint64_t kKernargAddress = slot_address(9);
inline constexpr std::uint64_t kScratchAddress = slot_address(10);

/// Buffers differ in their low bits too, as real allocations do, so that they do not all start in one cache set.
constexpr std::uint64_t buffer_address(std::uint64_t buffer) { return slot_address(16 + buffer) + (buffer * 9 << 21); }

/// The lines from the first to the last that a skipped store has touched in one region.
struct Poison {
  InstructionIndex store;
  std::uint64_t first_line;
  std::uint64_t last_line;

  bool overlaps(const Poison& other) const { return first_line <= other.last_line && other.first_line <= last_line; }

  void widen(const Poison& other) {
    first_line = std::min(first_line, other.first_line);
    last_line = std::max(last_line, other.last_line);
  }
};

class Region {
 public:
  using Contents = std::function<void(std::uint64_t offset, std::span<std::byte> out)>;

  struct Description {
    std::string name;  ///< For messages.
    std::uint64_t base = 0;
    std::uint64_t size = 0;
    Contents contents;          ///< Before the launch. Empty for zeros.
    bool keeps_reads = false;   ///< Pages that are only read are kept too, instead of being computed each time.
    int filled_argument = -1;   ///< The launch's argument, if a fill invents the contents.
    bool watched = false;       ///< It holds variables that nothing has set, so each lane's access is looked at.
    Region* under = nullptr;    ///< In place of `contents`: a region that stays as it is until commit().
    std::byte* host = nullptr;  ///< In place of `contents` and pages: memory of the host, which kernels use too.
  };

  /// What kernels have done to it since clear_uses(), directly or through a region that lies over it.
  enum Use : std::uint8_t { Reached = 1, Read = 2, Changed = 4, Written = 8 };

  explicit Region(Description description);

  const Description& about() const { return about_; }
  std::uint64_t end() const { return about_.base + about_.size; }
  bool holds(std::uint64_t first, std::uint64_t last) const { return first >= about_.base && last < end(); }

  /// Bytes past the end are zero. Safe on several threads while nothing writes.
  void read(std::uint64_t address, void* out, std::size_t bytes) {
    note(Read);
    const std::uint64_t offset = address - about_.base;
    if (offset < about_.size && offset % kPageBytes + bytes <= kPageBytes) {
      const std::byte* page = existing_page(offset / kPageBytes);
      if (page == nullptr && about_.under != nullptr) page = about_.under->existing_page(offset / kPageBytes);
      if (page != nullptr) {
        std::memcpy(out, page + offset % kPageBytes, bytes);
        return;
      }
    }
    read_pages(offset, {static_cast<std::byte*>(out), bytes}, about_.keeps_reads);
  }

  /// The page that holds `address`, unless that is outside or its bytes are computed for each read.
  HostSpan span_at(std::uint64_t address, bool writes);

  /// The bytes must lie inside the region.
  void write(std::uint64_t address, const void* in, std::size_t bytes);

  /// The same for the host, which takes no page for bytes that stay as they are. Null `in` stands for zeros.
  void update(std::uint64_t address, const void* in, std::uint64_t bytes);

  /// Changes whenever the contents do.
  std::uint64_t fingerprint() const;

  void note(Use use) const {
    if ((uses_->load(std::memory_order_relaxed) & use) == 0) uses_->fetch_or(use, std::memory_order_relaxed);
  }
  unsigned uses() const { return *uses_; }
  void clear_uses() { *uses_ = 0; }

  std::string all_bytes();

  /// Before any use: replaces the contents with bytes that differ from place to place, and make a finite number of
  /// moderate size in every float type.
  void scramble();

  /// Hands the pages that were written to the region under it.
  void commit();

  const std::vector<Poison>& poison() const { return poison_; }
  void add(const Poison& poison);

 private:
  static constexpr std::size_t kPageBytes = 16384;
  using Page = std::array<std::byte, kPageBytes>;

  std::byte* existing_page(std::size_t number) const {
    return std::atomic_ref(table_[number]).load(std::memory_order_acquire);
  }
  std::byte* page(std::size_t number);
  void read_initial(std::uint64_t offset, std::span<std::byte> out) const;
  void read_pages(std::uint64_t offset, std::span<std::byte> out, bool keep);

  Description about_;
  std::atomic<std::uint8_t> own_uses_ = 0;
  std::atomic<std::uint8_t>* uses_ = about_.under != nullptr ? about_.under->uses_ : &own_uses_;
  std::uint64_t version_ = 0;
  std::unique_ptr<std::byte*[], decltype(&std::free)> table_;  ///< From calloc, so that unused parts cost nothing.
  std::mutex mutex_;
  std::unordered_map<std::size_t, std::unique_ptr<Page>> pages_;
  std::unordered_map<std::size_t, Page> originals_;  ///< Over the host's memory: each page as it was copied.
  std::vector<Poison> poison_;                       ///< One for each store, in order.
};

class DeviceMemory {
 public:
  Region& add(Region::Description description);

  /// Adds a region of zeros that lasts until it is freed. Throws InputError if there is no room.
  Region& allocate(std::string name, std::uint64_t bytes);
  void free(const Region& region);

  /// By address.
  const std::map<std::uint64_t, std::unique_ptr<Region>>& regions() const { return regions_; }

  /// Shows the regions of `lasting` here too. What is written to them stays here until commit().
  void overlay(const DeviceMemory& lasting);
  void commit();

  /// The nearest region in the slot that `address` is in, which need not hold it; null if there is none.
  Region* region_near(std::uint64_t address) const {
    if (address >> kSlotBits >= kSlots) return nullptr;
    const Slot& slot = slots_[address >> kSlotBits];
    Region* region = slot.size() == 1 ? slot.front() : nearest(slot, address);
    if (region != nullptr) region->note(Region::Reached);
    return region;
  }

  /// Where an address outside every region lies: "64 bytes past the end of argument 1 (...)".
  std::string locate(std::uint64_t address) const;

  // For addresses that have been checked.
  void read(std::uint64_t address, void* out, int bytes) const { region_near(address)->read(address, out, bytes); }
  void write(std::uint64_t address, const void* in, int bytes) const {
    region_near(address)->write(address, in, bytes);
  }
  HostSpan span_at(std::uint64_t address, bool writes) const { return region_near(address)->span_at(address, writes); }

  /// False, having read nothing, unless one region holds all the bytes.
  bool read_all(std::uint64_t address, void* out, std::size_t bytes) const {
    Region& region = *region_near(address);
    if (!region.holds(address, address + bytes - 1)) return false;
    region.read(address, out, bytes);
    return true;
  }

  template <class Value>
  Value get(std::uint64_t address) const {
    Value value{};
    read(address, &value, sizeof value);
    return value;
  }
  template <class Value>
  void put(std::uint64_t address, const Value& value) const {
    write(address, &value, sizeof value);
  }

 private:
  using Slot = std::vector<Region*>;  ///< By address.

  static Region* nearest(const Slot& slot, std::uint64_t address);

  std::span<Slot> slots_of(const Region& region);

  std::map<std::uint64_t, std::unique_ptr<Region>> regions_;
  std::array<Slot, kSlots> slots_;
  std::deque<Region::Description> freed_;  ///< The latest, for messages.
  const DeviceMemory* lasting_ = nullptr;
  std::uint64_t allocations_ = 0;
};

}  // namespace cdnasim
