#include "ui/hip/graph.h"

#include <algorithm>
#include <map>

namespace cdnasim::hip {

Node* Graph::add(Node node) { return nodes_.emplace_back(std::make_unique<Node>(std::move(node))).get(); }

void Graph::remove(const Node* node) {
  for (const auto& other : nodes_) std::erase(other->dependencies, node);
  std::erase_if(nodes_, [&](const auto& other) { return other.get() == node; });
}

Nodes Graph::nodes() const {
  Nodes nodes(nodes_.size());
  std::ranges::transform(nodes_, nodes.begin(), &std::unique_ptr<Node>::get);
  return nodes;
}

bool Graph::has(const Node* node) const {
  // A new node mostly depends on one of the latest.
  return std::any_of(nodes_.rbegin(), nodes_.rend(), [&](const auto& own) { return own.get() == node; });
}

Node& Graph::copy_of(const Node* original) const {
  const auto found = std::ranges::find(nodes_, original, &Node::original);
  require(original != nullptr && found != nodes_.end());
  return **found;
}

Nodes Graph::dependents_of(const Node* node) const {
  Nodes dependents = nodes();
  std::erase_if(dependents, [&](const Node* other) { return std::ranges::count(other->dependencies, node) == 0; });
  return dependents;
}

Nodes Graph::ordered(const Nodes& nodes) {
  Nodes order;
  std::map<const Node*, bool> placed;  // False while its dependencies are being placed.
  std::vector<std::pair<Node*, std::size_t>> path;
  const auto enter = [&](Node* node) {
    const auto [entry, is_new] = placed.emplace(node, false);
    if (is_new) path.emplace_back(node, 0);
    if (!is_new && !entry->second) throw Failure{Error::InvalidValue, "the graph has a cycle"};
  };
  for (Node* start : nodes) {
    for (enter(start); !path.empty();) {
      auto& [node, next] = path.back();
      if (next < node->dependencies.size()) {
        enter(node->dependencies[next++]);
        continue;
      }
      placed[order.emplace_back(node)] = true;
      path.pop_back();
    }
  }
  return order;
}

std::shared_ptr<Graph> Graph::clone() const {
  const auto copy = std::make_shared<Graph>();
  std::map<const Node*, Node*> copies;
  for (const auto& node : nodes_) (copies[node.get()] = copy->add(*node))->original = node.get();
  for (const auto& node : copy->nodes_) {
    for (Node*& dependency : node->dependencies) dependency = copies.at(dependency);
  }
  return copy;
}

std::vector<Operation> Graph::operations() const {
  std::vector<Operation> operations;
  for (const Node* node : ordered(nodes())) {
    if (node->enabled) operations.insert(operations.end(), node->operations.begin(), node->operations.end());
  }
  return operations;
}

}  // namespace cdnasim::hip
