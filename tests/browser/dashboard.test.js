import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

const WORDCOUNT = "build/release/examples/wordcount";
const SUBJECT = "build/release/tests/subject";

const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

/** Starts a program with its dashboard, and opens that. With TEACUP_SCREENSHOTS, the last view is saved there. */
async function open(t, program, args, colorScheme = "light") {
  const child = spawn(program, [...args, "--ui", "0"]);
  const [line] = await once(createInterface(child.stderr), "line");
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, colorScheme });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  const shoot = (name) =>
    process.env.TEACUP_SCREENSHOTS && page.screenshot({ path: `${process.env.TEACUP_SCREENSHOTS}/${name}.png` });
  t.after(async () => {
    await page.close();
    child.kill("SIGKILL");
    assert.deepEqual(errors, []);
  });
  await page.goto(line.match(/http\S+/)[0]);
  const press = (name, scope = page) => scope.getByRole("button", { name, exact: true }).click();
  const node = (name) => page.locator(".graph").getByRole("link", { name });
  return { page, child, press, node, shoot, region: (name) => page.getByRole("region", { name }) };
}

test("a word count is watched as it runs, stays up when complete, and is killed", async (t) => {
  const { page, child, press, node, region, shoot } = await open(t, WORDCOUNT, ["-"]);
  child.stdin.write("tea tea cup\n".repeat(1000));
  await node("count").focus();
  await page.keyboard.press("Enter");
  await region("Hottest keys").getByText('["tea"]').waitFor();
  await page.locator(".edge text", { hasText: "fields [word]" }).waitFor();
  assert.equal(await node("__acker").count(), 0);
  await page.getByLabel("System components").check();
  await node("__acker").waitFor();

  child.stdin.end();
  await page.getByText("COMPLETE", { exact: true }).waitFor();
  await page.getByRole("link", { name: "Cluster" }).click();
  await region("Topologies").getByRole("link", { name: "word-count" }).waitFor();
  await shoot("cluster");
  await region("Topologies").getByRole("link", { name: "word-count" }).click();
  await press("Kill topology…");
  await press("Kill", page.getByRole("dialog"));
  await region("Topologies").getByText("None.").waitFor();
  assert.equal(String((await once(child.stdout, "data"))[0]), "tea\t2000\ncup\t1000\n");
  child.kill("SIGINT");
  assert.deepEqual(await once(child, "exit"), [0, null]);
});

test("the slow bolt and the skewed task are marked, and the controls work", async (t) => {
  const { page, press, node, region, shoot } = await open(t, SUBJECT, ["slow"]);
  await node("store BOTTLENECK").waitFor();
  await node("count").click();
  await region("Hottest keys").getByText('["home"]').waitFor();
  await region("Load by task").getByText("skewed").waitFor();
  assert.equal(await region("Load by task").getByText("skewed").count(), 1);
  await region(process.env.TEACUP_SCREENSHOTS ? /last 1\d seconds/ : /last \d+ seconds/).waitFor();
  await shoot("dashboard");

  await press("Deactivate");
  await page.getByText("INACTIVE", { exact: true }).waitFor();
  await press("Rebalance…");
  await page.getByLabel("Workers").fill("3");
  await shoot("rebalance");
  await page.keyboard.press("Enter");
  await press("Kill worker supervisor-1:6702");
  await Promise.all([
    page.waitForResponse((reply) => reply.url().includes("kill-worker") && reply.ok()),
    press("Kill", page.getByRole("dialog")),
  ]);
  await press("Activate");
  await page.getByText("ACTIVE", { exact: true }).waitFor();
});

test("a simulation is stepped to a forgotten ack", async (t) => {
  const { page, press, region, shoot } = await open(t, SUBJECT, ["gallery", "ForgottenAck", "--seed", "1"], "dark");
  await press("Step");
  await page.getByText("at 0 s, step 1").waitFor();
  for (const word of ["over", "the"]) {
    await press("Run until a tuple reaches");
    await region("Events").getByText(`executes ["${word}"]`).waitFor();
  }
  await region("Events").getByText('executes ["the"]').click();
  await region("Tuple tree").getByText("never acked").waitFor();
  await shoot("debugger");
  await page.getByLabel("Seconds", { exact: true }).fill("30");
  await press("Move the clock by seconds");
  await region("Events").getByText("gets the timeout of message 1").waitFor();
});

test("a replay file opens paused, and plays", async (t) => {
  const { press, region } = await open(t, SUBJECT, [
    "gallery",
    "DoubleCountOnReplay",
    "--replay",
    "tests/data/replay-v1.json",
  ]);
  await region("Events").getByText("None.").waitFor();
  await press("Play");
  await region("Events").getByText("is dropped on its way").waitFor();
  await press("Pause");
});

test("markup in names, tuples and errors is plain text", async (t) => {
  const { page, region, shoot } = await open(t, SUBJECT, ["markup"]);
  await region("Sampled tuples").getByText('["<b>bold</b>"]').waitFor();
  await region("Errors").getByText("<script>window.injected = 1</script>").waitFor();
  await page.getByRole("heading", { name: '<img src=x onerror="window.injected=1">' }).waitFor();
  await shoot("markup");
  assert.equal(await page.locator("h1").textContent(), "<i>t&amp;");
  assert.equal(await page.locator("main img, main script, main i").count(), 0);
  assert.equal(await page.evaluate(() => window.injected), undefined);
});

test("a hundred components stay readable and apart", async (t) => {
  const { page, node, shoot } = await open(t, SUBJECT, ["hundred"]);
  await node("stage-99").waitFor();
  await shoot("hundred");
  const boxes = await page.locator(".box").evaluateAll((all) => all.map((box) => box.getBoundingClientRect().toJSON()));
  assert.equal(boxes.length, 100);
  assert.ok(boxes[0].width > 120);
  const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  assert.ok(!boxes.some((a) => boxes.some((b) => overlap(a, b))));
});
