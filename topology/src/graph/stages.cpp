#include "graph/stages.hpp"

#include <set>

namespace teacup {
namespace {

using Adjacency = std::vector<std::vector<std::size_t>>;

/// Appends the unvisited nodes that `start` reaches, each after all that it leads to. It keeps its own stack, since
/// a chain may be too long to recurse over.
void appendPostOrder(const Adjacency& edges, std::size_t start, std::vector<bool>& visited,
                     std::vector<std::size_t>& order) {
  if (visited[start]) return;
  visited[start] = true;
  std::vector<std::pair<std::size_t, std::size_t>> path{{start, 0}};
  while (!path.empty()) {
    auto& [node, nextEdge] = path.back();
    if (nextEdge == edges[node].size()) {
      order.push_back(node);
      path.pop_back();
      continue;
    }
    const std::size_t next = edges[node][nextEdge];
    ++nextEdge;
    if (!visited[next]) {
      visited[next] = true;
      path.emplace_back(next, 0);
    }
  }
}

/// Orders the members of a cycle breadth first, from those that have a source outside it.
std::vector<std::size_t> inOrderOfEntry(const std::vector<std::size_t>& members, const Adjacency& sources,
                                        const Adjacency& targets) {
  std::set<std::size_t> left(members.begin(), members.end());
  std::vector<std::size_t> order;
  for (const std::size_t member : left) {
    if (!std::ranges::all_of(sources[member], [&](std::size_t source) { return left.contains(source); })) {
      order.push_back(member);
    }
  }
  if (order.empty()) return members;
  for (const std::size_t entry : order) left.erase(entry);
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const std::size_t target : targets[order[next]]) {
      if (left.erase(target) != 0) order.push_back(target);
    }
  }
  return order;
}

}  // namespace

// This is Kosaraju's algorithm, which meets the strongly connected components upstream first.
std::map<std::string, Stage> findStages(const StormTopology& topology) {
  const std::vector<std::string> ids = topology.componentIds();
  Adjacency targets(ids.size());
  Adjacency sources(ids.size());
  for (std::size_t to = 0; to < ids.size(); ++to) {
    for (const auto& input : topology.find(ids[to])->common.inputs) {
      const auto found = std::lower_bound(ids.begin(), ids.end(), input.first.componentId);
      if (found == ids.end() || *found != input.first.componentId) continue;
      sources[to].push_back(static_cast<std::size_t>(found - ids.begin()));
      targets[sources[to].back()].push_back(to);
    }
  }
  std::vector<bool> visited(ids.size());
  std::vector<std::size_t> finished;
  for (std::size_t node = 0; node < ids.size(); ++node) appendPostOrder(targets, node, visited, finished);

  visited.assign(ids.size(), false);
  std::map<std::string, Stage> stages;
  int cycles = 0;
  for (auto start = finished.rbegin(); start != finished.rend(); ++start) {
    std::vector<std::size_t> members;
    appendPostOrder(sources, *start, visited, members);
    Stage stage;
    for (const std::size_t member : members) {
      for (const std::size_t source : sources[member]) {
        if (const auto upstream = stages.find(ids[source]); upstream != stages.end()) {
          stage.depth = std::max(stage.depth, upstream->second.depth + 1);
        } else if (stage.cycle < 0) {
          stage.cycle = cycles;
          ++cycles;
        }
      }
    }
    for (const std::size_t member : inOrderOfEntry(members, sources, targets)) {
      stages[ids[member]] = stage;
      ++stage.place;
    }
  }
  return stages;
}

}  // namespace teacup
