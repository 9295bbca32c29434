// What the page is showing, and the way in which every control changes it.

/** What belongs to one topology of one program. */
export const freshView = () => ({
  search: "",
  /** Stands for what keeps the simulation running, if anything does. @type {symbol | null} */
  motion: null,
  /** The tuple whose tree is open, or 0. */
  tuple: 0,
  eventFilter: "",
  /** For each page of events that has been left for an older one, the number of its oldest. @type {number[]} */
  eventPages: [],
  treesShown: 20,
  tuplesShown: 300,
  /** It is set while the chosen tuple has yet to be scrolled into view. */
  revealsTuple: false,
  /** The place, among its component's tasks, of the first whose contents are shown. */
  firstTask: 0,
  /** For each task, the page of each of its tables. @type {Record<number, Record<string, number>>} */
  tablePages: {},
});

export const state = {
  ...freshView(),
  showSystem: false,
  showSystemTuples: false,
  /** What is being done, while an operation waits for a drain. */
  operation: "",
  /** Null fits the graph to the page, as far as it stays readable. @type {number | null} */
  zoom: null,
  notice: { text: "", isError: false, since: 0 },
  refresh: async () => {},
};

/** @type {(text: string, isError?: boolean) => void} */
export function say(text, isError = false) {
  state.notice = { text, isError, since: Date.now() };
}

/** The address holds the topology's name, which outlasts a hot deploy, and the component. */
export function place() {
  const hash = new URLSearchParams(location.hash.slice(1));
  return { cluster: hash.has("cluster"), topology: hash.get("topology"), component: hash.get("component") };
}

/** @type {(topology: string, component?: string) => string} */
export const linkTo = (topology, component) =>
  `#${new URLSearchParams(component === undefined ? { topology } : { topology, component })}`;

/**
 * An event handler that does something, shows its error if it has one, and refreshes.
 * @type {(action: () => unknown) => () => Promise<void>}
 */
export const act = (action) => async () => {
  say("");
  try {
    await action();
  } catch (error) {
    say(error instanceof Error ? error.message : String(error), true);
    state.motion = null;
  }
  await state.refresh();
};
