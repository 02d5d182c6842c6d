#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "model/machine/basics.h"

namespace cdnasim::load {

/// The mnemonic of a word that is no instruction.
inline constexpr std::string_view kDataWord = ".long";

/// Make one before isolating work, and decode inside it: LLVM can crash on bytes that no compiler produced.
class Disassembler {
 public:
  explicit Disassembler(Target target);
  ~Disassembler();

  struct Decoded {
    std::string text;
    std::size_t size = 0;
  };

  /// The instruction that `bytes` start with, or else a kDataWord.
  Decoded decode(std::string_view bytes) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace cdnasim::load
