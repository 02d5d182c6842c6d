#include "sim/support/formula.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include <fmt/format.h>

#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr std::size_t kMaxLength = 4096;
constexpr int kMaxNesting = 200;

using Value = std::int64_t;
using Bits = std::uint64_t;  // Arithmetic that may overflow is done unsigned, so that it wraps.

struct Binary {
  std::string_view symbol;
  int precedence;
  Value (*apply)(Value, Value);
};

// A symbol comes before any that it starts with.
constexpr std::array<Binary, 18> kBinaries{{
    {"||", 1, [](Value a, Value b) -> Value { return a != 0 || b != 0; }},
    {"&&", 2, [](Value a, Value b) -> Value { return a != 0 && b != 0; }},
    {"<<", 8, [](Value a, Value b) -> Value { return static_cast<Bits>(a) << b; }},
    {">>", 8, [](Value a, Value b) -> Value { return a >> b; }},
    {"==", 6, [](Value a, Value b) -> Value { return a == b; }},
    {"!=", 6, [](Value a, Value b) -> Value { return a != b; }},
    {"<=", 7, [](Value a, Value b) -> Value { return a <= b; }},
    {">=", 7, [](Value a, Value b) -> Value { return a >= b; }},
    {"<", 7, [](Value a, Value b) -> Value { return a < b; }},
    {">", 7, [](Value a, Value b) -> Value { return a > b; }},
    {"|", 3, [](Value a, Value b) -> Value { return a | b; }},
    {"^", 4, [](Value a, Value b) -> Value { return a ^ b; }},
    {"&", 5, [](Value a, Value b) -> Value { return a & b; }},
    {"+", 9, [](Value a, Value b) -> Value { return static_cast<Bits>(a) + b; }},
    {"-", 9, [](Value a, Value b) -> Value { return static_cast<Bits>(a) - b; }},
    {"*", 10, [](Value a, Value b) -> Value { return static_cast<Bits>(a) * b; }},
    {"/", 10, [](Value a, Value b) -> Value { return b == -1 ? -static_cast<Bits>(a) : a / b; }},
    {"%", 10, [](Value a, Value b) -> Value { return b == -1 ? 0 : a % b; }},
}};

// A node's operation is one of these, or an index into kBinaries.
enum Operation : int { Constant = -1, Variable = -2, Negate = -3, Complement = -4, Not = -5, Conditional = -6 };

bool in_word(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

/// A C integer literal, in any base and with any suffix.
std::optional<Value> literal_value(std::string_view word) {
  const std::string lower = lower_case(word);
  std::string_view digits = std::string_view(lower).substr(0, lower.find_last_not_of("ul") + 1);
  const int base = digits.starts_with("0x") ? 16 : digits.starts_with("0b") ? 2 : digits.starts_with('0') ? 8 : 10;
  if (base == 16 || base == 2) digits.remove_prefix(2);
  Bits value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc{} || end != digits.data() + digits.size()) return std::nullopt;
  return value;
}

}  // namespace

class Formula::Parser {
 public:
  Parser(Formula& formula, const std::vector<std::string>& variables)
      : text_(formula.text_), nodes_(formula.nodes_), variables_(variables) {}

  void parse() {
    conditional();
    if (!rest().empty()) fail(rest().front() == ')' ? "this ')' closes nothing" : "expected an operator");
  }

 private:
  int conditional() {
    const int condition = binary(1);
    if (!take("?")) return condition;
    const int if_true = nested(&Parser::conditional);
    if (!take(":")) fail("expected ':'");
    return add({Conditional, 0, {condition, if_true, nested(&Parser::conditional)}});
  }

  int binary(int precedence) {
    int left = unary();
    while (true) {
      const auto found = std::ranges::find_if(kBinaries, [&](const Binary& b) { return rest().starts_with(b.symbol); });
      if (found == kBinaries.end() || found->precedence < precedence) return left;
      take(found->symbol);
      left = add({static_cast<int>(found - kBinaries.begin()), 0, {left, binary(found->precedence + 1)}});
    }
  }

