import { expect } from 'vitest';
import { query } from '../../src/index.ts';
import { csvLine, type Sandbox } from '../support/sandbox.ts';

// Every name and text of this project is awkward. A dataset's name cannot hold a dot, and Postgres keeps 63 bytes.
export const odd = (start: string) => `${start}'"\`;{{x}}\\/\n<b>&$$%s:y`;
export const prose = `=1+1 '"; {% raw %} \${x} \\n \\\r\n;\n \n*/ -- </script><img src=x> ]]> &amp; _x0041_ ../..\\`;
export const [schema, table, key, note, code, check, metric] = [...'stkncxm'].map(odd);
export const [environment, target] = [`../${odd('e')}`, `${schema}.${table}`];
const file = `${odd('d').replace('\\', '')}.csv`;
const named = (name: string) => `[${name}]`;
export const literal = (text: string) => `'${text.replaceAll("'", "''")}'`;
const about = { description: prose, owner: prose };

const dataset = (placed: typeof odd, start: string) => `${placed('s')}.${placed(start)}`;

/** `placed` makes the names of schemas and tables. */
export const model = (suffix: string, env: string, placed = odd) => ({
  name: `../../${odd('p')}`,
  on_error: 'quarantine',
  environments: { [env]: { engine: 'duckdb', path: 'mapwright.duckdb' } },
  params: { [odd('p')]: { type: 'text', default: prose } },
  codes: { [odd('c')]: { [code]: prose } },
  concepts: { [odd('o')]: { on: odd('i'), rule: `${named(key)} > 0` } },
  functions: {
    [odd('f')]: {
      params: { [odd('v')]: 'text' },
      returns: 'text',
      rule: `${named(odd('v'))} || ${literal(suffix)}`,
      examples: [{ given: { [odd('v')]: prose }, expect: prose + suffix }],
    },
  },
  sources: {
    [odd('i')]: {
      ...about,
      file,
      label: odd('L'),
      contract: { version: 1 },
      key: [key],
      columns: {
        [key]: 'integer',
        [note]: { type: 'text', default: prose, label: odd('l') },
        [code]: { type: 'text', codes: odd('c') },
      },
    },
  },
  targets: {
    [dataset(placed, 't')]: {
      ...about,
      from: odd('i'),
      load: 'history',
      key: [key],
      steps: [{ filter: named(odd('o')) }],
      checks: { [check]: `${named(key)} <> 3` },
      columns: {
        [key]: {},
        [note]: { rule: `${named(odd('f'))}(${named(odd('l'))})`, description: prose },
        [code]: {},
        [odd('g')]: `params.${named(odd('p'))}`,
        [odd('v')]: { value: prose },
      },
    },
    [dataset(placed, 'w')]: { ...about, from: dataset(placed, 't'), load: 'view' },
    [dataset(placed, 'u')]: { ...about, from: dataset(placed, 'w'), load: 'merge', key: [key] },
  },
  metrics: { [metric]: { ...about, from: dataset(placed, 't'), rule: `sum(${named(key)})` } },
  products: { [odd('r')]: { ...about, metrics: [metric] } },
});

export function arrange(
  { write }: Sandbox,
  notes: readonly (string | null)[],
  suffix = '',
  env = environment,
  placed = odd,
): void {
  write('mapwright.yaml', JSON.stringify(model(suffix, env, placed), null, 1));
  const rows = [[key, note, code], ...notes.map((text, at) => [String(at + 1), text, code])];
  write(file, rows.map((row) => `${csvLine(row)}\n`).join(''));
}

export const cells = async ({ project }: Sandbox, sql: string) => (await query({ ...project, sql })).rows;
export const rowsOf = (...notes: string[]) => notes.map((text, at) => [String(at + 1), text, code, prose, prose]);

export async function succeeds<T extends { ok: boolean }>(result: Promise<T>): Promise<T> {
  expect((await result).ok, JSON.stringify(await result)).toBe(true);
  return result;
}
