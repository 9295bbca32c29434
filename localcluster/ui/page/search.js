// Finding a component by a part of its name.
import { h, valueOf } from "./dom.js";
import { act, linkTo, state } from "./state.js";

/** @import {Component, Topology} from "./api.js" */
/** @import {View} from "./dom.js" */

const MATCHES_SHOWN = 12;

/** @type {(component: Component) => boolean} */
export const matchesSearch = ({ id, system }) =>
  (state.showSystem || !system) && id.toLowerCase().includes(state.search.toLowerCase());

/** Enter opens the best match. @type {(topology: Topology) => View} */
export function searchView({ name, components }) {
  const matches = () => components.filter(matchesSearch);
  /** @type {(event: Event) => void} */
  const open = (event) => {
    event.preventDefault();
    const best = matches().find(({ id }) => id === state.search) ?? matches()[0];
    if (best) location.hash = linkTo(name, best.id);
  };
  const found = state.search === "" ? [] : matches();
  return h(
    "form",
    { class: "row grow", role: "search", onsubmit: open },
    h("input", {
      id: "search",
      type: "search",
      placeholder: "Find a component",
      "aria-label": "Find a component",
      value: state.search,
      oninput: act(() => (state.search = valueOf("search"))),
    }),
    found.slice(0, MATCHES_SHOWN).map(({ id }) => h("a", { href: linkTo(name, id) }, id)),
    found.length > MATCHES_SHOWN && `and ${found.length - MATCHES_SHOWN} more`,
    state.search !== "" && found.length === 0 && "No component has that in its name.",
  );
}
