// Fetches what the current view needs, once a second and after each action, and draws it.
import { get } from "./api.js";
import { componentView } from "./component.js";
import { debuggerView } from "./debugger.js";
import { byId, h, render } from "./dom.js";
import { graphView } from "./graph.js";
import { linkTo, place, state } from "./state.js";
import { clusterView, tablesView, titleView } from "./topology.js";
import { button } from "./widgets.js";

/** @import {Cluster, Graph, Listing, Topology} from "./api.js" */
/** @import {View} from "./dom.js" */

/** A graph changes only with the topology's id. @type {{key: string, graph: Graph} | undefined} */
let laidOut;
let latestRefresh = 0;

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
  const key = `${state.showSystem} ${topology.id}`;
  if (laidOut?.key !== key) laidOut = { key, graph: await get("graph", { id: topology.id, system: state.showSystem }) };
  return graphView(topology, laidOut.graph, live);
}

/** @type {(topology: Topology) => Promise<View>} */
async function debuggerOf(topology) {
  const { id } = topology;
  return debuggerView(
    topology,
    await get("debugger", { id }),
    state.tuple ? await get("tree", { id, tuple: state.tuple }) : [],
  );
}

/** @type {(id: string, simulated: boolean) => Promise<View[]>} */
async function topologyView(id, simulated) {
  /** @type {Topology} */
  const topology = await get("topology", { id });
  const component = place().component ?? topology.components.find((one) => !one.spout && !one.system)?.id;
  const parts = [graphOf(topology, !simulated && !topology.complete)];
  if (simulated) parts.push(debuggerOf(topology));
  if (component !== undefined)
    parts.push(get("component", { id, component }).then((details) => componentView(component, details)));
  return [
    titleView(topology),
    ...(await Promise.all(parts.map((part) => part.catch(problemView)))),
    ...tablesView(topology),
  ];
}

state.refresh = async () => {
  const refresh = ++latestRefresh;
  let trouble = "";
  try {
    /** @type {Cluster} */
    const cluster = await get("cluster");
    const { topology: name, cluster: overview } = place();
    const shown = overview ? undefined : cluster.topologies.find((one) => name === null || one.name === name);
    const main = shown ? await topologyView(shown.id, cluster.simulated) : clusterView(cluster);
    if (refresh !== latestRefresh) return;
    render(byId("header"), headerView(cluster, shown));
    render(byId("main"), main);
  } catch (error) {
    trouble = error instanceof TypeError ? "The program does not answer. It may have ended." : String(error);
  }
  byId("notice").textContent = trouble || state.notice;
};

const theme = localStorage.getItem("theme");
if (theme) document.documentElement.dataset.theme = theme;
addEventListener("hashchange", () => state.refresh());
for (;;) {
  await state.refresh();
  await new Promise((resolve) => setTimeout(resolve, 1000));
}
