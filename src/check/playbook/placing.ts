import { lastPart } from '../../model/names.ts';
import type { Text } from '../../model/position.ts';
import { conjuncts, type Expr, type Field } from '../../rule/expr.ts';
import type { Node } from '../../rule/syntax.ts';
import type { CheckedJoin } from '../checked.ts';
import type { Row } from '../row.ts';
import { type Combination, combinations, type Need } from './needs.ts';
import { columnsIn, mapOf, type Named, rewritten, scalar, textOf } from './wording.ts';

/** A part of a rule that should be a derived column. */
export interface Piece {
  readonly name: string;
  readonly rule: Text;
  readonly node: Node;
  readonly need: Need;
}

const derive = (columns: readonly Named[]) => `derive: ${mapOf(columns)}`;

const asWritten = ({ name, rule, node }: Piece): Named => [name, textOf(rule, node)];

/** Another target does not know this one's names for its datasets. */
function withoutQualifiers({ name, rule, node }: Piece, row: Row, fields: readonly Field[]): Named {
  const qualified = columnsIn(node).filter(
    ({ parts }) => parts.length > 1 && row.qualified(parts.slice(0, -1).join('.'))[0]?.fields === fields,
  );
  return [
    name,
    rewritten(
      rule,
      node,
      qualified.map(({ start, lastStart }) => [{ start, end: lastStart }, '']),
    ),
  ];
}

const preparedName = ({ scan }: Combination) => `${lastPart(scan.dataset.name)}_prepared`;

function prepared(step: Combination, columns: readonly Named[]): string {
  const body = `{ load: inline, from: ${step.scan.dataset.name}, steps: [{ ${derive(columns)} }] }`;
  return `the target \`${preparedName(step)}: ${body}\``;
}

/** A relationship leads to the dataset itself, so a join of what is prepared from it must spell out its condition. */
function conditionOf({ on, scan }: CheckedJoin, row: Row): string | undefined {
  function spelt(side: Expr): string | undefined {
    if (side.kind === 'convert') return spelt(side.args[0]);
    if (side.kind !== 'field') return undefined;
    const owner = row.joined.find(({ fields }) => fields.includes(side.field));
    const qualifier = owner && (owner.alias ?? lastPart(owner.datasets[0]?.name.value ?? scan.alias));
    return qualifier ? `${qualifier}.${side.field.name}` : side.field.name;
  }
  const tests = conjuncts(on).map((test) =>
    test.kind === 'call' && test.builtin.name === '=' ? test.args.map(spelt) : [],
  );
  return tests.every(([left, right]) => left && right)
    ? tests.map((sides) => sides.join(' = ')).join(' and ')
    : undefined;
}

function inJoined(join: CheckedJoin, pieces: readonly Piece[], row: Row): string {
  const { dataset, alias, fields } = join.scan;
  const columns = pieces.map((piece) => withoutQualifiers(piece, row, fields));
  // An inline target would have neither its timeline nor its unknown member.
  if (dataset.timeline || join.missing === 'unknown' || join.missing === 'infer') {
    return dataset.kind === 'target'
      ? `Add \`${mapOf(columns)}\` to the \`columns\` of \`${dataset.name}\`.`
      : `Join a history target that is loaded from \`${dataset.name}\` with the step \`- ${derive(columns)}\`.`;
  }
  const on = scalar(conditionOf(join, row) ?? '…');
  const kept = `${join.type === 'left' ? '' : `, type: ${join.type}`}${join.missing === 'keep' ? '' : `, missing: ${join.missing}`}${join.many ? ', many: true' : ''}`;
  return `Add ${prepared(join, columns)}, and change the join to \`- { join: ${preparedName(join)}, as: ${alias}, on: ${on}${kept} }\`.`;
}

function inDriving(steps: readonly Combination[], first: Combination, pieces: readonly Piece[], row: Row): string {
  const unions = steps.filter(({ kind }) => kind === 'union');
  const columns = pieces.map((piece) =>
    unions[0] ? withoutQualifiers(piece, row, row.driving.fields) : asWritten(piece),
  );
  return [
    `Write \`- ${derive(columns)}\` before the ${first.kind} of \`${first.scan.dataset.name}\`.`,
    ...unions.map(
      (union) =>
        `Add ${prepared(union, columns)}, and write \`union: ${preparedName(union)}\` in place of that branch.`,
    ),
  ].join(' ');
}

/** Says where to derive each piece, so that following the advice breaks no other rule of the playbook. */
export function placing(pieces: readonly Piece[], row: Row, step: string): string {
  const steps = combinations(row.steps);
  const [first] = steps;
  const distinct = [...new Map(pieces.map((piece) => [piece.name, piece])).values()];
  const advice = [...new Set(distinct.map(({ need }) => need))].map((need) => {
    const same = distinct.filter((piece) => piece.need === need);
    if (!first || need === 'combined') return `Write \`- ${derive(same.map(asWritten))}\` before the ${step}.`;
    return need === 'driving' ? inDriving(steps, first, same, row) : inJoined(need, same, row);
  });
  return advice.join(' ');
}
