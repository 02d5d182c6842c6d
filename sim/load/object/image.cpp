// What a linker and a loader do to a code object.
#include <algorithm>
#include <cstring>

#include <fmt/core.h>
#include <llvm/BinaryFormat/ELF.h>

#include "sim/load/object/code_object.h"
#include "sim/support/error.h"

namespace cdnasim::load {
namespace {

namespace ELF = llvm::ELF;

enum class Base : std::uint8_t { Absolute, FromHere, TableSlotFromHere, BranchFromHere };

struct RelocationRule {
  std::uint32_t type;
  Base base;
  int shift;
  std::size_t bytes;
};

constexpr RelocationRule kRules[] = {
    {ELF::R_AMDGPU_ABS32_LO, Base::Absolute, 0, 4},
    {ELF::R_AMDGPU_ABS32_HI, Base::Absolute, 32, 4},
    {ELF::R_AMDGPU_ABS32, Base::Absolute, 0, 4},
    {ELF::R_AMDGPU_ABS64, Base::Absolute, 0, 8},
    {ELF::R_AMDGPU_RELATIVE64, Base::Absolute, 0, 8},
    {ELF::R_AMDGPU_REL32, Base::FromHere, 0, 4},
    {ELF::R_AMDGPU_REL32_LO, Base::FromHere, 0, 4},
    {ELF::R_AMDGPU_REL32_HI, Base::FromHere, 32, 4},
    {ELF::R_AMDGPU_REL64, Base::FromHere, 0, 8},
    {ELF::R_AMDGPU_GOTPCREL, Base::TableSlotFromHere, 0, 4},
    {ELF::R_AMDGPU_GOTPCREL32_LO, Base::TableSlotFromHere, 0, 4},
    {ELF::R_AMDGPU_GOTPCREL32_HI, Base::TableSlotFromHere, 32, 4},
    {ELF::R_AMDGPU_REL16, Base::BranchFromHere, 2, 2},
    {ELF::R_AMDGPU_NONE, Base::Absolute, 0, 0},
};

class Linker {
 public:
  explicit Linker(const CodeObject& object) : object_(object) {
    for (const ElfFile::Section& section : object.elf().sections) {
      if (!section.loaded || section.size == 0) continue;
      image_.segments.push_back(
          {.address = section.address, .size = section.size, .bytes = std::string(section.bytes)});
      table_.address = std::max(table_.address, round_up(section.address + section.size, sizeof(std::uint64_t)));
    }
    std::ranges::sort(image_.segments, {}, &Segment::address);
  }

  Image link() {
    for (const ElfFile::Relocation& relocation : object_.elf().relocations) apply(relocation);
    table_.size = table_.bytes.size();
    if (table_.size > 0) image_.segments.push_back(std::move(table_));
    return std::move(image_);
  }

 private:
  /// The slot of the global offset table that holds `address`.
  std::uint64_t table_slot(std::uint64_t address) {
    const auto [slot, added] = slots_.try_emplace(address, table_.address + table_.bytes.size());
    if (added) {
      const std::uint64_t pointer = object_.base() + address;
      table_.bytes.append(reinterpret_cast<const char*>(&pointer), sizeof pointer);
      image_.pointers[slot->second] = address;
    }
    return slot->second;
  }

  std::uint64_t value_of(const ElfFile::Relocation& relocation, const RelocationRule& rule, std::uint64_t here) {
    const std::uint64_t symbol = object_.address_of(relocation.symbol);
    const std::uint64_t target = symbol + relocation.addend;
    switch (rule.base) {
      case Base::FromHere: return target - here;
      case Base::TableSlotFromHere: return table_slot(symbol) + relocation.addend - here;
      case Base::BranchFromHere: return target - here - 4;
      case Base::Absolute: break;
    }
    if (relocation.symbol.section == ElfFile::kAbsolute && rule.type != ELF::R_AMDGPU_RELATIVE64) return target;
    if (rule.bytes == sizeof(std::uint64_t)) image_.pointers[here] = target;
    return object_.base() + target;
  }

  void apply(const ElfFile::Relocation& relocation) {
    const ElfFile& elf = object_.elf();
    const std::uint64_t here = relocation.offset + (elf.relocatable ? elf.sections[relocation.section].address : 0);
    const auto* rule = std::ranges::find(kRules, relocation.type, &RelocationRule::type);
    const Segment* segment = image_.segment_at(here);
    if (rule == std::end(kRules) || segment == nullptr ||
        here - segment->address + rule->bytes > segment->bytes.size()) {
      throw InputError(object_.file(), 0,
                       fmt::format("the code object is damaged: no relocation of type {} can apply at {:#x}",
                                   relocation.type, here));
    }
    if (relocation.symbol.section == ElfFile::kUndefined) {
      image_.undefined[here] = relocation.symbol.name;
      return;
    }
    const std::uint64_t value = value_of(relocation, *rule, here) >> rule->shift;
    std::memcpy(&image_.segments[segment - image_.segments.data()].bytes[here - segment->address], &value, rule->bytes);
  }

  const CodeObject& object_;
  Image image_;
  Segment table_;
  std::map<std::uint64_t, std::uint64_t> slots_;
};

}  // namespace

const Segment* Image::segment_at(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(segments, address, {}, &Segment::address);
  if (after == segments.begin()) return nullptr;
  const Segment& segment = *std::prev(after);
  return address - segment.address < segment.size ? &segment : nullptr;
}

const Image& CodeObject::image() const {
  if (!image_) image_ = Linker(*this).link();
  return *image_;
}

}  // namespace cdnasim::load
