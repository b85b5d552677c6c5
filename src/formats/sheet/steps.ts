import { namesIn, parsed } from '../../rule/written.ts';
import type { Node, Scalar } from '../yaml/node.ts';
import { type Catalog, type Dataset, declaredIn } from './catalog.ts';
import { saysNo } from './cells.ts';
import { keyOf } from './column-facts.ts';
import { expressionOf, type Scope } from './column-rule.ts';
import { entry, mapOf, piece, setting, textOf } from './nodes.ts';
import type { MappingRow } from './rows.ts';
import { completed } from './rule-text.ts';
import type { Bound } from './sources.ts';

/** Those of each row of a target. */
export type Inputs = readonly (readonly Bound[])[];

const joinLead = /^(?:(left|inner)\s+(?:outer\s+)?)?join\s+([\p{L}\p{M}\p{N}_.]+)\s+on\s+/iu;

const isKey = ({ column, cells }: MappingRow) => column && keyOf(cells, cells.get('type'));

/** The table from which references lead to most of the others. Among equals: that of the key, then the first. */
export function drivingOf(target: Dataset, inputs: Inputs, catalog: Catalog): Dataset | undefined {
  const from = declaredIn(target, 'from');
  if (from) return catalog.matching(textOf(from) ?? '', target)[0];
  const all = new Set<Dataset>();
  target.rows.forEach(({ column }, index) => {
    if (column) for (const { dataset } of inputs[index] ?? []) if (dataset) all.add(dataset);
  });
  if (all.size <= 1) return [...all][0];
  const joined = conditionsOf('join', inputs, target).flatMap(({ cell }) =>
    catalog.matching(joinLead.exec(cell.value)?.[2] ?? ''),
  );
  const candidates = [...all];
  const reach = candidates.map((each) =>
    joined.includes(each) ? 0 : [...catalog.reachedFrom(each)].filter((one) => all.has(one)).length,
  );
  const furthest = Math.max(...reach);
  const best = candidates.filter((_, at) => reach[at] === furthest);
  const bestIn = (row: number) => inputs[row]?.find(({ dataset }) => dataset && best.includes(dataset))?.dataset;
  return bestIn(target.rows.findIndex((row, index) => bestIn(index) && isKey(row))) ?? best[0];
}

interface Condition {
  readonly cell: Scalar;
  readonly own: readonly Bound[];
}

/** Takes a condition that is still work to do. */
type Pending = (at: Scalar, text: string) => void;

function conditionsOf(role: 'join' | 'filter', inputs: Inputs, { rows }: Dataset): Condition[] {
  const captions = [...new Set(rows.map(({ block }) => block))].flatMap((block) => block.captions);
  const found: Condition[] = captions
    .filter((each) => each.role === role)
    .map(({ value }) => ({ cell: value, own: [] }));
  rows.forEach(({ cells }, index) => {
    for (const cell of cells.all(role)) found.push({ cell, own: inputs[index] ?? [] });
  });
  // Beside rows that leave the filter blank, `N` or `FALSE` may ask for the rows that have that value.
  const noIsNone = role === 'join' || rows.every(({ cells }) => !cells.band.columns.filter || cells.get(role));
  return found.filter(
    ({ cell, own }) =>
      !(saysNo(cell.value) && (noIsNone || !own[0]?.column)) &&
      !/^(?:none|null|all(?: rows)?|no (?:filter|join))$/i.test(cell.value),
  );
}

const tablesOf = (own: readonly Bound[]) => own.map((each) => ({ ...each, column: undefined }));

const namesOf = (text: Scalar) => {
  const tree = parsed(text.value);
  return tree && namesIn(tree);
};

