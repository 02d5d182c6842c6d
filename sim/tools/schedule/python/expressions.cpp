#include <fmt/core.h>

#include "sim/support/text.h"
#include "sim/tools/schedule/python/interpreter.h"

namespace cdnasim::python {
namespace {

using NodeKind = Node::Kind;

constexpr int kMaxDepth = 400;
constexpr std::size_t kLongestString = 256;

}  // namespace

Interpreter::Nesting::Nesting(Interpreter& interpreter, int line) : depth_(interpreter.depth_) {
  if (depth_ >= kMaxDepth) throw Error{line, fmt::format("calls and blocks are nested more than {} deep", kMaxDepth)};
  ++depth_;
}

Value Interpreter::evaluate(const Node& node) {
  const Nesting nesting(*this, node.line);
  heap.budget.spend(1, node.line);
  switch (node.kind) {
    case NodeKind::Absent: return {};
    case NodeKind::Number: {
      const auto number = node.text.size() <= 10 ? parse_integer(node.text) : std::nullopt;
      if (!number) throw Error{node.line, fmt::format("'{}' is not a small whole number", node.text)};
      return apply(heap, "+", Value::integer(*number), Value::integer(0), node.line);
    }
    case NodeKind::String: return Value::string(node.text.substr(0, kLongestString), node.line);
    case NodeKind::Name: return name(node);
    case NodeKind::List: return heap.list(evaluate_all(node.parts), node.line);
    case NodeKind::Dict: {
      Value dict = heap.make(Value::Kind::Dict, {}, node.line);
      for (std::size_t i = 0; i < node.parts.size(); i += 2)
        dict.set(evaluate(node.parts[i]), evaluate(node.parts[i + 1]));
      return dict;
    }
    case NodeKind::Comprehension: {
      heap.budget.spend(std::ssize(variables), node.line);
      const Variables outer = variables;
      Values items;
      comprehend(node, 1, items);
      variables = outer;
      return heap.list(std::move(items), node.line);
    }
    case NodeKind::Conditional: return evaluate(node.parts[evaluate(node.parts[1]).truth() ? 0 : 2]);
    case NodeKind::Call: return call(node);
    case NodeKind::Attribute: {
      if (const Value* field = evaluate(node.parts[0]).find(node.text)) return *field;
      throw Error{node.line, fmt::format("the attribute '{}' is not supported", node.text)};
    }
    case NodeKind::Subscript: {
      const Values parts = evaluate_all(node.parts);
      return item_of(parts[0], parts[1], node.line);
    }
    case NodeKind::Slice: {
      const Values parts = evaluate_all(node.parts);
      return slice_of(heap, parts[0], parts[1], parts[2], parts[3], node.line);
    }
    case NodeKind::Unary:
    case NodeKind::Binary:
    case NodeKind::Comparison: return operation(node);
    default: throw Error{node.line, "'*' stands outside a list or a call"};
  }
}

Value Interpreter::name(const Node& node) {
  if (node.text == "None") return {.line = node.line};
  if (node.text == "True" || node.text == "False") return Value::integer(node.text == "True" ? 1 : 0, node.line);
  if (const auto variable = variables.find(node.text); variable != variables.end()) return variable->second;
  std::vector<std::string> known;
  for (const auto& [word, value] : variables) known.push_back(word);
  throw Error{node.line, fmt::format("'{}' is not defined{}", node.text, suggestion(node.text, known))};
}

Value Interpreter::operation(const Node& node) {
  Value left = evaluate(node.parts[0]);
  if (node.kind == NodeKind::Unary) {
    if (node.text == "not") return Value::integer(left.truth() ? 0 : 1, node.line);
    return apply(heap, node.text, Value::integer(0), left, node.line);
  }
  if (node.text == "and" || node.text == "or")
    return left.truth() == (node.text == "or") ? left : evaluate(node.parts[1]);
  if (node.kind == NodeKind::Comparison) {
    if (!left.truth()) return left;
    left = evaluate(node.parts[0].parts[1]);
  }
  return apply(heap, node.text, left, evaluate(node.parts[1]), node.line);
}

Values Interpreter::evaluate_all(std::span<const Node> nodes) {
  Values values;
  for (const Node& node : nodes) {
    if (node.kind == NodeKind::Starred) {
      const Values more = elements_of(heap, evaluate(node.parts[0]), node.line);
      values.insert(values.end(), more.begin(), more.end());
    } else if (node.kind != NodeKind::Keyword) {
      values.push_back(evaluate(node));
    }
  }
  return values;
}

void Interpreter::comprehend(const Node& node, std::size_t clause, Values& items) {
  const Nesting nesting(*this, node.line);
  if (clause == node.parts.size()) {
    items.push_back(evaluate(node.parts[0]));
  } else if (const Node& part = node.parts[clause]; part.kind == NodeKind::If) {
    if (evaluate(part.parts[0]).truth()) comprehend(node, clause + 1, items);
  } else {
    for (const Value& item : elements_of(heap, evaluate(part.parts[1]), part.line)) {
      assign(part.parts[0], item);
      comprehend(node, clause + 1, items);
    }
  }
}

Value Interpreter::call(const Node& node) {
  const Node& callee = node.parts[0];
  if (callee.kind != NodeKind::Name && callee.kind != NodeKind::Attribute)
    throw Error{node.line, "this cannot be called"};
  Call made{callee.text, node.line, evaluate_all(std::span(node.parts).subspan(1))};
  for (const Node& argument : node.parts) {
    if (argument.kind == NodeKind::Keyword) made.keywords.emplace_back(argument.text, evaluate(argument.parts[0]));
  }
  if (callee.kind == NodeKind::Attribute) return call_method(heap, evaluate(callee.parts[0]), made);

  // A pasted file defines the helpers with more Python than is read here, so the built-in ones come first.
  if (auto result = host_(made)) return *result;
  if (auto result = call_builtin(heap, made)) return *result;
  if (const auto defined = functions_.find(made.name); defined != functions_.end()) {
    return call_defined(defined->second, made);
  }
  throw Error{node.line,
              fmt::format("the function '{}' is not supported{}", made.name, suggestion(made.name, builtin_names()))};
}

}  // namespace cdnasim::python
