// The server's answers, and the calls that fetch them.

/** @typedef {{id: string, name: string, status: string, complete: boolean}} Named */
/** @typedef {Named & {workers: number, executors: number, tasks: number, uptime: number}} Listing */
/** @typedef {{instance: number, simulated: boolean, topologies: Listing[], supervisors: {id: string, slots: number, used: number}[]}} Cluster */
/**
 * @typedef {{id: string, spout: boolean, system: boolean, bottleneck: boolean, hasErrors: boolean, tasks: number,
 *   executors: number, emitted: number, executed: number, acked: number, failed: number, late: number,
 *   queued: number, fill: number, sampledFill: number, meanLatency: number, watermark: number | null,
 *   rate: number, capacity: number, latency: number, sent: {to: string, total: number, rate: number}[],
 *   replayed: number, firings: number, hasContents: boolean, takesPartialResults: boolean, taskIds: number[],
 *   stages: {name: string, elements: number}[]}} Component
 */
/** @typedef {{id: string, upgraded: boolean, executors: string[]}} Worker */
/** @typedef {{kind: string, component: string, sentence: string}} Finding */
/**
 * @typedef {Named & {problem: string, components: Component[], workers: Worker[], config: string[][],
 *   findings: Finding[], checkpoint: {txid: number, age: number} | null,
 *   rollbacks: {count: number, latest: {age: number, cause: string}[]}}} Topology
 */
/**
 * @typedef {{ids: string[], edges: {from: string, to: string, label: string}[],
 *   layout: {width: number, height: number, nodes: number[][], edges: number[][][]}}} Graph
 */
/**
 * @typedef {{tasks: {id: number, load: number, skew: number}[], keys: {key: string, share: number}[],
 *   keysAreExact: boolean, sampleCount: number, samples: string[][], errors: string[][], metrics: string[][],
 *   history: number[][]}} Details
 */
/** @typedef {{text: string, tuple: number, time?: number, number?: number, mark?: string}} Line */
/** @typedef {{text?: string, code?: string, time?: number}} Cell */
/** @typedef {{title: string, columns: string[], rows: {cells: Cell[], changed: boolean}[], hasMore: boolean}} Table */
/**
 * @typedef {{time: number, turn: {number: number, text: string, firstEvent: number}, events: Line[],
 *   moreEvents: boolean, pending: Line[], morePending: boolean, failed: Line[], moreFailed: boolean,
 *   forgottenFailed: number, warnings: string[], timers: string[]}} Simulation
 */
/**
 * @typedef {{stopped: "reached" | "busy" | "idle" | "complete" | "timers" | "failed" | "quiet", remaining: number,
 *   waited: number, patience: number}} Outcome
 */
/** @typedef {{to: string, state: string, atTimeout: string, isLate: boolean}} Delivery */
/**
 * @typedef {{id: number, values: string, component: string, children: number[], anchors: number[],
 *   lacksAnchor: boolean, endsTrail: boolean, deliveries: Delivery[]}} Tuple
 */
/** @typedef {Record<string, string | number | boolean>} Query */

/** In milliseconds. A program that is paused still takes connections. */
const PATIENCE = 4000;

/** @type {(path: string, query: Query, options?: RequestInit) => Promise<any>} */
async function call(path, query, options) {
  const parameters = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
  const response = await fetch(`${path}?${parameters}`, options);
  const body = await response.text();
  if (!response.ok) throw new Error(body.startsWith("{") ? JSON.parse(body).errorMessage : body);
  return JSON.parse(body);
}

/** @type {(what: string, query?: Query) => Promise<any>} */
export const get = (what, query = {}) => call(`/api/teacup/${what}`, query, { signal: AbortSignal.timeout(PATIENCE) });
/** @type {(what: string, query: Query) => Promise<any>} */
export const post = (what, query) => call(`/api/teacup/${what}`, query, { method: "POST" });
/** @type {(id: string, operation: string, body?: object) => Promise<any>} */
export const operate = (id, operation, body = {}) =>
  call(`/api/v1/topology/${encodeURIComponent(id)}/${operation}`, {}, { method: "POST", body: JSON.stringify(body) });
