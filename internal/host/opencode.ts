// Written by task-delta install, which replaces any edits. It only relays OpenCode's events.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";

const program = "task-delta";
const timeLimitMs = 30_000;
const toastMs = 10_000;

interface Host {
  directory: string;
  client: {
    session: { get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> };
    tui: { showToast(request: { body: { message: string; variant: "info"; duration: number } }): Promise<unknown> };
  };
}

interface Call {
  sessionID: string;
  tool: string;
  callID: string;
  args?: unknown;
}

interface BusEvent {
  type: string;
  properties: { sessionID?: string; part?: Call & { state?: { status: string } } };
}

interface Hooks {
  "chat.message"(input: { sessionID: string }, output: { parts: unknown[] }): Promise<void>;
  "tool.execute.before"(input: Call, output: { args: unknown }): Promise<void>;
  "tool.execute.after"(input: Call): Promise<void>;
  event(input: { event: BusEvent }): Promise<void>;
  dispose(): Promise<void>;
}

function runHook(payload: object): Promise<string> {
  return new Promise((resolve) => {
    const child = execFile(program, ["hook", "opencode"], { timeout: timeLimitMs }, (_error, stdout) => {
      resolve(stdout);
    });
    child.stdin?.on("error", () => undefined).end(JSON.stringify(payload));
  });
}

export function TaskDelta({ client, directory }: Host): Promise<Hooks> {
  const instance = randomUUID();
  const lineages = new Map<string, string[]>();
  let queue = Promise.resolve();

  async function lineage(id: string): Promise<string[]> {
    let sessions = lineages.get(id);
    if (!sessions) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID;
      sessions = [id, ...(parent ? await lineage(parent) : [])];
      lineages.set(id, sessions);
    }
    return sessions;
  }

  async function send(type: string, session: string, details: object): Promise<void> {
    const reply = await runHook({ ...details, type, directory, instance, sessions: await lineage(session) });
    if (reply) {
      const { toast } = JSON.parse(reply) as { toast: string };
      await client.tui.showToast({ body: { message: toast, variant: "info", duration: toastMs } });
    }
  }

  // OpenCode does not wait for event handlers, so a queue keeps the order. Nothing may be thrown:
  // it would fail the prompt or reach the model.
  function relay(type: string, session: string, details: object = {}): Promise<void> {
    queue = queue.then(() => send(type, session, details)).catch(() => undefined);
    return queue;
  }

  return Promise.resolve({
    "chat.message": (input, { parts }) => relay("chat.message", input.sessionID, { parts }),
    "tool.execute.before": (call, { args }) => relay("tool.execute.before", call.sessionID, { ...call, args }),
    "tool.execute.after": (call) => relay("tool.execute.after", call.sessionID, call),
    async event({ event: { type, properties } }) {
      const { sessionID, part } = properties;
      if (sessionID && (type === "session.idle" || type === "session.error")) {
        await relay(type, sessionID);
      } else if (part?.state?.status === "error") {
        await relay("tool.error", part.sessionID, { tool: part.tool, callID: part.callID });
      }
    },
    async dispose() {
      await Promise.all([queue, ...[...lineages.keys()].map((session) => relay("dispose", session))]);
    },
  });
}
