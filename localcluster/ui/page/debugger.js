// What a simulation has done: its events, its trees, and the tree of one tuple.
import { h, valueOf } from "./dom.js";
import { act, state } from "./state.js";
import { steppingView } from "./stepping.js";
import { badge, button, clockTime, code, remark } from "./widgets.js";

/** @import {Line, Simulation, Topology, Tuple} from "./api.js" */
/** @import {Child, View} from "./dom.js" */

/** @type {Record<string, string>} */
const TONES = { acked: "", received: "", queued: "warn", "not acked": "warn" };

/** @type {(tuples: Tuple[]) => Child[]} */
function treeView(tuples) {
  if (tuples.length === 0) return [remark(state.tuple ? "That tuple is forgotten." : "Choose an event or a tree.")];
  const unshown = new Map(tuples.map((tuple) => [tuple.id, tuple]));
  /** @type {(id: number, parent?: number) => View | undefined} */
  const branch = (id, parent) => {
    const tuple = unshown.get(id);
    if (!tuple) return undefined;
    unshown.delete(id);
    const otherAnchors = tuple.anchors.filter((anchor) => anchor !== parent);
    return h(
      "li",
      {},
      h(
        "div",
        { "aria-current": id === state.tuple },
        code(tuple.values),
        h("span", { class: "soft" }, ` from ${tuple.component} `),
        tuple.lacksAnchor && badge("no anchor", "bad"),
        otherAnchors.map((anchor) =>
          button(`also anchored to tuple ${anchor}`, () => (state.tuple = anchor), { class: "small" }),
        ),
      ),
      tuple.deliveries.map(({ to, state: fate }) => h("div", {}, `→ ${to} `, badge(fate, TONES[fate] ?? "bad"))),
      h(
        "ul",
        {},
        tuple.children.map((child) => branch(child, id)),
      ),
    );
  };
  return [
    h("ul", { class: "tree scroll" }, branch(tuples[0].id)),
    tuples.length === state.tuplesShown &&
      button(`Show more than ${tuples.length} tuples`, () => (state.tuplesShown *= 4), { class: "small" }),
  ];
}

/** Those from `firstMarked` on are of the last step. @type {(lines: Line[], firstMarked?: number) => View} */
function linesView(lines, firstMarked = Infinity) {
  if (lines.length === 0) return remark("None.");
  const items = lines.map(({ text, tuple, time, number = 0 }) =>
    h(
      "li",
      { class: number >= firstMarked && "fresh" },
      button(time === undefined ? text : `${clockTime(time)}  ${text}`, () => (state.tuple = tuple), {
        class: "line code",
        disabled: tuple === 0,
        "aria-current": tuple !== 0 && tuple === state.tuple,
      }),
    ),
  );
  return h("ul", { class: "scroll" }, items);
}

/** @type {(simulation: Simulation) => Child[]} */
function eventsView({ events, moreEvents, turn }) {
  const filter = () => {
    state.eventFilter = valueOf("filter");
    state.eventPages = [];
  };
  return [
    h(
      "div",
      { class: "row" },
      h("input", {
        id: "filter",
        class: "grow",
        type: "search",
        placeholder: "Filter by text",
        "aria-label": "Filter events",
        value: state.eventFilter,
        oninput: act(filter),
      }),
      button("Newer", () => state.eventPages.pop(), { disabled: state.eventPages.length === 0 }),
      button("Older", () => state.eventPages.push(events[0].number ?? 0), { disabled: !moreEvents }),
    ),
    linesView(events.toReversed(), turn.firstEvent),
  ];
}

/** @type {(topology: Topology, simulation: Simulation, tree: Tuple[]) => View} */
export function debuggerView(topology, simulation, tree) {
  const { time, turn, pending, morePending, failed, moreFailed, warnings, timers } = simulation;
  /** @type {(title: string, content: Child[]) => View} */
  const part = (title, content) => h("section", { "aria-label": title }, h("h3", {}, title), content);
  const more = button(`Show more than ${state.treesShown} trees`, () => (state.treesShown *= 4), { class: "small" });
  return h(
    "section",
    { class: "card", "aria-label": "Simulation" },
    h("h2", {}, "Simulation ", h("span", { class: "soft" }, `at ${clockTime(time)}`)),
    steppingView(topology),
    h("p", { id: "turn", class: "code" }, turn.number === 0 ? "No step yet." : `Step ${turn.number}: ${turn.text}`),
    h(
      "div",
      { class: "columns" },
      part("Events, newest first", eventsView(simulation)),
      h(
        "div",
        {},
        part("Tuple tree", treeView(tree)),
        part("Pending trees", [linesView(pending), morePending && more]),
        part("Failed trees", [linesView(failed.toReversed()), moreFailed && more]),
        timers.length > 0 && part("Timers", timers.map(remark)),
      ),
    ),
    warnings.map((warning) => h("p", { class: "problem" }, warning)),
  );
}
