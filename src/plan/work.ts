import { present } from '../model/errors.ts';
import type { Type } from '../model/type.ts';
import { lowerCase } from '../rule/builtins/texts.ts';
import { type Expr, type Field, type Gather, partsOf } from '../rule/expr.ts';
import { coalesce, FALSE, form, ordered, TRUE } from '../sql/build.ts';
import type { Sql, Window } from '../sql/tree.ts';
import {
  type Charge,
  deciding,
  type Fault,
  faultsOf,
  merged,
  rejectedBy,
  settle,
  type Value,
  voided,
} from './faults.ts';
import { type LongTests, shortened } from './long-tests.ts';
import { lower, type Scope } from './lower.ts';
import { Bench } from './query/bench.ts';
import { chargesFor, fieldValue, incidentalCharges, type Planner, type Rows } from './rows.ts';
import type { Setting } from './setting.ts';
import { windowCall } from './windows.ts';

/** A value in the form in which it is grouped and compared. */
export function comparable(sql: Sql, { type, traits }: Pick<Expr, 'type' | 'traits'>): Sql {
  return traits.ignoreCase && type.kind === 'text' ? form(lowerCase, sql) : sql;
}

/** The keys by which rows with this value are grouped. */
export function keysFor({ dialect }: Setting, sql: Sql, type: Type | undefined): Sql[] {
  return dialect.can.padsText && type?.kind === 'text' && sql.kind !== 'literal' ? [sql, ordered(sql, type)] : [sql];
}

export const nameOf = (expr: Expr, otherwise: string): string => (expr.kind === 'field' ? expr.field.name : otherwise);

export const gathersIn = (rule: Expr): Gather[] => partsOf(rule).filter((part) => part.kind === 'gather');

interface WindowInputs extends Window {
  readonly args: readonly Value[];
}

/** One step's work on the rows: it computes values, charges the faults of those it uses, and gives the rows after it. */
export class Work {
  readonly bench: Bench;
  readonly values: Map<Field, Value>;
  readonly charges: Charge[];
  private readonly planner: Planner;
  private readonly rows: Rows;
  private readonly windows = new Map<Gather, WindowInputs>();
  private longTests: LongTests | undefined;

  constructor(planner: Planner, rows: Rows) {
    this.planner = planner;
    this.rows = rows;
    this.bench = new Bench(planner.graph);
    this.values = new Map(rows.values);
    this.charges = [...rows.charges];
    this.longTests = rows.longTests;
  }

  scope(subject: string): Scope {
    return {
      setting: this.planner.setting,
      subject,
      field: (field) => fieldValue(this, field),
      share: (sql) => this.bench.share(`${subject}_part`, sql),
      short: (test) => this.short(`${subject}_faulty`, test),
      gather: (expr) => this.window(expr, subject),
    };
  }

  lower(expr: Expr, subject: string): Value {
    const scope = this.scope(subject);
    const value = lower(expr, scope);
    const faults = merged(value.faults, scope.share);
    return faults === value.faults ? value : { ...value, faults };
  }

  /** True where one of these faults takes a value away. */
  voided(faults: readonly Fault[], subject: string): Sql {
    return this.short(`${subject}_faulty`, voided(faults));
  }

  /** The value, NULL wherever it could not be made. */
  settle(value: Value, subject: string): Sql {
    return settle(value, (test) => this.short(`${subject}_faulty`, test));
  }

  charge(faults: readonly Fault[]): void {
    this.charges.push(...chargesFor(this.planner, faults, this.rows.aside, this.charges));
  }

  /** Computes a value that decides where the row goes, and counts its faults against the row. */
  decide(expr: Expr, subject: string): Value {
    const value = this.lower(expr, subject);
    this.charge(deciding(value.faults));
    return { sql: this.bench.name(subject, this.settle(value, subject)), faults: value.faults, settled: true };
  }

  /** A condition as a column that is never NULL. */
  flag(name: string, test: Sql): Sql {
    return test === FALSE || test === TRUE ? test : this.bench.share(name, coalesce(this.short(name, test), FALSE));
  }

  /** A condition, as a column if it is a long `or`. */
  short(name: string, test: Sql): Sql {
    if (test.kind !== 'operator') return test;
    const [short, known] = shortened(test, this.longTests, (sql) => this.bench.share(name, sql));
    this.longTests = known;
    return short;
  }

  /** True where the row will not load, as far as is known so far. */
  rejected(): Sql {
    return this.flag('rejected', rejectedBy(this.charges));
  }

  /** Computes what a window reads, and charges its faults. Windows that are prepared together see the same rows. */
  prepareWindow(expr: Gather, subject: string): WindowInputs {
    const known = this.windows.get(expr);
    if (known) return known;
    const { partition, order, frame } = present(expr.over);
    const { setting } = this.planner;
    const key = (each: Expr) => comparable(this.decide(each, nameOf(each, subject)).sql, each);
    const [keys, sorted] = [
      partition.flatMap((each) => keysFor(setting, key(each), each.type)),
      order.map((item) => ({ ...item, by: ordered(key(item.by), item.by.type) })),
    ];
    const args = expr.args.map((arg) => this.lower(arg, subject));
    this.charges.push(...incidentalCharges(this.planner, faultsOf(args), this.rows.aside, this.charges));
    const inputs = { partition: keys, order: sorted, frame, args };
    this.windows.set(expr, inputs);
    return inputs;
  }

  private window(expr: Gather, subject: string): ReturnType<NonNullable<Scope['gather']>> {
    const { args: inputs, partition, order, frame } = this.prepareWindow(expr, subject);
    // Rejected rows get partitions of their own, so that no other row sees them.
    const variable = [...partition, this.rejected()].filter(({ kind }) => kind !== 'literal');
    const window: Window = { partition: variable, order, frame };
    const share = (sql: Sql) => this.bench.share(`${subject}_part`, sql);
    return {
      args: inputs.map((input) => share(this.settle(input, subject))),
      apply: (name, ...args) => share(windowCall(name, args, expr, window, this.planner.setting.dialect, share)),
    };
  }

  done(name: string, where: Sql = TRUE): Rows {
    const { rows, values, charges } = this;
    return {
      ...rows,
      layer: this.bench.finish(name, rows.layer, where),
      values,
      charges,
      longTests: this.longTests,
      thinned: rows.thinned || where !== TRUE,
    };
  }
}
