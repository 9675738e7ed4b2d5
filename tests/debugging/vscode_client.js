// Drives `tercet debug` with the client that VS Code's makers test adapters with.
// node vscode_client.js TERCET, with @vscode/debugadapter-testsupport on NODE_PATH.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

const tercet = process.argv[2];
const LANGUAGES = [
  { suffix: "scs", floor: "Floor", outer: "Survey", equals: "==" },
  { suffix: "auk", floor: "Floor_", outer: "Survey", equals: "=" },
  { suffix: "bas", floor: "Limits.Floor", outer: "Main", equals: "=" },
];

class Session {
  constructor(suffix) {
    this.client = new DebugClient(tercet, "debug", "tercet");
    this.client.defaultTimeout = 30000;
    this.main = path.join(__dirname, "planted", `stock.${suffix}`);
    this.included = path.join(__dirname, "planted", `tally.${suffix}`);
    this.failing = 1 + fs.readFileSync(this.included, "utf8").split("\n").findIndex((it) => it.includes("Boxes"));
    this.output = "";
    this.client.on("output", ({ body }) => (this.output += body.output));
  }

  line(text) {
    return 2 + fs.readFileSync(this.main, "utf8").split("\n").slice(1).findIndex((it) => it.includes(text));
  }

  async set(file, ...breakpoints) {
    const { body } = await this.client.setBreakpointsRequest({ source: { path: file }, breakpoints });
    assert.ok(body.breakpoints.every((it) => it.verified));
  }

  async launch(options, configure = async () => {}) {
    await this.client.start();
    const ready = this.client.waitForEvent("initialized");
    return this.until(async () => {
      const launched = this.client.launch({ program: this.main, ...options });
      await ready;
      await configure();
      await Promise.all([this.client.configurationDoneRequest(), launched]);
    });
  }

  async until(action) {
    const [{ body }] = await Promise.all([this.client.waitForEvent("stopped"), action()]);
    this.threadId = body.threadId;
    this.frames = (await this.client.stackTraceRequest({ threadId: this.threadId })).body.stackFrames;
    return [body.reason, this.frames[0].name, this.frames[0].line];
  }

  move(command) {
    return this.until(() => this.client.send(command, { threadId: this.threadId }));
  }

  async value(expression, context = "watch", frame = 0) {
    return (await this.client.evaluateRequest({ expression, context, frameId: this.frames[frame].id })).body.result;
  }

  async members(variablesReference) {
    const { body } = await this.client.variablesRequest({ variablesReference });
    return Object.fromEntries(body.variables.map((it) => [it.name, it]));
  }

  async locals(frame = 0) {
    return (await this.client.scopesRequest({ frameId: this.frames[frame].id })).body.scopes[0].variablesReference;
  }

  async finish() {
    const exited = this.client.waitForEvent("exited");
    await this.client.continueRequest({ threadId: this.threadId });
    return (await exited).body.exitCode;
  }
}

const SCENARIOS = {
  // From the error, back to the line that caused it.
  async findsTheBug(s, { floor, outer }, options = {}) {
    assert.deepEqual(await s.launch(options), ["exception", "Tally", s.failing]);
    assert.deepEqual(s.frames.slice(0, 3).map((it) => it.name), ["Tally", "Restock", outer]);
    assert.equal(s.frames[0].source.path, s.included);
    assert.ok((await s.client.exceptionInfoRequest({ threadId: s.threadId })).body.description);
    assert.equal(await s.value("Size", "hover"), "0");
    await s.set(s.main, { line: s.line("Short > 0") });
    for (const [before, shelf] of [["1", "2"], ["2", "1"], ["4", "0"]]) {
      assert.deepEqual(await s.move("reverseContinue"), ["breakpoint", "Restock", s.line("Short > 0")]);
      assert.deepEqual([await s.value(floor), await s.value("I", "watch", 1)], [before, shelf]);
    }
    assert.deepEqual(await s.move("stepBack"), ["step", "Restock", s.line("Short =")]);
    assert.deepEqual(await s.move("stepBack"), ["step", outer, s.line("Total + ")]);
    assert.deepEqual(await s.move("stepIn"), ["step", "Restock", s.line("Short =")]);
    await s.set(s.main);
    assert.deepEqual(await s.move("continue"), ["exception", "Tally", s.failing]);
    assert.equal(await s.finish(), 1);
    assert.equal(s.output.match(/shelf 1\n/g).length, 1);
  },

  async findsItInARecording(s, language) {
    const recording = path.join(fs.mkdtempSync(path.join(os.tmpdir(), "tercet-")), "bug.tercet");
    assert.throws(() => execFileSync(tercet, ["run", s.main, "--record", recording], { stdio: "ignore" }));
    await SCENARIOS.findsTheBug(s, language, { recording, program: undefined });
    fs.rmSync(path.dirname(recording), { recursive: true });
  },

  async stepsAndChanges(s, { floor, outer, equals }) {
    const first = await s.launch({}, async () => {
      await s.set(s.main, { line: s.line("Total + "), condition: `I ${equals} 1` },
        { line: s.line('"shelf "'), logMessage: "after {I}: {I * 10}" });
      await s.set(s.included, { line: s.failing + 1, hitCondition: "3" });
    });
    assert.deepEqual(first, ["breakpoint", outer, s.line("Total + ")]);
    const shelves = (await s.members(await s.locals())).Shelves;
    const shelf = (await s.members(shelves.variablesReference))["[1]"];
    assert.equal((await s.members(shelf.variablesReference)).Count.value, "1");
    await s.client.setVariableRequest({ variablesReference: shelf.variablesReference, name: "Count", value: "9" });
    await s.client.setVariableRequest({ variablesReference: await s.locals(), name: "Total", value: "50 * 2" });
    assert.deepEqual(await s.move("stepIn"), ["step", "Restock", s.line("Short =")]);
    assert.deepEqual(await s.move("next"), ["step", "Restock", s.line("Short > 0")]);
    assert.deepEqual([await s.value("Short"), await s.value("Total + 1", "watch", 1)], ["-7", "101"]);
    assert.deepEqual(await s.move("stepOut"), ["step", outer, s.line('"shelf "')]);
    await s.value(`${floor} = 4`, "repl");
    assert.deepEqual(await s.move("continue"), ["breakpoint", "Tally", s.failing + 1]);
    assert.equal(await s.value("Size"), "2");
    await assert.rejects(s.value("Nonesuch(1"));
    assert.equal(await s.finish(), 0);
    assert.match(s.output, /after 0: 0\nshelf 0\n.*after 2: 20\nshelf 2\n/s);
  },
};

(async () => {
  for (const language of LANGUAGES) {
    for (const [name, scenario] of Object.entries(SCENARIOS)) {
      const session = new Session(language.suffix);
      try {
        await scenario(session, language);
        console.log("ok", language.suffix, name);
      } catch (error) {
        console.log("FAILED", language.suffix, name, error, session.output);
        process.exitCode = 1;
      }
      await session.client.stop();
    }
  }
  process.exit();
})();
