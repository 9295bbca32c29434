#pragma once

#include <teacup/values/value.hpp>

namespace teacup::ui {

/// A size is in pixels.
struct BoxSize {
  int width;
  int height;
};

/// Lays out `nodes` equal boxes, from left to right, with Graphviz. It sees only their numbers, never a user's
/// text. Returns {width, height, nodes: [[x, y] of each centre], edges: [[[x, y] of each Bézier point]]}, in
/// pixels.
Value layOut(std::size_t nodes, const std::vector<std::pair<std::size_t, std::size_t>>& edges, BoxSize box);

}  // namespace teacup::ui
