import { h } from "./dom.js";
import { amount, badge, code, duration, part, percent, remark, table } from "./widgets.js";

/** @import {Component, Details} from "./api.js" */
/** @import {Child, View} from "./dom.js" */

/** @type {(rows: {label: Child, value: number, text: Child[], warn?: boolean}[]) => View} */
function bars(rows) {
  const most = rows.reduce((highest, row) => Math.max(highest, row.value), 1e-9);
  const cells = rows.flatMap(({ label, value, text, warn }) => [
    h("span", {}, label),
    h(
      "svg",
      { "aria-hidden": true },
      h("rect", { class: warn ? "level warn" : "level", width: `${(100 * value) / most}%`, height: 10, rx: 3 }),
    ),
    h("span", {}, text),
  ]);
  return h("div", { class: "bars scroll" }, cells);
}

/** @type {(title: string, values: number[], format: (value: number) => string, least: number) => View} */
function chart(title, values, format, least) {
  const top = Math.max(least, ...values);
  const points = values.map((value, index) => `${index},${49 - (47 * value) / top}`).join(" ");
  const last = Math.max(values.length - 1, 1);
  return h(
    "figure",
    {},
    h("figcaption", { class: "row" }, h("span", { class: "soft grow" }, title), h("b", {}, format(values.at(-1) ?? 0))),
    h(
      "svg",
      {
        viewBox: `0 0 ${last} 50`,
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": `${title}, at most ${format(top)}`,
      },
      h("polygon", { class: "area", points: `0,50 ${points} ${values.length - 1},50` }),
      h("polyline", { class: "curve", points }),
    ),
  );
}

/** @type {(details: Details) => View} */
function keysView({ keys, keysAreExact, sampleCount }) {
  if (keys.length === 0)
    return remark(sampleCount === 0 ? "None." : `Too few samples: no key stands out in ${sampleCount}.`);
  return h(
    "div",
    {},
    bars(keys.map(({ key, share }) => ({ label: code(key), value: share, text: [percent(share)] }))),
    remark(keysAreExact ? `Of all ${sampleCount} tuples.` : `Estimated from ${sampleCount} recent samples.`),
  );
}

/** @type {(component: Component, details: Details) => View} */
export function componentView({ id, stages, takesPartialResults }, details) {
  const { tasks, samples, errors, metrics, history } = details;
  const loads = tasks.map(({ id: task, load, skew }) => ({
    label: `task ${task}`,
    value: load,
    warn: skew > 0,
    text: [amount(load), " ", skew > 0 && badge(`skewed: ${skew.toFixed(1)}× the mean`, "warn")],
  }));
  /** @type {(index: number) => number[]} */
  const series = (index) => history.map((moment) => moment[index]);
  const seconds = series(4).reduce((sum, length) => sum + length, 0);
  const charts = [
    chart(stages.length > 0 ? "Elements a second" : "Tuples a second", series(0), amount, 1),
    chart("Queue fill", series(1), percent, 1),
    chart("Capacity", series(2), percent, 1),
    chart("Latency", series(3), duration, 1e-9),
  ];
  const stageRows = stages.map(({ name, elements }) => [name, elements.toLocaleString("en")]);
  const combined =
    "The bolt gets partial results, each for many elements, so its tuples do not show which keys are hot.";
  /** @type {(rows: string[][]) => Child[][]} */
  const quoted = (rows) => rows.map(([first, ...rest]) => [code(first), ...rest]);
  return h(
    "section",
    { class: "card", "aria-label": "Component" },
    h("h2", {}, id),
    history.length > 1 &&
      part(
        `The last ${seconds < 1 ? seconds.toFixed(3) : Math.round(seconds)} seconds`,
        h("div", { class: "charts" }, charts),
      ),
    h(
      "div",
      { class: "columns" },
      stages.length > 0 && part("Stages", table(["Stage", "Elements out"], stageRows)),
      part("Load by task", bars(loads)),
      stages[0]?.name !== "read" && part("Hottest keys", takesPartialResults ? remark(combined) : keysView(details)),
      part("Sampled tuples", table(["Values", "From", "Task"], quoted(samples))),
    ),
    errors.length > 0 && part("Errors", h("div", { class: "scroll" }, table(["Error", "Task"], quoted(errors)))),
    metrics.length > 0 &&
      part(
        "Metrics",
        h(
          "div",
          { class: "scroll" },
          table(
            ["Name", "Task", "Value"],
            metrics.map(([name, task, , words]) => [code(name), task, words]),
            "words",
          ),
        ),
      ),
  );
}
