#include "sim/analysis/short_names.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

namespace cdnasim {
namespace {

constexpr std::string_view kCut = "...";

bool is_in_word(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter < 0; }

/// A pointer and a sign tell one template's argument from another.
bool tells_apart(char letter) { return is_in_word(letter) || letter == '*' || letter == '&' || letter == '-'; }

std::string without_namespaces(std::string_view name) {
  std::string text;
  for (const char letter : name) {
    text += letter;
    if (!text.ends_with("::")) continue;
    std::size_t start = text.size() - 2;
    while (start > 0 && (is_in_word(text[start - 1]) || text[start - 1] == '_')) --start;
    if (start < text.size() - 2) text.resize(start);
  }
  return text;
}

std::vector<std::string_view> words_of(std::string_view name) {
  std::vector<std::string_view> words;
  for (const auto* end = name.begin(); end != name.end();) {
    const auto* begin = std::find_if(end, name.end(), tells_apart);
    end = std::find_if_not(begin, name.end(), tells_apart);
    if (begin != end) words.emplace_back(begin, end);
  }
  return words;
}

/// Never inside a character of UTF-8.
std::string start_of(const std::string& text, std::size_t size) {
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
  return text.substr(0, size);
}

/// For each of `names`, its word at each place where it parts from some that were like it until then.
std::map<std::string, std::string> telling_words(const std::set<std::string>& names) {
  struct Name {
    const std::string* whole;
    std::vector<std::string_view> words;
  };
  std::map<std::string, std::string> telling;
  std::vector<std::vector<Name>> groups(1);
  for (const std::string& name : names) groups[0].push_back({&name, words_of(name)});
  for (std::size_t place = 0; !groups.empty(); ++place) {
    for (std::vector<Name>& group : std::exchange(groups, {})) {
      std::map<std::string_view, std::vector<Name>> parts;
      for (Name& name : group) parts[place < name.words.size() ? name.words[place] : ""].push_back(std::move(name));
      for (auto& [word, part] : parts) {
        for (const Name& name : part) {
          std::string& text = telling[*name.whole];
          if (parts.size() > 1 && !word.empty()) text += fmt::format("{}{}", text.empty() ? "" : " ", word);
        }
        if (part.size() > 1 && !word.empty()) groups.push_back(std::move(part));
      }
    }
  }
  return telling;
}

}  // namespace

std::vector<std::string> short_names(const std::vector<std::string>& names, std::size_t columns) {
  const auto local = [&](const std::string& name) { return name.size() <= columns ? name : without_namespaces(name); };
  const auto cut = [&](const std::string& name) {
    return name.size() <= columns ? name : start_of(name, columns - kCut.size()) + std::string(kCut);
  };
  std::map<std::string, std::set<std::string>> alike;
  for (const std::string& name : names) alike[cut(local(name))].insert(name);

  std::map<std::string, std::string> shortened;
  std::map<std::string, int> uses;
  for (const auto& [start, group] : alike) {
    for (const auto& [name, words] : telling_words(group)) {
      std::string text = start;
      if (name.size() > columns && !words.empty()) {
        const std::string end = start_of(words, columns * 2 / 3 - kCut.size());
        text = fmt::format("{}{}{}", start_of(local(name), columns - end.size() - kCut.size()), kCut, end);
      }
      if (const int count = ++uses[text]; count > 1) {
        const std::string number = fmt::format(" #{}", count);
        text = start_of(text, columns - number.size()).append(number);
      }
      shortened[name] = text;
    }
  }
  std::vector<std::string> all(names.size());
  std::ranges::transform(names, all.begin(), [&](const std::string& name) { return shortened.at(name); });
  return all;
}

}  // namespace cdnasim
