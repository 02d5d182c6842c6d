// A GPU's ELF file with addresses given to its sections: its kernels, its functions and its memory image.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/isa/program.h"
#include "sim/load/object/elf_file.h"

namespace cdnasim::load {

/// A section of a relocatable file whose name ends in this and a hexadecimal number goes to that address, or as soon
/// after it as there is room. Listings keep their addresses in this way.
inline constexpr std::string_view kPlacedAt = ".at_";

struct ObjectKernel {
  std::string symbol;
  std::uint64_t address = 0;
  KernelDescriptor descriptor;
  bool has_metadata = false;
  std::vector<KernelArgument> arguments;
};

/// The code from one function's start to the next one's.
struct Function {
  std::string_view symbol;  ///< May be empty.
  std::uint64_t address = 0;
  std::uint64_t end = 0;
  int section = 0;
  bool kernel = false;
};

struct Image {
  std::vector<Segment> segments;                    ///< One for each section, by address.
  std::map<std::uint64_t, std::uint64_t> pointers;  ///< Where data holds an address in the image, and that address.
  std::map<std::uint64_t, std::string> undefined;   ///< Where a symbol is used that the file does not define.

  /// Null if nothing is there.
  const Segment* segment_at(std::uint64_t address) const;
};

class CodeObject {
 public:
  /// Throws InputError, naming `file`.
  CodeObject(ElfFile elf, std::string file);

  /// The same file, mapped at another address.
  CodeObject(const CodeObject& object, std::uint64_t base)
      : elf_(object.elf_),
        file_(object.file_),
        base_(base),
        kernels_(object.kernels_),
        functions_(object.functions_),
        printf_formats_(object.printf_formats_) {}

  std::uint64_t base() const { return base_; }

  const ElfFile& elf() const { return elf_; }
  const std::string& file() const { return file_; }

  /// A file with no descriptor gives its functions, or else its code as a whole, with no symbol.
  const std::vector<ObjectKernel>& kernels() const { return kernels_; }

  const std::vector<std::string>& printf_formats() const { return printf_formats_; }

  /// Null outside the code.
  const Function* function_at(std::uint64_t address) const;

  std::uint64_t address_of(const ElfFile::Symbol& symbol) const;

  /// The sections with their relocations applied, for base(). Made when it is first asked for.
  const Image& image() const;

 private:
  void place_sections();
  void find_kernels();
  void find_functions();
  int code_section_at(std::uint64_t address) const;

  ElfFile elf_;
  std::string file_;
  std::uint64_t base_ = kImageBase;
  std::vector<ObjectKernel> kernels_;
  std::map<std::uint64_t, Function> functions_;
  std::vector<std::string> printf_formats_;
  mutable std::optional<Image> image_;
};

}  // namespace cdnasim::load
