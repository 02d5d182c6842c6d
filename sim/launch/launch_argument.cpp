// One argument of a launch, from an entry of `args` or from --arg.
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "sim/launch/element_type.h"
#include "sim/launch/npy.h"
#include "sim/launch/toml_fields.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

using Fill = BufferSpec::Fill;

constexpr std::uint64_t kMaxBufferBytes = std::uint64_t{1} << 39;  // 512 GiB, above any of the GPUs' memories.
constexpr std::uint64_t kMaxOffset = 65535;

std::uint64_t read_float(const TomlFields& entry, std::string_view key, ElementType type) {
  const toml::node& node = entry[key];
  if (!node.is_number()) entry.fail(node, fmt::format("'{}' must be a number", key));
  const double value = node.is_integer() ? static_cast<double>(**node.as_integer()) : **node.as_floating_point();
  const std::uint64_t bits = encode_element(type, value);
  if (std::isfinite(value) && !std::isfinite(decode_element(type, bits))) {
    entry.fail(node, fmt::format("{} does not fit in {}", value, name_of(type)));
  }
  return bits;
}

std::uint64_t read_integer(const TomlFields& entry, std::string_view key, ElementType type) {
  const toml::node& node = entry[key];
  // TOML's integers stop at 2^63 - 1, so the rest of u64 is written in quotes.
  const std::string digits = node.is_integer() ? std::to_string(**node.as_integer()) : node.value_or(std::string());
  const auto value = parse_integer(digits);
  if (!value) entry.fail(node, fmt::format("'{}' must be a whole number that fits in {}", key, name_of(type)));
  const ElementTraits& traits = traits_of(type);
  const bool is_signed = traits.kind == ElementTraits::Kind::Signed;
  const std::uint64_t most = is_signed ? traits.mask() >> 1 : traits.mask();
  const auto bits = static_cast<std::uint64_t>(*value);
  const bool negative = digits.starts_with('-') && bits != 0;
  if (negative ? !is_signed || ~bits > most : bits > most) {
    entry.fail(node, fmt::format("{} does not fit in {}", digits, traits.name));
  }
  return bits & traits.mask();
}

std::uint64_t read_element(const TomlFields& entry, std::string_view key, ElementType type) {
  return traits_of(type).is_float() ? read_float(entry, key, type) : read_integer(entry, key, type);
}

void read_fill(const TomlFields& entry, BufferSpec& buffer) {
  const std::string name = lower_case(entry["fill"].value_or(std::string()));
  if (name == "zero") return;
  if (name == "random" || name == "index") {
    buffer.fill = name == "random" ? Fill::Random : Fill::Index;
  } else if (entry["fill"].is_number() || parse_integer(name)) {
    buffer.fill = Fill::Constant;
    buffer.constant = read_element(entry, "fill", buffer.type);
  } else {
    entry.fail(entry["fill"], R"('fill' must be "zero", "random", "index" or a number)" +
                                  suggestion(name, {"zero", "random", "index"}));
  }
}

void read_source_file(const TomlFields& entry, BufferSpec& buffer) {
  if (entry.has("fill")) entry.fail(entry["fill"], "a buffer has a 'file' or a 'fill', not both");
  buffer.fill = Fill::File;
  buffer.file = entry.path("file");
  std::uint64_t count = 0;
  try {
    count = npy_count(buffer.file, buffer.type);
  } catch (const InputError& error) {
    entry.fail(entry["file"], error.what());
  }
  if (count == 0) entry.fail(entry["file"], "the array is empty");
  if (entry.has("count") && buffer.count != count) {
    entry.fail(entry["count"], fmt::format("'count' is {}, but the file holds {} elements", buffer.count, count));
  }
  buffer.count = count;
}

Pointer read_pointer(const TomlFields& entry) {
  Pointer pointer;
  if (entry.has("pointer")) pointer.target = entry.text("pointer");
  if (entry.has("pointer") && pointer.target.empty()) entry.fail(entry["pointer"], "'pointer' must name a buffer");
  if (entry.has("plus")) pointer.plus = static_cast<std::int64_t>(read_integer(entry, "plus", ElementType::I64));
  return pointer;
}

void read_pointers(const TomlFields& entry, BufferSpec& buffer) {
  constexpr const char* kForm = R"('pointers' must be a list: [ { at = 0, pointer = "name" }, ... ])";
  const toml::array* list = entry["pointers"].as_array();
  if (list == nullptr) entry.fail(entry["pointers"], kForm);
  for (const toml::node& node : *list) {
    const TomlFields fields = entry.nested(node, "a pointer");
    fields.allow_only({"at", "pointer", "plus"});
    if (!fields.has("at") || !fields.has("pointer")) entry.fail(node, kForm);
    const std::uint64_t at = fields.whole("at", 0, kMaxBufferBytes);
    if (at + 8 > buffer.bytes())
      entry.fail(node, fmt::format("a pointer at byte {} ends past the buffer's {} bytes", at, buffer.bytes()));
    const auto next = buffer.pointers.lower_bound(std::max<std::uint64_t>(at, 7) - 7);
    if (next != buffer.pointers.end() && next->first < at + 8)
      entry.fail(node, fmt::format("the pointers at bytes {} and {} overlap", next->first, at));
    buffer.pointers.emplace(at, read_pointer(fields));
  }
}

