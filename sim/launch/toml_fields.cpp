#include "sim/launch/toml_fields.h"

#include <algorithm>

#include <fmt/format.h>

#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {

TomlFields TomlFields::nested(const toml::node& node, std::string_view what) const {
  if (!node.is_table()) fail(node, fmt::format("{} must be a table: {{ key = value, ... }}", what));
  return {*node.as_table(), origin_, folder_};
}

void TomlFields::allow_only(const std::vector<std::string>& keys) const {
  for (const auto& [key, node] : table_) {
    if (std::ranges::find(keys, key.str()) != keys.end()) continue;
    const std::string hint = suggestion(key.str(), keys);
    fail(node, fmt::format("unknown key '{}'{}", key.str(),
                           hint.empty() ? fmt::format("; the keys are {}", fmt::join(keys, ", ")) : hint));
  }
}

void TomlFields::check_format(std::string_view kind, std::uint64_t newest) const {
  const std::uint64_t format = whole("format", 1, UINT32_MAX);
  if (format <= newest) return;
  fail((*this)["format"],
       fmt::format("{} format {} is newer than format {}, which this version reads", kind, format, newest));
}

std::string TomlFields::text(std::string_view key) const {
  const auto value = (*this)[key].value_exact<std::string>();
  if (!value || value->find('\0') != std::string::npos) {
    fail((*this)[key], fmt::format("'{}' must be text in quotes", key));
  }
  return *value;
}

std::filesystem::path TomlFields::path(std::string_view key) const {
  const std::string name = text(key);
  if (name.empty()) fail((*this)[key], fmt::format("'{}' must name a file", key));
  return folder_ / name;
}

std::uint64_t TomlFields::whole(std::string_view key, std::uint64_t least, std::uint64_t most) const {
  return whole((*this)[key], key, least, most);
}

std::uint64_t TomlFields::whole(const toml::node& node, std::string_view key, std::uint64_t least,
                                std::uint64_t most) const {
  const std::int64_t value = node.value_exact<std::int64_t>().value_or(-1);
  if (value < 0 || std::cmp_less(value, least) || std::cmp_greater(value, most)) {
    fail(node, fmt::format("'{}' must be a whole number from {} to {}", key, least, most));
  }
  return value;
}

Dimensions TomlFields::dimensions(std::string_view key) const {
  Dimensions size{1, 1, 1};
  const toml::node& node = (*this)[key];
  const toml::array* list = node.as_array();
  if (node.is_integer()) {
    size[0] = whole(key, 1, UINT32_MAX);
  } else if (list == nullptr || list->empty() || list->size() > size.size()) {
    fail(node, fmt::format("'{}' must be a list of one to three sizes, such as [256, 1, 1]", key));
  } else {
    for (std::size_t axis = 0; axis < list->size(); ++axis) size[axis] = whole((*list)[axis], key, 1, UINT32_MAX);
  }
  return size;
}

void TomlFields::fail(const toml::node& node, const std::string& cause) const {
  throw InputError(origin_, origin_.starts_with("--") ? 0 : node.source().begin.line, cause);
}

}  // namespace cdnasim
