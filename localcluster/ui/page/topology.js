import { operate, post } from "./api.js";
import { h, valueOf } from "./dom.js";
import { linkTo, state } from "./state.js";
import { amount, ask, badge, button, code, duration, percent, statusOf, table } from "./widgets.js";

/** @import {Cluster, Topology} from "./api.js" */
/** @import {View} from "./dom.js" */

const DRAIN_SECONDS = 30;

/** @type {(topology: Topology) => void} */
function askToRebalance({ id, components, workers }) {
  /** @type {(label: string, name: string, value: number, max: number) => View} */
  const field = (label, name, value, max) =>
    h("label", {}, label, h("input", { id: name, type: "number", min: 1, max, value, required: true }));
  const own = components.filter((component) => !component.system);
  const fields = own.map((component, index) =>
    field(`Executors of ${component.id}`, `executors${index}`, component.executors, component.tasks),
  );
  ask("Rebalance", [field("Workers", "workers", Math.max(1, workers.length), 1000), ...fields], "Rebalance", () => {
    const executors = Object.fromEntries(
      own.map((component, index) => [component.id, Number(valueOf(`executors${index}`))]),
    );
    return operate(id, `rebalance/${DRAIN_SECONDS}`, {
      rebalanceOptions: { numWorkers: Number(valueOf("workers")), executors },
    });
  });
}

/** @type {(topology: Topology) => View} */
export function titleView(topology) {
  const { id, name, status, problem } = topology;
  const toggle = status === "INACTIVE" ? "Activate" : "Deactivate";
  const kill = () =>
    ask(`Kill ${name}?`, [h("p", {}, "It drains first, and each cleanup runs.")], "Kill", () =>
      operate(id, `kill/${DRAIN_SECONDS}`),
    );
  return h(
    "div",
    {},
    h(
      "div",
      { class: "row" },
      h("h1", {}, name),
      statusOf(topology),
      h("span", { class: "soft grow" }, id),
      button(toggle, () => operate(id, toggle.toLowerCase()), { disabled: status === "FAILED" }),
      button("Rebalance…", () => askToRebalance(topology), { disabled: status === "FAILED" }),
      button("Kill topology…", kill, { class: "danger" }),
    ),
    problem !== "" && h("p", { class: "problem code" }, problem),
  );
}

/** @type {(topology: Topology) => View[]} */
export function tablesView({ name, components, workers, config }) {
  const rows = components
    .filter((component) => state.showSystem || !component.system)
    .map((one) => [
      [h("a", { href: linkTo(name, one.id) }, one.id), " ", one.bottleneck && badge("bottleneck", "warn")],
      ...[one.executors, one.tasks, one.emitted, one.executed, one.acked, one.failed, one.late, one.queued].map(amount),
      percent(one.capacity),
      duration(one.latency),
    ]);
  const assignments = workers.map(({ id, upgraded, executors }) => [
    [id, " ", upgraded && badge("upgraded", "warn")],
    executors.join(", "),
    button(
      "Kill…",
      () =>
        ask(`Kill worker ${id}?`, [h("p", {}, "Its tasks lose their memory and their queues.")], "Kill", () =>
          post("kill-worker", { worker: id }),
        ),
      {
        class: "danger",
        "aria-label": `Kill worker ${id}`,
      },
    ),
  ]);
  const headings = [
    "Component",
    "Executors",
    "Tasks",
    "Emitted",
    "Executed",
    "Acked",
    "Failed",
    "Late",
    "Queued",
    "Capacity",
    "Latency",
  ];
  return [
    h("section", { class: "card" }, h("h2", {}, "Components"), table(headings, rows)),
    h(
      "section",
      { class: "card" },
      h("h2", {}, "Workers"),
      table(["Worker", "Executors", "Action"], assignments, "words"),
    ),
    h(
      "details",
      { class: "card" },
      h("summary", {}, "Config"),
      table(
        ["Key", "Value"],
        config.map((entry) => entry.map(code)),
        "words",
      ),
    ),
  ];
}

/** @type {(cluster: Cluster) => View[]} */
export function clusterView({ topologies, supervisors }) {
  const rows = topologies.map((one) => [
    h("a", { href: linkTo(one.name) }, one.name),
    statusOf(one),
    one.workers,
    one.executors,
    one.tasks,
    duration(one.uptime),
  ]);
  return [
    h("h1", {}, "Cluster"),
    h(
      "section",
      { class: "card", "aria-label": "Topologies" },
      h("h2", {}, "Topologies"),
      table(["Name", "Status", "Workers", "Executors", "Tasks", "Uptime"], rows),
    ),
    h(
      "section",
      { class: "card" },
      h("h2", {}, "Supervisors"),
      table(
        ["Supervisor", "Slots", "Used"],
        supervisors.map(({ id, slots, used }) => [id, slots, used]),
      ),
    ),
  ];
}
