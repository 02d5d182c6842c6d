#include "ui/gui/logic/source_text.h"

#include <algorithm>
#include <cctype>
#include <span>

#include "sim/launch/kernel_name.h"
#include "sim/support/text.h"

namespace cdnasim::gui {
namespace {

bool in_word(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

/// Takes a word, a comment, a literal or a single character off `text`.
std::string_view take_token(std::string_view& text) {
  std::size_t end = 1;
  if (text.starts_with("//")) {
    end = text.find('\n');
  } else if (text.starts_with("/*")) {
    end = std::min(text.find("*/", 2), text.size()) + 2;
  } else if (text[0] == '"' || text[0] == '\'') {
    while (end < text.size() && text[end] != text[0] && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
    ++end;
  } else if (in_word(text[0])) {
    end = std::ranges::find_if_not(text, in_word) - text.begin();
  }
  const std::string_view token = text.substr(0, end);
  text.remove_prefix(token.size());
  return token;
}

/// Without spaces and comments.
std::vector<std::string_view> tokens_of(std::string_view source) {
  std::vector<std::string_view> tokens;
  while (!source.empty()) {
    const std::string_view token = take_token(source);
    if (!trim(token).empty() && !token.starts_with("//") && !token.starts_with("/*")) tokens.push_back(token);
  }
  return tokens;
}

/// `tokens` follow the opening bracket. A parameter's name is its last word outside brackets and default values.
std::vector<std::string_view> parameter_names(std::span<const std::string_view> tokens) {
  std::vector<std::string_view> names(1);
  int depth = 0;
  bool in_default = false;
  for (const std::string_view token : tokens) {
    depth += contains("(<[{", token) - contains(")>]}", token);
    if (depth < 0) break;
    if (depth > 0) continue;
    if (token == ",") names.emplace_back();
    in_default = token == "=" || (in_default && token != ",");
    if (!in_default && (in_word(token[0]) || token == "*")) names.back() = token == "*" ? "" : token;
  }
  return names;
}

}  // namespace

bool defines_main(std::string_view source) {
  const std::vector<std::string_view> tokens = tokens_of(source);
  for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
    if (tokens[at] == "main" && tokens[at + 1] == "(" && (tokens[at - 1] == "int" || tokens[at - 1] == "auto"))
      return true;
  }
  return false;
}

void name_arguments(Program& program) {
  const std::string kernel = base_kernel_name(plain_kernel_name(program.name));
  const auto count =
      std::ranges::count_if(program.arguments, [](const auto& one) { return !one.kind.starts_with("hidden"); });
  for (const SourceFile& file : program.source_files) {
    if (!contains(file.text, kernel)) continue;
    const std::vector<std::string_view> tokens = tokens_of(file.text);
    bool is_kernel = false;
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
      is_kernel = tokens[at] == "__global__" || (is_kernel && !contains("{;", tokens[at]));
      if (!is_kernel || tokens[at] != kernel || tokens[at + 1] != "(") continue;
      const std::vector<std::string_view> names = parameter_names(std::span(tokens).subspan(at + 2));
      for (int index = 0; index < count && std::ssize(names) == count; ++index) {
        if (!names[index].empty()) program.arguments[index].name = names[index];
      }
    }
  }
}

}  // namespace cdnasim::gui
