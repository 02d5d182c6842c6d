// Typed access to one TOML table, with errors that say where.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <toml++/toml.h>

#include "sim/launch/launch.h"
#include "sim/support/parse_toml.h"

namespace cdnasim {

class TomlFields {
 public:
  /// `origin` is the file, or the option, that messages name. `folder` is what paths are relative to.
  TomlFields(const toml::table& table, std::string origin, std::filesystem::path folder)
      : table_(table), origin_(std::move(origin)), folder_(std::move(folder)) {}

  const toml::table& table() const { return table_; }
  bool has(std::string_view key) const { return table_.contains(key); }
  const toml::node& operator[](std::string_view key) const { return *table_.get(key); }

  /// The table that `node` must be. `what` names it in the message.
  TomlFields nested(const toml::node& node, std::string_view what) const;

  void allow_only(const std::vector<std::string>& keys) const;
  void check_format(std::string_view kind, std::uint64_t newest) const;
  std::string text(std::string_view key) const;
  std::filesystem::path path(std::string_view key) const;
  std::uint64_t whole(std::string_view key, std::uint64_t least, std::uint64_t most) const;
  std::uint64_t whole(const toml::node& node, std::string_view key, std::uint64_t least, std::uint64_t most) const;
  Dimensions dimensions(std::string_view key) const;

  [[noreturn]] void fail(const toml::node& node, const std::string& cause) const;

 private:
  const toml::table& table_;
  std::string origin_;
  std::filesystem::path folder_;
};

/// One entry of `args`. `position` counts from 0 and seeds a random fill.
LaunchArgument read_argument(const TomlFields& entry, int position);

/// An entry with the key `buffer`, whose other keys the caller has checked.
BufferSpec read_buffer(const TomlFields& entry, std::uint64_t seed);

}  // namespace cdnasim
