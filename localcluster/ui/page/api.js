// The server's answers, and the calls that fetch them.

/** @typedef {{id: string, name: string, status: string, complete: boolean}} Named */
/** @typedef {Named & {workers: number, executors: number, tasks: number, uptime: number}} Listing */
/** @typedef {{simulated: boolean, topologies: Listing[], supervisors: {id: string, slots: number, used: number}[]}} Cluster */
/**
 * @typedef {{id: string, spout: boolean, system: boolean, bottleneck: boolean, hasErrors: boolean, tasks: number,
 *   executors: number, emitted: number, executed: number, acked: number, failed: number, late: number,
 *   queued: number, fill: number,
 *   rate: number, capacity: number, latency: number, sent: {to: string, total: number, rate: number}[]}} Component
 */
/** @typedef {{id: string, upgraded: boolean, executors: string[]}} Worker */
/** @typedef {Named & {problem: string, components: Component[], workers: Worker[], config: string[][]}} Topology */
/**
 * @typedef {{ids: string[], edges: {from: string, to: string, label: string}[],
 *   layout: {width: number, height: number, nodes: number[][], edges: number[][][]}}} Graph
 */
/**
 * @typedef {{tasks: {id: number, load: number}[], keys: {key: string, share: number}[], samples: string[][],
 *   errors: string[][], metrics: string[][], history: number[][]}} Details
 */
/** @typedef {{text: string, tuple: number, time?: number}} Line */
/** @typedef {{time: number, steps: number, events: Line[], pending: Line[], warnings: string[]}} Simulation */
/** @typedef {{id: number, values: string, component: string, children: number[], deliveries: {to: string, state: string}[]}} Tuple */
/** @typedef {Record<string, string | number | boolean>} Query */

/** @type {(path: string, query: Query, options?: RequestInit) => Promise<any>} */
async function call(path, query, options) {
  const parameters = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
  const response = await fetch(`${path}?${parameters}`, options);
  const body = await response.text();
  if (!response.ok) throw new Error(body.startsWith("{") ? JSON.parse(body).errorMessage : body);
  return JSON.parse(body);
}

/** @type {(what: string, query?: Query) => Promise<any>} */
export const get = (what, query = {}) => call(`/api/teacup/${what}`, query);
/** @type {(what: string, query: Query) => Promise<any>} */
export const post = (what, query) => call(`/api/teacup/${what}`, query, { method: "POST" });
/** @type {(id: string, operation: string, body?: object) => Promise<any>} */
export const operate = (id, operation, body = {}) =>
  call(`/api/v1/topology/${encodeURIComponent(id)}/${operation}`, {}, { method: "POST", body: JSON.stringify(body) });
