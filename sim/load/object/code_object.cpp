#include "sim/load/object/code_object.h"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "sim/load/object/descriptor.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

constexpr std::uint64_t kImageLimit = std::uint64_t{1} << 32;
constexpr std::uint64_t kAnywhere = std::numeric_limits<std::uint64_t>::max();
constexpr std::string_view kDescriptorSuffix = ".kd";

std::uint64_t wanted_address(const ElfFile::Section* section) {
  const std::size_t mark = section->name.rfind(kPlacedAt);
  if (mark == std::string_view::npos) return kAnywhere;
  return parse_integer(section->name.substr(mark + kPlacedAt.size())).value_or(kAnywhere);
}

}  // namespace

CodeObject::CodeObject(ElfFile elf, std::string file) : elf_(std::move(elf)), file_(std::move(file)) {
  if (elf_.relocatable) place_sections();
  for (const ElfFile::Section& section : elf_.sections) {
    if (section.loaded && std::max({section.address, section.size, section.address + section.size}) > kImageLimit) {
      throw InputError(file_, 0,
                       fmt::format("section {} reaches past the limit of 4 GiB for a code object", section.name));
    }
  }
  find_kernels();
  find_functions();
  if (!kernels_.empty()) return;

  const bool named = std::ranges::any_of(functions_, [](const auto& entry) { return !entry.second.symbol.empty(); });
  for (const auto& [address, function] : functions_) {
    if (named ? function.symbol.empty() : !kernels_.empty()) continue;
    kernels_.push_back({.symbol = std::string(function.symbol), .address = address});
    kernels_.back().descriptor.xnack = !elf_.xnack_off;
  }
}

void CodeObject::place_sections() {
  std::vector<ElfFile::Section*> order;
  for (ElfFile::Section& section : elf_.sections) {
    if (section.loaded) order.push_back(&section);
  }
  std::ranges::sort(order, {},
                    [](const ElfFile::Section* section) { return std::pair(wanted_address(section), section); });
  std::uint64_t next = 0;
  for (ElfFile::Section* section : order) {
    const std::uint64_t wanted = wanted_address(section);
    section->address = round_up(wanted == kAnywhere ? next : std::max(next, wanted), section->alignment);
    next = section->address + section->size;
  }
}

std::uint64_t CodeObject::address_of(const ElfFile::Symbol& symbol) const {
  return symbol.value + (elf_.relocatable && symbol.section >= 0 ? elf_.sections[symbol.section].address : 0);
}

int CodeObject::code_section_at(std::uint64_t address) const {
  const auto found = std::ranges::find_if(elf_.sections, [&](const ElfFile::Section& section) {
    return section.loaded && section.executable && address - section.address < section.size;
  });
  return found != elf_.sections.end() ? static_cast<int>(found - elf_.sections.begin()) : ElfFile::kUndefined;
}

void CodeObject::find_kernels() {
  auto [metadata, formats] = read_metadata(elf_.metadata, file_);
  printf_formats_ = std::move(formats);
  std::map<std::string_view, const ElfFile::Symbol*> by_name;
  for (const ElfFile::Symbol& symbol : elf_.symbols) {
    if (symbol.section >= 0) by_name[symbol.name] = &symbol;
  }
  for (const auto& [descriptor_name, symbol] : by_name) {
    if (!descriptor_name.ends_with(kDescriptorSuffix)) continue;
    const std::string_view name = descriptor_name.substr(0, descriptor_name.size() - kDescriptorSuffix.size());
    const ElfFile::Section& section = elf_.sections[symbol->section];
    const std::uint64_t offset = std::min(address_of(*symbol) - section.address, section.bytes.size());
    const std::string_view bytes = section.bytes.substr(offset, kDescriptorBytes);
    if (bytes.size() < kDescriptorBytes)
      throw InputError(file_, 0, fmt::format("the descriptor of {} is cut short", name));

    ObjectKernel kernel{.symbol = std::string(name), .address = address_of(*symbol) + entry_offset(bytes)};
    if (elf_.relocatable) kernel.address = by_name.contains(name) ? address_of(*by_name[name]) : kAnywhere;
    const auto stated = metadata.find(descriptor_name);
    kernel.has_metadata = stated != metadata.end();
    kernel.descriptor = read_descriptor(bytes, kernel.has_metadata ? &stated->second : nullptr);
    kernel.descriptor.code_object_version = elf_.code_object_version;
    kernel.descriptor.xnack = !elf_.xnack_off;
    if (kernel.has_metadata) kernel.arguments = std::move(stated->second.arguments);
    kernels_.push_back(std::move(kernel));
  }
  std::ranges::sort(kernels_, {}, &ObjectKernel::address);
}

void CodeObject::find_functions() {
  const auto add = [&](std::string_view symbol, std::uint64_t address, int section, bool kernel) {
    functions_[address] = {.symbol = symbol, .address = address, .section = section, .kernel = kernel};
  };
  for (const ElfFile::Section& section : elf_.sections) {
    if (!section.loaded || !section.executable || section.size == 0) continue;
    add({}, section.address, static_cast<int>(&section - elf_.sections.data()), false);
  }
  for (const ElfFile::Symbol& symbol : elf_.symbols) {
    if (!symbol.function || symbol.section < 0) continue;
    const ElfFile::Section& section = elf_.sections[symbol.section];
    if (section.loaded && section.executable && address_of(symbol) - section.address < section.size) {
      add(symbol.name, address_of(symbol), symbol.section, false);
    }
  }
  for (const ObjectKernel& kernel : kernels_) {
    const auto known = functions_.find(kernel.address);
    const int section = known != functions_.end() ? known->second.section : code_section_at(kernel.address);
    if (section < 0) throw InputError(file_, 0, fmt::format("kernel {} has a descriptor but no code", kernel.symbol));
    add({}, kernel.address, section, true);
  }
  Function* previous = nullptr;
  for (auto& [address, function] : functions_) {
    function.end = elf_.sections[function.section].address + elf_.sections[function.section].size;
    if (previous != nullptr) previous->end = std::min(previous->end, address);
    previous = &function;
  }
}

const Function* CodeObject::function_at(std::uint64_t address) const {
  const auto after = functions_.upper_bound(address);
  if (after == functions_.begin()) return nullptr;
  const Function& function = std::prev(after)->second;
  return address < function.end ? &function : nullptr;
}

}  // namespace cdnasim::load
