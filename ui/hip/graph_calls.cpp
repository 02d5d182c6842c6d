// Building, changing and launching graphs.
#include <algorithm>

#include "ui/hip/runtime.h"

namespace cdnasim::hip {
namespace {

using std::size_t;
using Make = std::function<Operation(Runtime&)>;

/// Makers of each kind of operation from what a call was given.
template <class Parameters>
Make make_from(const Parameters* parameters) {
  return [parameters](Runtime& runtime) {
    require(parameters != nullptr);
    if constexpr (std::is_same_v<Parameters, KernelParameters>) return kernel_operation(runtime, *parameters);
    if constexpr (std::is_same_v<Parameters, CopyParameters>) return copy_operation(runtime, *parameters);
    if constexpr (std::is_same_v<Parameters, FillParameters>) return fill_operation(runtime, *parameters);
    if constexpr (std::is_same_v<Parameters, HostParameters>) return host_operation(*parameters);
  };
}

Make make_copy(void* to, const void* from, size_t bytes, CopyKind kind) {
  return [=](Runtime& runtime) { return copy_operation(runtime, linear_copy(to, from, bytes, kind)); };
}

Make make_event(NodeType type, const Event* event) {
  return [=](Runtime& runtime) { return Operation{.type = type, .event = runtime.streams.events[event]}; };
}

Graph& owner_of(Runtime& runtime, const Node* node) {
  for (const auto& [handle, graph] : runtime.graphs.all()) {
    if (graph->has(node)) return *graph;
  }
  throw Failure{Error::InvalidValue};
}

void add_to(Graph& graph, Node** out, Node** after, size_t count, Node node) {
  require(out != nullptr && (after != nullptr || count == 0));
  node.dependencies.assign(after, after + count);
  require(std::ranges::all_of(node.dependencies, [&](const Node* dependency) { return graph.has(dependency); }));
  *out = graph.add(std::move(node));
}

Error add_node(Node** out, const Graph* graph, Node** after, size_t count, const Make& make) {
  return call("adding a graph node", [&](Runtime& runtime) {
    const Operation operation = make(runtime);
    add_to(*runtime.graphs[graph], out, after, count, {operation.type, {operation}});
  });
}

/// In an executable graph, if one is given.
Error change_node(const Graph* executable, Node* node, const Make& make) {
  return call("changing a graph node", [&](Runtime& runtime) {
    if (executable == nullptr) owner_of(runtime, node);
    Node& changed = executable != nullptr ? runtime.executable_graphs[executable]->copy_of(node) : *node;
    const Operation operation = make(runtime);
    require(operation.type == changed.type);
    changed.operations = {operation};
  });
}

template <class Parameters>
Error give_parameters(const Node* node, NodeType type, Parameters* out) {
  return call("reading a graph node", [&](Runtime& runtime) {
    owner_of(runtime, node);
    require(node->type == type && node->operations.front().parameters != nullptr);
    give(out, *static_cast<const Parameters*>(node->operations.front().parameters.get()));
  });
}

/// With null `out`, only counts them.
void give_nodes(const Nodes& nodes, Node** out, size_t* count) {
  require(count != nullptr);
  for (size_t at = 0; out != nullptr && at < *count; ++at) out[at] = at < nodes.size() ? nodes[at] : nullptr;
  *count = out != nullptr ? std::min(*count, nodes.size()) : nodes.size();
}

Error change_edges(const char* name, const Graph* handle, Node** from, Node** to, size_t count, bool adds) {
  return call(name, [&](Runtime& runtime) {
    const Graph& graph = *runtime.graphs[handle];
    require(count == 0 || (from != nullptr && to != nullptr));
    for (size_t at = 0; at < count; ++at) {
      require(graph.has(from[at]) && graph.has(to[at]) && from[at] != to[at]);
      require((std::ranges::count(to[at]->dependencies, from[at]) == 0) == adds);
      adds ? to[at]->dependencies.push_back(from[at]) : void(std::erase(to[at]->dependencies, from[at]));
    }
  });
}

/// hipGraphExecUpdateResult
int update_result(const Nodes& present, const Nodes& wanted) {
  constexpr int kTopologyChanged = 2, kTypeChanged = 3;
  const auto edges = [](const Node* node) { return node->dependencies.size(); };
  if (!std::ranges::equal(present, wanted, {}, edges, edges)) return kTopologyChanged;
  return std::ranges::equal(present, wanted, {}, &Node::type, &Node::type) ? 0 : kTypeChanged;
}

}  // namespace

extern "C" {

Error hipGraphCreate(Graph** out, unsigned flags) {
  return call(__func__, [&](Runtime& runtime) {
    require(out != nullptr && flags == 0);
    give(out, runtime.graphs.add(std::make_shared<Graph>()));
  });
}

Error hipGraphClone(Graph** out, Graph* graph) {
  return call(__func__, [&](Runtime& runtime) { give(out, runtime.graphs.add(runtime.graphs[graph]->clone())); });
}

Error hipGraphDestroy(Graph* graph) {
  return call(__func__, [&](Runtime& runtime) { runtime.graphs.remove(graph); });
}

Error hipGraphInstantiate(Graph** out, Graph* graph) {
  return call(__func__, [&](Runtime& runtime) {
    Graph::ordered(runtime.graphs[graph]->nodes());
    give(out, runtime.executable_graphs.add(runtime.graphs[graph]->clone()));
  });
}

Error hipGraphExecDestroy(Graph* executable) {
  return call(__func__, [&](Runtime& runtime) { runtime.executable_graphs.remove(executable); });
}

Error hipGraphUpload(Graph* executable) {
  return call(__func__, [&](Runtime& runtime) { runtime.executable_graphs[executable]; });
}

Error hipGraphLaunch(Graph* executable, Stream* stream) {
  return call(__func__, [&](Runtime& runtime) {
    for (Operation& operation : runtime.executable_graphs[executable]->operations())
      runtime.streams.submit(stream, std::move(operation));
  });
}

Error hipGraphExecUpdate(Graph* executable, Graph* graph, Node** failed, int* result) {
  return call(__func__, [&](Runtime& runtime) {
    const Nodes present = runtime.executable_graphs[executable]->nodes(), wanted = runtime.graphs[graph]->nodes();
    give_if_wanted(failed, nullptr);
    give(result, update_result(present, wanted));
    require(*result == 0, Error::GraphExecUpdateFailure);
    for (size_t at = 0; at < present.size(); ++at) present[at]->operations = wanted[at]->operations;
  });
}

Error hipGraphAddEmptyNode(Node** out, Graph* graph, Node** after, size_t count) {
  return add_node(out, graph, after, count, [](Runtime&) { return Operation{}; });
}

Error hipGraphAddChildGraphNode(Node** out, Graph* graph, Node** after, size_t count, Graph* child) {
  return call(__func__, [&](Runtime& runtime) {
    add_to(*runtime.graphs[graph], out, after, count, {NodeType::Graph, runtime.graphs[child]->operations()});
  });
}

Error hipGraphAddEventRecordNode(Node** out, Graph* graph, Node** after, size_t count, Event* event) {
  return add_node(out, graph, after, count, make_event(NodeType::RecordEvent, event));
}

Error hipGraphAddEventWaitNode(Node** out, Graph* graph, Node** after, size_t count, Event* event) {
  return add_node(out, graph, after, count, make_event(NodeType::WaitEvent, event));
}

Error hipGraphAddMemcpyNode1D(Node** out, Graph* graph, Node** after, size_t count, void* to, const void* from,
                              size_t bytes, CopyKind kind) {
  return add_node(out, graph, after, count, make_copy(to, from, bytes, kind));
}

Error hipGraphAddMemcpyNodeToSymbol(Node** out, Graph* graph, Node** after, size_t count, const void* shadow,
                                    const void* from, size_t bytes, size_t offset, CopyKind kind) {
  return add_node(out, graph, after, count, [&](Runtime& runtime) {
    return make_copy(part_of_variable(runtime, shadow, offset, bytes), from, bytes, kind)(runtime);
  });
}

Error hipGraphAddMemcpyNodeFromSymbol(Node** out, Graph* graph, Node** after, size_t count, void* to,
                                      const void* shadow, size_t bytes, size_t offset, CopyKind kind) {
  return add_node(out, graph, after, count, [&](Runtime& runtime) {
    return make_copy(to, part_of_variable(runtime, shadow, offset, bytes), bytes, kind)(runtime);
  });
}

Error hipGraphMemcpyNodeSetParams1D(Node* node, void* to, const void* from, size_t bytes, CopyKind kind) {
  return change_node(nullptr, node, make_copy(to, from, bytes, kind));
}

Error hipGraphExecMemcpyNodeSetParams1D(Graph* executable, Node* node, void* to, const void* from, size_t bytes,
                                        CopyKind kind) {
  return change_node(executable, node, make_copy(to, from, bytes, kind));
}

// Adding, reading and changing the nodes that have a struct of parameters.
#define CDNASIM_NODE_CALLS(Name, kind)                                                                                 \
  Error hipGraphAdd##Name##Node(Node** out, Graph* graph, Node** after, size_t count, const kind##Parameters* given) { \
    return add_node(out, graph, after, count, make_from(given));                                                       \
  }                                                                                                                    \
  Error hipGraph##Name##NodeGetParams(Node* node, kind##Parameters* out) {                                             \
    return give_parameters(node, NodeType::kind, out);                                                                 \
  }                                                                                                                    \
  Error hipGraph##Name##NodeSetParams(Node* node, const kind##Parameters* given) {                                     \
    return change_node(nullptr, node, make_from(given));                                                               \
  }                                                                                                                    \
  Error hipGraphExec##Name##NodeSetParams(Graph* executable, Node* node, const kind##Parameters* given) {              \
    return change_node(executable, node, make_from(given));                                                            \
  }

