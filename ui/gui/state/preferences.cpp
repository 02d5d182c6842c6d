#include "ui/gui/state/preferences.h"

#include <cmath>
#include <cstdlib>

#include <fmt/core.h>

#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/text.h"

namespace cdnasim::gui {

float& Preferences::number(std::string_view name, float initial) {
  const auto found = numbers.find(name);
  return found != numbers.end() ? found->second : numbers.emplace(name, initial).first->second;
}

std::filesystem::path Preferences::default_file() {
  for (const auto& [variable, folder] : {std::pair("XDG_CONFIG_HOME", "cdnasim"), {"HOME", ".config/cdnasim"}}) {
    const char* base = std::getenv(variable);
    if (base != nullptr && *base != '\0') return std::filesystem::path(base) / folder / "gui.ini";
  }
  return {};
}

Preferences Preferences::read(const std::filesystem::path& file) {
  constexpr double kLargest = 1e5;
  Preferences preferences;
  if (std::error_code error; !std::filesystem::exists(file, error)) return preferences;
  const std::string text = read_text(file, kMiB);
  const std::size_t sections = std::min(text.find("\n["), text.size());
  preferences.tables = trim(std::string_view(text).substr(sections));
  for (const std::string_view line : split(std::string_view(text).substr(0, sections), '\n')) {
    const auto parts = split(line, '=');
    const auto value = parts.size() == 2 ? parse_real(trim(parts[1])) : std::nullopt;
    if (value && std::abs(*value) < kLargest) preferences.numbers.emplace(trim(parts[0]), static_cast<float>(*value));
  }
  if (const float format = preferences.number("format", kFormat); format > kFormat) {
    throw InputError(file.string(), 0, fmt::format("format {} is newer than this program's, {}", format, kFormat));
  }
  preferences.numbers.erase("format");
  return preferences;
}

void Preferences::write(const std::filesystem::path& file) const {
  std::string text = fmt::format("format = {}\n", kFormat);
  for (const auto& [name, value] : numbers) text += fmt::format("{} = {}\n", name, value);
  std::error_code reported_by_write;
  std::filesystem::create_directories(file.parent_path(), reported_by_write);
  write_file(file, text + "\n" + tables);
}

}  // namespace cdnasim::gui
