#pragma once

#include <memory>
#include <vector>

#include "ui/hip/operation.h"

namespace cdnasim::hip {

struct Node {
  NodeType type = NodeType::Empty;
  std::vector<Operation> operations;  ///< One, or all of a child graph.
  std::vector<Node*> dependencies;
  const Node* original = nullptr;  ///< In a clone or an executable graph.
  bool enabled = true;
};

using Nodes = std::vector<Node*>;

class Graph {
 public:
  Node* add(Node node);
  void remove(const Node* node);

  /// In the order of their creation.
  Nodes nodes() const;
  bool has(const Node* node) const;
  Node& copy_of(const Node* original) const;
  Nodes dependents_of(const Node* node) const;

  /// `nodes` and all that they depend on, each after its dependencies. Throws Failure if there is a cycle.
  static Nodes ordered(const Nodes& nodes);

  std::shared_ptr<Graph> clone() const;

  /// What a launch does, in order.
  std::vector<Operation> operations() const;

 private:
  std::vector<std::unique_ptr<Node>> nodes_;
};

}  // namespace cdnasim::hip
