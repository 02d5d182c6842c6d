#include "sim/load/unset_variables.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "sim/load/demangle.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

bool is_word(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

/// Words and single marks, without comments.
std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  while (!(text = trim(text)).empty()) {
    std::size_t size = std::max<std::size_t>(std::ranges::find_if_not(text, is_word) - text.begin(), 1);
    if (text.starts_with("//")) {
      size = text.find('\n');
    } else if (text.starts_with("/*")) {
      size = std::min(text.find("*/", 2), text.size()) + 2;
    } else {
      tokens.push_back(text.substr(0, size));
    }
    text.remove_prefix(std::min(size, text.size()));
  }
  return tokens;
}

/// The names that a declaration for the device gives an initialiser, as in `__device__ int a[2] = {}, b{0}, c;`.
void add_initialised(std::string_view source, std::set<std::string_view>& names) {
  bool declaring = false;
  int depth = 0;  // Of brackets within the declaration.
  std::string_view name;
  for (const std::string_view token : tokens_of(source)) {
    if (token == "__device__" || token == "__constant__" || token == "__managed__" || token == "constexpr") {
      declaring = true;
      depth = 0;
    }
    if (!declaring) continue;
    if (depth == 0 && (token == "=" || token == "{")) names.insert(name);
    if (depth == 0 && is_word(token[0])) name = token;
    if (contains("([{", token)) ++depth;
    if (contains(")]}", token)) --depth;
    declaring = depth > 0 || (depth == 0 && token != ";");
  }
}

/// "table" of "ns::table<4>", and of "table.managed", as the compiler calls a managed variable's storage.
std::string_view declared_name(std::string_view name) {
  name = name.substr(0, name.find_first_of("<. "));
  return name.substr(name.rfind(':') + 1);
}

bool holds_only_zeros(const Image& image, std::uint64_t address, std::uint64_t size) {
  const Segment* segment = image.segment_at(address);
  if (segment == nullptr) return false;
  const std::string_view bytes = segment->bytes;
  const std::string_view own = bytes.substr(std::min(address - segment->address, bytes.size()), size);
  return own.find_first_not_of('\0') == std::string_view::npos;
}

}  // namespace

std::vector<DataSymbol> find_data_symbols(const CodeObject& object) {
  std::vector<DataSymbol> symbols;
  for (const ElfFile::Symbol& symbol : object.elf().symbols) {
    if (symbol.data_bytes == 0 || symbol.name.ends_with(".kd")) continue;
    const std::string text(symbol.name);
    symbols.push_back({text, signature(text), object.address_of(symbol), symbol.data_bytes, symbol.variable_bytes > 0});
  }
  std::ranges::sort(symbols, {}, [](const DataSymbol& one) { return std::tie(one.address, one.symbol); });
  const auto repeated = std::ranges::unique(symbols, {}, &DataSymbol::address);
  symbols.erase(repeated.begin(), repeated.end());
  return symbols;
}

std::vector<UnsetVariable> find_unset_variables(const CodeObject& object, const std::vector<SourceFile>& sources) {
  std::vector<UnsetVariable> variables;
  for (const ElfFile::Symbol& symbol : object.elf().symbols) {
    if (symbol.variable_bytes == 0 || symbol.name.starts_with("__hip_") || symbol.name.ends_with(".kd")) continue;
    const std::uint64_t address = object.address_of(symbol);
    if (holds_only_zeros(object.image(), address, symbol.variable_bytes))
      variables.push_back({signature(std::string(symbol.name)), address, symbol.variable_bytes});
  }
  if (variables.empty()) return {};

  std::set<std::string_view> initialised;
  for (const SourceFile& source : sources) add_initialised(source.text, initialised);
  std::erase_if(variables, [&](const UnsetVariable& one) { return initialised.contains(declared_name(one.name)); });
  std::ranges::sort(variables, {}, &UnsetVariable::address);
  return variables;
}

}  // namespace cdnasim::load
