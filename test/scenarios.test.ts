import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { engines } from './support/engines.ts';
import { play } from './support/play.ts';
import { isFor, readScenarios } from './support/scenario-file.ts';

// Far from UTC and off the hour, so that a result that depends on the machine's zone shows.
process.env.TZ = 'Pacific/Chatham';

const folder = fileURLToPath(new URL('scenarios', import.meta.url));
const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.case'));

for (const engine of engines) {
  describe(engine.name, () => {
    for (const file of files.sort()) {
      for (const scenario of readScenarios(join(folder, file)).filter((each) => isFor(each, engine.name))) {
        test(`${file}: ${scenario.title}`, async () => {
          expect.hasAssertions();
          await play(scenario, engine);
        });
      }
    }
  });
}
