#include "sim/exec/wave/local_memory.h"

#include <algorithm>

#include "sim/exec/wave/stores_needed.h"

namespace cdnasim {

void LocalMemory::reset(std::size_t size, bool poisoning) {
  bytes_.assign(size, std::byte{0});
  poison_.assign(poisoning ? divide_up<std::size_t>(size, 4) : 0, kNoInstruction);
}

void LocalMemory::soil() {
  constexpr std::uint16_t kNotANumber = 0x7FFD;
  for (std::size_t at = 0; at + 2 <= bytes_.size(); at += 2) std::memcpy(&bytes_[at], &kNotANumber, 2);
}

std::size_t LocalMemory::in_range(std::uint64_t address, int bytes) const {
  return address < bytes_.size() ? std::min<std::size_t>(bytes, bytes_.size() - address) : 0;
}

void LocalMemory::poison(std::uint64_t address, int bytes, InstructionIndex store) {
  const std::size_t size = in_range(address, bytes);
  if (size == 0) return;
  for (std::size_t dword = address / 4; dword * 4 < address + size; ++dword) poison_[dword] = store;
}

void LocalMemory::read_checked(std::uint64_t address, void* out, int bytes) const {
  std::memset(out, 0, bytes);
  const std::size_t size = in_range(address, bytes);
  if (size == 0) return;
  for (std::size_t dword = address / 4; tracks_poison() && dword * 4 < address + size; ++dword) {
    if (poison_[dword] != kNoInstruction) throw StoresNeeded({poison_[dword]});
  }
  std::memcpy(out, &bytes_[address], size);
}

void LocalMemory::write_checked(std::uint64_t address, const void* in, int bytes) {
  const std::size_t size = in_range(address, bytes);
  if (size == 0) return;
  std::memcpy(&bytes_[address], in, size);
  // A dword that is written in part keeps its poison.
  for (std::size_t dword = (address + 3) / 4; tracks_poison() && dword < (address + size) / 4; ++dword) {
    poison_[dword] = kNoInstruction;
  }
}

}  // namespace cdnasim