ElementType scalar_type(const TomlFields& entry) {
  std::vector<std::string> keys = element_type_names();
  keys.insert(keys.begin(), {"buffer", "pointer", "offset"});
  std::vector<ElementType> types;
  for (const auto& [key, node] : entry.table()) {
    if (const auto type = find_element_type(key.str())) types.push_back(*type);
  }
  if (types.size() == 1 || !(entry.has("count") || entry.has("file"))) entry.allow_only(keys);
  if (types.size() != 1) {
    entry.fail(entry.table(),
               R"(an argument is one buffer, { buffer = "f32", count = 64 }, or one scalar, { i32 = 7 })");
  }
  return types.front();
}

/// Splits at the commas that are outside quotes.
std::vector<std::string_view> split_pairs(std::string_view text) {
  std::vector<std::string_view> pairs;
  char quote = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (quote != 0) {
      if (text[i] == quote) quote = 0;
    } else if (text[i] == '"' || text[i] == '\'') {
      quote = text[i];
    } else if (text[i] == ',') {
      pairs.push_back(text.substr(start, i - start));
      start = i + 1;
    }
  }
  pairs.push_back(text.substr(start));
  return pairs;
}

/// Gives a value written without TOML's punctuation the type that it would have in a file.
void insert_bare_value(toml::table& table, std::string_view key, std::string_view value) {
  const bool quoted = value.size() >= 2 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0];
  const auto integer = parse_integer(value);
  const bool beyond_toml = integer && *integer < 0 && !value.starts_with('-');
  if (quoted || beyond_toml || key == "file" || key == "save" || key == "name" || key == "pointer" ||
      (!integer && !parse_real(value))) {
    table.insert(key, quoted ? value.substr(1, value.size() - 2) : value);
  } else if (integer) {
    table.insert(key, *integer);
  } else {
    table.insert(key, *parse_real(value));
  }
}

toml::table parse_bare_entry(std::string_view text, const std::string& origin) {
  toml::table table;
  for (const std::string_view pair : split_pairs(text)) {
    const auto equals = pair.find('=');
    if (equals == std::string_view::npos) {
      throw InputError(origin, 0, "expected KEY=VALUE pairs, such as buffer=f32,count=1024 or i32=7");
    }
    const std::string_view key = trim(pair.substr(0, equals));
    if (table.contains(key)) throw InputError(origin, 0, fmt::format("'{}' is given twice", key));
    insert_bare_value(table, key, trim(pair.substr(equals + 1)));
  }
  return table;
}

}  // namespace

BufferSpec read_buffer(const TomlFields& entry, std::uint64_t seed) {
  const std::string type_name = entry.text("buffer");
  const auto type = find_element_type(type_name);
  if (!type) {
    entry.fail(entry["buffer"], fmt::format("unknown buffer type '{}'; the types are {}", type_name,
                                            fmt::join(element_type_names(), ", ")));
  }
  BufferSpec buffer{.type = *type, .seed = seed, .line = static_cast<int>(entry.table().source().begin.line)};
  if (entry.has("count")) buffer.count = entry.whole("count", 1, kMaxBufferBytes / size_of(*type));
  if (entry.has("seed")) buffer.seed = entry.whole("seed", 0, std::numeric_limits<std::int64_t>::max());
  if (entry.has("save")) buffer.save = entry.path("save");
  if (entry.has("file")) {
    read_source_file(entry, buffer);
  } else if (!entry.has("count")) {
    entry.fail(entry["buffer"], "a buffer needs a 'count' of elements or a 'file'");
  } else if (entry.has("fill")) {
    read_fill(entry, buffer);
  }
  if (entry.has("name")) buffer.name = entry.text("name");
  if (entry.has("pointers")) read_pointers(entry, buffer);
  return buffer;
}

LaunchArgument read_argument(const TomlFields& entry, int position) {
  LaunchArgument argument;
  if (entry.has("buffer")) {
    entry.allow_only({"buffer", "count", "fill", "seed", "file", "save", "offset", "name", "plus", "pointers"});
    argument.buffer = read_buffer(entry, position);
    argument.pointer = read_pointer(entry);
  } else if (entry.has("pointer")) {
    entry.allow_only({"pointer", "plus", "offset"});
    argument.pointer = read_pointer(entry);
  } else {
    argument.type = scalar_type(entry);
    argument.bits = read_element(entry, name_of(argument.type), argument.type);
  }
  if (entry.has("offset")) argument.offset = entry.whole("offset", 0, kMaxOffset);
  return argument;
}

LaunchArgument parse_argument(std::string_view text, int position) {
  const std::string origin = fmt::format("--arg '{}'", text);
  if (!trim(text).starts_with('{')) return read_argument({parse_bare_entry(text, origin), origin, {}}, position);
  const toml::table document = parse_toml(fmt::format("entry = {}", trim(text)), origin);
  const TomlFields fields(document, origin, {});
  fields.allow_only({"entry"});
  return read_argument(fields.nested(fields["entry"], "an argument"), position);
}

}  // namespace cdnasim
