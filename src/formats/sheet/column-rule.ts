import { lastPart, nameKey, suggest } from '../../model/names.ts';
import { namesIn, parsed, ruleName, textConstant } from '../../rule/written.ts';
import { broken, type Entry, type Scalar } from '../yaml/node.ts';
import type { Catalog, Dataset } from './catalog.ts';
import { type Cells, meansNothing } from './cells.ts';
import { type ColumnFacts, kindOf } from './column-facts.ts';
import { derived, entry, mapOf, piece, setting, textOf, under } from './nodes.ts';
import { ruleKinds } from './roles.ts';
import type { MappingRow } from './rows.ts';
import {
  isCopyPhrase,
  isLoadTimePhrase,
  isPlaceholder,
  isProse,
  isSurrogatePhrase,
  ruleText,
  withInsertions,
} from './rule-text.ts';
import { type Bound, isOpen, sourceColumn } from './sources.ts';

/** What the rules of one target can see. */
export interface Scope {
  readonly catalog: Catalog;
  readonly target: Dataset;
  readonly driving: Dataset | undefined;
  readonly isJoined: (dataset: Dataset) => boolean;
  /** The keys of the columns so far that do not copy the input of their name. */
  readonly shadowing: Set<string>;
  readonly importing: boolean;
}

/** How a column is filled. */
export interface Filling {
  readonly entries: readonly Entry[];
  /** What becomes of these depends on the load. */
  readonly special?: 'surrogate' | 'today';
  readonly copies?: Bound;
  /** It is a `todo` only because a blank rule stood between two names. */
  readonly assumed?: boolean;
}

export const unfilled: Filling = { entries: [] };
const only = (each: Entry): Filling => ({ entries: [each] });
const todo = (at: Scalar, text: string) => only(setting('todo', at, text));
const failed = (at: Scalar) => only(entry('rule', broken(at)));
const shown = ({ dataset, column }: Bound) => [dataset?.name.value, column?.value].filter(Boolean).join('.');

function literalFilling(cells: Cells): Filling {
  const at = cells.get('ruleKind') as Scalar;
  const kind = at.value.toLowerCase();
  const rule = cells.get('rule');
  if (!ruleKinds.includes(kind)) {
    cells.refuse(at, `\`Rule Kind\` cannot be \`${at.value}\`.`, suggest(kind, ruleKinds));
    return failed(at);
  }
  if (kind === 'value') return only(entry(kind, cells.raw('rule') ?? derived(at, '')));
  if (kind === 'copy' || kind === 'omit') {
    if (rule)
      cells.refuse(rule, `A row of the kind \`${kind}\` has no rule.`, 'Clear this cell, or make the kind `rule`.');
    return kind === 'omit' ? only(setting(kind, at, 'true')) : unfilled;
  }
  const dialects = cells
    .all('sql')
    .map((text) => entry(cells.band.dialects.get(text.file.cell?.column ?? -1) ?? 'default', text));
  if (kind === 'sql' && dialects.length > 0)
    return only(entry(kind, mapOf(at, rule ? [entry('default', rule), ...dialects] : dialects)));
  if (rule) return only(entry(kind, rule));
  if (kind === 'todo') return todo(at, '');
  cells.refuse(at, `A row of the kind \`${kind}\` needs something under Rule.`, undefined, 'missing-key');
  return failed(at);
}

function qualifierOf(dataset: Dataset, { catalog }: Scope): string {
  const short = lastPart(dataset.name.value);
  const name = catalog.matching(short).length === 1 ? short : dataset.name.value;
  return `${ruleName(...name.split('.'))}.`;
}

function unjoined(datasets: readonly (Dataset | undefined)[], scope: Scope): string | undefined {
  const apart = datasets.find((each) => each && !scope.isJoined(each));
  return (
    apart &&
    `Nothing says how ${apart.name.value} is joined to ${scope.driving?.name.value}${scope.importing ? '' : ': give a Join Condition, or References'}.`
  );
}

function copyOf(name: Scalar, input: Bound & { column: Scalar }, facts: ColumnFacts, scope: Scope): Filling {
  const { dataset, column } = input;
  const join = unjoined([dataset], scope);
  if (join) return todo(column, `Copy ${shown(input)}. ${join}`);
  const known = dataset?.columns.get(nameKey(column.value));
  if (known && !under(facts.entries, 'format')) known.copiedAs ??= facts.type;
  const isQualified = dataset && (dataset !== scope.driving || scope.shadowing.has(nameKey(column.value)));
  // With no rule, a source column that is not there would be only a warning.
  if (dataset && !isQualified && column.value === name.value && scope.catalog.hasColumn(dataset, name.value))
    return { entries: unfilled.entries, copies: input };
  const rule = (isQualified ? qualifierOf(dataset, scope) : '') + ruleName(column.value);
  return { entries: [entry('rule', rule === column.value ? column : derived(column, rule))], copies: input };
}

