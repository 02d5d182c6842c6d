#include "sim/launch/kernel_name.h"

#include <cstdlib>
#include <memory>

#include <cxxabi.h>

#include "sim/support/text.h"

namespace cdnasim {
namespace {

/// By the C++ runtime, since the runner has no LLVM. A name that it cannot read stays mangled.
std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> text(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                         &std::free);
  return text ? text.get() : name;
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
