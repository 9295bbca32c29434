// What the page is showing, and the way in which every control changes it.

export const state = {
  showSystem: false,
  /** Null fits the graph to the page, as far as it stays readable. @type {number | null} */
  zoom: null,
  playing: false,
  /** The tuple whose tree is open, or 0. */
  tuple: 0,
  notice: "",
  refresh: async () => {},
};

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
  state.notice = "";
  try {
    await action();
  } catch (error) {
    state.notice = error instanceof Error ? error.message : String(error);
    state.playing = false;
  }
  await state.refresh();
};
