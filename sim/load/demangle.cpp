#include "sim/load/demangle.h"

#include <cstdlib>
#include <filesystem>
#include <memory>

#include <llvm/Demangle/Demangle.h>

#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

/// The demangler recurses once for each level of a name.
constexpr std::size_t kLongestMangled = 16384;

using Part = char* (llvm::ItaniumPartialDemangler::*)(char*, std::size_t*) const;

/// Empty if the symbol is not mangled or has no such part.
std::string demangled(const std::string& symbol, Part part) {
  llvm::ItaniumPartialDemangler demangler;
  if (!symbol.starts_with("_Z") || symbol.size() > kLongestMangled || demangler.partialDemangle(symbol.c_str()))
    return {};
  const std::unique_ptr<char, void (*)(void*)> text((demangler.*part)(nullptr, nullptr), std::free);
  return text ? text.get() : "";
}

}  // namespace

std::string plain_name(const std::string& symbol, const std::string& file) {
  if (symbol.empty()) return std::filesystem::path(file).stem();
  const std::string name = demangled(symbol, &llvm::ItaniumPartialDemangler::getFunctionName);
  return name.empty() ? signature(symbol) : name;
}

std::string signature(const std::string& symbol) {
  const std::string text = demangled(symbol, &llvm::ItaniumPartialDemangler::finishDemangle);
  return text.empty() ? symbol : text;
}

std::vector<std::string> parameter_types(const std::string& symbol) {
  std::vector<std::string> types;
  std::string type;
  int depth = 0;
  for (const char letter : demangled(symbol, &llvm::ItaniumPartialDemangler::getFunctionParameters)) {
    if (contains(")>]", {&letter, 1})) --depth;
    if (depth > 1 || (depth == 1 && letter != ',')) {
      type += letter;
    } else if (!type.empty()) {
      types.emplace_back(trim(type));
      type.clear();
    }
    if (contains("(<[", {&letter, 1})) ++depth;
  }
  return types;
}

}  // namespace cdnasim::load