/** What is joined is the table after `JOIN`, else the row's own, else the one other that the condition names. */
function joinsOf(inputs: Inputs, scope: Scope, joined: Set<Dataset>, pending: Pending): Node[] {
  const { catalog, target } = scope;
  const conditions = conditionsOf('join', inputs, target);
  if (conditions.length === 0) return [];
  const read = new Set(inputs.flatMap((own) => own.flatMap(({ dataset }) => dataset ?? [])));
  const tableOf = (name: string) => {
    const own = catalog.among(name, target, (each) => read.has(each));
    return own.length > 0 ? own : catalog.matching(name, target).filter((each) => each.declared);
  };
  const isDrivingKnown = declaredIn(target, 'from') !== undefined || target.rows.some(isKey);
  const steps: Node[] = [];
  const done = new Set<string>();
  const undone = new Map<string, [Scalar, string]>();
  for (const { cell, own } of conditions) {
    const [lead = /^on\s+/i.exec(cell.value)?.[0] ?? '', type = 'inner', table] = joinLead.exec(cell.value) ?? [];
    const text = completed(piece(cell, cell.value.slice(lead.length)), own[0]?.column);
    const isNew = (dataset: Dataset | undefined): dataset is Dataset => dataset !== undefined && !joined.has(dataset);
    const named = new Set(namesOf(text)?.flatMap(({ parts }) => tableOf(parts.slice(0, -1).join('.')).filter(isNew)));
    const ofRow = own.map(({ dataset }) => dataset).find(isNew);
    // In a row of the first table, a condition could as well say that this is the one to be joined.
    const ofText = named.size === 1 && (isDrivingKnown || own.length === 0) ? [...named][0] : undefined;
    const other = table ? tableOf(table).find(isNew) : (ofRow ?? ofText);
    if (!other && done.has(cell.value)) continue;
    if (other) joined.add(other);
    // A condition that does not name its table would match any of its rows.
    const isOf = other && (named.has(other) || namesOf(text)?.some(({ parts }) => parts.length === 1));
    const rule = isOf
      ? expressionOf(text, tablesOf(own), scope)
      : { todo: `${cell.value} (Write LEFT JOIN table ON condition.)` };
    if ('todo' in rule) {
      if (other) joined.delete(other);
      if (!undone.has(cell.value)) undone.set(cell.value, [cell, `Join: ${rule.todo}`]);
      continue;
    }
    done.add(cell.value);
    undone.delete(cell.value);
    const kind = table && type.toLowerCase() === 'inner' ? [setting('type', cell, 'inner')] : [];
    steps.push(mapOf(cell, [setting('join', cell, (other as Dataset).name.value), entry('on', rule), ...kind]));
  }
  for (const [cell, text] of undone.values()) pending(cell, text);
  return steps;
}

function filtersOf(inputs: Inputs, scope: Scope, pending: Pending): Node[] {
  const steps: Node[] = [];
  const seen = new Set<string>();
  for (const { cell, own } of conditionsOf('filter', inputs, scope.target)) {
    const text = completed(piece(cell, cell.value.replace(/^where\s+/i, '')), own[0]?.column);
    const other = own.find(({ dataset }) => dataset && dataset !== scope.driving)?.dataset;
    const said = `${other?.name.value} ${text.value}`;
    if (seen.has(said)) continue;
    seen.add(said);
    // A lone value, such as FALSE, more likely asks for the rows that have it than for all rows or none.
    const isValue = saysNo(text.value) || (namesOf(text)?.length === 0 && !/[=(]/.test(text.value));
    const rule = isValue ? { todo: text.value } : expressionOf(text, tablesOf(own), scope);
    if ('todo' in rule) pending(cell, `Filter: ${rule.todo}`);
    else steps.push(mapOf(cell, [entry('filter', rule)]));
  }
  return steps;
}

/** The joins and filters of a target. `joined` grows with each join. */
export function stepsOf(inputs: Inputs, scope: Scope, joined: Set<Dataset>, pending: Pending): Node[] {
  return [...joinsOf(inputs, scope, joined, pending), ...filtersOf(inputs, scope, pending)];
}
