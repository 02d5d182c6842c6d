#include "sim/exec/memory/device_memory.h"

#include <algorithm>
#include <new>
#include <utility>

#include <fmt/core.h>

#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

/// These addresses are not valid on the host, so a host pointer is never taken for an allocation.
constexpr std::uint64_t kFirstLastingSlot = kSlots / 2;
constexpr std::uint64_t kGapBytes = 64 << 20;  ///< Between the allocations of a slot, so that a stray access faults.

}  // namespace

Region::Region(Description description)
    : about_(std::move(description)),
      table_(static_cast<std::byte**>(std::calloc(about_.size / kPageBytes + 1, sizeof(std::byte*))), &std::free) {
  if (!table_) throw std::bad_alloc();
}

void Region::read_initial(std::uint64_t offset, std::span<std::byte> out) const {
  if (about_.under != nullptr) return about_.under->read_pages(offset, out, false);
  std::ranges::fill(out, std::byte{0});
  if (about_.contents && offset < about_.size) {
    about_.contents(offset, out.first(std::min<std::uint64_t>(out.size(), about_.size - offset)));
  }
}

std::byte* Region::page(std::size_t number) {
  if (std::byte* existing = existing_page(number)) return existing;
  auto fresh = std::make_unique_for_overwrite<Page>();
  read_initial(number * kPageBytes, *fresh);

  const std::scoped_lock lock(mutex_);
  if (existing_page(number) == nullptr) {
    std::atomic_ref(table_[number]).store(fresh->data(), std::memory_order_release);
    pages_[number] = std::move(fresh);
  }
  return existing_page(number);
}

void Region::read_pages(std::uint64_t offset, std::span<std::byte> out, bool keep) {
  while (!out.empty()) {
    const std::span part = out.first(std::min(out.size(), kPageBytes - offset % kPageBytes));
    const std::byte* source = nullptr;
    if (offset < about_.size) source = keep ? page(offset / kPageBytes) : existing_page(offset / kPageBytes);
    if (source != nullptr) {
      std::memcpy(part.data(), source + offset % kPageBytes, part.size());
    } else {
      read_initial(offset, part);
    }
    offset += part.size();
    out = out.subspan(part.size());
  }
}

void Region::write(std::uint64_t address, const void* in, std::size_t bytes) {
  const auto* from = static_cast<const std::byte*>(in);
  for (std::uint64_t offset = address - about_.base, end = offset + bytes; offset < end;) {
    const std::size_t here = std::min(end - offset, kPageBytes - offset % kPageBytes);
    std::memcpy(page(offset / kPageBytes) + offset % kPageBytes, from, here);
    from += here;
    offset += here;
  }
}

void Region::commit() {
  for (auto& [number, written] : std::exchange(pages_, {})) {
    about_.under->table_[number] = std::exchange(table_[number], nullptr);
    about_.under->pages_[number] = std::move(written);
  }
}

std::string Region::all_bytes() {
  std::string bytes(about_.size, '\0');
  read_pages(0, std::as_writable_bytes(std::span(bytes)), false);
  return bytes;
}

void Region::add(const Poison& poison) {
  auto entry = std::ranges::lower_bound(poison_, poison.store, {}, &Poison::store);
  if (entry == poison_.end() || entry->store != poison.store) entry = poison_.insert(entry, poison);
  entry->widen(poison);
}

Region& DeviceMemory::add(Region::Description description) {
  Slot& slot = slots_.at(description.base >> kSlotBits);
  return *slot.emplace_back(std::make_unique<Region>(std::move(description)));
}

/// The slots take turns, so that most allocations are far from all others and a freed address stays invalid for long.
Region& DeviceMemory::allocate(std::string name, std::uint64_t bytes) {
  for (std::uint64_t tries = kFirstLastingSlot; tries < kSlots && bytes <= kMaxBufferBytes; ++tries) {
    const std::uint64_t turn = allocations_++ % (kSlots - kFirstLastingSlot), number = kFirstLastingSlot + turn;
    const Slot& slot = slots_[number];
    const std::uint64_t base = slot.empty() ? slot_address(number) + (turn * 9 << 21)
                                            : round_up<std::uint64_t>(slot.back()->end() + kGapBytes, 2 << 20);
    if ((base + bytes + kGapBytes) >> kSlotBits == number)
      return add({.name = std::move(name), .base = base, .size = bytes});
  }
  throw InputError(fmt::format("there is no room for {} bytes of device memory; an allocation has at most {} GiB",
                               with_commas(bytes), kMaxBufferBytes >> 30));
}

void DeviceMemory::free(const Region& region) {
  std::erase_if(slots_[region.about().base >> kSlotBits], [&](const auto& other) { return other.get() == &region; });
}

void DeviceMemory::overlay(const DeviceMemory& lasting) {
  for (const Slot& slot : lasting.slots_) {
    for (const auto& region : slot) {
      const Region::Description& about = region->about();
      add({.name = about.name, .base = about.base, .size = about.size, .under = region.get()});
    }
  }
}

void DeviceMemory::commit() {
  for (const Slot& slot : slots_) {
    for (const auto& region : slot) {
      if (region->about().under != nullptr) region->commit();
    }
  }
}

Region* DeviceMemory::nearest(const Slot& slot, std::uint64_t address) {
  if (slot.empty()) return nullptr;
  const auto ends_before = [&](const auto& region) { return region->end() + kGapBytes / 2 <= address; };
  return std::partition_point(slot.begin(), slot.end() - 1, ends_before)->get();
}

std::string DeviceMemory::locate(std::uint64_t address) const {
  const Region* region = region_near(address);
  if (region == nullptr) {
    return address >> kSlotBits == 0 ? "which is near no buffer and may come from a null pointer or a missing argument"
                                     : "which is near no buffer";
  }
  const Region::Description& about = region->about();
  const std::string name = fmt::format("{} ({} bytes at {:#x})", about.name, with_commas(about.size), about.base);
  if (address < about.base)
    return fmt::format("{} bytes before the start of {}", with_commas(about.base - address), name);
  if (address < region->end()) return "across the end of " + name;
  if (address == region->end()) return "just past the end of " + name;
  return fmt::format("{} bytes past the end of {}", with_commas(address - region->end()), name);
}

}  // namespace cdnasim
