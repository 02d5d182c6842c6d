// Parses Python expressions, one line at a time, so that lines that are never reached may hold any Python.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/tools/schedule/python/lexer.h"

namespace cdnasim::python {

struct Node {
  enum class Kind : std::uint8_t {
    Absent,
    Number,
    String,
    Name,
    List,           ///< Also a tuple.
    Dict,           ///< Keys and values in turn.
    Comprehension,  ///< The element, then For and If clauses.
    For,            ///< The target and what it runs over.
    If,
    Unary,
    Binary,
    Comparison,   ///< Its left part may be another one of a chain.
    Conditional,  ///< Value, condition, other value.
    Call,         ///< What is called, then the arguments.
    Keyword,
    Starred,
    Attribute,
    Subscript,
    Slice,  ///< The list, start, stop and step.
  };

  Kind kind = Kind::Absent;
  int line = 0;
  std::string text;  ///< A name, an operator or a literal.
  std::vector<Node> parts;
};

/// Each function throws Error.
class Parser {
 public:
  explicit Parser(const LogicalLine& line, std::size_t position = 0) : tokens_(line.tokens), position_(position) {}

  Node expression();

  /// Expressions with commas between them, as a List if there is a comma.
  Node expressions();

  /// What `for` assigns to, and then `in` and what it runs over.
  Node for_clause();

  const Token& peek() const { return tokens_[position_]; }
  bool at_end() const { return peek().kind == Token::Kind::End; }
  std::size_t position() const { return position_; }
  Token take();
  bool accept(std::string_view word);
  void expect(std::string_view word);
  void expect_end() const;

 private:
  class Nesting;

  Node binary(int level);
  Node unary();
  Node trailers(Node node);
  Node atom();
  Node element();
  Node sequence(std::string_view closing);
  Node comprehension(Node first);
  Node dict();
  Node call(Node callee);
  Node subscript(Node list);
  [[noreturn]] void unexpected(std::string_view wanted) const;

  const std::vector<Token>& tokens_;
  std::size_t position_;
  int depth_ = 0;
};

}  // namespace cdnasim::python
