const exitStatuses = { SIGINT: 130, SIGTERM: 143 } as const;
type Interruption = keyof typeof exitStatuses;
const interruptions = Object.keys(exitStatuses) as Interruption[];

/**
 * Runs work that Ctrl-C or SIGTERM asks to stop. A second signal finds no listener, so the system ends the process at
 * once; `process.exit` would wait for the engine's threads.
 */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const stopListening = () => {
    for (const name of interruptions) process.off(name, interrupt);
  };
  const interrupt = (name: Interruption) => {
    stopListening();
    process.exitCode = exitStatuses[name];
    controller.abort();
  };
  for (const name of interruptions) process.on(name, interrupt);
  try {
    return await work(controller.signal);
  } finally {
    stopListening();
  }
}

/** Sets the exit status from a result, unless an interruption has set it. */
export function exitWith({ ok }: { readonly ok: boolean }): void {
  process.exitCode ??= ok ? 0 : 1;
}
