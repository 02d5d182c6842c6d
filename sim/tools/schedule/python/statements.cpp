#include <algorithm>

#include <fmt/core.h>

#include "sim/tools/schedule/python/interpreter.h"

namespace cdnasim::python {
namespace {

constexpr std::string_view kIgnored[] = {"import", "from", "pass", "assert", "global", "@", "class"};
constexpr std::string_view kRefused[] = {"while", "try", "with", "raise", "break", "continue", "yield"};
constexpr std::string_view kCompound[] = {"if", "elif", "else", "for", "def"};
constexpr std::string_view kUpdates[] = {"+=", "-=", "*=", "//="};

bool is_one_of(const Token& token, std::span<const std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return token.is(word); });
}

/// Passes over a type annotation, up to the first of `ends` outside its brackets.
void skip_annotation(Parser& parser, std::initializer_list<std::string_view> ends) {
  for (int open = 0; !parser.at_end() && (open > 0 || !is_one_of(parser.peek(), ends));) {
    const Token token = parser.take();
    open += token.is("[") ? 1 : token.is("]") ? -1 : 0;
  }
}

}  // namespace

Block block_under(Block lines) {
  const auto end = std::find_if(lines.begin() + 1, lines.end(),
                                [&](const LogicalLine& line) { return line.indent <= lines.front().indent; });
  return {lines.begin() + 1, end};
}

void Interpreter::define_functions(Block lines) {
  for (; !lines.empty(); lines = lines.subspan(1 + block_under(lines).size())) {
    if (lines.front().starts_with("def"))
      functions_[lines.front().tokens[1].text] = lines.first(1 + block_under(lines).size());
  }
}

std::optional<Value> Interpreter::run(Block lines) {
  bool branch_taken = false;
  while (!lines.empty()) {
    const LogicalLine& line = lines.front();
    const bool has_block = is_one_of(line.tokens.front(), kCompound) || line.starts_with("class");
    const std::size_t length = has_block ? 1 + block_under(lines).size() : 1;
    heap.budget.spend(std::ssize(line.tokens) + static_cast<std::int64_t>(length), line.number());
    Parser parser(line);
    const bool compound = has_block && !line.starts_with("class");
    if (auto returned = compound ? run_compound(lines.first(length), branch_taken) : run_simple(parser))
      return returned;
    lines = lines.subspan(length);
  }
  return std::nullopt;
}

std::optional<Value> Interpreter::run_compound(Block lines, bool& branch_taken) {
  Parser head(lines.front());
  const std::string keyword = head.take().text;
  if (keyword == "def") {
    define_functions(lines);
    return std::nullopt;
  }
  if (keyword == "for") {
    const Node clause = head.for_clause();
    for (const Value& item : elements_of(heap, evaluate(clause.parts[1]), clause.line)) {
      assign(clause.parts[0], item);
      Parser rest(lines.front(), head.position());
      if (auto returned = run_body(lines, rest)) return returned;
    }
    return std::nullopt;
  }
  if (keyword == "if") branch_taken = false;
  if (branch_taken || (keyword != "else" && !evaluate(head.expression()).truth())) return std::nullopt;
  branch_taken = true;
  return run_body(lines, head);
}

std::optional<Value> Interpreter::run_body(Block lines, Parser& head) {
  const Nesting nesting(*this, lines.front().number());
  heap.budget.spend(std::ssize(lines.front().tokens), lines.front().number());
  head.expect(":");
  return head.at_end() ? run(lines.subspan(1)) : run_simple(head);
}

std::optional<Value> Interpreter::run_simple(Parser& parser) {
  const Token first = parser.peek();
  if (is_one_of(first, kIgnored)) return std::nullopt;
  if (is_one_of(first, kRefused)) throw Error{first.line, fmt::format("'{}' is not supported", first.text)};
  if (parser.accept("return")) return parser.at_end() ? Value{} : evaluate(parser.expressions());
  if (parser.accept("del")) {
    remove(parser.expressions());
    return std::nullopt;
  }

  std::vector<Node> parts;
  parts.push_back(parser.expressions());
  if (parts[0].kind == Node::Kind::Name && parser.accept(":")) {
    skip_annotation(parser, {"="});
    if (parser.at_end()) return std::nullopt;
  }
  if (is_one_of(parser.peek(), kUpdates)) {
    const std::string symbol = parser.take().text;
    const Value old = evaluate(parts[0]);
    const Value updated =
        apply(heap, symbol.substr(0, symbol.size() - 1), old, evaluate(parser.expressions()), first.line);
    parser.expect_end();
    if (old.kind == Value::Kind::List) {
      *old.items = *updated.items;
    } else {
      assign(parts[0], updated);
    }
    return std::nullopt;
  }
  while (parser.accept("=")) parts.push_back(parser.expressions());
  parser.expect_end();
  const Value value = evaluate(parts.back());
  parts.pop_back();
  for (const Node& target : parts) assign(target, value);
  return std::nullopt;
}

void Interpreter::assign(const Node& target, const Value& value) {
  if (target.kind == Node::Kind::Name) {
    variables[target.text] = value;
  } else if (target.kind == Node::Kind::List) {
    const Values items = elements_of(heap, value, target.line);
    if (items.size() != target.parts.size()) {
      throw Error{target.line, fmt::format("{} values are assigned to {} names", items.size(), target.parts.size())};
    }
    for (std::size_t i = 0; i < items.size(); ++i) assign(target.parts[i], items[i]);
  } else if (target.kind == Node::Kind::Subscript || target.kind == Node::Kind::Attribute) {
    const Value container = evaluate(target.parts[0]);
    const Value key = target.parts.size() > 1 ? evaluate(target.parts[1]) : Value::string(target.text, target.line);
    if (container.kind == Value::Kind::Dict || container.kind == Value::Kind::Object) {
      container.set(key, value);
    } else {
      item_of(container, key, target.line) = value;
    }
  } else {
    throw Error{target.line, "this cannot be assigned to"};
  }
}

void Interpreter::remove(const Node& target) {
  if (target.kind == Node::Kind::List) {
    for (const Node& part : target.parts) remove(part);
  } else if (target.kind == Node::Kind::Name) {
    variables.erase(target.text);
  } else if (target.kind == Node::Kind::Subscript) {
    const Value container = evaluate(target.parts[0]);
    const Value& item = item_of(container, evaluate(target.parts[1]), target.line);
    const auto at = container.items->begin() + (&item - container.items->data());
    container.items->erase(container.kind == Value::Kind::List ? at : at - 1, at + 1);
  } else {
    throw Error{target.line, "this cannot be deleted"};
  }
}

Value Interpreter::call_defined(Block definition, const Call& call) {
  Parser head(definition.front(), 2);
  head.expect("(");
  std::vector<Parameter> parameters;
  while (!head.accept(")")) {
    parameters.push_back({head.take().text});
    if (head.accept(":")) skip_annotation(head, {"=", ",", ")"});
    if (head.accept("=")) parameters.back().fallback = evaluate(head.expression());
    if (!head.peek().is(")")) head.expect(",");
  }
  if (head.accept("->")) skip_annotation(head, {":"});

  heap.budget.spend(std::ssize(variables), call.line);
  const Variables outer = variables;
  for (std::size_t i = 0; const Value& argument : bind_arguments(call, parameters))
    variables[parameters[i++].name] = argument;
  Value result = run_body(definition, head).value_or(Value{});
  variables = outer;
  return result;
}

}  // namespace cdnasim::python
