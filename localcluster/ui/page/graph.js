import { byId, h } from "./dom.js";
import { searchView } from "./search.js";
import { act, linkTo, place, state } from "./state.js";
import { amount, button, duration, percent } from "./widgets.js";

/** @import {Component, Graph, Topology} from "./api.js" */
/** @import {View} from "./dom.js" */

/** @typedef {{width: number, height: number}} Box */

const MARGIN = 22;
const LONGEST_NAME = 48;
const LONGEST_STAGES = 72;
const HEIGHT_OF_A_LINE = 15;

/** Names often differ only at one end, so the middle goes. @type {(text: string, length: number) => string} */
function clip(text, length) {
  const letters = [...text];
  if (letters.length <= length) return text;
  const half = Math.floor((length - 1) / 2);
  return `${letters.slice(0, half).join("")}…${letters.slice(-half).join("")}`;
}

/** @type {(component: Component) => string} */
const stagesOf = ({ stages }) => clip(stages.map((stage) => stage.name).join(" → "), LONGEST_STAGES);

/** All boxes are as large as the longest name and list of stages need. @type {(topology: Topology) => Box} */
export function boxFor({ components }) {
  let width = 176;
  for (const component of components.filter((one) => state.showSystem || !one.system)) {
    width = Math.max(width, 9 * [...clip(component.id, LONGEST_NAME)].length + 56, 6 * stagesOf(component).length + 24);
  }
  const hasStages = components.some((component) => component.stages.length > 0);
  return { width, height: hasStages ? 76 + HEIGHT_OF_A_LINE : 76 };
}

/** @type {(component: Component) => string} */
function totalOf({ spout, emitted, executed, stages, takesPartialResults }) {
  if (spout) return `${amount(emitted)} emitted`;
  const last = stages.at(-1);
  if (last) return `${amount(last.elements)} elements`;
  return `${amount(executed)} ${takesPartialResults ? "partial results" : "executed"}`;
}

/** @type {(topology: Topology, component: Component, centre: number[], live: boolean, box: Box) => View} */
function node(topology, component, [x, y], live, { width, height }) {
  const { id, spout } = component;
  const fill = live ? component.sampledFill : component.fill; // As of the same moment as the findings.
  const marks = topology.findings.filter((finding) => finding.component === id).map((finding) => finding.kind);
  if (component.hasErrors) marks.push("errors");
  const kinds = ["node", spout && "spout", component.system && "system", marks.length > 0 && "marked"];
  const flow = live ? `${amount(component.rate)}/s · ${duration(component.latency)}` : totalOf(component);
  const load = live ? `capacity ${percent(component.capacity)}` : `${amount(component.acked)} acked`;
  const queue = live ? ` · queue ${percent(fill)}` : ` · ${amount(component.queued)} queued`;
  const mark = marks.join(", ").toUpperCase();
  return h(
    "a",
    {
      class: kinds.filter(Boolean).join(" "),
      href: linkTo(topology.name, id),
      "aria-label": `${id} ${mark}`.trim(),
      "aria-current": id === place().component,
    },
    h(
      "g",
      { transform: `translate(${x - width / 2} ${y - height / 2})` },
      h("title", {}, id),
      h("rect", { class: "box", width, height, rx: spout ? 18 : 8 }),
      h("text", { class: "name", x: 12, y: 22 }, clip(id, LONGEST_NAME)),
      h("text", { class: "soft", x: width - 12, y: 22, "text-anchor": "end" }, `×${component.tasks}`),
      component.stages.length > 0 && h("text", { class: "soft", x: 12, y: 38 }, stagesOf(component)),
      h("text", { x: 12, y: height - 36 }, flow),
      h("text", { class: "soft", x: 12, y: height - 21 }, spout ? load : load + queue),
      !spout && h("rect", { class: "track", x: 12, y: height - 13, width: width - 24, height: 4, rx: 2 }),
      !spout &&
        h("rect", {
          class: fill > 0.5 ? "level warn" : "level",
          x: 12,
          y: height - 13,
          width: (width - 24) * fill,
          height: 4,
          rx: 2,
        }),
      h("text", { class: "mark", x: 2, y: -5 }, mark),
    ),
  );
}

/** The point halfway along a chain of cubic Béziers. @type {(points: number[][]) => number[]} */
function middleOf(points) {
  const segments = (points.length - 1) / 3;
  const [a, b, c, d] = points.slice(3 * Math.floor(segments / 2));
  return segments % 2 === 0 ? a : [0, 1].map((axis) => (a[axis] + 3 * b[axis] + 3 * c[axis] + d[axis]) / 8);
}

/** @type {(label: string, traffic: string, points: number[][]) => View} */
function edge(label, traffic, points) {
  if (points.length < 4) return h("g");
  const [x, y] = middleOf(points);
  return h(
    "g",
    { class: "edge" },
    h("title", {}, label),
    h("path", { d: `M${points[0]}C${points.slice(1).join(" ")}` }),
    h("text", { x, y: y - 6, class: "soft" }, clip(label, 17)),
    h("text", { x, y: y + 14 }, traffic),
  );
}

/**
 * A graph that cannot be drawn can still be searched.
 * @type {(topology: Topology, graph: Graph | Error, live: boolean) => View}
 */
export function graphView(topology, graph, live) {
  if (graph instanceof Error) {
    const tools = h("div", { class: "row" }, h("h2", {}, "Graph"), searchView(topology));
    return h("section", { class: "card" }, tools, h("p", { class: "problem" }, graph.message));
  }
  const { ids, edges, layout } = graph;
  const box = boxFor(topology);
  const components = new Map(topology.components.map((component) => [component.id, component]));
  const width = layout.width + 2 * MARGIN;
  const height = layout.height + 2 * MARGIN;
  const fitting = (byId("main").clientWidth - 92) / width;
  const zoom = state.zoom ?? Math.max(0.75, Math.min(1.15, fitting));
  const arrow = h(
    "marker",
    { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto" },
    h("path", { d: "M0 0L8 4L0 8z" }),
  );
  const drawing = h(
    "svg",
    {
      viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}`,
      width: width * zoom,
      height: height * zoom,
      role: "group",
      "aria-label": "Topology graph",
    },
    arrow,
    edges.map(({ from, to, label }, index) => {
      const sent = components.get(from)?.sent.find((one) => one.to === to);
      return edge(
        label,
        live ? `${amount(sent?.rate ?? 0)}/s` : `${amount(sent?.total ?? 0)} sent`,
        layout.edges[index],
      );
    }),
    ids.map((id, index) => {
      const component = components.get(id);
      return component && node(topology, component, layout.nodes[index], live, box);
    }),
  );
  const tools = h(
    "div",
    { class: "row" },
    h("h2", {}, "Graph"),
    searchView(topology),
    h(
      "label",
      {},
      h("input", {
        type: "checkbox",
        checked: state.showSystem,
        onchange: act(() => (state.showSystem = !state.showSystem)),
      }),
      " System components",
    ),
    button("−", () => (state.zoom = zoom / 1.25), { "aria-label": "Zoom out" }),
    button("+", () => (state.zoom = zoom * 1.25), { "aria-label": "Zoom in" }),
    button("Fit", () => (state.zoom = Math.min(1.15, fitting, (innerHeight * 0.61) / height))),
  );
  return h("section", { class: "card" }, tools, h("div", { class: "graph" }, drawing));
}
