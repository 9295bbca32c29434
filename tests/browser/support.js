import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { chromium } from "playwright-core";

export const EXAMPLES = "build/release/examples";
export const SUBJECT = "build/release/tests/subject";
export const EVENTS = "Events, newest first";

const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

/** Starts a program that serves a dashboard, and waits until it has submitted. */
export async function start(t, program, args) {
  const child = spawn(program, args);
  t.after(() => child.kill("SIGKILL"));
  const lines = createInterface(child.stderr)[Symbol.asyncIterator]();
  const until = async (pattern) => {
    for (;;) {
      const found = (await lines.next()).value.match(pattern);
      if (found) return found[0];
    }
  };
  const url = await until(/http\S+/);
  if (args.includes("--seed") || args.includes("--replay")) await until(/until Ctrl-C/);
  const api = async (path, method = "GET") => (await fetch(`${url}api/teacup/${path}`, { method })).json();
  const end = () => child.kill("SIGKILL") && once(child, "exit");
  return { child, url, api, end };
}

/** Opens a dashboard. With TEACUP_SCREENSHOTS, `shoot` saves the view there. */
export async function visit(t, url, { colorScheme = "light", width = 1280, before = () => {} } = {}) {
  const page = await browser.newPage({ viewport: { width, height: 860 }, colorScheme });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await before(page);
  await page.goto(url);
  const region = (name) => page.getByRole("region", { name, exact: typeof name === "string" });
  return {
    page,
    region,
    press: (name, scope = page) => scope.getByRole("button", { name, exact: true }).click(),
    node: (name) => page.locator(".graph").getByRole("link", { name }),
    said: (text) => page.getByRole("status").getByText(text).waitFor(),
    /** The cells of a component's row, by their headings. */
    async row(id) {
      const cells = region("Components").locator("tr", { has: page.getByRole("link", { name: id, exact: true }) });
      await cells.waitFor();
      const values = await cells.locator("td").allInnerTexts();
      const headings = await region("Components").locator("th").allInnerTexts();
      return Object.fromEntries(headings.slice(1).map((heading, index) => [heading, values[index + 1]]));
    },
    shoot: (name) =>
      process.env.TEACUP_SCREENSHOTS && page.screenshot({ path: `${process.env.TEACUP_SCREENSHOTS}/${name}.png` }),
  };
}

export async function open(t, program, args, options) {
  const started = await start(t, program, [...args, "--ui", "0"]);
  return { ...started, ...(await visit(t, started.url, options)) };
}

export const isInView = (locator) =>
  locator.evaluate((element) => {
    const { top, bottom, left, right } = element.getBoundingClientRect();
    const shown = element.ownerDocument.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    return element.contains(shown);
  });

export async function moveClock({ page, press, said }, seconds) {
  await page.getByLabel("Seconds", { exact: true }).fill(String(seconds));
  await press("Move the clock by seconds");
  await said(`The clock has moved by ${seconds} s.`);
}

export async function playToTheEnd({ page, press, said }) {
  await page.getByLabel("Speed").selectOption("500");
  await press("Play");
  await said("The topology is complete.");
}
