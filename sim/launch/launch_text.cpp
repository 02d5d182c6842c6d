#include "sim/launch/launch_text.h"

#include <algorithm>

#include <fmt/format.h>

#include "sim/launch/element_type.h"
#include "sim/launch/toml_text.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

namespace fs = std::filesystem;

std::string path_value(const fs::path& path, const fs::path& folder) {
  if (folder == "/") return toml_string(fs::absolute(path).string());
  std::error_code error;
  const fs::path relative = fs::proximate(fs::absolute(path), fs::absolute(folder / "."), error);
  return toml_string((error ? fs::absolute(path) : relative).string());
}

std::string plus_field(const Pointer& pointer) {
  return pointer.plus == 0 ? "" : fmt::format(", plus = {}", pointer.plus);
}

std::string pointer_fields(const Pointer& pointer) {
  return "pointer = " + toml_string(pointer.target) + plus_field(pointer);
}

std::string buffer_fields(const BufferSpec& buffer, const fs::path& folder) {
  std::string text = fmt::format(R"(buffer = "{}", count = {})", name_of(buffer.type), buffer.count);
  switch (buffer.fill) {
    case BufferSpec::Fill::Zero: break;
    case BufferSpec::Fill::Random: text += fmt::format(R"(, fill = "random", seed = {})", buffer.seed); break;
    case BufferSpec::Fill::Index: text += R"(, fill = "index")"; break;
    case BufferSpec::Fill::Constant: text += ", fill = " + element_value(buffer.type, buffer.constant); break;
    case BufferSpec::Fill::File: text += ", file = " + path_value(buffer.file, folder); break;
  }
  if (!buffer.save.empty()) text += ", save = " + path_value(buffer.save, folder);
  if (buffer.pointers.empty()) return text;
  text += ", pointers = [\n";
  for (const auto& [at, pointer] : buffer.pointers)
    text += fmt::format("    {{ at = {}, {} }},\n", at, pointer_fields(pointer));
  return text + "  ]";
}

std::string named_buffers(std::string_view key, const std::vector<BufferSpec>& buffers, const fs::path& folder) {
  std::string text = buffers.empty() ? "" : fmt::format("\n[{}]\n", key);
  for (const BufferSpec& buffer : buffers)
    text += fmt::format("{} = {{ {} }}\n", toml_string(buffer.name), buffer_fields(buffer, folder));
  return text;
}

/// A launch that needs nothing of format 2 stays readable by the first release.
int format_for(const Launch& launch) {
  const auto is_new = [](const LaunchArgument& argument) {
    return !argument.pointer.target.empty() || argument.pointer.plus != 0 ||
           (argument.buffer && !(argument.buffer->name.empty() && argument.buffer->pointers.empty()));
  };
  return launch.buffers.empty() && launch.variables.empty() && std::ranges::none_of(launch.arguments, is_new) ? 1 : 2;
}

std::string table_line(std::string_view key, const std::map<std::string, std::string>& values) {
  std::vector<std::string> pairs;
  pairs.reserve(values.size());
  for (const auto& [name, value] : values) pairs.push_back(toml_string(name) + " = " + toml_string(value));
  return pairs.empty() ? "" : fmt::format("{} = {{ {} }}\n", key, fmt::join(pairs, ", "));
}

}  // namespace

std::string element_value(ElementType type, std::uint64_t bits) {
  if (type == ElementType::I64) return std::to_string(static_cast<std::int64_t>(bits));
  // TOML's integers stop at 2^63 - 1.
  if (type == ElementType::U64) return bits >> 63 == 0 ? std::to_string(bits) : toml_string(std::to_string(bits));
  const std::string number = fmt::format("{}", decode_element(type, bits));
  const bool looks_whole = number.find_first_not_of("-0123456789") == std::string::npos;
  return traits_of(type).is_float() && looks_whole ? number + ".0" : number;
}

std::string argument_text(const LaunchArgument& argument, const fs::path& folder) {
  std::string fields;
  if (argument.buffer) {
    if (!argument.buffer->name.empty()) fields = "name = " + toml_string(argument.buffer->name) + ", ";
    fields += buffer_fields(*argument.buffer, folder) + plus_field(argument.pointer);
  } else if (argument.is_address()) {
    fields = pointer_fields(argument.pointer);
  } else {
    fields = fmt::format("{} = {}", name_of(argument.type), element_value(argument.type, argument.bits));
  }
  if (argument.offset) fields += fmt::format(", offset = {}", *argument.offset);
  return fmt::format("{{ {} }}", fields);
}

std::string launch_text(const Launch& launch, const fs::path& folder) {
  std::string text = fmt::format("format = {}\ncode = {}\n", format_for(launch), path_value(launch.code, folder));
  if (!launch.kernel.empty()) text += fmt::format("kernel = {}\n", toml_string(launch.kernel));
  if (!launch.gpu.empty()) {
    const bool is_file = lower_case(launch.gpu).ends_with(".toml");
    text += fmt::format("gpu = {}\n", is_file ? path_value(launch.gpu, folder) : toml_string(launch.gpu));
  }
  text += fmt::format("grid = [{}]\nblock = [{}]\n", fmt::join(launch.grid, ", "), fmt::join(launch.block, ", "));
  if (launch.dynamic_lds > 0) text += fmt::format("dynamic_lds = {}\n", launch.dynamic_lds);
  if (launch.trips > 0) text += fmt::format("trips = {}\n", launch.trips);
  text += table_line("defines", launch.defines) + table_line("registers", launch.registers);
  if (!launch.arguments.empty()) {
    text += "args = [\n";
    for (const LaunchArgument& argument : launch.arguments) text += "  " + argument_text(argument, folder) + ",\n";
    text += "]\n";
  }
  return text + named_buffers("buffers", launch.buffers, folder) + named_buffers("variables", launch.variables, folder);
}

}  // namespace cdnasim
