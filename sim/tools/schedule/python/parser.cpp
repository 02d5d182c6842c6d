#include "sim/tools/schedule/python/parser.h"

#include <algorithm>

#include <fmt/core.h>

namespace cdnasim::python {
namespace {

using NodeKind = Node::Kind;

struct Operator {
  std::string_view text;
  int level;  ///< Higher binds tighter.
};

constexpr int kNotLevel = 3;
constexpr int kComparisonLevel = 4;
constexpr Operator kOperators[] = {{"or", 1}, {"and", 2}, {"==", 4},  {"!=", 4}, {"<", 4},   {"<=", 4},
                                   {">", 4},  {">=", 4},  {"in", 4},  {"is", 4}, {"not", 4}, {"|", 5},
                                   {"^", 6},  {"&", 7},   {"<<", 8},  {">>", 8}, {"+", 9},   {"-", 9},
                                   {"*", 10}, {"/", 10},  {"//", 10}, {"%", 10}, {"**", 11}};
constexpr int kPowerLevel = 11;

/// Brackets, and operators in a row, both deepen the tree.
constexpr int kMaxNesting = 200;

template <class... Parts>
Node make(NodeKind kind, int line, std::string text, Parts... parts) {
  Node node{kind, line, std::move(text)};
  (node.parts.push_back(std::move(parts)), ...);
  return node;
}

}  // namespace

class Parser::Nesting {
 public:
  explicit Nesting(Parser& parser) : parser_(parser), outer_(parser.depth_) {}
  ~Nesting() { parser_.depth_ = outer_; }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;

  void deepen() {
    if (++parser_.depth_ > kMaxNesting) {
      throw Error{parser_.peek().line, fmt::format("an expression is nested more than {} deep", kMaxNesting)};
    }
  }