/** Layers often share a table's short name, so the row's own table comes first. */
function qualified(qualifier: string, inputs: readonly Bound[], scope: Scope): Dataset | undefined {
  const { catalog, target, driving } = scope;
  const isInRow = (each: Dataset) => each === driving || inputs.some(({ dataset }) => dataset === each);
  const [own] = catalog.among(qualifier, target, isInRow);
  return own ?? catalog.among(qualifier, target, scope.isJoined)[0] ?? catalog.matching(qualifier, target)[0];
}

/**
 * A rule or a condition as the checker must see it, or why it is work to do. A bare name means the column of the row's
 * own source table, which need not be the one that drives.
 */
export function expressionOf(text: Scalar, inputs: readonly Bound[], scope: Scope): Scalar | { readonly todo: string } {
  const { catalog, driving, target } = scope;
  const tree = parsed(text.value);
  if (isProse(text.value, tree, catalog.isKnown)) return { todo: text.value };
  const used: (Dataset | undefined)[] = [];
  const insertions: [number, string][] = [];
  for (const { parts, start } of tree ? namesIn(tree) : []) {
    const name = parts.at(-1) as string;
    const key = nameKey(name);
    const listed = inputs.find(({ column }) => column && nameKey(column.value) === key);
    const holder = listed ?? inputs.find(({ dataset }) => dataset && catalog.hasColumn(dataset, name));
    const qualifier = parts.slice(0, -1).join('.');
    const owner = qualifier ? qualified(qualifier, inputs, scope) : (holder?.dataset ?? driving);
    if (!owner) continue;
    used.push(owner);
    if (!qualifier && (owner !== driving || (listed && scope.shadowing.has(key))))
      insertions.push([start, qualifierOf(owner, scope)]);
    // Where the row lists its source columns, another name is more likely a slip than one more column.
    const isNew =
      qualifier || (!inputs.some(({ column }) => column) && !catalog.hasColumn(target, name) && !catalog.isKnown(key));
    const column = isOpen(owner) && isNew ? sourceColumn(owner, piece(text, name)) : owner.columns.get(key);
    if (column) column.computed = true;
  }
  const join = unjoined(used, scope);
  return join
    ? { todo: `${text.value} (${join})` }
    : withInsertions(
        text,
        insertions.sort(([a], [b]) => a - b),
      );
}

/** The time of the load, in the column's own zone or else in UTC. */
function loadTime(at: Scalar, { type, entries }: ColumnFacts): Filling {
  const zone = textOf(under(entries, 'timezone'));
  const kind = kindOf(type);
  if (kind === 'date' || (!type && /date\W*$/i.test(at.value) && !/(?:sys|get)date/i.test(at.value)))
    return { entries: [setting('rule', at, `today(${textConstant(zone ?? 'UTC')})`)], special: 'today' };
  return {
    entries: [setting('rule', at, 'now()'), ...(kind === 'timestamp' && !zone ? [setting('timezone', at, 'UTC')] : [])],
  };
}

/** As a rule, a date or `555-1234` would be arithmetic, and `007` would lose its zeros. */
const dateOrCode = /^(?:0\d+|\d+(?:-\d+)+(?:[T ][\d:.]+)?|\d\d?([-/.])\d\d?\1\d{4})$/;

function constantIn(rule: Scalar, hasSource: boolean, { catalog }: Scope): Scalar | undefined {
  const [lead = '', fallback] =
    /^(?:constant|hard[ -]?coded?|literal|fixed|always|set|(default))(?: value)?(?: to| as)?\b\s*[:=]?\s*/i.exec(
      rule.value,
    ) ?? [];
  // Beside a source column, `Default to 0` may mean always or only for NULL.
  if (fallback && hasSource) return undefined;
  const rest = rule.value.slice(lead.length);
  const [, single, double, bare] = /^(?:'([^']*)'|["“]([^"”]*)["”]|(-?\d+(?:\.\d+)?|true|false))$/i.exec(rest) ?? [];
  const value = dateOrCode.test(rest) ? rest : lead ? (single ?? double ?? bare) : double;
  // Double quotes hold a name in a rule, and text to most people.
  return value === undefined || (!lead && catalog.isKnown(nameKey(value))) ? undefined : piece(rule, value);
}

