// Runs a command with TEST_POSTGRES_URL naming a scratch Postgres, and stops the server afterwards.
// With no command it prints the variable, and keeps the server until it is interrupted.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter } from 'node:path';
import { startPostgres } from './postgres/server.mjs';

const [command, ...args] = process.argv.slice(2);
const interrupted = Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)));
const { url, binaries, stop } = await startPostgres();
try {
  if (command) {
    const env = { ...process.env, TEST_POSTGRES_URL: url, PATH: `${process.env.PATH}${delimiter}${binaries}` };
    const child = spawn(command, args, { env, stdio: 'inherit' });
    interrupted.then(([signal]) => child.kill(signal));
    const [status] = await once(child, 'exit');
    process.exitCode = status ?? 1;
  } else {
    console.log(`export TEST_POSTGRES_URL=${url}`);
    await interrupted;
  }
} finally {
  await stop();
}