  int unary() {
    if (take("-")) return add({Negate, 0, {nested(&Parser::unary)}});
    if (take("~")) return add({Complement, 0, {nested(&Parser::unary)}});
    if (take("!")) return add({Not, 0, {nested(&Parser::unary)}});
    if (take("+")) return nested(&Parser::unary);
    if (!take("(")) return word();
    const int inner = nested(&Parser::conditional);
    if (!take(")")) fail("expected ')'");
    return inner;
  }

  int word() {
    const std::string_view ahead = rest();
    const std::string_view name(ahead.begin(), std::ranges::find_if_not(ahead, in_word));
    if (name.empty()) fail("expected a number, a name or '('");
    const bool is_number = std::isdigit(static_cast<unsigned char>(name.front())) != 0;
    const int node = add({is_number ? Constant : Variable, is_number ? number(name) : variable(name), {}});
    position_ += name.size();
    return node;
  }

  Value number(std::string_view name) const {
    const auto value = literal_value(name);
    if (!value) fail(fmt::format("'{}' is not a 64-bit integer", name));
    return *value;
  }

  Value variable(std::string_view name) const {
    const auto found = std::ranges::find(variables_, name);
    if (found != variables_.end()) return found - variables_.begin();
    if (variables_.empty()) fail(fmt::format("unknown name '{}'", name));
    fail(fmt::format("unknown name '{}'; the formula may use {}", name, fmt::join(variables_, ", ")));
  }

  int nested(int (Parser::*rule)()) {
    if (++nesting_ > kMaxNesting) fail(fmt::format("nested more than {} deep", kMaxNesting));
    const int node = (this->*rule)();
    --nesting_;
    return node;
  }

  std::string_view rest() {
    position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size());
    return text_.substr(position_);
  }

  bool take(std::string_view symbol) {
    if (!rest().starts_with(symbol)) return false;
    position_ += symbol.size();
    return true;
  }

  int add(const Node& node) {
    nodes_.push_back(node);
    return static_cast<int>(nodes_.size()) - 1;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(fmt::format("formula '{}', column {}: {}", text_, position_ + 1, cause));
  }

  std::string_view text_;
  std::vector<Node>& nodes_;
  const std::vector<std::string>& variables_;
  std::size_t position_ = 0;
  int nesting_ = 0;
};

Formula::Formula(std::string_view text, const std::vector<std::string>& variables) : text_(text) {
  if (text.size() > kMaxLength) throw InputError(fmt::format("a formula may have at most {} characters", kMaxLength));
  Parser(*this, variables).parse();
}

// Operands are added before their operation, so the last node is the root.
Value Formula::operator()(std::span<const Value> values) const {
  return evaluate(static_cast<int>(nodes_.size()) - 1, values);
}

Value Formula::evaluate(int node, std::span<const Value> values) const {
  const Node& here = nodes_[node];
  const auto operand = [&](int index) { return evaluate(here.operands[index], values); };
  switch (here.operation) {
    case Constant: return here.value;
    case Variable: return values[here.value];
    case Negate: return -static_cast<Bits>(operand(0));
    case Complement: return ~operand(0);
    case Not: return operand(0) == 0;
    case Conditional: return operand(operand(0) != 0 ? 1 : 2);
    default: break;
  }
  const auto& [symbol, precedence, apply] = kBinaries[here.operation];
  const Value left = operand(0);
  if (symbol == (left != 0 ? "||" : "&&")) return left != 0;
  const Value right = operand(1);
  if (right == 0 && (symbol == "/" || symbol == "%")) {
    throw InputError(fmt::format("formula '{}' divides by zero", text_));
  }
  if ((right < 0 || right > 63) && (symbol == "<<" || symbol == ">>")) {
    throw InputError(fmt::format("formula '{}' shifts by {}, outside 0 to 63", text_, right));
  }
  return apply(left, right);
}

}  // namespace cdnasim
