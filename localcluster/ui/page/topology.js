import { post } from "./api.js";
import { h } from "./dom.js";
import { matchesSearch } from "./search.js";
import { linkTo, say } from "./state.js";
import { amount, ask, badge, button, code, duration, eventTime, percent, statusOf, table } from "./widgets.js";

/** @import {Cluster, Topology} from "./api.js" */
/** @import {View} from "./dom.js" */

/** @type {(id: string, hasFailed: boolean) => void} */
function askToKillWorker(id, hasFailed) {
  ask(`Kill worker ${id}?`, [h("p", {}, "Its tasks lose their memory and their queues.")], "Kill", async () => {
    await post("kill-worker", { worker: id });
    const outlook = hasFailed ? "The topology has failed, so its tasks stay down." : "Its tasks start again.";
    say(`Killed worker ${id}. ${outlook}`);
  });
}

/** @type {(topology: Topology) => View} */
export function rollbacksView({ rollbacks: { count, latest } }) {
  const rows = latest.toReversed().map(({ age, cause }) => [age < 1 ? "just now" : `${duration(age)} ago`, cause]);
  return h(
    "section",
    { class: "card", "aria-label": "Rollbacks" },
    h("h2", {}, `${count} ${count === 1 ? "rollback" : "rollbacks"}`),
    h("div", { class: "scroll" }, table(["When", "Cause"], rows, "words")),
  );
}

/** @type {(topology: Topology, live: boolean) => View[]} */
export function tablesView({ name, status, components, workers, config }, live) {
  const hasReplays = components.some((one) => one.replayed > 0);
  const hasFirings = components.some((one) => one.firings > 0);
  const hasEventTime = components.some((one) => one.watermark !== null);
  const rows = components
    .filter(matchesSearch)
    .map((one) => [
      [h("a", { href: linkTo(name, one.id) }, one.id), " ", one.bottleneck && badge("bottleneck", "warn")],
      ...[one.executors, one.tasks, one.emitted, one.executed, one.acked, one.failed, one.late, one.queued].map(amount),
      percent(one.capacity),
      duration(live ? one.latency : one.meanLatency),
      ...(hasReplays ? [amount(one.replayed)] : []),
      ...(hasFirings ? [amount(one.firings)] : []),
      ...(hasEventTime ? [eventTime(one.watermark)] : []),
    ]);
  const assignments = workers.map(({ id, upgraded, executors }) => [
    [id, " ", upgraded && badge("upgraded", "warn")],
    executors.join(", "),
    button("Kill…", () => askToKillWorker(id, status === "FAILED"), {
      class: "danger",
      "aria-label": `Kill worker ${id}`,
    }),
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
    ...(hasReplays ? ["Replayed"] : []),
    ...(hasFirings ? ["Firings"] : []),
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
