import { post } from "./api.js";
import { h, valueOf } from "./dom.js";
import { act, state } from "./state.js";
import { badge, button, code } from "./widgets.js";

/** @import {Line, Simulation, Topology, Tuple} from "./api.js" */
/** @import {View} from "./dom.js" */

/** While it plays, it takes steps, and moves the clock when there are none to take. */
async function play() {
  while (state.playing) {
    await act(async () => {
      if ((await post("step", { count: 500 })).steps === 0) await post("advance", { ms: 200 });
    })();
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
}

/** @type {(tuples: Tuple[]) => View} */
function treeView(tuples) {
  if (tuples.length === 0) return h("p", { class: "soft" }, "Choose an event or a pending tree.");
  const unshown = new Map(tuples.map((tuple) => [tuple.id, tuple]));
  /** @type {(id: number) => View | undefined} */
  const branch = (id) => {
    const tuple = unshown.get(id);
    if (!tuple) return undefined;
    unshown.delete(id);
    const deliveries = tuple.deliveries.map(({ to, state: fate }) =>
      h(
        "div",
        {},
        `→ ${to} `,
        badge(fate, fate === "acked" || fate === "received" ? "" : fate === "queued" ? "warn" : "bad"),
      ),
    );
    return h(
      "li",
      {},
      code(tuple.values),
      h("span", { class: "soft" }, ` from ${tuple.component}`),
      deliveries,
      h("ul", {}, tuple.children.map(branch)),
    );
  };
  return h("ul", { class: "tree scroll" }, branch(tuples[0].id));
}

/** @type {(lines: Line[]) => View} */
function linesView(lines) {
  if (lines.length === 0) return h("p", { class: "soft" }, "None.");
  const items = lines.map(({ text, tuple, time }) =>
    h(
      "li",
      {},
      button(time === undefined ? text : `${time / 1000} s  ${text}`, () => (state.tuple = tuple), {
        class: "line code",
        disabled: tuple === 0,
      }),
    ),
  );
  return h("ul", { class: "scroll" }, items);
}

/** @type {(topology: Topology, simulation: Simulation, tree: Tuple[]) => View} */
export function debuggerView(topology, { time, steps, events, pending, warnings }, tree) {
  const idle = "Nothing can run until the clock moves.";
  const step = async () => {
    if ((await post("step", { count: 1 })).steps === 0) state.notice = idle;
  };
  const runUntil = async () => {
    if (!(await post("until", { id: topology.id, component: valueOf("until") })).reached)
      state.notice = "It has received no tuple.";
  };
  const toggle = () => {
    state.playing = !state.playing;
    void play();
  };
  const bolts = topology.components.filter((component) => !component.spout && !component.system);
  const controls = h(
    "div",
    { class: "row" },
    h("h2", { class: "grow" }, "Simulation ", h("span", { class: "soft" }, `at ${time / 1000} s, step ${steps}`)),
    button(state.playing ? "Pause" : "Play", toggle),
    button("Step", step),
    button("Run until a tuple reaches", runUntil),
    h(
      "select",
      { id: "until", "aria-label": "Component to run until" },
      bolts.map(({ id }) => h("option", { value: id }, id)),
    ),
    button("Move the clock by seconds", () => post("advance", { ms: Math.round(Number(valueOf("seconds")) * 1000) })),
    h("input", { id: "seconds", type: "number", min: 0, step: "any", value: 1, "aria-label": "Seconds" }),
  );
  return h(
    "section",
    { class: "card" },
    controls,
    h(
      "div",
      { class: "columns" },
      h("section", { "aria-label": "Events" }, h("h3", {}, "Events, newest first"), linesView(events.toReversed())),
      h(
        "div",
        {},
        h("h3", {}, "Pending trees"),
        linesView(pending),
        h("section", { "aria-label": "Tuple tree" }, h("h3", {}, "Tuple tree"), treeView(tree)),
      ),
    ),
    warnings.map((warning) => h("p", { class: "problem" }, warning)),
  );
}
