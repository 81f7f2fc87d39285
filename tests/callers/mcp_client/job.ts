// A whole job through the official TypeScript client, which checks each message, and each result against its schema.
// It prints all that it heard, for the test to search.
//
//   tsx job.ts studiobay mcp --project p
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "typescript-test", version: "1" });
const faults: Error[] = [];
// Progress may cross a cancel on the way. Anything else, such as a stray line of output, is a fault.
client.onerror = (error) => /progress notification for an unknown token/.test(error.message) || faults.push(error);
// As in a client's settings: the server gets these, and the few variables that the SDK passes on.
const env = { STUDIOBAY_HOME: process.env.STUDIOBAY_HOME!, PYTHONPATH: process.env.PYTHONPATH ?? "" };
await client.connect(new StdioClientTransport({ command, args, env }));

const patient = { timeout: 240_000 };

function heard<T>(reply: T): T {
  console.log(JSON.stringify(reply));
  return reply;
}

try {
  assert.equal(client.getServerVersion()?.name, "studiobay");
  assert.ok(heard(client.getInstructions()));

  const { tools } = heard(await client.listTools(undefined, patient));
  const validator = new AjvJsonSchemaValidator();
  const accepts = new Map(tools.map((tool) => [tool.name, validator.getValidator(tool.inputSchema)]));
  for (const tool of tools) validator.getValidator(tool.outputSchema!);
  const hints = (name: string) => tools.find((tool) => tool.name === name)!.annotations!;
  assert.deepEqual([hints("look").readOnlyHint, hints("trim_clip").readOnlyHint], [true, false]);
  assert.deepEqual([hints("publish").destructiveHint, hints("trim_clip").destructiveHint], [true, false]);

  async function call(name: string, given: Record<string, unknown> = {}, state = "done") {
    assert.ok(accepts.get(name)!(given).valid, `The schema of ${name} does not allow ${JSON.stringify(given)}.`);
    const { content, structuredContent, isError } = heard(await client.callTool({ name, arguments: given }, patient));
    const [text, ...pictures] = content as any[];
    const reply = structuredContent as any;
    assert.equal(reply.state, state, text.text);
    assert.equal(Boolean(isError), state === "refused");
    assert.deepEqual(JSON.parse(text.text), reply);
    return { ...reply, pictures };
  }

  async function resource(name: string) {
    const { uri } = heard(await client.listResources()).resources.find((it) => it.uri.endsWith(name))!;
    return JSON.parse((heard(await client.readResource({ uri }, patient)).contents[0] as any).text);
  }

  const [file] = (await call("status")).result.files;
  await call("ingest", { src: file.src });
  const [clip] = (await call("assemble")).result.clips;
  await call("trim_clip", { clip, start: 1 });

  const [problem] = (await call("trim_clip", { clip: `${clip}s`, start: 2 }, "refused")).problems;
  assert.match(problem.hint, new RegExp(`\\b${clip}\\b`));

  const { pictures } = await call("look", { at: [0, 0.5] });
  const signatures = pictures.map((it: any) => [it.mimeType, Buffer.from(it.data, "base64").toString("hex", 0, 2)]);
  assert.deepEqual(signatures, Array(2).fill(["image/jpeg", "ffd8"]));

  // It would take minutes, so it is cancelled once it has been heard from twice.
  await call("add_title_card", { text: "Long", seconds: 600 });
  const [cancel, shares] = [new AbortController(), [] as number[]];
  const onprogress = ({ progress, total }: any) => shares.push(progress / total) === 2 && cancel.abort("enough");
  const render = { name: "render", arguments: { preset: "1080p", speed: "veryslow" } };
  await assert.rejects(client.callTool(render, { ...patient, onprogress, signal: cancel.signal }), /enough/);
  assert.ok(0 <= shares[0] && shares[0] < shares[1] && shares[1] < 1, `${shares}`);

  assert.equal((await resource("timeline")).clips.length, 2);
  await call("undo");
  assert.deepEqual((await resource("timeline")).clips.map((it: any) => [it.id, it.start]), [[clip, 1]]);
  assert.equal(heard(await client.listResourceTemplates()).resourceTemplates.length, 2);
  await assert.rejects(client.readResource({ uri: "studiobay://projects/p/nothing" }), /no such resource/);

  const [{ name }] = heard(await client.listPrompts()).prompts;
  const { messages } = heard(await client.getPrompt({ name, arguments: { request: "a lesson on halves" } }));
  assert.match((messages[0].content as any).text, /a lesson on halves/);

  await call("render", { preset: "draft" });
  const { run } = await call("publish", { channel: "local" }, "waiting");
  assert.equal((await call("status", { run })).result.state, "waiting");
  assert.deepEqual(faults, []);
} finally {
  await client.close();
}