function withoutRule(
  row: MappingRow,
  inputs: readonly Bound[],
  facts: ColumnFacts,
  scope: Scope,
  phrase?: Scalar,
): Filling {
  const name = row.column as Scalar;
  const sources = inputs.filter((input): input is Bound & { column: Scalar } => input.column !== undefined);
  const [source, other] = sources;
  if (other) return todo(phrase ?? other.column, `Say how ${sources.map(shown).join(' and ')} make one value.`);
  if (source && scope.importing && !phrase && nameKey(source.column.value) !== nameKey(name.value))
    return { ...todo(source.column, `Copy ${shown(source)}? The rule is blank, and the names differ.`), assumed: true };
  if (source) return copyOf(name, source, facts, scope);

  const place = row.block.layout?.source?.columns.column?.[0];
  const dataset = inputs[0]?.dataset ?? scope.driving;
  if (dataset && (phrase || place === undefined) && (isOpen(dataset) || dataset !== scope.driving)) {
    if (isOpen(dataset)) sourceColumn(dataset, name);
    return copyOf(name, { table: undefined, column: name, dataset }, facts, scope);
  }
  const fallback = under(facts.entries, 'default');
  const isNamesake = dataset !== undefined && scope.catalog.hasColumn(dataset, name.value);
  const saysNone = place !== undefined && meansNothing(row.cells.at(place).value);
  if (isNamesake && saysNone) return only(setting('rule', name, 'null'));
  // Only a value gives a type to a column that has none.
  if (fallback && !facts.type && !isNamesake) return only(entry('value', fallback));
  const isUnsaid = scope.importing && !fallback && (!isNamesake || place !== undefined) && !phrase;
  return isUnsaid ? todo(name, 'The sheet gives neither a source nor a rule.') : unfilled;
}

export function fillingOf(row: MappingRow, inputs: readonly Bound[], facts: ColumnFacts, scope: Scope): Filling {
  const { cells } = row;
  if (cells.literal) return literalFilling(cells);
  const said = cells
    .all('rule')
    .concat(cells.all('sql'))
    .map(ruleText)
    .filter(({ value }) => value !== '');
  const [rule, other] = said.filter(({ value }) => !isCopyPhrase(value));
  if (!rule && !inputs[0]?.column && facts.stamp) return loadTime(facts.stamp, facts);
  if (facts.stamp && !isLoadTimePhrase(rule?.value ?? '')) {
    const message = `A default is a constant, and \`${facts.stamp.value}\` reads like the time of the load.`;
    cells.refuse(
      facts.stamp,
      message,
      'Write it under Rule, as in `coalesce(x, now())`, or in double quotes for that text.',
    );
  }
  if (!rule)
    return withoutRule(
      row,
      inputs,
      facts,
      scope,
      /^none\.?$/i.test(said[0]?.value ?? '') && !inputs[0]?.column ? undefined : said[0],
    );
  if (other && other.value !== rule.value) return todo(rule, said.map(({ value }) => value).join('; '));

  const { value } = rule;
  const isColumn = () =>
    [scope.driving, ...inputs.map(({ dataset }) => dataset)].some(
      (each) => each && scope.catalog.hasColumn(each, value),
    );
  if (isSurrogatePhrase(value) && !isColumn()) return { ...todo(rule, value), special: 'surrogate' };
  if (isLoadTimePhrase(value) && !isColumn()) return loadTime(rule, facts);
  if (isPlaceholder(value) && !isColumn()) return only(entry('todo', rule));
  if (inputs[0]?.column && /^20\d\d-01-01$/.test(value)) {
    const message = 'This could be a constant, or the date that a spreadsheet makes of `1-1`.';
    cells.refuse(rule, message, `For a copy, write \`Direct\`. For the date, write \`Constant ${value}\`.`);
    return failed(rule);
  }
  const constant = constantIn(rule, inputs[0]?.column !== undefined, scope);
  if (constant) return only(entry('value', constant));
  const isLoneWord = scope.importing && !inputs[0]?.column && /^\p{L}+$/u.test(value) && parsed(value)?.kind === 'name';
  if (isLoneWord && !isColumn()) return todo(rule, `${value} (Is this a column, or the text itself?)`);
  const alias = /\sas\s+(\w+)$/i.exec(value);
  const isAliased = alias && nameKey(alias[1] as string) === nameKey(row.column?.value ?? '');
  const expression = expressionOf(isAliased ? piece(rule, value.slice(0, alias.index).trim()) : rule, inputs, scope);
  if ('todo' in expression) {
    const from = scope.importing ? inputs.filter(({ column }) => column).map(shown) : [];
    return only(
      entry('todo', piece(rule, from.length > 0 ? `${expression.todo} (from ${from.join(', ')})` : expression.todo)),
    );
  }
  if (value.split("'").length % 2 === 1 || parsed(value) || !parsed(`'${value}`))
    return only(entry('rule', expression));
  const hint = 'A spreadsheet takes the first apostrophe off a cell. Type it twice, or put the rule in ( ).';
  cells.refuse(rule, 'This rule lacks the apostrophe at its start.', hint, 'syntax');
  return failed(rule);
}
