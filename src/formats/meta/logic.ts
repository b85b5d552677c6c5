import { suggest } from '../../model/names.ts';
import { ruleName, textConstant } from '../../rule/written.ts';
import { type Entries, LogicProblem, listIn, objectIn, type Scalar } from './payload.ts';
import { asRawSql, asRule, columnOf, type Names, type Rewritten } from './rule-text.ts';

export interface LogicRow {
  readonly kind: string;
  readonly payload: string;
  readonly precedence: number;
}

/** `kind` is the key of a target column under which `text` goes. */
interface Logic extends Rewritten {
  readonly kind: 'rule' | 'value' | 'sql';
}

/** `winner` and `row` are places in the rows. */
export type ResolvedLogic = (Logic & { readonly winner: number }) | { readonly problem: string; readonly row: number };

const parts = '[{"source": "crm.customers", "col": "name"}, {"const": "-"}]';
const examples = {
  copy: '{"source": "crm.customers", "col": "email"}',
  const: '{"value": "EUROPE"}',
  concat: parts,
  coalesce: parts,
  lookup: '{"name": "countries", "source": "crm.customers", "from": "country_code"}',
  sql: 'upper(crm.customers.name)',
};

/** A key that is not understood might have changed the result, so it is refused. */
function only(entries: Entries, keys: readonly string[]): Entries {
  const stray = [...entries.keys()].find((key) => !keys.includes(key));
  if (stray !== undefined)
    throw new LogicProblem(`\`${stray}\` has no meaning in this payload. ${suggest(stray, keys)}`);
  return entries;
}

const isNull = ({ text, bare }: Scalar) => bare && text.toLowerCase() === 'null';

function optional(entries: Entries, key: string): string | undefined {
  const value = entries.get(key);
  return value && !isNull(value) ? value.text.trim() || undefined : undefined;
}

function needed(entries: Entries, key: string): string {
  const value = optional(entries, key);
  if (value === undefined) throw new LogicProblem(`The payload has no \`${key}\`.`);
  return value;
}

function column(entries: Entries, key: string, names: Names): Rewritten {
  const [source, name] = [optional(entries, 'source'), needed(entries, key)];
  if (source === undefined) {
    const owner = names.ownerOf?.(name);
    return { text: owner === undefined ? ruleName(name) : columnOf(owner, name), sources: [] };
  }
  const dataset = names.dataset(source);
  if (dataset === undefined) throw new LogicProblem(`There is no dataset \`${source}\`.`);
  return { text: columnOf(dataset, name), sources: [source] };
}

const isLiteral = (value: Scalar) =>
  isNull(value) || (value.bare && /^(?:true|false|-?(?:0|[1-9]\d*)(?:\.\d+)?)$/.test(value.text));

function listed(kind: 'concat' | 'coalesce', payload: string, names: Names): Logic {
  const items = listIn(payload, parts).map((entries): Rewritten => {
    const value = entries.get('const');
    if (!value) return column(only(entries, ['source', 'col', 'const']), 'col', names);
    if (entries.size > 1) throw new LogicProblem('A part is a column or a `const`, and not both.');
    const isBare = kind === 'concat' ? isNull(value) : isLiteral(value);
    return { text: isBare ? value.text : textConstant(value.text), sources: [] };
  });
  const texts = items.map(({ text }) => text);
  const text = kind === 'concat' || texts.length === 1 ? texts.join(' || ') : `coalesce(${texts.join(', ')})`;
  return { kind: 'rule', text, sources: items.flatMap(({ sources }) => sources) };
}

function lookup(payload: string, names: Names, below: () => Logic | undefined): Logic {
  const entries = only(objectIn(payload, examples.lookup), ['name', 'source', 'from']);
  const name = textConstant(needed(entries, 'name'));
  const lower = optional(entries, 'source') === undefined ? below() : undefined;
  if (lower?.kind === 'sql') throw new LogicProblem('A lookup cannot apply to the raw SQL below it.');
  const code = lower ?? column(entries, 'from', names);
  const text = lower?.kind === 'value' ? textConstant(code.text) : code.text;
  return { kind: 'rule', text: `lookup(${name}, ${text})`, sources: code.sources };
}

function logicOf({ kind: written, payload }: LogicRow, names: Names, below: () => Logic | undefined): Logic {
  const kind = written.trim().toLowerCase();
  if (!Object.hasOwn(examples, kind)) {
    const problem = kind === '' ? 'The logic kind is empty.' : `\`${written}\` is not a logic kind.`;
    throw new LogicProblem(`${problem} ${suggest(kind, Object.keys(examples))}`);
  }
  if (payload.trim() === '')
    throw new LogicProblem(`The payload is empty. Write it like ${examples[kind as keyof typeof examples]}.`);
  if (kind === 'copy')
    return { kind: 'rule', ...column(only(objectIn(payload, examples.copy), ['source', 'col']), 'col', names) };
  if (kind === 'concat' || kind === 'coalesce') return listed(kind, payload, names);
  if (kind === 'lookup') return lookup(payload, names, below);
  if (kind === 'const') {
    const value = only(objectIn(payload, examples.const), ['value']).get('value');
    if (!value) throw new LogicProblem('The payload has no `value`.');
    return { kind: isLiteral(value) ? 'rule' : 'value', text: value.text, sources: [] };
  }
  // DuckDB would take an object for a struct, and load its text.
  const isObject = /^\s*\{(?!\{)/.test(payload);
  const text = isObject ? needed(only(objectIn(payload, examples.sql), ['sql']), 'sql') : payload.trim();
  const rule = asRule(text, names);
  return rule ? { kind: 'rule', ...rule } : { kind: 'sql', ...asRawSql(text, names) };
}

/**
 * The logic that wins among the rows of one target column, of which there is at least one. `dataset` gives the full
 * name of a dataset, or nothing where there is none; without it, names stay as they are written.
 */
export function resolveLogic(
  rows: readonly LogicRow[],
  dataset: Names['dataset'] = (name) => name,
  known: Omit<Names, 'dataset'> = {},
): ResolvedLogic {
  const ranked = rows.map((row, place) => ({ ...row, place })).sort((a, b) => b.precedence - a.precedence);
  let reading = 0;
  function at(rank: number): Logic | undefined {
    const [row, next] = [ranked[rank], ranked[rank + 1]];
    if (!row) return undefined;
    if (next?.precedence === row.precedence) {
      reading = next.place;
      throw new LogicProblem(
        `Another row for this column has precedence ${row.precedence} too. In a tie, neither wins.`,
      );
    }
    reading = row.place;
    return logicOf(row, { ...known, dataset }, () => at(rank + 1));
  }
  try {
    const [logic, winner] = [at(0), ranked[0]?.place];
    if (!logic || winner === undefined) throw new RangeError('There are no rows of logic.');
    return { ...logic, sources: [...new Set(logic.sources)], winner };
  } catch (error) {
    if (error instanceof LogicProblem) return { problem: error.message, row: reading };
    throw error;
  }
}
