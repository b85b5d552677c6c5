import type { CheckedDataset, CheckedProject, CheckedSource, CheckedTarget } from '../../check/checked.ts';
import { rulesOf } from '../../check/rules.ts';
import type { Report } from '../../model/diagnostic.ts';
import type { Position } from '../../model/position.ts';
import { types } from '../../model/type.ts';
import { rulesIn } from '../../rule/dialect-rules.ts';
import { type Expr, type Field, type Gather, operandsOf } from '../../rule/expr.ts';
import { placeOfRule } from '../../rule/places.ts';
import { column, literal, typeOf } from '../../sql/build.ts';
import type { Dialect } from '../../sql/dialect.ts';
import { Inexpressible } from '../../sql/inexpressible.ts';
import { Layout } from '../../sql/layout.ts';
import { expressionPrinter } from '../../sql/print-expression.ts';
import type { Sql } from '../../sql/tree.ts';
import { sound } from '../faults.ts';
import { lower, type Scope } from '../lower.ts';
import { masked } from '../masks.ts';
import { readColumn } from '../read/column.ts';
import type { Setting } from '../setting.ts';
import { aggregateCall, windowCall } from '../windows.ts';

type Share = Scope['share'];

const anyValue = column('x');

/** The SQL of the outermost operation of a rule alone. */
function operation(expr: Expr, dialect: Dialect, share: Share): Sql {
  const standIn = (operand: Expr) => (operand.kind === 'constant' ? literal(operand.value, operand.type) : anyValue);
  const gathered = (gather: Gather, name: string, args: readonly Sql[]) => {
    if (!gather.over) return aggregateCall(name, args, gather);
    const window = { partition: [], order: gather.over.order.map(() => ({ by: anyValue })), frame: gather.over.frame };
    return windowCall(name, args, gather, window, dialect, share);
  };
  return lower(expr, {
    // An operation whose operands are ready reads no more of the setting.
    setting: { dialect } as Setting,
    subject: '',
    field: () => sound(anyValue),
    share,
    ready: new Map(operandsOf(expr).map((operand) => [operand, sound(standIn(operand))])),
    gather: (gather) => ({ args: gather.args.map(standIn), apply: (name, ...args) => gathered(gather, name, args) }),
  }).sql;
}

/** Reports each rule and column that a dialect has no exact SQL for. It finds them by writing their SQL. */
export function checkExpressible({ sources, targets }: CheckedProject, dialect: Dialect, report: Report): void {
  const printer = expressionPrinter(dialect, dialect.identifier, new Layout(), () => '');
  const share: Share = (sql) => {
    printer.expression(sql);
    return sql.kind === 'literal' ? sql : anyValue;
  };
  const seen = new Map<Expr, boolean>();

  function writes(at: Position, what: string, make: () => Sql): boolean {
    try {
      share(make());
      return true;
    } catch (error) {
      if (!(error instanceof Inexpressible)) throw error;
      const hint = error.hint ?? `Write it in another way, or give the column \`sql\` for ${dialect.name}.`;
      report('not-in-dialect', at, `${what} has no exact SQL in ${dialect.name}. ${error.reason ?? ''}`.trim(), hint);
      return false;
    }
  }

  /** Only the innermost part that has no SQL is reported. */
  function checkRule(expr: Expr, around: Position): boolean {
    let fine = seen.get(expr);
    if (fine !== undefined) return fine;
    const at = placeOfRule(expr) ?? around;
    const inner = expr.kind === 'apply' ? [...expr.args, expr.body] : operandsOf(expr);
    fine = inner.map((operand) => checkRule(operand, at)).every(Boolean);
    if (fine && ['call', 'gather', 'convert', 'constant'].includes(expr.kind))
      fine = writes(at, expr.kind === 'convert' ? 'This conversion' : 'This', () => operation(expr, dialect, share));
    seen.set(expr, fine);
    return fine;
  }

  const written = ({ definition }: CheckedDataset, field: Field) =>
    definition.columns?.find(({ name }) => name.value === field.name);
  const placeOf = (dataset: CheckedDataset, field: Field) => written(dataset, field)?.name ?? dataset.definition.name;

  function checkReading(source: CheckedSource): void {
    const { converters } = rulesIn(dialect);
    const { file, nulls } = source.definition;
    const relation = { table: { name: '' }, columns: new Map(), whereMissing: () => '' };
    const reading = { file, nulls, relation, can: dialect.can, converters };
    for (const each of source.contract) {
      const { name, type } = each.field;
      const stored = file ? types.text : (converters.assumed?.(anyValue, type, each.spelling)[1] ?? type);
      const read = () => readColumn(anyValue, { name, type: stored }, each, reading, share).sql;
      writes(placeOf(source, each.field), `Reading \`${name}\``, read);
    }
  }

  function checkOutputs(target: CheckedTarget): void {
    for (const { field, rule, masked: stored } of target.outputs) {
      const at = placeOf(target, field);
      checkRule(rule, at);
      if (stored) writes(at, `The mask of \`${field.name}\``, () => masked(stored.mask, anyValue, field, 'trusting'));
    }
    for (const field of target.columns) {
      const [at, what] = [placeOf(target, field), `The column \`${field.name}\``];
      if (writes(at, what, () => column(field.name))) writes(at, what, () => typeOf(field.type));
    }
  }

  for (const dataset of [...sources, ...targets]) {
    if (dataset.kind === 'source') checkReading(dataset);
    else checkOutputs(dataset);
    for (const each of dataset.kind === 'source' ? dataset.contract : dataset.outputs)
      if (each.default) checkRule(each.default, placeOf(dataset, each.field));
    for (const rule of rulesOf(dataset)) checkRule(rule, dataset.definition.name);
  }
}
