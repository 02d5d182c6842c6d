#include "sim/exec/memory/device_memory.h"

#include <algorithm>
#include <new>

#include <fmt/core.h>

#include "sim/support/text.h"

namespace cdnasim {

Region::Region(Description description)
    : about_(std::move(description)),
      table_(static_cast<std::byte**>(std::calloc(about_.size / kPageBytes + 1, sizeof(std::byte*))), &std::free) {
  if (!table_) throw std::bad_alloc();
}

void Region::read_initial(std::uint64_t offset, std::span<std::byte> out) const {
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
    pages_.push_back(std::move(fresh));
    std::atomic_ref(table_[number]).store(pages_.back()->data(), std::memory_order_release);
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
  const std::uint64_t offset = address - about_.base;
  const std::size_t here = std::min(bytes, kPageBytes - offset % kPageBytes);
  std::memcpy(page(offset / kPageBytes) + offset % kPageBytes, in, here);
  if (here < bytes) write(address + here, static_cast<const std::byte*>(in) + here, bytes - here);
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

void DeviceMemory::add(Region::Description description) {
  const std::uint64_t slot = description.base >> kSlotBits;
  slots_.at(slot) = std::make_unique<Region>(std::move(description));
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
