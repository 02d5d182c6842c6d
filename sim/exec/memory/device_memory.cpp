#include "sim/exec/memory/device_memory.h"

#include <algorithm>
#include <new>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "sim/support/error.h"
#include "sim/support/hash.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

/// These addresses are not valid on the host, so a host pointer is never taken for an allocation.
constexpr std::uint64_t kFirstLastingSlot = kSlots / 2;
constexpr std::uint64_t kGapBytes = 64 << 20;  ///< Between the allocations of a slot, so that a stray access faults.

/// Keeps the low half of an address large, so that two small integers side by side do not pass for a pointer.
constexpr std::uint64_t kAllocationOffset = std::uint64_t{5} << 29;

constexpr std::uint64_t kLowestHostHeap = 0x5500'0000'0000;  ///< On Linux.
constexpr std::size_t kFreedKept = 1024;

std::string described(const Region::Description& about) {
  return fmt::format("{} ({} bytes at {:#x})", about.name, with_commas(about.size), about.base);
}

}  // namespace

Region::Region(Description description)
    : about_(std::move(description)),
      table_(static_cast<std::byte**>(std::calloc(about_.size / kPageBytes + 1, sizeof(std::byte*))), &std::free) {
  if (!table_) throw std::bad_alloc();
}

void Region::read_initial(std::uint64_t offset, std::span<std::byte> out) const {
  if (about_.under != nullptr) return about_.under->read_pages(offset, out, false);
  std::ranges::fill(out, std::byte{0});
  if (offset >= about_.size) return;
  out = out.first(std::min<std::uint64_t>(out.size(), about_.size - offset));
  if (about_.host != nullptr) std::memcpy(out.data(), about_.host + offset, out.size());
  if (about_.contents) about_.contents(offset, out);
}

