// Fetches what the current view needs, once a second and after each action, and draws it.
import { get } from "./api.js";
import { componentView } from "./component.js";
import { debuggerView } from "./debugger.js";
import { byId, h, render } from "./dom.js";
import { graphView } from "./graph.js";
import { freshView, linkTo, place, say, state } from "./state.js";
import { titleView } from "./title.js";
import { clusterView, tablesView } from "./topology.js";
import { button } from "./widgets.js";

/** @import {Cluster, Graph, Listing, Topology} from "./api.js" */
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
  const key = `${state.showSystem} ${shownAs.key}`;
  if (laidOut?.key !== key) laidOut = { key, graph: await get("graph", { id: topology.id, system: state.showSystem }) };
  return graphView(topology, laidOut.graph, live);
}

/** @type {(topology: Topology) => Promise<View>} */
async function debuggerOf(topology) {
  const { id } = topology;
  const page = { before: state.eventPages.at(-1) ?? 0, containing: state.eventFilter, trees: state.treesShown };
  return debuggerView(
    topology,
    await get("debugger", { id, ...page }),
    state.tuple ? await get("tree", { id, tuple: state.tuple, most: state.tuplesShown }) : [],
  );
}

/** @type {(id: string, simulated: boolean) => Promise<View[]>} */
async function topologyView(id, simulated) {
  /** @type {Topology} */
  const topology = await get("topology", { id });
  topology.components.sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }));
  const component =
    place().component ??
    topology.findings[0]?.component ??
    topology.components.find((one) => !one.spout && !one.system)?.id;
  const live = !simulated && !topology.complete;
  const parts = [graphOf(topology, live)];
  if (simulated) parts.push(debuggerOf(topology));
  if (component !== undefined)
    parts.push(get("component", { id, component }).then((details) => componentView(component, details)));
  return [
    titleView(topology),
    ...(await Promise.all(parts.map((part) => part.catch(problemView)))),
    ...tablesView(topology, live),
  ];
}

/** @type {(trouble: string) => void} */
function showNotice(trouble) {
  if (Date.now() - state.notice.since > NOTICE_MILLISECONDS && !state.motion) say("");
  const stale = `${trouble} The figures are stale: they are from ${shownAs.at.toLocaleTimeString("en-GB")}.`;
  byId("notice").textContent = trouble ? stale : state.notice.text;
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
