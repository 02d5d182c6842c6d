// An ELF file as plain values, so that one source file includes LLVM's reader.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cdnasim::load {

/// Points into the bytes that it was read from.
struct ElfFile {
  struct Section {
    std::string_view name;
    std::string_view bytes;  ///< Empty for a section of zeros.
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    std::uint64_t alignment = 1;
    bool loaded = false;  ///< Holds code or data of the program, rather than tables about it.
    bool executable = false;
  };
  struct Symbol {
    std::string_view name;
    std::uint64_t value = 0;  ///< In a relocatable file, an offset in its section.
    int section = kUndefined;
    bool function = false;
    std::uint64_t variable_bytes = 0;  ///< Of data that the host can name; otherwise 0.
    std::uint64_t data_bytes = 0;      ///< Of any data.
  };
  struct Relocation {
    int section = kUndefined;  ///< In a linked file `offset` is an address, and this is unused.
    std::uint64_t offset = 0;
    std::uint32_t type = 0;
    std::int64_t addend = 0;
    Symbol symbol;
  };
  static constexpr int kUndefined = -1;
  static constexpr int kAbsolute = -2;

  std::string_view bytes;
  std::string processor;  ///< An AMD GPU's, as -mcpu takes it, or "NVIDIA"; empty for a host's file.
  bool relocatable = false;
  bool xnack_off = false;
  int code_object_version = 0;
  std::vector<Section> sections;

  // Read only for the targets that are modelled.
  std::vector<Symbol> symbols;
  std::vector<Relocation> relocations;     ///< Of loaded sections.
  std::vector<std::string_view> metadata;  ///< MessagePack documents.

  const Section* find_section(std::string_view name) const;
};

/// Throws InputError, naming `file`, if the bytes are damaged or cut short.
ElfFile read_elf(std::string_view bytes, const std::string& file);

}  // namespace cdnasim::load
