// The controls that make a simulation run.
import { post } from "./api.js";
import { h, valueOf } from "./dom.js";
import { say, state } from "./state.js";
import { clockTime, steadyButton } from "./widgets.js";

/** @import {Outcome, Simulation, Topology} from "./api.js" */
/** @import {View} from "./dom.js" */

/** Few enough that the page can show the way, and stop on it. */
const STEPS_AT_A_TIME = 5000;
const SPEEDS = [1, 4, 20, 500];
const ENDS = {
  reached: "",
  busy: "Other topologies are busy.",
  complete: "The topology is complete.",
  timers: "The topology is complete. Timers are still pending: move the clock to run them.",
  failed: "The topology has failed.",
  quiet: "Only checkpoints, watermarks and timers go on.",
  idle: "No task can run, and no timer is set.",
};

/**
 * Repeats `advance` until that returns what to say, or until another motion or Pause takes its place.
 * @type {(advance: () => Promise<string | undefined>) => Promise<void>}
 */
async function move(advance) {
  const motion = (state.motion = Symbol());
  state.eventPages = [];
  while (state.motion === motion) {
    const end = await advance();
    if (state.motion !== motion) return;
    if (end === undefined) await state.refresh();
    else {
      state.motion = null;
      say(end);
    }
  }
}

/** @type {(id: string, count: number) => Promise<Outcome["stopped"]>} */
const step = async (id, count) => (await post("step", { id, count })).stopped;

/** @type {(id: string) => Promise<void>} */
function play(id) {
  let due = 0;
  return move(async () => {
    const motion = state.motion;
    await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
    if (state.motion !== motion) return undefined;
    const speed = Number(valueOf("speed"));
    const count = Math.ceil(speed / 10);
    due = performance.now() + (1000 * count) / speed;
    const stopped = await step(id, count);
    return stopped === "reached" || stopped === "busy" ? undefined : ENDS[stopped];
  });
}

/** @type {(id: string, component: string) => Promise<void>} */
function runUntil(id, component) {
  let waited = 0;
  return move(async () => {
    /** @type {Outcome} */
    const outcome = await post("until", { id, component, waited, most: STEPS_AT_A_TIME });
    waited = outcome.waited;
    if (outcome.stopped === "busy") return undefined;
    if (outcome.stopped === "reached") return `A tuple has reached ${component}.`;
    const silence = outcome.stopped === "quiet" ? `No tuple has been emitted for ${outcome.patience} s. ` : "";
    return `${silence}${ENDS[outcome.stopped]} No further tuple has reached ${component}.`;
  });
}

/** @type {(seconds: number) => Promise<void>} */
function moveClock(seconds) {
  if (!(seconds >= 0 && seconds <= 2e6)) throw new Error("The clock moves by 0 to 2,000,000 seconds.");
  let ms = Math.round(seconds * 1000);
  return move(async () => {
    /** @type {Outcome} */
    const { stopped, remaining } = await post("advance", { ms, most: STEPS_AT_A_TIME });
    if (stopped === "reached") return `The clock has moved by ${seconds} s.`;
    if (state.motion) say(remaining === ms ? "The clock waits until no task can run, and some still can." : "");
    ms = remaining;
    return undefined;
  });
}

/**
 * It stays at the top of the window, where nothing that comes or goes can move it.
 * @type {(topology: Topology, simulation: Simulation) => View}
 */
export function steppingView({ id, components }, { time, turn }) {
  const bolts = components.filter((component) => !component.spout && !component.system);
  const disabled = state.motion !== null;
  const oneStep = () => move(async () => ENDS[await step(id, 1)]);
  /** @type {(...controls: View[]) => View} */
  const group = (...controls) => h("span", { class: "row" }, controls);
  const controls = h(
    "div",
    { class: "row controls" },
    steadyButton("Step", oneStep, disabled),
    group(
      steadyButton("Play", () => play(id), disabled),
      h(
        "select",
        { id: "speed", "aria-label": "Speed" },
        SPEEDS.map((speed) => h("option", { value: speed, selected: speed === 4 }, `${speed} a second`)),
      ),
    ),
    group(
      steadyButton("Run until a tuple reaches", () => runUntil(id, valueOf("until")), disabled),
      h(
        "select",
        { id: "until", "aria-label": "Component to run until" },
        bolts.map((bolt) => h("option", { value: bolt.id }, bolt.id)),
      ),
    ),
    group(
      steadyButton("Move the clock by seconds", () => moveClock(Number(valueOf("seconds"))), disabled),
      h("input", { id: "seconds", type: "number", min: 0, step: "any", value: 1, "aria-label": "Seconds" }),
    ),
    steadyButton("Pause", () => (state.motion = null), !disabled),
  );
  return h(
    "section",
    { class: "card stepping", "aria-label": "Controls" },
    controls,
    h(
      "p",
      { class: "code" },
      h("span", { class: "soft" }, `The clock is at ${clockTime(time)}. `),
      h("span", { id: "turn" }, turn.number === 0 ? "No step yet." : `Step ${turn.number}: ${turn.text}`),
    ),
  );
}
