#include "sim/launch/launch_record.h"

#include <algorithm>

#include <fmt/format.h>

#include "sim/launch/npy.h"
#include "sim/support/files.h"

namespace cdnasim {
namespace {

using Fill = BufferSpec::Fill;

constexpr std::size_t kMaxCodeBytes = 4096 * kMiB;

std::string hash_of(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001B3;
  return fmt::format("{:016x}", hash);
}

std::string element_text(ElementType type, std::uint64_t bits) {
  if (type == ElementType::I64) return std::to_string(static_cast<std::int64_t>(bits));
  if (type == ElementType::U64) return std::to_string(bits);
  return fmt::format("{}", decode_element(type, bits));
}

std::string contents_text(const BufferSpec& buffer) {
  switch (buffer.fill) {
    case Fill::Random: return fmt::format("fill=random,seed={}", buffer.seed);
    case Fill::Index: return "fill=index";
    case Fill::File: return "hash=" + hash_of(read_npy(buffer.file, buffer.type));
    default: return "fill=" + element_text(buffer.type, buffer.constant);
  }
}

std::string buffer_text(const BufferSpec& buffer) {
  std::string text = fmt::format("buffer={},count={},{}", name_of(buffer.type), buffer.count, contents_text(buffer));
  if (!buffer.name.empty()) text += ",name=" + buffer.name;
  std::string pointers;
  for (const auto& [at, pointer] : buffer.pointers)
    pointers += fmt::format("{} {} {}\n", at, pointer.target, pointer.plus);
  return pointers.empty() ? text : text + ",pointers=" + hash_of(pointers);
}

std::string argument_text(const LaunchArgument& argument) {
  std::string offset = argument.pointer.plus != 0 ? fmt::format(",plus={}", argument.pointer.plus) : "";
  if (argument.offset) offset += fmt::format(",offset={}", *argument.offset);
  if (argument.buffer) return buffer_text(*argument.buffer) + offset;
  if (argument.is_address()) return "pointer=" + argument.pointer.target + offset;
  return fmt::format("{}={}{}", name_of(argument.type), element_text(argument.type, argument.bits), offset);
}

std::string defines_text(const Defines& defines) {
  std::string text;
  for (const auto& [name, value] : defines) text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  return text.empty() ? "none" : text;
}

}  // namespace

LaunchRecord record_of(const Launch& launch) {
  LaunchRecord record{launch.grid, launch.block, launch.dynamic_lds, launch.defines};
  for (const LaunchArgument& argument : launch.arguments) record.arguments.push_back(argument_text(argument));
  for (const auto* list : {&launch.buffers, &launch.variables})
    std::ranges::transform(*list, std::back_inserter(record.arguments), buffer_text);
  return record;
}

std::string difference(const LaunchRecord& measured, const LaunchRecord& wanted) {
  const auto phrase = [](std::string_view what, const auto& was, const auto& is) {
    return fmt::format("it had {} {}, not {}", what, was, is);
  };
  const auto size = [](const Dimensions& axes) { return fmt::format("{}", fmt::join(axes, "x")); };
  if (measured.grid != wanted.grid) return phrase("grid", size(measured.grid), size(wanted.grid));
  if (measured.block != wanted.block) return phrase("block", size(measured.block), size(wanted.block));
  if (measured.dynamic_lds != wanted.dynamic_lds)
    return phrase("dynamic_lds", measured.dynamic_lds, wanted.dynamic_lds);
  if (measured.defines != wanted.defines) {
    return phrase("defines", defines_text(measured.defines), defines_text(wanted.defines));
  }
  if (measured.arguments.size() != wanted.arguments.size()) {
    return fmt::format("it had {} arguments, not {}", measured.arguments.size(), wanted.arguments.size());
  }
  for (std::size_t i = 0; i < wanted.arguments.size(); ++i) {
    if (measured.arguments[i] == wanted.arguments[i]) continue;
    return phrase(fmt::format("as argument {}", i + 1), measured.arguments[i], wanted.arguments[i]);
  }
  return {};
}

std::string hash_of_code(const std::filesystem::path& file) { return hash_of(read_text(file, kMaxCodeBytes)); }

}  // namespace cdnasim