 private:
  Parser& parser_;
  int outer_;
};

Token Parser::take() { return at_end() ? peek() : tokens_[position_++]; }

bool Parser::accept(std::string_view word) {
  if (!peek().is(word)) return false;
  take();
  return true;
}

void Parser::unexpected(std::string_view wanted) const {
  const std::string found = at_end() ? "the end of the line" : fmt::format("'{}'", peek().text);
  throw Error{peek().line, fmt::format("expected {}, found {}", wanted, found)};
}

void Parser::expect(std::string_view word) {
  if (!accept(word)) unexpected(fmt::format("'{}'", word));
}

void Parser::expect_end() const {
  if (!at_end()) unexpected("the end of the line");
}

Node Parser::expressions() {
  Node first = expression();
  if (!peek().is(",")) return first;
  Node list{NodeKind::List, first.line};
  list.parts.push_back(std::move(first));
  while (accept(",") && !at_end() && !peek().is("=")) list.parts.push_back(expression());
  return list;
}

Node Parser::expression() {
  Nesting nesting(*this);
  nesting.deepen();
  Node value = binary(1);
  const int line = peek().line;
  if (!accept("if")) return value;
  Node condition = binary(1);
  expect("else");
  return make(NodeKind::Conditional, line, "", std::move(value), std::move(condition), expression());
}

Node Parser::for_clause() {
  const int line = peek().line;
  Node target = trailers(atom());
  if (peek().is(",")) target = make(NodeKind::List, line, "", std::move(target));
  while (accept(",")) target.parts.push_back(atom());
  expect("in");
  return make(NodeKind::For, line, "", std::move(target), binary(1));
}

Node Parser::binary(int level) {
  Nesting nesting(*this);
  nesting.deepen();
  const int line = peek().line;
  Node left = level <= kNotLevel && accept("not") ? make(NodeKind::Unary, line, "not", binary(kNotLevel)) : unary();
  for (bool chained = false;; nesting.deepen()) {
    const auto* found = std::ranges::find_if(kOperators, [&](const Operator& one) { return peek().is(one.text); });
    if (found == std::end(kOperators) || found->level < level) return left;
    Token symbol = take();
    if (symbol.text == "not") expect("in");
    if (symbol.text == "is") symbol.text = accept("not") ? "!=" : "==";
    const bool compares = found->level == kComparisonLevel;
    Node right = binary(found->level == kPowerLevel ? kPowerLevel : found->level + 1);
    const NodeKind kind = compares && chained ? NodeKind::Comparison : NodeKind::Binary;
    left = make(kind, symbol.line, symbol.text, std::move(left), std::move(right));
    chained = compares;
  }
}

Node Parser::unary() {
  if (!peek().is("-") && !peek().is("+")) return trailers(atom());
  const Token sign = take();
  return make(NodeKind::Unary, sign.line, sign.text, binary(kPowerLevel));
}

Node Parser::trailers(Node node) {
  for (Nesting nesting(*this);; nesting.deepen()) {
    const int line = peek().line;
    if (accept("(")) {
      node = call(std::move(node));
    } else if (accept("[")) {
      node = subscript(std::move(node));
    } else if (accept(".")) {
      node = make(NodeKind::Attribute, line, take().text, std::move(node));
    } else {
      return node;
    }
  }
}

Node Parser::atom() {
  if (accept("(")) return sequence(")");
  if (accept("[")) return sequence("]");
  if (accept("{")) return dict();
  if (peek().kind == Token::Kind::Symbol || at_end()) unexpected("a value");
  if (peek().is("lambda")) throw Error{peek().line, "lambda is not supported"};
  Token token = take();
  if (token.kind == Token::Kind::Number) return {NodeKind::Number, token.line, token.text};
  if (token.kind == Token::Kind::Name) return {NodeKind::Name, token.line, token.text};
  while (peek().kind == Token::Kind::String) token.text += take().text;
  return {NodeKind::String, token.line, token.text};
}

Node Parser::element() {
  const int line = peek().line;
  return accept("*") ? make(NodeKind::Starred, line, "", expression()) : expression();
}

Node Parser::sequence(std::string_view closing) {
  Node list{NodeKind::List, tokens_[position_ - 1].line};
  while (!accept(closing)) {
    Node item = element();
    if (list.parts.empty() && (peek().is("for") || (closing == ")" && peek().is(closing)))) {
      if (peek().is("for")) item = comprehension(std::move(item));
      expect(closing);
      return item;
    }
    list.parts.push_back(std::move(item));
    if (!peek().is(closing) && !accept(",")) unexpected(fmt::format("',' or '{}'", closing));
  }
  return list;
}

Node Parser::comprehension(Node first) {
  const int line = first.line;
  Node node = make(NodeKind::Comprehension, line, "", std::move(first));
  for (Nesting nesting(*this); peek().is("for") || peek().is("if"); nesting.deepen()) {
    node.parts.push_back(take().text == "for" ? for_clause() : make(NodeKind::If, line, "", binary(1)));
  }
  return node;
}

Node Parser::dict() {
  Node node{NodeKind::Dict, peek().line};
  while (!accept("}")) {
    node.parts.push_back(expression());
    expect(":");
    node.parts.push_back(expression());
    if (!peek().is("}") && !accept(",")) unexpected("',' or '}'");
  }
  return node;
}

Node Parser::call(Node callee) {
  const int line = callee.line;
  Node node = make(NodeKind::Call, line, "", std::move(callee));
  while (!accept(")")) {
    Node argument = element();
    if (argument.kind == NodeKind::Name && accept("="))
      argument = make(NodeKind::Keyword, line, argument.text, expression());
    if (peek().is("for")) argument = comprehension(std::move(argument));
    node.parts.push_back(std::move(argument));
    if (!peek().is(")") && !accept(",")) unexpected("',' or ')'");
  }
  return node;
}

Node Parser::subscript(Node list) {
  constexpr std::size_t kSliceParts = 4;
  const int line = peek().line;
  Node node = make(NodeKind::Subscript, line, "", std::move(list));
  do {
    node.parts.push_back(peek().is(":") || peek().is("]") ? Node{} : expression());
  } while (node.parts.size() < kSliceParts && accept(":"));
  expect("]");
  if (node.parts.size() > 2) {
    node.kind = NodeKind::Slice;
    node.parts.resize(kSliceParts);
  }
  return node;
}

}  // namespace cdnasim::python
