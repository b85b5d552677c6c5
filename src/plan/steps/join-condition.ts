import { present } from '../../model/errors.ts';
import type { Type } from '../../model/type.ts';
import { conjuncts, type Expr, type Field, fieldsOf, operandsOf } from '../../rule/expr.ts';
import { and, or } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import { anyOf, type Fault, faultsOf, settle, sound, type Value } from '../faults.ts';
import { lower, shown } from '../lower.ts';
import { nameOf, type Work } from '../work.ts';

/** A join's condition, with each part computed on the side that it belongs to. */
export interface Condition {
  readonly on: Sql;
  /** The values that must be equal on the two sides. */
  readonly leftKeys: readonly Sql[];
  readonly rightKeys: readonly Sql[];
  readonly keyTypes: readonly Type[];
  /** What the condition asks of the joined row alone. */
  readonly rightOnly: Sql;
  /** Whether it compares the sides in other ways too. */
  readonly ranged: boolean;
  /** A part of the condition that reads one side only. */
  readonly computed: (part: Expr) => Sql;
  readonly leftFaults: readonly Fault[];
  readonly rightFaults: readonly Fault[];
  /** Faults that arise from a pair of rows. Such a pair counts as a match, so that it is charged. */
  readonly pairFaults: readonly Fault[];
  /** The row's own values in the condition, for a message. */
  readonly about: { readonly column: string | null; readonly value: Sql };
}

const isCall = (expr: Expr, name: string) => expr.kind === 'call' && expr.builtin.name === name;

export function planCondition(on: Expr, joined: ReadonlySet<Field>, left: Work, right: Work, alias: string): Condition {
  function sideOf(expr: Expr): 'left' | 'right' | 'both' | 'neither' {
    const fields = fieldsOf(expr);
    const fromRight = fields.filter((field) => joined.has(field)).length;
    if (fields.length === 0) return 'neither';
    return fromRight === 0 ? 'left' : fromRight === fields.length ? 'right' : 'both';
  }
  const ready = new Map<Expr, Value>();
  const used = { left: [] as Value[], right: [] as Value[] };
  function prepare(expr: Expr): void {
    const side = sideOf(expr);
    if (side === 'both') operandsOf(expr).forEach(prepare);
    if (side === 'both' || side === 'neither' || ready.has(expr)) return;
    const work = side === 'left' ? left : right;
    const name = nameOf(expr, `${alias}_on`);
    const [field, another] = fieldsOf(expr);
    const value = work.lower(expr, field && !another ? field.name : name);
    used[side].push(value);
    ready.set(expr, sound(work.bench.name(name, work.settle(value, name))));
  }
  const parts = conjuncts(on);
  parts.forEach(prepare);
  // Nothing can be named between the two sides, so a part that needs both repeats what it uses.
  const tests = parts.map((part) =>
    lower(part, { ...left.scope(alias), ready, share: (sql) => sql, short: undefined }),
  );

  const [leftKeys, rightKeys, rightOnly]: [Sql[], Sql[], Sql[]] = [[], [], []];
  const keyTypes: Type[] = [];
  let ranged = false;
  for (const [index, part] of parts.entries()) {
    const side = sideOf(part);
    const [ours, theirs] = (['left', 'right'] as const).map((wanted) =>
      operandsOf(part).find((arg) => sideOf(arg) === wanted),
    );
    if (side === 'right') rightOnly.push(present(tests[index]).sql);
    else if (isCall(part, '=') && ours && theirs) {
      leftKeys.push(present(ready.get(ours)).sql);
      rightKeys.push(present(ready.get(theirs)).sql);
      keyTypes.push(theirs.type);
    } else ranged ||= side === 'both';
  }
  const own = fieldsOf(on).filter((field) => !joined.has(field));
  return {
    on: and(...tests.map(({ sql, faults }) => or(sql, anyOf(faults)))),
    leftKeys,
    rightKeys,
    keyTypes,
    rightOnly: and(...rightOnly),
    ranged,
    computed: (part) => ready.get(part)?.sql ?? right.bench.name(`${alias}_on`, settle(right.lower(part, alias))),
    leftFaults: faultsOf(used.left),
    rightFaults: faultsOf(used.right),
    pairFaults: faultsOf(tests),
    about: {
      column: own.map(({ name }) => name).join(', ') || null,
      value: shown(
        own.map((field) => present(left.values.get(field)).sql),
        own.map(({ type }) => type),
      ),
    },
  };
}
