import { post } from "./api.js";
import { h } from "./dom.js";
import { matchesSearch } from "./search.js";
import { linkTo, say } from "./state.js";
import { amount, ask, badge, button, code, duration, eventTime, percent, statusOf, table } from "./widgets.js";

/** @import {Cluster, Topology} from "./api.js" */
/** @import {View} from "./dom.js" */

/** @type {(id: string) => void} */
function askToKillWorker(id) {
  ask(`Kill worker ${id}?`, [h("p", {}, "Its tasks lose their memory and their queues.")], "Kill", async () => {
    await post("kill-worker", { worker: id });
    say(`Killed worker ${id}. Its tasks start again.`);
  });
}

/** @type {(topology: Topology, live: boolean) => View[]} */
export function tablesView({ name, components, workers, config }, live) {
  const hasEventTime = components.some((one) => one.watermark !== null);
  const rows = components
    .filter(matchesSearch)
    .map((one) => [
      [h("a", { href: linkTo(name, one.id) }, one.id), " ", one.bottleneck && badge("bottleneck", "warn")],
      ...[one.executors, one.tasks, one.emitted, one.executed, one.acked, one.failed, one.late, one.queued].map(amount),
      percent(one.capacity),
      duration(live ? one.latency : one.meanLatency),
      ...(hasEventTime ? [eventTime(one.watermark)] : []),
    ]);
  const assignments = workers.map(({ id, upgraded, executors }) => [
    [id, " ", upgraded && badge("upgraded", "warn")],
    executors.join(", "),
    button("Kill…", () => askToKillWorker(id), { class: "danger", "aria-label": `Kill worker ${id}` }),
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
    live ? "Latency" : "Mean latency",
    ...(hasEventTime ? ["Watermark"] : []),
  ];
  return [
    h("section", { class: "card", "aria-label": "Components" }, h("h2", {}, "Components"), table(headings, rows)),
    h(
      "section",
      { class: "card", "aria-label": "Workers" },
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
      { class: "card", "aria-label": "Supervisors" },
      h("h2", {}, "Supervisors"),
      table(
        ["Supervisor", "Slots", "Used"],
        supervisors.map(({ id, slots, used }) => [id, slots, used]),
      ),
    ),
  ];
}
