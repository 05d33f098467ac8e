// Drives mock-erp on a fresh demo folder with both official TypeScript clients,
// which check every result against its output schema.
//
//   node drive.js URL            (with TOKEN in the environment)
//   node drive.js COMMAND ARG...
import assert from "node:assert/strict";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HTTP1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Client as Client2, StreamableHTTPClientTransport as HTTP2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";

const [target, ...args] = process.argv.slice(2);
const overHTTP = target.startsWith("http://");
const identity = { name: "ci", version: "1" };
const requestInit = { headers: { Authorization: `Bearer ${process.env.TOKEN}` } };

/** @param {Client1 | Client2} client */
async function drive(client) {
  /**
   * @param {string} name
   * @param {Record<string, unknown>} [input]
   */
  async function call(name, input = {}, status = "success") {
    const result = await client.callTool({ name, arguments: input });
    assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
    assert.equal(result.structuredContent.status, status, result.content[0].text);
    assert.equal(Boolean(result.isError), status !== "success");
    return result.structuredContent;
  }

  assert.equal(client.getServerVersion()?.name, "mock-erp");
  const tools = (await client.listTools()).tools.map((tool) => tool.name);
  assert.equal((await call("create_control_population", { idempotency_key: "ci" })).row.change_id, "CHG-2608-031");
  assert.deepEqual((await call("get_control_population")).summary, { total: 31, valid: 30, normal: 21, review: 9, error: 1 });
  const samples = await call("select_day2_samples");
  assert.deepEqual(samples.summary, { total: 12, normal: 4, review: 8 });
  for (const { change_id } of [...samples.rows, { change_id: "CHG-2608-030" }]) {
    assert.equal((await call("get_case_evidence", { change_id, requester_user_id: "U701" })).change.change_id, change_id);
  }
  await call("get_case_evidence", { change_id: "CHG-2608-023", requester_user_id: "U601" }, "permission_denied");
  await call("get_case_evidence", { change_id: "absent", requester_user_id: "U701" }, "not_found");
  await call("get_case_evidence", {}, "invalid_request");

  if (tools.includes("draw_sample")) {
    assert.equal((await call("plan_sample", { tolerable: 0.05, expected: 0.01 })).sample_size, 93);
    const { draw_id } = await call("draw_sample", { size: 5, seed: "ci", method: "monetary-unit" });
    assert.equal((await call("evaluate_sample", { draw_id })).sample_size, 5);
    await call("submit_working_paper", {
      change_id: "CHG-2608-023", requester_user_id: "U701", procedure: "Read the case.", facts: "R-02 failed.",
      assessment: "No approval is recorded.", citations: ["vendor_changes.csv:24"], model: "none",
    });
  }
  for (const { uri } of (await client.listResources()).resources) {
    assert.equal((await client.readResource({ uri })).contents.length, 1);
  }
  assert.equal((await client.getPrompt({ name: "test_vendor_changes" })).messages.length, 1);
  const ref = { type: "ref/prompt", name: "test_vendor_changes" };
  assert.equal((await client.complete({ ref, argument: { name: "change_id", value: "CHG-2608-02" } })).completion.values.length, 10);
  return tools.length;
}

for (const [name, client, Stdio, HTTP] of [
  ["sdk v1", new Client1(identity), Stdio1, HTTP1],
  ["client v2, older protocol", new Client2(identity), Stdio2, HTTP2],
  ["client v2, 2026-07-28", new Client2(identity, { versionNegotiation: { mode: { pin: "2026-07-28" } } }), Stdio2, HTTP2],
]) {
  await client.connect(overHTTP ? new HTTP(new URL(target), { requestInit }) : new Stdio({ command: target, args }));
  console.log(`ok ${name} over ${overHTTP ? "HTTP" : "stdio"}: ${await drive(client)} tools`);
  await client.close();
}