std::byte* Region::page(std::size_t number) {
  if (std::byte* existing = existing_page(number)) return existing;
  auto fresh = std::make_unique_for_overwrite<Page>();
  read_initial(number * kPageBytes, *fresh);

  const std::scoped_lock lock(mutex_);
  if (existing_page(number) == nullptr) {
    std::atomic_ref(table_[number]).store(fresh->data(), std::memory_order_release);
    if (about_.under != nullptr && about_.under->about_.host != nullptr) originals_[number] = *fresh;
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

HostSpan Region::span_at(std::uint64_t address, bool writes) {
  if (!holds(address, address)) return {};
  if (!writes) note(Read);
  const std::uint64_t number = (address - about_.base) / kPageBytes, offset = number * kPageBytes;
  std::byte* data = existing_page(number);
  if (data == nullptr && !writes && about_.under != nullptr) data = about_.under->existing_page(number);
  if (data == nullptr && (writes || about_.keeps_reads)) data = page(number);
  return {about_.base + offset, data != nullptr ? std::min<std::uint64_t>(kPageBytes, about_.size - offset) : 0, data};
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

void Region::update(std::uint64_t address, const void* in, std::uint64_t bytes) {
  static constexpr Page kZeroPage{};
  const std::uint64_t first = address - about_.base;
  for (std::uint64_t offset = first, here = 0; offset < first + bytes; offset += here) {
    here = std::min(first + bytes - offset, kPageBytes - offset % kPageBytes);
    const std::byte* from = in != nullptr ? static_cast<const std::byte*>(in) + (offset - first) : kZeroPage.data();
    const std::byte* existing = existing_page(offset / kPageBytes);
    if (about_.host != nullptr) {
      std::memmove(about_.host + offset, from, here);
    } else if ((existing != nullptr || in != nullptr) &&
               std::memcmp(existing != nullptr ? existing + offset % kPageBytes : kZeroPage.data(), from, here) != 0) {
      write(about_.base + offset, from, here);
      ++version_;
    }
  }
}

std::uint64_t Region::fingerprint() const {
  if (about_.host == nullptr) return version_;
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(about_.host), about_.size});
}

void Region::scramble() {
  about_.under = nullptr;
  about_.keeps_reads = false;
  about_.contents = [base = about_.base](std::uint64_t offset, std::span<std::byte> out) {
    for (std::uint64_t address = base + offset; std::byte& byte : out) {
      const std::uint64_t mixed = hash_bits(address, 64);
      const std::uint64_t bits = hash_bits(mixed ^ mixed >> 29, 8);
      byte = static_cast<std::byte>(address++ % 2 == 0 ? bits & 0xBF : (bits & 0x87) | 0x38);
    }
  };
}

void Region::commit() {
  Region& under = *about_.under;
  for (auto& [number, written] : std::exchange(pages_, {})) {
    table_[number] = nullptr;
    Page before;
    if (under.about_.host == nullptr) under.read_pages(number * kPageBytes, before, false);
    const Page& original = under.about_.host != nullptr ? originals_.at(number) : before;
    if (std::memcmp(original.data(), written->data(), kPageBytes) == 0) continue;
    note(Changed);
    ++under.version_;
    if (under.about_.host == nullptr) {
      under.table_[number] = written->data();
      under.pages_[number] = std::move(written);
      continue;
    }
    // Other threads of the host may have written beside the kernel's bytes.
    for (std::size_t byte = 0; byte < kPageBytes; ++byte) {
      if (original[byte] != (*written)[byte]) under.about_.host[number * kPageBytes + byte] = (*written)[byte];
    }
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

std::span<DeviceMemory::Slot> DeviceMemory::slots_of(const Region& region) {
  return {&slots_.at(region.about().base >> kSlotBits), &slots_.at(region.end() >> kSlotBits) + 1};
}

Region& DeviceMemory::add(Region::Description description) {
  const std::uint64_t base = description.base;
  Region& region = *regions_.emplace(base, std::make_unique<Region>(std::move(description))).first->second;
  const auto base_of = [](const Region* other) { return other->about().base; };
  for (Slot& slot : slots_of(region)) slot.insert(std::ranges::upper_bound(slot, base, {}, base_of), &region);
  return region;
}

/// The slots take turns, so that most allocations are far from all others and a freed address stays invalid for long.
Region& DeviceMemory::allocate(std::string name, std::uint64_t bytes) {
  for (std::uint64_t tries = kFirstLastingSlot; tries < kSlots && bytes <= kMaxBufferBytes; ++tries) {
    const std::uint64_t turn = allocations_++ % (kSlots - kFirstLastingSlot), number = kFirstLastingSlot + turn;
    const Slot& slot = slots_[number];
    const std::uint64_t base = slot.empty() ? slot_address(number) + kAllocationOffset + (turn * 9 << 21)
                                            : round_up<std::uint64_t>(slot.back()->end() + kGapBytes, 2 << 20);
    if ((base + bytes + kGapBytes) >> kSlotBits == number)
      return add({.name = std::move(name), .base = base, .size = bytes});
  }
  throw InputError(fmt::format("there is no room for {} bytes of device memory; an allocation has at most {} GiB",
                               with_commas(bytes), kMaxBufferBytes >> 30));
}

void DeviceMemory::free(const Region& region) {
  for (Slot& slot : slots_of(region)) std::erase(slot, &region);
  freed_.push_front(region.about());
  if (freed_.size() > kFreedKept) freed_.pop_back();
  regions_.erase(freed_.front().base);
}

void DeviceMemory::overlay(const DeviceMemory& lasting) {
  lasting_ = &lasting;
  for (const auto& [base, region] : lasting.regions_)
    add({.name = region->about().name, .base = base, .size = region->about().size, .under = region.get()});
}

void DeviceMemory::commit() {
  for (const auto& [base, region] : regions_) {
    if (region->about().under != nullptr) region->commit();
  }
}

Region* DeviceMemory::nearest(const Slot& slot, std::uint64_t address) {
  if (slot.empty()) return nullptr;
  const auto next = std::ranges::upper_bound(slot, address, {}, [](const Region* one) { return one->about().base; });
  if (next == slot.begin()) return *next;
  Region* before = *std::prev(next);
  const bool nearer = next == slot.end() || address < std::midpoint(before->end(), (*next)->about().base);
  return nearer ? before : *next;
}

std::string DeviceMemory::locate(std::uint64_t address) const {
  for (const Region::Description& freed : (lasting_ != nullptr ? lasting_ : this)->freed_) {
    const Region* now = region_near(address);
    if (address - freed.base < freed.size && (now == nullptr || !now->holds(address, address)))
      return fmt::format("in {}, which has been freed", described(freed));
  }
  const Region* region = region_near(address);
  const bool close =
      region != nullptr && address + kGapBytes - region->about().base < region->about().size + 2 * kGapBytes;
  if (!close && address >= kLowestHostHeap && address >> kSlotBits < kFirstLastingSlot && lasting_ != nullptr &&
      !lasting_->regions_.empty())
    return "which is near no buffer and may be memory of the host that is neither pinned nor managed";
  if (region == nullptr) {
    return address >> kSlotBits == 0 ? "which is near no buffer and may come from a null pointer or a missing argument"
                                     : "which is near no buffer";
  }
  const Region::Description& about = region->about();
  const std::string name = described(about);
  if (address < about.base)
    return fmt::format("{} bytes before the start of {}", with_commas(about.base - address), name);
  if (address < region->end()) return "across the end of " + name;
  if (address == region->end()) return "just past the end of " + name;
  return fmt::format("{} bytes past the end of {}", with_commas(address - region->end()), name);
}

}  // namespace cdnasim
