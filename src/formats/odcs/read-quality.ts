import { ruleName, textConstant } from '../../rule/written.ts';
import { isNothing } from '../yaml/node.ts';
import { Part } from './part.ts';
import { bounds, engineName } from './terms.ts';

export interface Column {
  readonly name: string;
  /** In Mapwright's spelling. */
  readonly type: string;
}

/** What an option or a quality rule demands, in Mapwright's terms. */
export type Demand =
  | { readonly kind: 'required' }
  | { readonly kind: 'unique'; readonly properties?: readonly string[] }
  | { readonly kind: 'rule'; readonly rule: string };

const rule = (text: string): Demand => ({ kind: 'rule', rule: text });
const isNumber = (text: string) => /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i.test(text);

/** Whatever a contract gives as a value stays a constant in the rule. */
function constant(value: string, { type }: Column): string {
  if (/^(?:date|time)/.test(type)) return `${type} ${textConstant(value)}`;
  const isBare = type === 'boolean' ? /^(?:true|false)$/i.test(value) : !type.startsWith('text') && isNumber(value);
  return isBare ? value : textConstant(value);
}

function among(values: readonly string[], column: Column, not = ''): Demand {
  return rule(`${ruleName(column.name)} ${not}in (${values.map((value) => constant(value, column)).join(', ')})`);
}

/** Whether a pattern has no `|`, and closes no group, outside its own groups. */
function isOnePiece(pattern: string): boolean {
  let depth = 0;
  for (const [part] of pattern.matchAll(/\\.|\[(?:\\.|[^\]\\])*\]|[()|]/g)) {
    depth += Number(part === '(') - Number(part === ')');
    if (depth < 0 || (depth === 0 && part === '|')) return false;
  }
  return true;
}

/** The standard's patterns may match anywhere in a text, and `matches` is about all of it. */
function matching(pattern: string, { name }: Column): Demand {
  const inner = /^\^((?:\\.|[^\\])*)\$$/s.exec(pattern)?.[1];
  const grouped = /^\(\?:(.*)\)$/s.exec(inner ?? '')?.[1];
  const bare = grouped !== undefined && isOnePiece(grouped.replaceAll('|', '')) ? grouped : inner;
  const whole = inner !== undefined && isOnePiece(inner) ? bare : undefined;
  return rule(`matches(${ruleName(name)}, ${textConstant(whole ?? `.*(?:${pattern}).*`)})`);
}

/** The rules that the options of a logical type stand for, each with the option's name. */
export function optionDemands(property: Part, options: Part, column: Column): [string, Demand][] {
  const name = ruleName(column.name);
  const writers: Record<string, (value: string) => Demand> = {
    minLength: (value) => rule(`length(${name}) >= ${constant(value, { name, type: 'integer' })}`),
    pattern: (value) => matching(value, column),
    multipleOf: (value) => rule(`mod(${name}, ${constant(value, column)}) = 0`),
  };
  for (const [key, operator] of Object.entries(bounds)) {
    // In version 3.0, `exclusiveMinimum: true` is said of `minimum`.
    const isStrict = /^true$/i.test(options.text(`exclusiveM${key.slice(1)}`) ?? '');
    if (key.startsWith('exclusive') && /^(?:true|false)$/i.test(options.text(key) ?? '')) continue;
    writers[key] = (value) => rule(`${name} ${isStrict ? operator[0] : operator} ${constant(value, column)}`);
  }
  const demands = Object.entries(writers).flatMap(([key, write]): [string, Demand][] => {
    const value = options.text(key);
    return value === undefined ? [] : [[key, write(value)]];
  });
  for (const owner of [property, options]) {
    const values = owner.items('enum').flatMap((item) => {
      if (item.kind === 'map') return new Part(item).text('value') ?? [];
      return item.kind === 'scalar' && !isNothing(item) ? item.value : [];
    });
    if (values.length > 0) demands.push(['enum', among(values, column)]);
  }
  return demands;
}

const comparisons = {
  mustBe: '=',
  mustNotBe: '<>',
  mustBeGreaterThan: '>',
  mustBeGreaterOrEqualTo: '>=',
  mustBeLessThan: '<',
  mustBeLessOrEqualTo: '<=',
  mustBeBetween: 'between',
  mustNotBeBetween: 'not between',
};

/** Each comparison of a rule's metric, such as `> 100`. Undefined if one is not with numbers. */
function testsOf(quality: Part): string[] | undefined {
  const tests = Object.entries(comparisons).flatMap(([key, operator]) => {
    const values = quality.texts(key);
    return values.length === 0 ? [] : [values.every(isNumber) ? `${operator} ${values.join(' and ')}` : ''];
  });
  return tests.includes('') ? undefined : tests;
}

/** What a quality rule demands, or why Mapwright cannot demand exactly that. */
export function qualityDemands(quality: Part, column: Column | undefined): Demand[] | string {
  const type = quality.text('type') ?? 'library';
  if (type === 'custom' && quality.text('engine') === engineName) return [rule(quality.text('implementation') ?? '')];
  if (type !== 'library')
    return type === 'text' ? 'it is prose' : `it is for ${type === 'sql' ? 'SQL' : 'another tool'} to run`;
  const metric = quality.text('metric') ?? quality.text('rule');
  const tests = testsOf(quality);
  const inRows = /^rows?$/.test(quality.text('unit') ?? 'rows');
  if (metric === 'rowCount')
    return tests?.length && inRows
      ? [rule(tests.map((test) => `count(*) ${test}`).join(' and '))]
      : 'it gives no number of rows';
  if (!/^(?:(?:null|missing|invalid|valid|duplicate)Values|duplicateCount)$/.test(metric ?? ''))
    return 'its metric is not known';
  const allowsNone = tests?.some((test) => /^<?= 0(?:\.0*)?$/.test(test) || (inRows && test === '< 1'));
  if (!allowsNone && !(metric === 'validValues' && tests?.length === 0)) return 'it allows some rows to fail';

  const given = quality.part('arguments');
  if (metric === 'duplicateValues' || metric === 'duplicateCount') {
    const properties = given.texts('properties');
    return column
      ? [{ kind: 'unique' }]
      : properties.length > 0
        ? [{ kind: 'unique', properties }]
        : 'it names no properties';
  }
  if (!column) return 'it is on no property';
  if (metric === 'nullValues') return [{ kind: 'required' }];
  const demands: Demand[] = [];
  if (metric === 'missingValues') {
    const values = given.texts('missingValues');
    if (given.items('missingValues').some(isNothing)) demands.push({ kind: 'required' });
    if (values.length > 0) demands.push(among(values, column, 'not '));
  } else {
    const values = [...given.texts('validValues'), ...quality.texts('validValues')];
    const pattern = given.text('pattern');
    if (values.length > 0) demands.push(among(values, column));
    if (pattern !== undefined) demands.push(matching(pattern, column));
  }
  return demands.length > 0 ? demands : 'it lists no values';
}
