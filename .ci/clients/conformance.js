// Runs the MCP conformance scenarios that need no fixture tools. The suite cannot
// send a token, so it goes through a loopback relay that adds one and changes nothing else.
//
//   node conformance.js URL      (with TOKEN in the environment)
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import http from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";

const target = new URL(process.argv[2]);
const relay = http.createServer((request, response) => {
  const headers = [...request.rawHeaders, "Authorization", `Bearer ${process.env.TOKEN}`];
  const onward = http.request(target, { method: request.method, headers }, (reply) => {
    response.writeHead(reply.statusCode, reply.rawHeaders).flushHeaders();
    reply.pipe(response);
  });
  onward.on("error", () => response.destroy());
  response.on("close", () => onward.destroy());
  request.pipe(onward);
});
await once(relay.listen(0, "127.0.0.1"), "listening");

/** @typedef {{id: string, status: string, errorMessage?: string}} Check */

/**
 * @param {string} scenario
 * @param {string} version
 * @returns {Promise<Check[]>}
 */
async function run(scenario, version) {
  const dir = mkdtempSync(join(tmpdir(), "conformance-"));
  const url = `http://localhost:${relay.address().port}/mcp`;
  const args = ["server", "--url", url, "--scenario", scenario, "--spec-version", version, "--output-dir", dir];
  await once(execFile(join(import.meta.dirname, "node_modules/.bin/conformance"), args), "close");
  const checks = readdirSync(dir).flatMap((name) => JSON.parse(readFileSync(join(dir, name, "checks.json"), "utf8")));
  rmSync(dir, { recursive: true });
  return checks;
}

// These call tools that only the suite's own fixture server has.
const needFixtures = new Set([
  "sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400",
  "sep-2575-http-server-no-independent-requests-on-stream", "sep-2575-server-no-log-without-loglevel",
]);

for (const [scenario, version] of [
  ["server-initialize", "2025-11-25"], ["ping", "2025-11-25"], ["tools-list", "2026-07-28"],
  ["dns-rebinding-protection", "2026-07-28"], ["http-header-validation", "2026-07-28"], ["caching", "2026-07-28"],
  ["server-sse-multiple-streams", "2026-07-28"], ["server-stateless", "2026-07-28"],
]) {
  const checks = await run(scenario, version);
  const passed = checks.filter((check) => check.status === "SUCCESS").length;
  const failed = checks.filter((check) => check.status === "FAILURE" && !needFixtures.has(check.id));
  assert.deepEqual(failed.map((check) => `${check.id}: ${check.errorMessage}`), []);
  assert.ok(passed > 0, `${scenario} ran no check`);
  console.log(`ok ${scenario}: ${passed} of ${checks.length} checks passed`);
}
relay.close();
relay.closeAllConnections();
