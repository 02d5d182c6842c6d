#include "sim/load/object/elf_file.h"

#include <algorithm>

#include <llvm/Object/ELFObjectFile.h>

#include "sim/load/object/processor.h"
#include "sim/support/error.h"

namespace cdnasim::load {
namespace {

namespace ELF = llvm::ELF;
using Reader = llvm::object::ELF64LEFile;

struct Damaged {
  std::string cause;
};

template <class Value>
Value checked(llvm::Expected<Value> value) {
  if (!value) throw Damaged{llvm::toString(value.takeError())};
  return std::move(*value);
}

/// LLVM's own look-up does not survive a number that it does not know.
std::string amd_processor(const llvm::object::ELF64LEObjectFile& object) {
  constexpr std::pair<unsigned, unsigned> kKnown[] = {{0x20, 0x26}, {0x28, 0x4A}, {0x4C, 0x4C}, {0x4E, 0x4F},
                                                      {0x51, 0x55}, {0x58, 0x5A}, {0x5F, 0x5F}};
  const unsigned number = object.getPlatformFlags() & ELF::EF_AMDGPU_MACH;
  if (number == 0x40) return "gfx940";
  if (number == 0x4B) return "gfx941";
  const bool known =
      std::ranges::any_of(kKnown, [&](auto range) { return range.first <= number && number <= range.second; });
  return known ? object.tryGetCPUName()->str() : "AMD GPU number " + std::to_string(number);
}

ElfFile::Section section_of(const Reader& reader, const Reader::Elf_Shdr& header, llvm::StringRef names) {
  const bool zeros = header.sh_type == ELF::SHT_NOBITS;
  const llvm::StringRef name = checked(reader.getSectionName(header, names));
  return {.name = name,
          .bytes = zeros ? llvm::StringRef() : llvm::toStringRef(checked(reader.getSectionContents(header))),
          .address = header.sh_addr,
          .size = header.sh_size,
          .alignment = std::max<std::uint64_t>(header.sh_addralign, 1),
          .loaded = (header.sh_flags & ELF::SHF_ALLOC) != 0 && (zeros || header.sh_type == ELF::SHT_PROGBITS) &&
                    name != ".relro_padding" && name != ".eh_frame",
          .executable = !zeros && (header.sh_flags & ELF::SHF_EXECINSTR) != 0};
}

std::vector<ElfFile::Symbol> symbols_of(const Reader& reader, const Reader::Elf_Shdr& table, std::size_t sections) {
  const llvm::StringRef names = checked(reader.getStringTableForSymtab(table));
  std::vector<ElfFile::Symbol> symbols;
  for (const Reader::Elf_Sym& symbol : checked(reader.symbols(&table))) {
    const bool in_section = !symbol.isUndefined() && !symbol.isReserved() && symbol.st_shndx < sections;
    const bool absolute = symbol.isAbsolute() || symbols.empty();
    const std::uint64_t bytes = in_section && symbol.getType() == ELF::STT_OBJECT ? std::uint64_t{symbol.st_size} : 0;
    symbols.push_back({.name = checked(symbol.getName(names)),
                       .value = symbol.st_value,
                       .section = in_section ? static_cast<int>(symbol.st_shndx)
                                             : (absolute ? ElfFile::kAbsolute : ElfFile::kUndefined),
                       .function = symbol.getType() == ELF::STT_FUNC,
                       .variable_bytes = symbol.isExternal() ? bytes : 0,
                       .data_bytes = bytes});
  }
  return symbols;
}

void read_notes(const Reader& reader, const Reader::Elf_Shdr& header, ElfFile& elf) {
  llvm::Error error = llvm::Error::success();
  for (const Reader::Elf_Note& note : reader.notes(header, error)) {
    if (note.getType() == ELF::NT_AMDGPU_METADATA && note.getName() == "AMDGPU") {
      elf.metadata.push_back(note.getDescAsStringRef(4));
    }
  }
  if (error) throw Damaged{llvm::toString(std::move(error))};
}

void read_tables(const Reader& reader, Reader::Elf_Shdr_Range headers, ElfFile& elf) {
  std::vector<std::vector<ElfFile::Symbol>> tables(headers.size());
  for (std::size_t i = 0; i < headers.size(); ++i) {
    if (headers[i].sh_type == ELF::SHT_NOTE) read_notes(reader, headers[i], elf);
    if (headers[i].sh_type != ELF::SHT_SYMTAB && headers[i].sh_type != ELF::SHT_DYNSYM) continue;
    tables[i] = symbols_of(reader, headers[i], headers.size());
    // The full table repeats the dynamic one.
    if (tables[i].size() > elf.symbols.size()) elf.symbols = tables[i];
  }
  for (const Reader::Elf_Shdr& header : headers) {
    if (header.sh_type != ELF::SHT_RELA) continue;
    const std::size_t section = header.sh_info;
    const bool applies = elf.relocatable ? section < headers.size() && elf.sections[section].loaded
                                         : (header.sh_flags & ELF::SHF_ALLOC) != 0;
    if (!applies) continue;
    for (const Reader::Elf_Rela& entry : checked(reader.relas(header))) {
      if (header.sh_link >= tables.size() || entry.getSymbol(false) >= tables[header.sh_link].size()) {
        throw Damaged{"a relocation names no symbol"};
      }
      elf.relocations.push_back({.section = static_cast<int>(section),
                                 .offset = entry.r_offset,
                                 .type = entry.getType(false),
                                 .addend = entry.r_addend,
                                 .symbol = tables[header.sh_link][entry.getSymbol(false)]});
    }
  }
}

ElfFile read(std::string_view bytes) {
  const auto object = checked(llvm::object::ELF64LEObjectFile::create({bytes, ""}, false));
  const Reader& reader = object.getELFFile();
  const Reader::Elf_Ehdr& header = reader.getHeader();
  if (header.getFileClass() != ELF::ELFCLASS64 || header.getDataEncoding() != ELF::ELFDATA2LSB) {
    throw Damaged{"it is not 64-bit and little-endian"};
  }
  ElfFile elf{.bytes = bytes, .relocatable = header.e_type == ELF::ET_REL};
  if (header.e_machine == ELF::EM_CUDA) elf.processor = "NVIDIA";
  if (header.e_machine == ELF::EM_AMDGPU) elf.processor = amd_processor(object);
  elf.xnack_off = (header.e_flags & ELF::EF_AMDGPU_FEATURE_XNACK_V4) == ELF::EF_AMDGPU_FEATURE_XNACK_OFF_V4;
  elf.code_object_version = header.e_ident[ELF::EI_ABIVERSION] - ELF::ELFABIVERSION_AMDGPU_HSA_V2 + 2;

  const Reader::Elf_Shdr_Range headers = checked(reader.sections());
  if (headers.empty()) throw Damaged{"it has no sections"};
  const llvm::StringRef names = checked(reader.getSectionStringTable(headers));
  for (const Reader::Elf_Shdr& section : headers) elf.sections.push_back(section_of(reader, section, names));
  if (target_running(elf.processor, std::nullopt)) read_tables(reader, headers, elf);
  return elf;
}

}  // namespace

const ElfFile::Section* ElfFile::find_section(std::string_view name) const {
  const auto found = std::ranges::find(sections, name, &Section::name);
  return found != sections.end() ? &*found : nullptr;
}

ElfFile read_elf(std::string_view bytes, const std::string& file) {
  try {
    return read(bytes);
  } catch (const Damaged& damaged) {
    throw InputError(file, 0, "the code object is truncated or damaged: " + damaged.cause);
  }
}

}  // namespace cdnasim::load
