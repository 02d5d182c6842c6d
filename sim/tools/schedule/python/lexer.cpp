#include "sim/tools/schedule/python/lexer.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

namespace cdnasim::python {
namespace {

constexpr std::string_view kLongSymbols[] = {
    "//=", "//", "**", "==", "!=", "<=", ">=", "+=", "-=", "*=", "<<", ">>", "->"};
constexpr std::string_view kOpening = "([{";
constexpr std::string_view kClosing = ")]}";
constexpr int kTab = 8;

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }
bool is_quote(char letter) { return letter == '"' || letter == '\''; }

class Lexer {
 public:
  Lexer(std::string_view text, std::vector<Comment>* comments) : rest_(text), comments_(comments) {}

  std::vector<LogicalLine> run() {
    while (!rest_.empty()) next();
    if (!open_.empty()) throw Error{open_.back().line, fmt::format("'{}' is never closed", open_.back().text)};
    end_line();
    return std::move(lines_);
  }

 private:
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    line_ += static_cast<int>(std::ranges::count(taken, '\n'));
    return taken;
  }

  void add(Token::Kind kind, std::string_view text, int line) {
    current_.tokens.push_back({kind, std::string(text), line});
  }

  void end_line() {
    if (!current_.tokens.empty()) {
      add(Token::Kind::End, "", current_.tokens.back().line);
      lines_.push_back(current_);
    }
    current_.tokens.clear();
  }

  void next() {
    const char letter = rest_.front();
    if (letter == '#' || rest_.starts_with("```")) {
      const std::string_view skipped = take(rest_.find('\n'));
      if (comments_ != nullptr && letter == '#') comments_->push_back({std::string(skipped), line_});
    } else if (rest_.starts_with("\\\n") || rest_.starts_with("\\\r\n")) {
      take(rest_.find('\n') + 1);
    } else if (letter == '\n' || letter == ';') {
      if (open_.empty()) end_line();
      if (open_.empty() && letter == '\n') current_.indent = 0;
      take(1);
    } else if (letter == ' ' || letter == '\t' || letter == '\r' || rest_.starts_with("\u00A0")) {
      if (current_.tokens.empty()) current_.indent += letter == '\t' ? kTab - current_.indent % kTab : 1;
      take(rest_.starts_with("\u00A0") ? 2 : 1);
    } else if (is_quote(letter)) {
      string();
    } else if (is_word_letter(letter)) {
      word();
    } else {
      symbol();
    }
  }

  void word() {
    const bool number = std::isdigit(static_cast<unsigned char>(rest_.front())) != 0;
    const auto end = std::ranges::find_if_not(rest_, [&](char c) { return is_word_letter(c) || (number && c == '.'); });
    const std::string_view text = take(end - rest_.begin());
    const bool prefixes_string = text.size() <= 2 && text.find_first_not_of("fFrRbBuU") == std::string_view::npos &&
                                 !rest_.empty() && is_quote(rest_.front());
    if (!prefixes_string) add(number ? Token::Kind::Number : Token::Kind::Name, text, line_);
  }

  void string() {
    const int line = line_;
    const std::string triple(3, rest_.front());
    const std::string_view quote = take(rest_.starts_with(triple) ? 3 : 1);
    std::string text;
    while (!rest_.starts_with(quote)) {
      if (rest_.empty() || (rest_.front() == '\n' && quote.size() == 1)) throw Error{line, "a string is never closed"};
      if (rest_.front() == '\\') take(1);
      text += take(1);
    }
    take(quote.size());
    add(Token::Kind::String, text, line);
  }

  void symbol() {
    const auto letter = static_cast<unsigned char>(rest_.front());
    if (std::ispunct(letter) == 0)
      throw Error{line_, fmt::format("unexpected byte 0x{:02x}: is this Python text?", letter)};
    const auto* longer = std::ranges::find_if(kLongSymbols, [&](auto symbol) { return rest_.starts_with(symbol); });
    add(Token::Kind::Symbol, take(longer == std::end(kLongSymbols) ? 1 : longer->size()), line_);

    if (kOpening.find(static_cast<char>(letter)) != std::string_view::npos) open_.push_back(current_.tokens.back());
    const std::size_t closes = kClosing.find(static_cast<char>(letter));
    if (closes == std::string_view::npos) return;
    if (open_.empty()) throw Error{line_, fmt::format("'{}' closes nothing", kClosing[closes])};
    if (open_.back().text[0] != kOpening[closes]) {
      throw Error{line_, fmt::format("'{}' does not close the '{}' of line {}", kClosing[closes], open_.back().text,
                                     open_.back().line)};
    }
    open_.pop_back();
  }

  std::string_view rest_;
  std::vector<Comment>* comments_;
  int line_ = 1;
  LogicalLine current_;
  std::vector<Token> open_;
  std::vector<LogicalLine> lines_;
};

}  // namespace

std::vector<LogicalLine> split_lines(std::string_view text, std::vector<Comment>* comments) {
  return Lexer(text, comments).run();
}

}  // namespace cdnasim::python
