#include "sim/launch/kernel_name.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include <cxxabi.h>

#include "sim/support/text.h"

namespace cdnasim {
namespace {

/// The C++ runtime of GCC 12 misreads these types. Each gets a stand-in that it knows and that no GPU has.
struct NewType {
  std::string_view mangled, stand_in, stand_in_name, name;
};
constexpr std::array<NewType, 2> kNewTypes{
    {{"DF16_", "Dd", "decimal64", "_Float16"}, {"DF16b", "De", "decimal128", "std::bfloat16_t"}}};

/// An identifier follows its length. Other numbers mostly end in E or _, so `spare_identifiers` is only a good guess.
std::string with_stand_ins(std::string_view symbol, bool spare_identifiers) {
  std::string changed;
  while (!symbol.empty()) {
    const auto* type = std::ranges::find(kNewTypes, symbol.substr(0, 5), &NewType::mangled);
    const std::size_t digits = std::min(symbol.find_first_not_of("0123456789"), symbol.size());
    std::size_t taken = type != kNewTypes.end() ? type->mangled.size() : std::max<std::size_t>(digits, 1);
    if (spare_identifiers && digits > 0 && digits < symbol.size() && symbol[digits] != 'E' && symbol[digits] != '_')
      taken += std::min<std::size_t>(parse_integer(symbol.substr(0, digits)).value_or(0), symbol.size() - digits);
    changed += type != kNewTypes.end() ? type->stand_in : symbol.substr(0, taken);
    symbol.remove_prefix(taken);
  }
  return changed;
}

/// By the C++ runtime, since the runner has no LLVM. A name that it cannot read stays mangled.
std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  for (const bool spare_identifiers : {true, false}) {
    const std::unique_ptr<char, decltype(&std::free)> read(
        abi::__cxa_demangle(with_stand_ins(name, spare_identifiers).c_str(), nullptr, nullptr, nullptr), &std::free);
    if (!read) continue;
    std::string text = read.get();
    for (const NewType& type : kNewTypes) {
      for (std::size_t at = 0; contains(name, type.mangled) && (at = text.find(type.stand_in_name, at)) != text.npos;)
        text.replace(at, type.stand_in_name.size(), type.name);
    }
    return text;
  }
  return name;
}

/// Drops the bracketed group that ends `name`, if there is one.
std::string_view without_last_group(std::string_view name, char open, char close) {
  if (!name.ends_with(close)) return name;
  int depth = 0;
  for (std::size_t i = name.size(); i-- > 0;) {
    depth += name[i] == close ? 1 : name[i] == open ? -1 : 0;
    if (depth == 0) return name.substr(0, i);
  }
  return name;
}

}  // namespace

std::string without_signature(std::string_view demangled) {
  if (demangled.starts_with("void ")) demangled.remove_prefix(5);
  return std::string(without_last_group(demangled, '(', ')'));
}

std::string plain_kernel_name(std::string_view name) {
  name = trim(name);
  for (const std::string_view suffix : {".kd", " (.kd)", " [clone .kd]"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  std::string plain = without_signature(demangle(std::string(name)));
  std::erase(plain, ' ');
  return plain;
}

std::string base_kernel_name(std::string_view plain) {
  const std::string_view name = without_last_group(plain, '<', '>');
  return std::string(name.substr(name.rfind(':') + 1));
}

}  // namespace cdnasim
