import { UsageError } from '../model/errors.ts';
import { suggest } from '../model/names.ts';

const isText = (value: unknown) => typeof value === 'string';
const isMap = (value: unknown): value is object => typeof value === 'object' && value !== null && !Array.isArray(value);

const kinds = {
  'a string': isText,
  'a boolean': (value) => typeof value === 'boolean',
  'a number': (value) => typeof value === 'number',
  'a function': (value) => typeof value === 'function',
  'a string or a number': (value) => isText(value) || typeof value === 'number',
  'a boolean or a number': (value) => typeof value === 'boolean' || typeof value === 'number',
  'an array of strings': (value) => Array.isArray(value) && value.every(isText),
  'an object of strings': (value) => isMap(value) && Object.values(value).every(isText),
  'an AbortSignal': isMap,
} satisfies Record<string, (value: unknown) => boolean>;

type Kind = keyof typeof kinds;

const [text, flag, count, callback, texts] = [
  'a string',
  'a boolean',
  'a number',
  'a function',
  'an array of strings',
] as const;

/** Every function takes these, so that one object of them can serve a whole script. */
const shared = {
  dir: text,
  env: text,
  url: text,
  params: 'an object of strings',
  loadTime: text,
  signal: 'an AbortSignal',
} as const;

const past = { asOf: text, knownAt: text };
const watching = { onResult: callback, onError: callback };

const own = {
  init: { sheet: flag },
  check: { live: flag },
  ready: { approved: flag },
  certify: { by: text, approved: flag },
  diff: { ref: 'a string or a number' },
  watch: watching,
  run: {
    targets: texts,
    allowDeletes: flag,
    full: flag,
    certified: 'a boolean or a number',
    undo: flag,
    onProgress: callback,
  },
  reconcile: { targets: texts, certified: count, examples: count },
  rollback: { dryRun: flag, partial: flag },
  preview: { target: text, limit: count, ...past },
  test: { filter: text },
  build: { dialect: text, out: text, only: text, allEnvs: flag, zip: flag, allowDeletes: flag, ...past },
  docs: { out: text },
  serveDocs: { port: count, onListening: callback, ...watching },
  sync: { names: texts },
  syncEvery: { names: texts, every: text, ...watching },
  profile: {
    of: text,
    approx: flag,
    write: flag,
    force: flag,
    name: text,
    encoding: text,
    separator: text,
    sheet: text,
  },
  importModel: { from: text, name: text, force: flag, dialect: text, schemas: texts },
  exportModel: {
    format: text,
    out: text,
    force: flag,
    modelsOnly: flag,
    schedule: text,
    certified: 'a boolean or a number',
  },
  lineage: { name: text },
  query: { sql: text },
  queryBatches: { sql: text },
} as const satisfies Record<string, Record<string, Kind>>;

type Command = keyof typeof own;

/** It does not compile for options that the table above lacks. */
type Listed<C extends Command, Options> = Record<
  Exclude<keyof Options, keyof (typeof own)[C] | keyof typeof shared>,
  never
>;

/** JavaScript has no compiler to stop `rollback({ dry_run: true })`, which would otherwise roll back. */
export function checked<C extends Command, Options extends object>(
  command: C,
  options: Options & Listed<C, Options>,
  ...needed: (keyof Options)[]
): Options {
  if (!isMap(options)) throw new UsageError(`\`${command}\` takes one object of options.`);
  const known = new Map<string, Kind>(Object.entries({ ...own[command], ...shared }));
  for (const [name, value] of Object.entries(options)) {
    const kind = known.get(name);
    if (value === undefined) continue;
    if (!kind) throw new UsageError(`\`${command}\` has no option \`${name}\`.`, suggest(name, known.keys()));
    if (!kinds[kind](value)) throw new UsageError(`The option \`${name}\` of \`${command}\` takes ${kind}.`);
  }
  const absent = needed.find((name) => options[name] === undefined);
  if (absent) throw new UsageError(`\`${command}\` needs the option \`${String(absent)}\`.`);
  return options;
}
