// Builds the page from plain descriptions. Text only ever becomes text nodes and attribute values, never markup.

/** @typedef {string | number | boolean | undefined | ((event: Event) => unknown)} Attribute */
/** @typedef {{tag: string, attributes: Record<string, Attribute>, children: (View | string)[]}} View */
/** @typedef {View | string | number | false | undefined} Child */

const SVG = "http://www.w3.org/2000/svg";

/** @type {(tag: string, attributes?: Record<string, Attribute>, ...children: (Child | Child[])[]) => View} */
export function h(tag, attributes = {}, ...children) {
  const shown = children.flat().filter((child) => child !== false && child !== undefined);
  return { tag, attributes, children: shown.map((child) => (typeof child === "object" ? child : String(child))) };
}

/**
 * Changes only what differs, so that focus, scrolling and what is being typed survive each refresh.
 * @param {Element} parent
 * @param {(View | string)[]} views
 */
export function render(parent, views) {
  views.forEach((view, index) => {
    const old = parent.childNodes[index];
    const name = typeof view === "string" ? "#text" : view.tag;
    const node = old?.nodeName.toLowerCase() === name ? old : create(parent, name);
    if (typeof view === "string") {
      if (node.nodeValue !== view) node.nodeValue = view;
    } else {
      update(/** @type {Element} */ (node), view);
    }
    if (!old) parent.append(node);
    else if (node !== old) old.replaceWith(node);
  });
  while (parent.childNodes.length > views.length) parent.lastChild?.remove();
}

/** @type {(parent: Element, name: string) => ChildNode} */
function create(parent, name) {
  if (name === "#text") return document.createTextNode("");
  return name === "svg" || parent.namespaceURI === SVG
    ? document.createElementNS(SVG, name)
    : document.createElement(name);
}

/** @type {WeakMap<Element, Record<string, Attribute>>} */
const applied = new WeakMap();

/** @type {(element: Element, view: View) => void} */
function update(element, view) {
  const before = applied.get(element) ?? {};
  for (const name of Object.keys({ ...before, ...view.attributes })) {
    const value = view.attributes[name];
    if (value === before[name]) continue;
    if (name.startsWith("on")) Reflect.set(element, name, value ?? null);
    else if (value === undefined || value === false) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
    if (name === "value" && element instanceof HTMLInputElement && element !== document.activeElement)
      element.value = String(value ?? "");
  }
  applied.set(element, view.attributes);
  render(element, view.children);
}

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(id: string) => string} */
export const valueOf = (id) => /** @type {HTMLInputElement} */ (byId(id)).value;
