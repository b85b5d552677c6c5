import { type DiagnosticCode, unreported } from '../../model/diagnostic.ts';
import { type Position, type Text, within } from '../../model/position.ts';
import type { NamedRule, Step } from '../../model/project.ts';
import { builtinNamed } from '../../rule/builtins/index.ts';
import { checkRule } from '../../rule/check-rule.ts';
import { type Expr, type Field, partsOf } from '../../rule/expr.ts';
import { parseRule } from '../../rule/parse.ts';
import type { Node } from '../../rule/syntax.ts';
import type { Definition } from '../checked.ts';
import { ungatheredFields } from '../declarations.ts';
import { ruleContext } from '../resolve.ts';
import type { Row } from '../row.ts';
import { combinations, needOf } from './needs.ts';
import { type Piece, placing } from './placing.ts';
import {
  childrenOf,
  columnsIn,
  mapOf,
  type Named,
  namer,
  outermost,
  rewritten,
  scalar,
  textOf,
  wholeOf,
} from './wording.ts';

// The rules look at the syntax, since a checked rule also holds conversions and concepts that nobody wrote there.

const comparisons = new Set([
  ...['and', 'or', 'not', '=', '<>', '<', '<=', '>', '>='],
  ...['is null', 'is not null', 'is distinct from', 'in', 'between', 'like'],
]);

/** Rules that match these need not be parsed again, and most do. */
const computesNothing = /^(?!.*\bcase\b)[^(+\-*/%|:]*$/is;
const plainMeasure = /^\w+\((?:\*|[\w.]+)\)$/;

const isAggregate = (node: Node) => node.kind === 'call' && builtinNamed(node.name)?.gathers !== undefined;
const derivesValue = (node: Node) => node.kind !== 'name' && columnsIn(node).length > 0;

/** A rule with a mistake, or one that meets a mistake, is not judged on its style as well. */
const isSound = (rule: Expr) => partsOf(rule).every(({ type }) => type.kind !== 'unknown');

function report({ context }: Row, code: DiagnosticCode, at: Position, message: string, hint: string): void {
  context.report(code, at, message, hint, context.playbook === 'strict' ? 'error' : 'warning');
}

function pieceOf(row: Row, rule: Text, node: Node, name: string): Piece {
  // Blanks in place of the rest keep the piece where it is.
  const alone = { ...rule, value: ' '.repeat(node.start) + textOf(rule, node) };
  return { name, rule, node, need: needOf(checkRule(alone, { ...ruleContext(row), report: unreported }), row.steps) };
}

const changesOf = (pieces: readonly Piece[]) => pieces.map(({ node, name }) => [node, name] as const);

export function reviewFilter(row: Row, written: Text, rule: Expr): void {
  if (row.context.playbook === 'off' || computesNothing.test(written.value) || !isSound(rule)) return;
  const nameFor = namer(row);
  const pieces = outermost(parseRule(written.value), (node) => node.kind !== 'call' || !comparisons.has(node.name))
    .filter(derivesValue)
    .map((node) => pieceOf(row, written, node, nameFor(written, node)));
  if (!pieces[0]) return;
  const { start, end } = pieces[0].node;
  const filter = scalar(rewritten(written, wholeOf(written), changesOf(pieces)));
  report(
    row,
    'derivation-in-filter',
    within(written, start, end),
    'This filter computes a value, but a filter only compares columns, constants and concepts.',
    `${placing(pieces, row, 'filter')} The filter is then \`- filter: ${filter}\`.`,
  );
}

/** Comes before the column is added to the row. */
export function reviewDerive(row: Row, { name, rule: written }: NamedRule, rule: Expr): void {
  const last = row.context.playbook === 'off' ? undefined : combinations(row.steps).at(-1);
  if (!last || !written || row.incomplete) return;
  const need = needOf(rule, row.steps);
  if (need === 'combined' || !isSound(rule)) return;
  const source = need === 'driving' ? 'the driving row' : `\`${need.scan.dataset.name}\``;
  report(
    row,
    'derive-before-join',
    name,
    `\`${name.value}\` is derived after a ${last.kind}, but needs only ${source}.`,
    placing([{ name: name.value, rule: written, node: parseRule(written.value), need }], row, 'derive'),
  );
}

type Aggregate = Extract<Step, { kind: 'aggregate' }>;
type Namer = ReturnType<typeof namer>;

function reviewMeasure(row: Row, name: string, written: Text, nameFor: Namer): void {
  const node = parseRule(written.value);
  const aggregates = outermost(node, isAggregate);
  const pieces = aggregates
    .flatMap(childrenOf)
    .filter(derivesValue)
    .map((part) => pieceOf(row, written, part, nameFor(written, part)));
  const single = aggregates[0] === node;
  if (single && pieces.length === 0) return;
  const named = aggregates.map((part) => [part, single ? name : nameFor(written, part)] as const);
  const measures = [...new Map(named.map(([part, as]): Named => [as, rewritten(written, part, changesOf(pieces))]))];
  const after: Named = [name, rewritten(written, wholeOf(written), named)];
  const advice = [
    placing(pieces, row, 'aggregate'),
    measures.length > 0 ? `In place of this measure, write \`${mapOf(measures)}\`.` : 'Remove this measure.',
    single ? '' : `Write \`- derive: ${mapOf([after])}\` after the aggregate.`,
  ];
  const message = `\`${name}\` computes more than a measure does, which is one aggregate of one column.`;
  report(row, 'derivation-in-aggregate', written, message, advice.filter(Boolean).join(' '));
}

/** Comes before the aggregate replaces the row. */
export function reviewAggregate(
  row: Row,
  step: Aggregate,
  by: readonly Definition[],
  measures: readonly Definition[],
): void {
  if (row.context.playbook === 'off') return;
  const nameFor = namer(
    row,
    step.measures.map(({ name }) => name.value),
  );
  for (const [place, written] of step.by.entries()) {
    const rule = by[place]?.rule;
    if (!rule || (rule.kind === 'field' && computesNothing.test(written.value)) || !isSound(rule)) continue;
    const node = parseRule(written.value);
    if (node.kind === 'name') continue;
    const piece = pieceOf(row, written, node, nameFor(written, node));
    const hint = `${placing([piece], row, 'aggregate')} Then list \`${piece.name}\` in \`by\`.`;
    report(row, 'derivation-in-aggregate', written, 'This computes a value, but `by` lists columns.', hint);
  }
  for (const [place, { name, rule: written }] of step.measures.entries()) {
    const rule = measures[place]?.rule;
    if (!written || !rule) continue;
    // A column outside both `by` and any aggregate has been reported.
    const isGrouped = (field: Field) => by.some((each) => each.rule.kind === 'field' && each.rule.field === field);
    const isPlain = rule.kind === 'gather' && plainMeasure.test(written.value);
    if (!isPlain && isSound(rule) && ungatheredFields(rule).every(isGrouped))
      reviewMeasure(row, name.value, written, nameFor);
  }
}
