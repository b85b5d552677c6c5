import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

/**
 * Runs a command with `variable` naming the server that `start` gives, and stops the server afterwards.
 * With no command it prints the variable, and keeps the server until it is interrupted.
 */
export async function withServer(variable, start, [command, ...args]) {
  const interrupted = Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)));
  const { url, env, stop } = await start();
  try {
    if (command) {
      const child = spawn(command, args, { env: { ...process.env, ...env, [variable]: url }, stdio: 'inherit' });
      interrupted.then(([signal]) => child.kill(signal));
      const [status] = await once(child, 'exit');
      process.exitCode = status ?? 1;
    } else {
      console.log(`export ${variable}=${url.includes(';') ? `'${url}'` : url}`);
      await interrupted;
    }
  } finally {
    await stop();
  }
}

/** Tries `probe` until it succeeds. If the server ends first, or takes too long, the error shows its log. */
export async function untilUp({ name, server, log, millis }, probe) {
  for (const deadline = Date.now() + millis; ; await setTimeout(50)) {
    try {
      return await probe();
    } catch (cause) {
      if (server.exitCode === null && Date.now() < deadline) continue;
      throw new Error(`${name} did not start.\n${readFileSync(log, 'utf8')}`, { cause });
    }
  }
}
