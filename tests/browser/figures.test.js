// Each figure on the page, against numbers that are worked out here. A simulation makes them exact.
import assert from "node:assert/strict";
import { test } from "node:test";
import { SUBJECT, start, visit } from "./support.js";

/** Runs a scenario for these lengths of time, with a look after each, and shows it as if it were on real threads. */
async function after(t, scenario, lengths, hash = "") {
  const { url, api } = await start(t, SUBJECT, [...scenario.split(" "), "--seed", "1", "--ui", "0"]);
  for (const ms of lengths) {
    await api(`advance?ms=${ms}`, "POST");
    await api(`topology?id=${scenario.split(" ")[0]}`);
  }
  const cluster = { ...(await api("cluster")), simulated: false };
  return visit(t, url + hash, {
    before: (page) => page.route(/teacup\/cluster/, (route) => route.fulfill({ json: cluster })),
  });
}

const words = async (locator) => (await locator.allTextContents()).join(" | ");

// Ten tuples a second for 20 s. In the last ten, "count" takes 20 ms and "store" 20 ms.
test("counts, rates, capacities and latencies", async (t) => {
  const { page, row, node, region, shoot } = await after(t, "worked", [10_000, 10_000]);
  const counts = { Failed: "0", Late: "0", Queued: "0", Acked: "200" };
  // A tree took 30 ms at first, and takes 40 ms now.
  assert.deepEqual(await row("clock"), {
    ...counts,
    Executors: "1",
    Tasks: "1",
    Emitted: "200",
    Executed: "0",
    Capacity: "0%",
    Latency: "40 ms",
  });
  // One task has 7.5 tuples a second.
  assert.deepEqual(await row("count"), {
    ...counts,
    Executors: "4",
    Tasks: "4",
    Emitted: "200",
    Executed: "200",
    Capacity: "15%",
    Latency: "20 ms",
  });
  // Its one executor runs both tasks.
  assert.deepEqual(await row("store"), {
    ...counts,
    Executors: "1",
    Tasks: "2",
    Emitted: "0",
    Executed: "200",
    Capacity: "20%",
    Latency: "20 ms",
  });

  assert.equal(
    await words(node("count").locator("text")),
    "count | ×4 | 10/s · 20 ms | capacity 15% · queue 0% | SKEWED",
  );
  assert.equal(await words(page.locator(".edge text")), "fields [key] | 10/s | shuffle | 10/s");
  assert.match(
    await region("Findings").innerText(),
    /^count is skewed: task \d, one of 4, has had 75% of its tuples.$/,
  );
  assert.equal(await words(region("The last 20 seconds").locator("b")), "10 | 0% | 15% | 20 ms");
  const loads = await region("Load by task").locator(".bars > span:nth-child(3n)").allInnerTexts();
  assert.deepEqual(loads.map((load) => load.trim()).sort(), ["0", "0", "150 skewed: 3.0× the mean", "50"]);
  assert.match(await region("Hottest keys").innerText(), /\["tea"\]\s+75%\s+\["cups"\]\s+25%\s+Of all 200 tuples/);
  await shoot("worked");
});

// After 10 s, 100 tuples have come, and the bolt has begun its 50th.
test("a queue that fills, and the bottleneck", async (t) => {
  const { row, node, region } = await after(t, "overloaded", [5000, 5000]);
  const store = await row("store");
  assert.deepEqual([store.Executed, store.Acked, store.Capacity, store.Latency], ["50", "49", "100%", "200 ms"]);
  assert.equal(store.Queued, "51");
  assert.match(await words(node("store").locator("text")), /5\/s · 200 ms \| capacity 100% · queue 51% \| BOTTLENECK/);
  assert.equal(
    await region("Findings").innerText(),
    "store is the bottleneck: its busiest executor runs 100% of the time, and its fullest queue is 51% full.",
  );
});

// The second call lasts from 3.05 s to 6.05 s.
test("a call that is longer than the time between two looks", async (t) => {
  const { row, node } = await after(t, "overloaded 3000", [1000, 3000, 1000]);
  const store = await row("store");
  assert.deepEqual([store.Executed, store.Capacity, store.Latency], ["2", "100%", "3 s"]);
  await node("store BOTTLENECK").waitFor();
});

// The greatest time is 15 s and the lag 2 s. A checkpoint is taken each second, from number 0.
test("watermarks, late tuples and checkpoints", async (t) => {
  const { page, row, node, region, shoot } = await after(t, "windows", [3400]);
  const { Watermark, Late } = await row("window");
  assert.deepEqual([Watermark, Late, (await row("store")).Watermark], ["13 s", "1", "–"]);
  await page.getByText("checkpoint 2, stored 400 ms ago").waitFor();
  await node("window LATE").waitFor();
  // Four tuples and one in 3.4 s, without the markers and checkpoints that go the same way.
  assert.equal(await words(page.locator(".edge text")), "global | 1.18/s | shuffle | 0.294/s");
  assert.equal(await region("Findings").innerText(), "window has had 1 tuple too late for a window.");
  await shoot("windows");
});

test("the cluster's uptime, workers, executors and tasks", async (t) => {
  const { region } = await after(t, "worked", [2500], "#cluster");
  await region("Topologies").getByRole("row", { name: "worked ACTIVE 1 7 8 2.5 s" }).waitFor();
  await region("Supervisors").getByRole("row", { name: "supervisor-1 4 1" }).waitFor();
});

// The bolt takes no time, but for one call from 4.05 s on, which takes 2 s.
test("one busy moment makes no bottleneck", async (t) => {
  const { page, row } = await after(t, "burst", [1000, 1000, 1000, 1000, 1000]);
  assert.equal((await row("store")).Capacity, "95%");
  assert.equal(await page.getByText("bottleneck").count(), 0);
});
