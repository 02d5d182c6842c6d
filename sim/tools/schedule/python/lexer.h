// Cuts Python text into logical lines of tokens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cdnasim::python {

struct Token {
  enum class Kind : std::uint8_t { Name, Number, String, Symbol, End } kind = Kind::End;
  std::string text;  ///< Of a string: what is between its quotes.
  int line = 0;

  bool is(std::string_view word) const { return kind != Kind::String && text == word; }
};

/// A statement, or the head of a block. Its last token is an End.
struct LogicalLine {
  int indent = 0;
  std::vector<Token> tokens;

  int number() const { return tokens.front().line; }
  bool starts_with(std::string_view word) const { return tokens.front().is(word); }
};

/// What is wrong with the text, and on which line. The caller knows the file.
struct Error {
  int line = 0;
  std::string cause;
};

struct Comment {
  std::string text;  ///< From its '#'.
  int line = 0;
};

/// Adds the text's comments to `comments`, if that is given. Throws Error.
std::vector<LogicalLine> split_lines(std::string_view text, std::vector<Comment>* comments = nullptr);

}  // namespace cdnasim::python
