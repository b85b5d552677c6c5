import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { write } from '../lib/files.mjs';
import { npmPeer } from '../lib/install.mjs';
import { expect } from '../lib/verify.mjs';
import { selectSql, sources } from '../workloads/layers.mjs';

const CLI = '3.0.69';
const CORE = '3.0.62';

const peer = npmPeer('dataform', [`@dataform/cli@${CLI}`, `@dataform/core@${CORE}`]);

function writeLayers(dir, targets) {
  // With its version in the workflow settings instead, each compile would run `npm install`.
  write(dir, 'package.json', JSON.stringify({ dependencies: { '@dataform/core': CORE } }));
  cpSync(peer.module('@dataform/core'), join(dir, 'node_modules', '@dataform', 'core'), { recursive: true });
  write(dir, 'workflow_settings.yaml', 'defaultProject: bench\ndefaultDataset: main\ndefaultLocation: US\n');
  write(dir, 'definitions/sources.js', sources.map((source) => `declare(${JSON.stringify(source)});\n`).join(''));
  for (const target of targets) {
    const sql = selectSql(target, ({ name }) => `\${ref("${name}")}`);
    write(dir, `definitions/${target.folder}/${target.name}.sqlx`, `config { type: "table" }\n\n${sql}`);
  }
}

export function dataformCompile(dir, targets) {
  return {
    name: `Dataform ${CLI} compile`,
    peer: true,
    command: [process.execPath, peer.module('@dataform/cli/bundle.js'), 'compile'],
    cwd: dir,
    setup() {
      peer.install();
      writeLayers(dir, targets);
    },
    verify: (stdout) => expect('actions compiled', Number(/Compiled (\d+) action/.exec(stdout)?.[1]), targets.length),
  };
}
