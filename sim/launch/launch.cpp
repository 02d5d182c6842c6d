#include "sim/launch/launch.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "sim/launch/launch_checks.h"
#include "sim/launch/placeholders.h"
#include "sim/launch/pointers.h"
#include "sim/launch/toml_fields.h"
#include "sim/support/files.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr std::uint64_t kFormat = 2;
constexpr std::size_t kMaxFileBytes = 16 * kMiB;
constexpr std::size_t kMaxArguments = 4096;
constexpr std::uint64_t kMaxDynamicLds = kMiB;

bool is_identifier(std::string_view name) {
  const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !name.empty() && (name[0] < '0' || name[0] > '9') && std::ranges::all_of(name, is_letter);
}

/// A value as C would spell it.
std::string source_text(const TomlFields& fields, std::string_view key) {
  const toml::node& node = fields[key];
  if (node.is_integer()) return std::to_string(**node.as_integer());
  if (node.is_floating_point()) return fmt::format("{:#}", **node.as_floating_point());
  if (node.is_boolean()) return **node.as_boolean() ? "1" : "0";
  if (!node.is_string()) fields.fail(node, fmt::format("'{}' must be a number or text in quotes", key));
  return fields.text(key);
}

Defines read_defines(const TomlFields& fields) {
  Defines defines;
  for (const auto& [key, node] : fields.table()) {
    if (!is_identifier(key.str())) fields.fail(node, fmt::format("'{}' cannot be the name of a macro", key.str()));
    defines.emplace(key.str(), source_text(fields, key.str()));
  }
  return defines;
}

std::map<std::string, std::string> read_registers(const TomlFields& fields) {
  std::map<std::string, std::string> registers;
  for (const auto& [key, node] : fields.table()) {
    if (!node.is_integer() && !node.is_string()) {
      fields.fail(node, fmt::format(R"('{}' must be a whole number or a formula such as "lane * 16")", key.str()));
    }
    registers.emplace(lower_case(key.str()), source_text(fields, key.str()));
  }
  return registers;
}

std::vector<LaunchArgument> read_arguments(const TomlFields& fields) {
  const toml::array* list = fields["args"].as_array();
  if (list == nullptr) fields.fail(fields["args"], "'args' must be a list: [ { i32 = 7 }, ... ]");
  if (list->size() > kMaxArguments) fields.fail(*list, fmt::format("more than {} arguments", kMaxArguments));
  std::vector<LaunchArgument> arguments;
  for (const toml::node& node : *list) {
    arguments.push_back(read_argument(fields.nested(node, "an argument"), static_cast<int>(arguments.size())));
    arguments.back().line = static_cast<int>(node.source().begin.line);
  }
  return arguments;
}

std::vector<BufferSpec> read_named_buffers(const TomlFields& file, const char* key) {
  const TomlFields fields = file.nested(file[key], fmt::format("'{}'", key));
  if (fields.table().size() > kMaxNamedBuffers)
    file.fail(file[key], fmt::format("more than {} {}", with_commas(kMaxNamedBuffers), key));
  std::vector<BufferSpec> buffers;
  for (const auto& [name, node] : fields.table()) {
    const TomlFields entry = fields.nested(node, fmt::format("'{}'", name.str()));
    entry.allow_only({"buffer", "count", "fill", "seed", "file", "pointers"});
    if (!entry.has("buffer"))
      entry.fail(node, R"(it needs a type and contents: { buffer = "f32", count = 1, fill = 2 })");
    buffers.push_back(read_buffer(entry, kMaxArguments + buffers.size()));
    buffers.back().name = name.str();
  }
  return buffers;
}

}  // namespace

Launch read_unchecked_launch(const std::filesystem::path& file) {
  const std::string text = read_text(file, kMaxFileBytes);
  const toml::table document = parse_toml(text, file);
  const TomlFields fields(document, file, file.parent_path());
  if (fields.has("format")) fields.check_format("launch", kFormat);
  fields.allow_only({"format", "code", "kernel", "gpu", "grid", "block", "dynamic_lds", "defines", "args", "registers",
                     "trips", "probe", "buffers", "variables"});
  if (!fields.has("code")) throw InputError(file, 0, R"(no 'code': name the kernel's file, as in code = "gemm.hip")");

  Launch launch{.file = file, .code = fields.path("code")};
  for (const auto& [key, node] : document) launch.key_lines.emplace(key.str(), key.source().begin.line);
  launch.placeholders = find_placeholders(document, text);
  const auto filled = [&](const char* key) {
    return fields.has(key) && std::ranges::count(launch.placeholders, key, &Launch::Placeholder::key) == 0;
  };
  if (fields.has("kernel")) launch.kernel = fields.text("kernel");
  if (fields.has("gpu")) launch.gpu = fields.text("gpu");
  if (lower_case(launch.gpu).ends_with(".toml")) launch.gpu = fields.path("gpu");
  if (filled("grid")) launch.grid = fields.dimensions("grid");
  if (filled("block")) launch.block = fields.dimensions("block");
  if (fields.has("dynamic_lds")) launch.dynamic_lds = fields.whole("dynamic_lds", 0, kMaxDynamicLds);
  if (fields.has("defines")) launch.defines = read_defines(fields.nested(fields["defines"], "'defines'"));
  if (filled("args")) launch.arguments = read_arguments(fields);
  if (fields.has("buffers")) launch.buffers = read_named_buffers(fields, "buffers");
  if (fields.has("variables")) launch.variables = read_named_buffers(fields, "variables");
  if (fields.has("registers")) launch.registers = read_registers(fields.nested(fields["registers"], "'registers'"));
  if (fields.has("trips")) launch.trips = fields.whole("trips", 0, UINT32_MAX);
  return launch;
}

Launch read_launch(const std::filesystem::path& file) {
  Launch launch = read_unchecked_launch(file);
  check_launch(launch);
  return launch;
}

}  // namespace cdnasim
