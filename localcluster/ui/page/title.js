// A topology's name and status, its actions, and what is worth a look.
import { get, operate } from "./api.js";
import { h, valueOf } from "./dom.js";
import { linkTo, say, state } from "./state.js";
import { ask, button, duration, remark, statusOf } from "./widgets.js";

/** @import {Topology} from "./api.js" */
/** @import {View} from "./dom.js" */

const DRAIN_SECONDS = 30;
const FINDINGS_SHOWN = 5;

/**
 * Says what is being done for as long as the operation takes.
 * @type {(text: string, operation: Promise<unknown>) => Promise<void>}
 */
async function announce(text, operation) {
  state.operation = text;
  void state.refresh();
  try {
    await operation;
  } finally {
    state.operation = "";
  }
}

/** @type {(id: string, numWorkers: number, executors: Record<string, number>) => Promise<void>} */
async function rebalance(id, numWorkers, executors) {
  const operation = operate(id, `rebalance/${DRAIN_SECONDS}`, { rebalanceOptions: { numWorkers, executors } });
  await announce("Rebalancing, after a drain…", operation);
  /** @type {Topology} */
  const { workers, components } = await get("topology", { id });
  const total = components.reduce((sum, component) => sum + component.executors, 0);
  const reason = workers.length === total ? "a worker needs an executor" : "there are no more slots";
  const clamped = workers.length < numWorkers ? `, not ${numWorkers}: ${reason}` : "";
  say(`Rebalanced to ${total} executors on ${workers.length} worker${workers.length === 1 ? "" : "s"}${clamped}.`);
}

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
    const executors = own.map((component, index) => [component.id, Number(valueOf(`executors${index}`))]);
    return rebalance(id, Number(valueOf("workers")), Object.fromEntries(executors));
  });
}

/** @type {(topology: Topology) => void} */
function askToKill({ id, name, status }) {
  const effect = status === "FAILED" ? "Its tasks have stopped already." : "It drains first, and each cleanup runs.";
  ask(`Kill ${name}?`, [h("p", {}, effect)], "Kill", async () => {
    await announce(`Killing ${name}, after a drain…`, operate(id, `kill/${DRAIN_SECONDS}`));
    say(`Killed ${name}.`);
  });
}

/** @type {(topology: Topology) => View} */
function findingsView({ name, findings }) {
  const items = findings
    .slice(0, FINDINGS_SHOWN)
    .map(({ component, sentence }) =>
      h("li", {}, component !== "" && [h("a", { href: linkTo(name, component) }, component), " "], sentence),
    );
  const rest = findings.length - items.length;
  return h(
    "section",
    { class: "problem", "aria-label": "Findings" },
    h("ul", {}, items),
    rest > 0 && remark(`The graph marks ${rest} more.`),
  );
}

/** @type {(topology: Topology) => View} */
export function titleView(topology) {
  const { id, name, status, problem, checkpoint } = topology;
  /** @type {(label: string, done: string, disabled: boolean) => View} */
  const action = (label, done, disabled) =>
    button(label, () => operate(id, label.toLowerCase()).then(() => say(done)), { disabled });
  const age = checkpoint && checkpoint.age >= 1 ? `${duration(checkpoint.age)} ago` : "just now";
  return h(
    "div",
    { class: "title" },
    h(
      "div",
      { class: "row" },
      h("h1", {}, name),
      statusOf(
        topology,
        topology.findings.some(({ kind }) => kind === "rollbacks" || kind === "failing"),
      ),
      h("span", { class: "soft grow" }, id, checkpoint !== null && ` · checkpoint ${checkpoint.txid}, stored ${age}`),
      action("Activate", `Activated ${name}: its spouts are asked for tuples.`, status !== "INACTIVE"),
      action("Deactivate", `Deactivated ${name}: its spouts are not asked for tuples.`, status !== "ACTIVE"),
      button("Rebalance…", () => askToRebalance(topology), { disabled: status === "FAILED" }),
      button("Kill topology…", () => askToKill(topology), { class: "danger" }),
    ),
    problem !== "" && h("p", { class: "problem code" }, problem),
    topology.findings.length > 0 && findingsView(topology),
  );
}
