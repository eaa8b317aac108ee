// Written by `teamlore init`, which rewrites it. Delete this line to keep your own edits.
// It passes OpenCode's events to `teamlore hook`, and does nothing where teamlore is missing.
import { execFile, spawnSync } from "node:child_process";

const TIMEOUT_MS = 15000;
const TOOLS = /^(read|write|edit|multiedit|apply_patch|patch|bash|question)$/;

export const Teamlore = async ({ client, directory }) => {
  const sessions = new Map();
  const options = { cwd: directory, timeout: TIMEOUT_MS, windowsHide: true };

  function session(id) {
    if (!sessions.has(id)) sessions.set(id, { id, source: "resume", held: [] });
    return sessions.get(id);
  }

  function payload(state, fields) {
    let top = state;
    while (top.parent) top = session(top.parent);
    return JSON.stringify({
      session_id: top.id,
      agent_id: state.parent && state.id,
      cwd: directory,
      context_window: { context_window_size: state.capacity },
      ...fields,
    });
  }

  function read(output) {
    let reply = {};
    try {
      reply = JSON.parse(output) ?? {};
      if (reply.notice) {
        const body = { message: reply.notice, variant: "info" };
        client.tui.showToast({ body }).catch(() => {});
      }
    } catch {
      // Silence is the usual answer, and a toast is never worth an error.
    }
    return reply;
  }

  function hook(event, state, fields) {
    return new Promise((resolve) => {
      const args = ["hook", "opencode", event];
      const done = (_, output) => resolve(read(output));
      const { stdin } = execFile("teamlore", args, options, done);
      stdin.on("error", () => {}).end(payload(state, fields));
    }).catch(() => ({}));
  }

  // The brief goes in the system prompt, which compaction leaves alone.
  function brief(state) {
    const event = state.parent ? "SubagentStart" : "SessionStart";
    state.brief ??= hook(event, state, { source: state.source });
    return state.brief;
  }

  function stop(state) {
    const input = payload(state, {
      last_assistant_message: state.message,
      stop_hook_active: state.continued,
    });
    state.working = false;
    // OpenCode does not wait for events, and `opencode run` exits on this one.
    const args = ["hook", "opencode", "Stop"];
    const { stdout } = spawnSync("teamlore", args, { ...options, input });
    const { refusal } = read(stdout);
    if (!refusal) return;
    state.continued = true;
    const parts = [{ type: "text", text: refusal, synthetic: true }];
    const body = { ...state.speaker, parts };
    return client.session.promptAsync({ path: { id: state.id }, body });
  }

  async function observe({ type, properties }) {
    const id = properties?.sessionID;
    if (!id) return;
    const state = session(id);
    if (type === "session.created") {
      state.parent = properties.info?.parentID;
      state.source = "startup";
    } else if (type === "session.compacted") {
      Object.assign(state, { source: "compact", brief: undefined });
    } else if (type === "session.error") {
      // A turn that failed, or that the person cut short, is not started again.
      state.continued = true;
    } else if (type === "session.idle" && state.working && !state.parent) {
      await stop(state);
    }
  }

  return {
    event: ({ event }) => observe(event).catch(() => {}),

    "experimental.chat.system.transform": async (input, output) => {
      if (!input.sessionID) return;
      const state = session(input.sessionID);
      state.capacity = input.model?.limit?.context;
      const { context } = await brief(state);
      // Some models take only one system message.
      if (context) output.system.push(join(output.system.pop(), context));
    },

    "chat.message": async (input, { message, parts }) => {
      const state = session(input.sessionID);
      const speaker = { agent: message.agent, model: message.model };
      Object.assign(state, { speaker, working: true, message: "" });
      await brief(state);
      const typed = parts.filter((p) => p.type === "text" && !p.synthetic);
      if (state.parent || !typed.length) return;
      state.continued = false;
      const prompt = join(...typed.map((part) => part.text));
      const { context } = await hook("UserPromptSubmit", state, { prompt });
      const text = join(...state.held.splice(0), context);
      const last = typed.at(-1);
      if (text)
        parts.push({ ...last, id: `${last.id}t`, text, synthetic: true });
    },

    // A host that the agent starts inherits this. A person's own terminal has no session.
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.TEAMLORE_AGENT_SHELL = "1";
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!TOOLS.test(tool)) return;
      const state = session(sessionID);
      const call = { tool_name: tool, tool_input: args };
      const { refusal, context } = await hook("PreToolUse", state, call);
      if (refusal) throw new Error(refusal);
      state.held.push(context);
    },

    "tool.execute.after": async ({ tool, sessionID, args }, output) => {
      const state = session(sessionID);
      if (tool === "question") {
        const call = { tool_name: tool, tool_input: args };
        const answered = { ...call, tool_response: output?.metadata };
        state.held.push((await hook("PostToolUse", state, answered)).context);
      }
      if (typeof output?.output !== "string") return;
      output.output = join(output.output, ...state.held.splice(0));
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      session(sessionID).message = text;
    },

    "experimental.session.compacting": async ({ sessionID }) => {
      await hook("PreCompact", session(sessionID));
    },

    dispose: async () => {
      const ours = [...sessions.values()].filter((s) => s.speaker && !s.parent);
      await Promise.all(ours.map((state) => hook("SessionEnd", state)));
    },
  };
};

function join(...texts) {
  return texts.filter(Boolean).join("\n\n");
}
