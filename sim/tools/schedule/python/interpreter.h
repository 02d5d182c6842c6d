// Works out the values that a piece of Python assigns. It has no access to anything outside its text.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "sim/tools/schedule/python/builtins.h"
#include "sim/tools/schedule/python/parser.h"

namespace cdnasim::python {

using Block = std::span<const LogicalLine>;
using Variables = std::map<std::string, Value>;

/// The lines that are indented under the first of `lines`.
Block block_under(Block lines);

/// Each function throws Error.
class Interpreter {
 public:
  /// `host` is asked first about each call of a function, and returns nothing for those that it does not know.
  explicit Interpreter(std::function<std::optional<Value>(const Call&)> host) : host_(std::move(host)) {}

  /// Returns what a `return` gave, if one was reached. A block may start at an `elif`, as pasted branches do.
  std::optional<Value> run(Block lines);
  Value evaluate(const Node& node);

  /// Makes the functions of a file known without running anything else in it.
  void define_functions(Block lines);

  Variables variables;
  Heap heap;

 private:
  /// Counts how deep the interpreter has recursed, while it lives.
  class Nesting {
   public:
    Nesting(Interpreter& interpreter, int line);
    ~Nesting() { --depth_; }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;

   private:
    int& depth_;
  };

  std::optional<Value> run_compound(Block lines, bool& branch_taken);
  std::optional<Value> run_body(Block lines, Parser& head);
  std::optional<Value> run_simple(Parser& parser);
  void assign(const Node& target, const Value& value);
  void remove(const Node& target);

  Value name(const Node& node);
  Value operation(const Node& node);
  Values evaluate_all(std::span<const Node> nodes);
  void comprehend(const Node& node, std::size_t clause, Values& items);
  Value call(const Node& node);
  Value call_defined(Block definition, const Call& call);

  std::function<std::optional<Value>(const Call&)> host_;
  std::map<std::string, Block> functions_;
  int depth_ = 0;
};

}  // namespace cdnasim::python
