import { expect } from 'vitest';
import { run } from '../../src/index.ts';
import type { Engine } from '../support/engines.ts';
import { inSandbox, type Sandbox } from '../support/sandbox.ts';

export interface Scene extends Sandbox {
  /** Writes a project whose one target, `dw.stock`, reads the table `shop.items`. */
  map(target?: object, settings?: object): void;
  /** Maps the target, runs it, and expects it to load. */
  load(target?: object, settings?: object): Promise<void>;
}

const sources = { 'shop.items': { columns: { id: 'integer', name: 'text(10)' } } };

export function inScene(engine: Engine, work: (scene: Scene) => Promise<void>): Promise<void> {
  return inSandbox(engine, async (sandbox) => {
    await sandbox.warehouse.execute(`create schema shop; create table shop.items (id integer, name varchar(10));
      insert into shop.items values (1, 'nut'), (2, 'bolt')`);
    const map: Scene['map'] = (target, settings) => {
      const targets = { 'dw.stock': { from: 'shop.items', ...target } };
      sandbox.write('mapwright.yaml', JSON.stringify({ name: 'shop', sources, targets, ...settings }));
    };
    const load: Scene['load'] = async (target, settings) => {
      map(target, settings);
      const { diagnostics, targets } = await run(sandbox.project);
      expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
      expect(targets).toMatchObject([{ status: 'loaded', message: null }]);
    };
    await work({ ...sandbox, map, load });
  });
}
