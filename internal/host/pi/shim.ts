// Written by task-delta. "task-delta install pi" replaces this file.
// It only relays: Pi's events go to a task-delta process, which calls back into Pi.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync, constants as fs, readFileSync } from "node:fs";
import { access, readFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import * as ai from "@earendil-works/pi-ai";
import * as sdk from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";

const BINARY = "{{binary}}";
const VERSION = "{{version}}";
const FOLDER = fileURLToPath(new URL(".", import.meta.url));
const SILENT_SECONDS = 6;

type Message = { id?: number; call?: string; params?: unknown; reply?: number; result?: unknown; error?: string; cancel?: number };
type Service = (params: never, signal: AbortSignal, progress: (result: unknown) => void) => unknown;
type Model = ai.Model<ai.Api>;
type Canvas = { lines: string[]; request?: unknown };
type Outcome = { result?: sdk.ToolCallEventResult; input?: object; details?: object; note?: string } | undefined;

class Gone extends Error {}

/** Child is one run of the task-delta process. It is ended when it owes an answer and stays silent. */
class Child {
  gone?: Gone;
  private process: ChildProcessWithoutNullStreams;
  private asked = new Map<number, (message: Message | Gone) => void>();
  private serving = new Map<number | undefined, AbortController>();
  private watchdog?: NodeJS.Timeout;
  private silence = 0;
  private lastId = 0;

  constructor(cwd: string, services: Record<string, Service>) {
    // Detached, it outlives a Ctrl+C or a hang-up for long enough to record the task.
    this.process = spawn(existsSync(BINARY) ? BINARY : "task-delta", ["pi"], { cwd, detached: process.platform !== "win32" });
    this.process.on("error", (error) => this.end(`cannot be run (${error.message}); install it, then run "task-delta install pi" and /reload`));
    this.process.on("exit", (status, signal) => this.end(`stopped (${signal ?? `status ${status}`})`));
    this.process.stdin.on("error", () => undefined); // The exit event reports it.
    this.process.stderr.resume();
    createInterface(this.process.stdout).on("line", (line) => {
      this.receive(line, services).catch(() => this.end('does not match this extension; run "task-delta install pi", then /reload'));
    });
  }

  ask(call: string, params: unknown, signal?: AbortSignal): Promise<unknown> {
    if (this.gone) return Promise.reject(this.gone);
    const id = ++this.lastId;
    const cancel = (): void => this.send({ cancel: id });
    this.watchdog ??= setInterval(() => ++this.silence > SILENT_SECONDS && this.end("stopped answering"), 1000);
    this.send({ id, call, params });
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    return new Promise((resolve, reject) => {
      this.asked.set(id, (message) => {
        signal?.removeEventListener("abort", cancel);
        this.asked.delete(id);
        if (this.asked.size === 0) this.watchdog = void clearInterval(this.watchdog);
        if (message instanceof Gone) reject(message);
        else if (message.error) reject(new Error(message.error));
        else resolve(message.result);
      });
    });
  }

  close(): void {
    this.process.stdin.end();
  }

  private send(message: Message & { progress?: number }): void {
    if (this.process.stdin.writable) this.process.stdin.write(JSON.stringify(message) + "\n");
  }

  private async receive(line: string, services: Record<string, Service>): Promise<void> {
    this.silence = 0;
    const message = JSON.parse(line) as Message;
    if (message.reply) this.asked.get(message.reply)?.(message);
    if (message.cancel) this.serving.get(message.cancel)?.abort();
    if (!message.call) return;
    const [id, control] = [message.id, new AbortController()];
    this.serving.set(id, control);
    try {
      const result = await services[message.call](message.params as never, control.signal, (result) => this.send({ progress: id, result }));
      if (id) this.send({ reply: id, result });
    } catch (error) {
      if (id) this.send({ reply: id, error: describe(error) });
    }
    this.serving.delete(id);
  }

  private end(reason: string): void {
    this.gone ??= new Gone(`the task-delta process ${reason}`);
    if (this.process.pid) this.process.kill("SIGKILL");
    for (const control of this.serving.values()) control.abort();
    for (const settle of this.asked.values()) settle(this.gone);
  }
}

function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function nameOf(model: Model): string {
  return `${model.provider}/${model.id}`;
}

function palette(theme: sdk.Theme): Record<string, string> {
  const colours: Record<string, sdk.ThemeColor> = {
    text: "text", muted: "muted", border: "border", focus: "mdHeading", accent: "accent", warning: "warning",
    added: "toolDiffAdded", removed: "toolDiffRemoved", keyword: "syntaxKeyword", string: "syntaxString",
    comment: "syntaxComment", number: "syntaxNumber", function: "syntaxFunction", type: "syntaxType",
  };
  const styles = Object.fromEntries(Object.entries(colours).map(([name, token]) => [name, theme.getFgAnsi(token)]));
  return { ...styles, selected: theme.getBgAnsi("selectedBg"), selectedIdle: theme.getBgAnsi("customMessageBg") };
}

function outline(entry: sdk.SessionEntry): { id: string; parent: string | null; type?: string; data?: unknown; call?: string; time?: string } {
  const own = entry.type === "custom" && entry.customType.startsWith("task-delta") && { type: entry.customType, data: entry.data };
  const result = entry.type === "message" && entry.message.role === "toolResult" && { call: entry.message.toolCallId, time: entry.timestamp };
  return { id: entry.id, parent: entry.parentId, ...own, ...result };
}

/** gateConfigured stands in for the process when that never started, so that its absence approves nothing. */
function gateConfigured(): boolean {
  const folders = ["extensions", "npm/node_modules/@lpirito/pi-diffloop"].map((folder) => join(sdk.getAgentDir(), folder));
  const files = [...new Set([...folders, join(FOLDER, ".")])].map((folder) => join(folder, "diffloop-config.json")).filter(existsSync);
  try {
    const layers = files.map((file) => JSON.parse(readFileSync(file, "utf8").trim()) as { enabled?: unknown });
    return layers.length > 0 && layers.findLast((layer) => "enabled" in layer)?.enabled !== false;
  } catch {
    return true;
  }
}

/** rehearse runs Pi's own edit or write, and notes what it would write instead of writing it. */
async function rehearse(tool: string, input: never, ctx: sdk.ExtensionContext): Promise<object> {
  const seen: { path?: string; content?: string; error?: string } = {};
  const operations = {
    access: (path: string) => access(path, fs.R_OK | fs.W_OK),
    readFile: (path: string) => readFile((seen.path = path)),
    writeFile: (path: string, content: string) => Promise.resolve(void Object.assign(seen, { path, content })),
    mkdir: () => Promise.resolve(),
  };
  const definition = (tool === "edit" ? sdk.createEditToolDefinition : sdk.createWriteToolDefinition)(ctx.cwd, { operations });
  await definition.execute("", input, undefined, undefined, ctx as sdk.ExtensionToolContext).catch((error) => (seen.error = describe(error)));
  return seen;
}

export default function taskDelta(pi: sdk.ExtensionAPI): void {
  if (!pi.registerToolRenderer || !pi.registerEntryRenderer || !tui.decodePrintableKey) {
    pi.on("session_start", (_, ctx) => ctx.ui.notify("task-delta needs Pi 1.11 or later; run \"pi update\"", "warning"));
    return;
  }
  // Installed for both the user and the project, the copy that loads first does the work.
  const claim = { taken: false };
  pi.events.emit("task-delta:claim", claim);
  if (claim.taken) return;
  pi.events.on("task-delta:claim", (other) => ((other as typeof claim).taken = true));

  const pig = (sdk as { __runtime?: () => { api?: unknown } | undefined }).__runtime?.()?.api === pi;
  const started = Promise.withResolvers<void>();
  const [screens, canvases, noticed] = [new Map<number, (lines: string[]) => void>(), new WeakMap<object, Canvas>(), new Set<string>()];
  let ctx: sdk.ExtensionContext, terminal: tui.TUI | undefined, child: Child | undefined, greeting: Promise<unknown>;
  let kept: { gated: boolean } | undefined;
  let [usable, closed] = [false, false];

  function notice(error: unknown): undefined {
    if (!closed && !noticed.has(describe(error))) ctx.ui.notify(`task-delta: ${describe(error)}`, "warning");
    noticed.add(describe(error));
  }

  /** ask restarts a process that has died, unless it never got as far as its greeting. */
  async function ask(call: string, params: unknown, signal?: AbortSignal): Promise<unknown> {
    await started.promise;
    if (!child || (child.gone && usable && !closed)) {
      if (child) notice(child.gone);
      [child, usable] = [new Child(ctx.cwd, services), false];
      const session = ctx.sessionManager.getSessionId();
      const hello = { version: VERSION, session, mode: ctx.mode, agentDir: sdk.getAgentDir(), folder: FOLDER, pig, kept };
      greeting = child.ask("hello", hello).then(() => (usable = true));
    }
    await greeting;
    return child.ask(call, params, signal);
  }

  /** insist tries once more with a new process if the first dies over an event. */
  function insist(event: { type: string }, params?: object, signal?: AbortSignal, mayRepeat = (): boolean => true): Promise<Outcome> {
    const once = () => ask(event.type, params, signal) as Promise<Outcome>;
    return once().catch((error) => (error instanceof Gone && mayRepeat() ? once() : Promise.reject(error as Error)));
  }

  const relay = (event: { type: string }, params?: object): Promise<Outcome> => insist(event, params).catch(notice);

  /** drawn shows lines that the process draws. Pi cannot wait for them, so the last ones stay until they come. */
  function drawn(owner: object, view: object, first: string[] = []): tui.Component {
    const canvas = canvases.get(owner) ?? { lines: first };
    canvases.set(owner, canvas);
    let drawnWidth = 0;
    const redraw = async (width: number): Promise<void> => {
      const request = (canvas.request = {});
      await started.promise;
      const lines = await ask("draw", { ...view, width, theme: palette(ctx.ui.theme) });
      if (canvas.request === request) canvas.lines = (lines ?? []) as string[];
      terminal?.requestRender();
    };
    return {
      invalidate: () => void (drawnWidth = 0),
      render(width) {
        if (width !== drawnWidth) redraw((drawnWidth = width)).catch(() => undefined);
        return canvas.lines.map((line) => tui.truncateToWidth(line, width));
      },
    };
  }

  const show: Service = ({ screen, awaited }: { screen: number; awaited?: string }, signal, progress) =>
    ctx.ui.custom<void>((host, theme, _keys, done) => {
      let [lines, sent]: [string[], string] = [[], ""];
      screens.set(screen, (frame) => ((lines = frame), host.requestRender()));
      signal.addEventListener("abort", () => done());
      if (signal.aborted) done();
      return {
        dispose: () => void screens.delete(screen),
        invalidate: () => void (sent = ""),
        render(width) {
          const size = { width, height: Math.floor(host.terminal.rows * 0.9) };
          if (sent !== (sent = JSON.stringify(size))) progress({ ...size, theme: palette(theme) });
          return lines.map((line) => tui.truncateToWidth(line, width));
        },
        handleInput(data) {
          const key = tui.parseKey(data) ?? (["home", "end"] as const).find((name) => tui.matchesKey(data, name));
          if (key !== "f6" || !tui.isKeyRepeat(data)) progress({ key, text: tui.decodePrintableKey(data) ?? data });
        },
        handleMouse({ wheelDelta }) {
          if (wheelDelta) progress({ key: wheelDelta < 0 ? "wheelUp" : "wheelDown" });
          return wheelDelta ? { handled: true } : undefined;
        },
      };
    }, { overlay: true, overlayOptions: { width: "100%", maxHeight: "90%" }, blocked: awaited ? { kind: "permission", message: awaited } : undefined });

  type Prompt = { name: string; system: string; user: string; maxTokens: number; reasoning?: ai.ThinkingLevel };
  const stream: Service = async ({ name, system, user, maxTokens, reasoning }: Prompt, signal, progress) => {
    const model = [ctx.model as Model | undefined, ...ctx.modelRegistry.getAvailable()].find((model) => model && nameOf(model) === name);
    if (!model) throw new Error(`the model ${name} is no longer available`);
    const messages = [{ role: "user" as const, content: user, timestamp: Date.now() }];
    const options = { maxTokens: Math.min(maxTokens, model.maxTokens), reasoning, signal };
    const events = ctx.modelRegistry.streamSimple(model, { systemPrompt: system, messages }, options);
    for await (const event of events) {
      if (event.type === "text_delta" || event.type === "thinking_delta") progress({ text: event.delta, thinking: event.type === "thinking_delta" });
    }
    return events.result();
  };

  const builtIn = (name: string): boolean => pi.getAllTools().some((tool) => tool.name === name && tool.sourceInfo.source === "builtin");
  const ours = new Set<string>();
  const services: Record<string, Service> = {
    show,
    stream,
    frame: ({ screen, lines }: { screen: number; lines: string[] }) => screens.get(screen)?.(lines),
    keep: (state: { gated: boolean }) => void (kept = state),
    notify: ({ message, level }: { message: string; level: "info" }) => ctx.ui.notify(message, level),
    select: ({ title, options }: { title: string; options: string[] }, signal) => ctx.ui.select(title, options, { signal }),
    editor: ({ title, text }: { title: string; text: string }) => ctx.ui.editor(title, text),
    compose: (text: string) => ctx.ui.setEditorText([ctx.ui.getEditorText(), text].filter(Boolean).join("\n\n")),
    widget: (view?: object) => ctx.ui.setWidget("task-delta", view && (() => drawn(view, view))),
    steer: (text: string) => pi.sendUserMessage(text, { deliverAs: "steer" }),
    abort: () => ctx.abort(),
    rehearse: async ({ tool, input }: { tool: string; input: never }) => ({ ...(await rehearse(tool, input, ctx)), foreign: !ours.has(tool) }),
    // appendEntry would also print the entry in JSON and RPC modes.
    append: ({ type, data }: { type: string; data: unknown }) =>
      ctx.mode === "tui" ? pi.appendEntry(type, data) : (ctx.sessionManager as sdk.SessionManager).appendCustomEntry(type, data),
    entries: () => ctx.sessionManager.getEntries().map(outline),
    branch: () => ctx.sessionManager.getBranch().map(outline).filter((entry) => entry.type),
    models() {
      const facts = (model: Model) => ({ name: nameOf(model), window: model.contextWindow, efforts: ai.getSupportedThinkingLevels(model) });
      return { current: ctx.model && facts(ctx.model as Model), effort: pi.getThinkingLevel(), available: ctx.modelRegistry.getAvailable().map(facts) };
    },
    // Done this late, it cannot clash with an extension that brings its own edit or write.
    sequence() {
      for (const tool of [sdk.createEditToolDefinition(ctx.cwd), sdk.createWriteToolDefinition(ctx.cwd)] as sdk.ToolDefinition[]) {
        if (!builtIn(tool.name)) continue;
        pi.registerTool({ ...tool, executionMode: "sequential", defaultActive: false });
        ours.add(tool.name);
      }
    },
    offer({ tool, active }: { tool: sdk.ToolDefinition; active: boolean }) {
      const execute = async (_id: string, input: unknown) => ({ content: [{ type: "text" as const, text: (await ask(tool.name, input)) as string }], details: undefined });
      pi.registerTool({ ...tool, execute, exposure: active ? "model-only" : "hidden" });
      pi.setActiveTools([...pi.getActiveTools().filter((name) => name !== tool.name), ...(active ? [tool.name] : [])]);
    },
  };

  pi.on("session_start", (event, context) => {
    ctx = context;
    if (ctx.mode === "tui") {
      // Only a widget is handed the terminal, which is needed to ask for a redraw.
      ctx.ui.setWidget("task-delta", (host) => ((terminal = host), new tui.Container()));
      ctx.ui.setWidget("task-delta", undefined);
    }
    started.resolve();
    void relay(event);
  });
  pi.on("before_agent_start", async (event) => void (await relay(event, { prompt: "prompt" in event ? event.prompt : "" })));
  pi.on("agent_start", async (event) => void (await relay(event)));
  pi.on("agent_settled", async (event) => void (await relay(event, { leaf: ctx.sessionManager.getLeafId() })));
  pi.on("session_before_tree", async (event) => void (await relay(event)));
  pi.on("session_before_fork", async (event) => void (await relay(event)));
  pi.on("session_tree", async (event) => void (await ask(event.type, { from: event.oldLeafId, to: event.newLeafId }).catch(notice)));
  pi.on("session_shutdown", async (event) => {
    if (child && !child.gone) await relay(event);
    closed = true;
    child?.close();
  });

  const identify = (event: { toolCallId: string; toolName: string; parentToolCallId?: string }) => ({ id: event.toolCallId, tool: event.toolName, parent: event.parentToolCallId });
  pi.on("tool_call", async (event, { signal }) => {
    // Asked only after a failure, since the process may have found the gate on during this very call.
    const guarded = (): boolean => ["edit", "write"].includes(event.toolName) && (kept?.gated ?? gateConfigured());
    const outcome = await insist(event, { ...identify(event), input: event.input }, signal, () => !guarded()).catch((error): Outcome => {
      if (!signal?.aborted) notice(error);
      const reason = `Nothing was written: the user must review each change, but ${describe(error)}.`;
      return guarded() ? { result: { block: true, terminate: true, reason } } : undefined;
    });
    Object.assign(event.input, outcome?.input);
    return outcome?.result;
  });
  pi.on("tool_result", async (event) => {
    const { details, note } = (await relay(event, { ...identify(event), failed: event.isError })) ?? {};
    if (!details && !note) return;
    const content = note ? [...event.content, { type: "text" as const, text: note }] : event.content;
    return { content, structuredContent: event.structuredContent, details: details && { ...(event.details as object), ...details } };
  });
  pi.on("tool_execution_end", async (event) => void (await relay(event, { ...identify(event), failed: event.isError })));

  for (const kind of ["task-delta", "task-delta-changes"]) {
    pi.registerEntryRenderer<{ text?: string }>(kind, (entry, options) =>
      drawn(entry, { kind, data: entry.data, expanded: options.expanded, expandKey: options.keyText("app.tools.expand") }, entry.data?.text?.split("\n")));
  }
  if (!pig) {
    pi.registerToolRenderer((name, next) => {
      const native = next();
      const renderNative = native?.renderResult;
      if (name !== "codemode" || !renderNative) return native;
      return {
        ...native,
        renderResult(result, options, theme, context) {
          const card = new tui.Container();
          card.addChild(renderNative(result, options, theme, { ...context, lastComponent: (context.lastComponent as tui.Container | undefined)?.children[0] }));
          const data = (result.details as { taskDelta?: unknown } | undefined)?.taskDelta;
          const view = { kind: "codemode", call: context.toolCallId, data, expanded: options.expanded, expandKey: context.keyText("app.tools.expand") };
          if (data || options.isPartial) card.addChild(drawn(context.state as object, view));
          return card;
        },
      };
    });
  }

  const command = (name: string, args = ""): Promise<void> => {
    if (child?.gone && !usable) child = undefined;
    return ask(name, { args, idle: ctx.isIdle() }).then(() => undefined, (error) => ctx.ui.notify(`task-delta: ${describe(error)}`, "error"));
  };
  const commands = {
    "git-summary": "Show what each task changed",
    "task-delta-settings": "Choose the model and effort for explanations",
    "undo-task": "Take back the newest task's file changes",
    "redo-task": "Bring back the file changes of an undone task",
    diffloop: "Review each edit before it is written: on, off, toggle, status or config",
  };
  for (const [name, description] of Object.entries(commands)) pi.registerCommand(name, { description, handler: (args) => command(name, args) });
  pi.registerShortcut("f6", { description: commands["git-summary"], handler: () => command("git-summary") });
}