CDNASIM_NODE_CALLS(Kernel, Kernel)
CDNASIM_NODE_CALLS(Memcpy, Copy)
CDNASIM_NODE_CALLS(Memset, Fill)
CDNASIM_NODE_CALLS(Host, Host)

Error hipGraphAddDependencies(Graph* graph, Node** from, Node** to, size_t count) {
  return change_edges(__func__, graph, from, to, count, true);
}

Error hipGraphRemoveDependencies(Graph* graph, Node** from, Node** to, size_t count) {
  return change_edges(__func__, graph, from, to, count, false);
}

Error hipGraphDestroyNode(Node* node) {
  return call(__func__, [&](Runtime& runtime) { owner_of(runtime, node).remove(node); });
}

Error hipGraphNodeSetEnabled(Graph* executable, Node* node, unsigned enabled) {
  return call(__func__,
              [&](Runtime& runtime) { runtime.executable_graphs[executable]->copy_of(node).enabled = enabled != 0; });
}

Error hipGraphNodeFindInClone(Node** out, Node* node, Graph* clone) {
  return call(__func__, [&](Runtime& runtime) { give(out, &runtime.graphs[clone]->copy_of(node)); });
}

Error hipGraphNodeGetType(Node* node, int* out) {
  return call(__func__, [&](Runtime& runtime) {
    owner_of(runtime, node);
    give(out, node->type);
  });
}

