import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isRoot } from '../debian.mjs';
import { freePort, loopback as host } from '../free-port.mjs';
import { untilUp } from '../with-server.mjs';
import { postgresBinaries } from './binaries.mjs';
import { execute } from './databases.mjs';

const startMillis = 60_000;

/** Defaults that no result may depend on, and no waiting for a disk whose data is thrown away. */
const testSettings = {
  TimeZone: 'Asia/Kathmandu',
  DateStyle: 'German, DMY',
  extra_float_digits: '0',
  fsync: 'off',
  synchronous_commit: 'off',
  full_page_writes: 'off',
};

/** Postgres refuses to run as root. */
function serverAccount() {
  if (!isRoot) return {};
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' })));
  return { uid, gid };
}

function createCluster(binaries, password, options) {
  const passwordFile = join(options.cwd, 'password');
  writeFileSync(passwordFile, password);
  const access = ['--username=mapwright', `--pwfile=${passwordFile}`, '--auth=scram-sha-256'];
  // This collation sorts `a` before `B`, which code points do not.
  const locale = ['--encoding=UTF8', '--locale=C', '--locale-provider=icu', '--icu-locale=en-US'];
  execFileSync(join(binaries, 'initdb'), ['--pgdata=data', '--no-sync', ...access, ...locale], options);
  rmSync(passwordFile);
}

/** Starts a Postgres on loopback with a scratch data folder, which `stop` removes. */
export async function startPostgres(settings = testSettings) {
  const binaries = postgresBinaries();
  const folder = mkdtempSync(join(tmpdir(), 'mapwright-postgres-'));
  const options = { ...serverAccount(), cwd: folder, env: { PATH: process.env.PATH, LC_ALL: 'C' } };
  let server;
  let exited;
  async function stop() {
    // An immediate shutdown, which writes nothing more.
    server?.kill('SIGQUIT');
    await exited;
    rmSync(folder, { recursive: true, force: true });
  }
  try {
    if (isRoot) chownSync(folder, options.uid, options.gid);
    const [password, port, log] = [randomBytes(12).toString('hex'), await freePort(), join(folder, 'log')];
    createCluster(binaries, password, options);
    const all = { ...settings, listen_addresses: host, port, unix_socket_directories: '' };
    const args = Object.entries(all).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
    const output = openSync(log, 'a');
    server = spawn(join(binaries, 'postgres'), ['-D', 'data', ...args], {
      ...options,
      stdio: ['ignore', output, output],
    });
    closeSync(output);
    exited = once(server, 'exit');
    const url = `postgres://mapwright:${password}@${host}:${port}/postgres`;
    await untilUp({ name: 'Postgres', server, log, millis: startMillis }, () => execute(url, 'select 1'));
    return { url, binaries, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
