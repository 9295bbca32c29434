// What a simulation has done: its events, its trees, and the tree of one tuple.
import { h, valueOf } from "./dom.js";
import { act, state } from "./state.js";
import { badge, button, clockTime, code, part, remark } from "./widgets.js";

/** @import {Delivery, Line, Simulation, Tuple} from "./api.js" */
/** @import {Child, View} from "./dom.js" */

/** @type {Record<string, string>} */
const TONES = { acked: "", received: "", queued: "warn", "not acked": "warn" };

/** @type {Record<string, string>} */
const TONES_OF_MARKS = { late: "bad", rollback: "warn" };

/** @type {(tuple: number) => () => void} */
const choose = (tuple) => () => {
  state.tuple = tuple;
  state.revealsTuple = true;
};

/** @type {(delivery: Delivery) => View} */
function deliveryView({ to, state: fate, atTimeout, isLate }) {
  const hasMovedOn = atTimeout !== "" && atTimeout !== fate;
  return h(
    "div",
    {},
    `→ ${to} `,
    hasMovedOn && [badge(`${atTimeout} at the timeout`, "bad"), " and since then "],
    badge(fate, TONES[fate] ?? "bad"),
    isLate && [" ", badge("late", "bad")],
  );
}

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
        otherAnchors.map((anchor) => button(`also anchored to tuple ${anchor}`, choose(anchor), { class: "small" })),
      ),
      tuple.deliveries.map(deliveryView),
      h(
        "ul",
        {},
        tuple.children.map((child) => branch(child, id)),
      ),
    );
  };
  return [
    tuples[0].endsTrail &&
      remark(
        `The trail ends here. A window, an aggregate or a timer of ${tuples[0].component} has made this tuple, so it ` +
          "stems from no single input. The events before its emit show the firing.",
      ),
    h("ul", { class: "tree scroll" }, branch(tuples[0].id)),
    tuples.length === state.tuplesShown &&
      button(`Show more than ${tuples.length} tuples`, () => (state.tuplesShown *= 4), { class: "small" }),
  ];
}

/** Those from `firstMarked` on are of the last step. @type {(lines: Line[], firstMarked?: number) => View} */
function linesView(lines, firstMarked = Infinity) {
  if (lines.length === 0) return remark("None.");
  const items = lines.map(({ text, tuple, time, number = 0, mark }) =>
    h(
      "li",
      { class: number >= firstMarked && "fresh" },
      mark ? badge(mark, TONES_OF_MARKS[mark]) : false,
      button(time === undefined ? text : `${clockTime(time)}  ${text}`, choose(tuple), {
        class: "line code",
        disabled: tuple === 0,
        "aria-current": tuple !== 0 && tuple === state.tuple,
      }),
    ),
  );
  return h("ul", { class: "lines scroll" }, items);
}

/** @type {(simulation: Simulation) => Child[]} */
function eventsView({ events, moreEvents, turn }) {
  const filter = () => {
    state.eventFilter = valueOf("filter");
    state.eventPages = [];
  };
  const toggleSystemTuples = () => {
    state.showSystemTuples = !state.showSystemTuples;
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
      h(
        "label",
        {},
        h("input", { type: "checkbox", checked: state.showSystemTuples, onchange: act(toggleSystemTuples) }),
        " System tuples",
      ),
    ),
    linesView(events.toReversed(), turn.firstEvent),
  ];
}

/** @type {(simulation: Simulation) => Child[]} */
function failedView({ failed, forgottenFailed }) {
  if (forgottenFailed === 0) return [linesView(failed.toReversed())];
  const forgotten = `${forgottenFailed} earlier ${forgottenFailed === 1 ? "one is" : "ones are"} forgotten`;
  return [
    failed.length > 0 && linesView(failed.toReversed()),
    remark(`${forgotten}. To remember more events, raise teacup.explain.limit.`),
  ];
}

/** @type {(simulation: Simulation, tree: Tuple[]) => View} */
export function debuggerView(simulation, tree) {
  const { pending, morePending, moreFailed, warnings, timers } = simulation;
  const more = button(`Show more than ${state.treesShown} trees`, () => (state.treesShown *= 4), { class: "small" });
  return h(
    "section",
    { class: "card", "aria-label": "Simulation" },
    h("h2", {}, "Simulation"),
    h(
      "div",
      { class: "columns" },
      part("Events, newest first", eventsView(simulation)),
      h(
        "div",
        {},
        part("Tuple tree", treeView(tree)),
        part("Pending trees", [linesView(pending), morePending && more]),
        part("Failed trees", failedView(simulation), moreFailed && more),
        timers.length > 0 && part("Timers", timers.map(remark)),
      ),
    ),
    warnings.map((warning) => h("p", { class: "problem" }, warning)),
  );
}
