#include <teacup/graph/dot.hpp>
#include <teacup/text.hpp>

namespace teacup {
namespace {

/// Graphviz reads escapes and HTML entities in a label, so both are escaped.
std::string dotText(std::string_view raw) {
  std::string out;
  while (!raw.empty()) {
    const std::string_view before = raw;
    const char32_t point = text::takeCodePoint(raw);
    if (point == '"' || point == '\\') out += '\\';
    if (point == '&') {
      out += "&amp;";
    } else if (point < 0x20 || point == text::kInvalidCodePoint) {
      out += "\uFFFD";
    } else {
      out += before.substr(0, before.size() - raw.size());
    }
  }
  return out;
}

}  // namespace

std::string toDot(const std::string& name, const StormTopology& topology, bool withSystem) {
  const std::vector<std::string> ids = topology.componentIds();
  const auto node = [&](const std::string& id) {
    return text::cat("n", std::ranges::lower_bound(ids, id) - ids.begin());
  };
  std::string dot = text::cat("digraph {\n  label=\"", dotText(name), "\";\n  rankdir=LR;\n");
  for (const std::string& id : ids) {
    if (isSystemId(id) && !withSystem) continue;
    const ComponentCommon& common = topology.find(id)->common;
    dot += text::cat("  ", node(id), " [shape=", topology.bolts.contains(id) ? "box" : "ellipse", ", label=\"",
                     dotText(id), "\\n×", common.parallelism_hint, "\"];\n");
    for (const auto& [input, grouping] : common.inputs) {
      if (topology.find(input.componentId) == nullptr || (!withSystem && !isUserEdge(input))) continue;
      const std::string stream = input.streamId == kDefaultStream ? "" : input.streamId + ": ";
      dot += text::cat("  ", node(input.componentId), " -> ", node(id), " [label=\"",
                       dotText(stream + grouping.toString()), "\"];\n");
    }
  }
  return dot + "}\n";
}

}  // namespace teacup
