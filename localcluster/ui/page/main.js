// Fetches what the current view needs, once a second and after each action, and draws it.
import { get } from "./api.js";
import { componentView } from "./component.js";
import { contentsView } from "./contents.js";
import { debuggerView } from "./debugger.js";
import { byId, h, render } from "./dom.js";
import { boxFor, graphView } from "./graph.js";
import { freshView, linkTo, place, say, state } from "./state.js";
import { steppingView } from "./stepping.js";
import { titleView } from "./title.js";
import { clusterView, rollbacksView, tablesView } from "./topology.js";
import { button } from "./widgets.js";

/** @import {Cluster, Component, Graph, Listing, Simulation, Topology} from "./api.js" */
/** @import {View} from "./dom.js" */

/** A graph changes only with the topology's id. @type {{key: string, graph: Graph} | undefined} */
let laidOut;
let latestRefresh = 0;
/** The program and the topology that are shown, and when they were last heard of. */
let shownAs = { key: "", at: new Date() };
const NOTICE_MILLISECONDS = 15_000;

function toggleTheme() {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.theme = dark ? "light" : "dark"));
}

/** @type {(cluster: Cluster, shown: Listing | undefined) => View[]} */
const headerView = (cluster, shown) => [
  h("img", { src: "/icon.svg", alt: "" }),
  h("b", {}, "Teacup"),
  h(
    "nav",
    { class: "row grow" },
    h("a", { href: "#cluster", "aria-current": !shown }, "Cluster"),
    cluster.topologies.map((one) => h("a", { href: linkTo(one.name), "aria-current": one === shown }, one.name)),
  ),
  button("Light / dark", toggleTheme),
];

/** A part that cannot be had says so in its place. @type {(error: Error) => View} */
const problemView = (error) => h("p", { class: "problem" }, error.message);

/** @type {(topology: Topology, live: boolean) => Promise<View>} */
async function graphOf(topology, live) {
  const query = { id: topology.id, system: state.showSystem, ...boxFor(topology) };
  const key = `${JSON.stringify(query)} ${shownAs.key}`;
  try {
    if (laidOut?.key !== key) laidOut = { key, graph: await get("graph", query) };
    return graphView(topology, laidOut.graph, live);
  } catch (error) {
    return graphView(topology, /** @type {Error} */ (error), live);
  }
}

/** @type {(id: string) => Promise<Simulation>} */
function simulationOf(id) {
  const before = state.eventPages.at(-1) ?? 0;
  const { eventFilter: containing, treesShown: trees, showSystemTuples: system } = state;
  return get("debugger", { id, before, containing, trees, system });
}

/** @type {(id: string, simulation: Simulation) => Promise<View>} */
async function debuggerOf(id, simulation) {
  const tree = state.tuple ? await get("tree", { id, tuple: state.tuple, most: state.tuplesShown }) : [];
  return debuggerView(simulation, tree);
}

/** Without a choice of the user's, it is the one most worth a look. @type {(topology: Topology) => Component | undefined} */
function chosenComponent({ components, findings }) {
  const chosen = place().component ?? findings.find((finding) => finding.component !== "")?.component;
  if (chosen !== undefined) return components.find((one) => one.id === chosen);
  const bolts = components.filter((one) => !one.spout && !one.system);
  return bolts.find((one) => one.hasContents) ?? bolts[0];
}

/** @type {(id: string, simulated: boolean) => Promise<View[]>} */
async function topologyView(id, simulated) {
  /** @type {Topology} */
  const topology = await get("topology", { id });
  topology.components.sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }));
  const component = chosenComponent(topology);
  const live = !simulated && !topology.complete;
  const parts = [Promise.resolve(titleView(topology)), graphOf(topology, live)];
  if (simulated) {
    const simulation = simulationOf(id);
    parts.unshift(simulation.then((found) => steppingView(topology, found)));
    parts.push(simulation.then((found) => debuggerOf(id, found)));
  }
  if (component?.hasContents) parts.push(contentsView(id, component));
  if (topology.rollbacks.count > 0) parts.push(Promise.resolve(rollbacksView(topology)));
  if (component !== undefined) {
    parts.push(get("component", { id, component: component.id }).then((details) => componentView(component, details)));
  }
  return [...(await Promise.all(parts.map((part) => part.catch(problemView)))), ...tablesView(topology, live)];
}

function revealTuple() {
  const tuple = document.querySelector(".tree [aria-current]");
  if (!state.revealsTuple || !tuple) return;
  tuple.scrollIntoView({ block: "nearest" });
  state.revealsTuple = false;
}

/** @type {(trouble: string) => void} */
function showNotice(trouble) {
  if (Date.now() - state.notice.since > NOTICE_MILLISECONDS && !state.motion) say("");
  const stale = `${trouble} The figures are stale: they are from ${shownAs.at.toLocaleTimeString("en-GB")}.`;
  byId("notice").textContent = trouble ? stale : state.notice.text || state.operation;
  byId("notice").classList.toggle("calm", !trouble && !state.notice.isError);
  byId("main").classList.toggle("stale", trouble !== "");
}

state.refresh = async () => {
  const refresh = ++latestRefresh;
  try {
    /** @type {Cluster} */
    const cluster = await get("cluster");
    const { topology: name, cluster: overview } = place();
    const shown = overview ? undefined : cluster.topologies.find((one) => name === null || one.name === name);
    const key = `${cluster.instance} ${shown?.id}`;
    if (key !== shownAs.key) Object.assign(state, freshView());
    shownAs = { key, at: new Date() };
    const main = shown ? await topologyView(shown.id, cluster.simulated) : clusterView(cluster);
    if (refresh !== latestRefresh) return;
    render(byId("header"), headerView(cluster, shown));
    render(byId("main"), main);
    revealTuple();
    showNotice("");
  } catch (error) {
    const silent = error instanceof TypeError || error instanceof DOMException;
    showNotice(silent ? "The program does not answer. It may be paused, or have ended." : String(error));
  }
};

async function goToPlace() {
  say("");
  await state.refresh();
  if (place().component === null) return;
  document.querySelector(".node[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  document.querySelector("[aria-label=Component]")?.scrollIntoView({ block: "nearest" });
}

const theme = localStorage.getItem("theme");
if (theme) document.documentElement.dataset.theme = theme;
addEventListener("hashchange", goToPlace);
await goToPlace();
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, 1000));
  await state.refresh();
}