Error hipGraphGetNodes(Graph* graph, Node** out, size_t* count) {
  return call(__func__, [&](Runtime& runtime) { give_nodes(runtime.graphs[graph]->nodes(), out, count); });
}

Error hipGraphGetRootNodes(Graph* graph, Node** out, size_t* count) {
  return call(__func__, [&](Runtime& runtime) {
    Nodes roots = runtime.graphs[graph]->nodes();
    std::erase_if(roots, [](const Node* node) { return !node->dependencies.empty(); });
    give_nodes(roots, out, count);
  });
}

Error hipGraphGetEdges(Graph* graph, Node** from, Node** to, size_t* count) {
  return call(__func__, [&](Runtime& runtime) {
    require(count != nullptr && (from == nullptr) == (to == nullptr));
    Nodes starts, ends;
    for (Node* node : runtime.graphs[graph]->nodes()) {
      starts.insert(starts.end(), node->dependencies.begin(), node->dependencies.end());
      ends.resize(starts.size(), node);
    }
    size_t room = *count;
    give_nodes(starts, from, &room);
    give_nodes(ends, to, count);
  });
}

Error hipGraphNodeGetDependencies(Node* node, Node** out, size_t* count) {
  return call(__func__, [&](Runtime& runtime) {
    owner_of(runtime, node);
    give_nodes(node->dependencies, out, count);
  });
}

Error hipGraphNodeGetDependentNodes(Node* node, Node** out, size_t* count) {
  return call(__func__, [&](Runtime& runtime) { give_nodes(owner_of(runtime, node).dependents_of(node), out, count); });
}

}  // extern "C"

CDNASIM_HIP_ALIAS(hipGraphInstantiateWithFlags, hipGraphInstantiate);

}  // namespace cdnasim::hip
