// Sees the tools that the AI SDK and LangChain run during a call of an agent function. A result lacks those of an
// inner agent, and those in messages that a graph removed.
import { AsyncLocalStorage } from "node:async_hooks";
import { subscribe } from "node:diagnostics_channel";
import type { ToolRun } from "../../core/replies/frameworks/run-log.ts";
import { fieldsOf, valueAt } from "../../core/util/collections.ts";

/** LangChain keeps these under global symbols, so that every copy of it finds the same context. */
const LANGCHAIN_STORAGE = Symbol.for("ls:tracing_async_local_storage");
const LANGCHAIN_VARIABLES = Symbol.for("lc:context_variables");

const watches = new AsyncLocalStorage<ToolWatch>();
const watchOfSpan = new WeakMap<object, ToolWatch>();

export class ToolWatch {
  /** In the order in which they started. It is `undefined` until a framework shows that it reports to us. */
  runs?: ToolRun[];
  private readonly running = new Map<unknown, ToolRun>();
  private ended = 0;

  during<Result>(call: () => Result): Result {
    const storage: AsyncLocalStorage<Record<symbol, object>> | undefined = Reflect.get(globalThis, LANGCHAIN_STORAGE);
    if (!storage) return watches.run(this, call);
    const outer = storage.getStore();
    const variables = withHandler(outer?.[LANGCHAIN_VARIABLES], langChainHandler(this));
    // The store may be a trace that is under way, whose class must be kept.
    const store = Object.assign(Object.create(outer ?? {}), { [LANGCHAIN_VARIABLES]: variables });
    return watches.run(this, () => storage.run(store, call));
  }

  confirm(): ToolRun[] {
    this.runs ??= [];
    return this.runs;
  }

  start(key: unknown, call: Omit<ToolRun, "batch">): void {
    const run = { ...call, batch: this.ended };
    this.running.set(key, run);
    this.confirm().push(run);
  }

  end(key: unknown, outcome: ToolRun["outcome"]): void {
    const run = this.running.get(key);
    if (!run) return;
    run.outcome = outcome;
    this.ended++;
  }
}

/**
 * Context variables under which LangChain adds the handler to every run, even one with callbacks of its own. This is what
 * its `registerConfigureHook` does. We cannot import that, and its key is private, so we answer when it is looked up.
 */
function withHandler(variables: object | undefined, handler: object): object {
  const hook = { contextVar: Symbol("proofmark") };
  const own: Record<string | symbol, unknown> = { ...variables, [hook.contextVar]: handler };
  return new Proxy(own, {
    get(_, key) {
      const isHooks = typeof key === "symbol" && key.description === "lc:configure_hooks";
      if (isHooks) own[key] = [...new Set([own[key] ?? [], hook].flat())];
      return own[key];
    },
  });
}

function langChainHandler(watch: ToolWatch): object {
  return {
    name: "proofmark",
    copy: () => langChainHandler(watch),
    // Otherwise LangChain queues the callbacks, and they may come after its result.
    awaitHandlers: true,
    handleChainStart: () => watch.confirm(),
    handleToolStart(_tool: unknown, input: string, key: string, ...[, , , name, id]: unknown[]) {
      watch.start(key, { id, name, arguments: input });
    },
    handleToolEnd: (output: unknown, key: string) => watch.end(key, { result: valueAt(output, "content") ?? output }),
    handleToolError: (error: unknown, key: string) => watch.end(key, { error: String(error) }),
  };
}

subscribe("tracing:ai:telemetry:start", (span) => {
  const watch = watches.getStore();
  watch?.confirm();
  if (!watch || valueAt(span, "type") !== "executeTool") return;
  const { toolCallId, toolName, input } = fieldsOf(valueAt(span, "event", "toolCall"));
  watchOfSpan.set(span as object, watch);
  watch.start(span, { id: toolCallId, name: toolName, arguments: input });
});

subscribe("tracing:ai:telemetry:asyncEnd", (span) => {
  const watch = watchOfSpan.get(span as object);
  if (!watch) return;
  const { type, output, error } = fieldsOf(valueAt(span, "result", "output"));
  watch.end(span, type === "tool-error" ? { error: String(error) } : { result: output });
});
