#include "model/graph_layout.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <gvc.h>

#include <mutex>

namespace teacup::ui {

Value layOut(std::size_t nodes, const std::vector<std::pair<std::size_t, std::size_t>>& edges, BoxSize box) {
  constexpr std::size_t kMostNodes = 1000;
  constexpr std::size_t kMostEdges = 3000;
  if (nodes > kMostNodes || edges.size() > kMostEdges)
    throw Error(
        text::cat("a graph of more than ", kMostNodes, " components or ", kMostEdges, " edges is not drawn"));
  constexpr double kPixelsToAnInch = 72;
  // The limits bound the time that a tangled graph takes.
  std::string dot = text::cat(
      "digraph { rankdir=LR; ranksep=1.5; nodesep=0.35; nslimit=5; mclimit=0.5;",
      "node [shape=box, fixedsize=true, label=\"\", width=", Value(box.width / kPixelsToAnInch).toString(),
      ", height=", Value(box.height / kPixelsToAnInch).toString(), "];",
      "edge [dir=none, tailport=e, headport=w];");
  for (std::size_t node = 0; node < nodes; ++node) dot += text::cat("n", node, ";");
  for (const auto& [from, to] : edges) dot += text::cat("n", from, "->n", to, ";");

  static std::mutex oneAtATime;  // Graphviz keeps its state in globals.
  const std::scoped_lock lock(oneAtATime);
  static GVC_t* const kContext = gvContext();
  const std::unique_ptr<Agraph_t, int (*)(Agraph_t*)> graph(agmemread((dot + "}").c_str()), agclose);
  if (!graph || gvLayout(kContext, graph.get(), "dot") != 0)
    throw Error("Graphviz cannot lay the graph out: is its dot plugin installed?");

  const boxf bounds = GD_bb(graph.get());
  const auto place = [&](pointf point) { return Value::list({point.x, bounds.UR.y - point.y}); };
  const auto nodeAt = [&](std::size_t number) { return agnode(graph.get(), text::cat("n", number).data(), 0); };
  ValueList centres;
  for (std::size_t node = 0; node < nodes; ++node) centres.push_back(place(ND_coord(nodeAt(node))));
  ValueList curves;
  for (const auto& [from, to] : edges) {
    ValueList points;
    const splines* spline = ED_spl(agedge(graph.get(), nodeAt(from), nodeAt(to), nullptr, 0));
    if (spline != nullptr) {
      for (int i = 0; i < static_cast<int>(spline->list->size); ++i) points.push_back(place(spline->list->list[i]));
    }
    curves.emplace_back(std::move(points));
  }
  gvFreeLayout(kContext, graph.get());
  return ValueMap{{"width", bounds.UR.x}, {"height", bounds.UR.y}, {"nodes", centres}, {"edges", curves}};
}

}  // namespace teacup::ui
