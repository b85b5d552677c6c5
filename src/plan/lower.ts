import { variantFor } from '../check/raw-sql.ts';
import { MapwrightError, present } from '../model/errors.ts';
import type { Type } from '../model/type.ts';
import type { CallSql } from '../rule/builtins/builtin.ts';
import { explainConversion } from '../rule/convert/causes.ts';
import { comparedWithZero, convert } from '../rule/convert/convert.ts';
import { toText } from '../rule/convert/to-text.ts';
import { rulesIn } from '../rule/dialect-rules.ts';
import { constantOf, type Expr, type Field, type Gather, partsOf, type RawText } from '../rule/expr.ts';
import {
  and,
  cast,
  choose,
  coalesce,
  FALSE,
  form,
  integer,
  isNull,
  literal,
  NULL,
  notNull,
  op,
  or,
  text,
  unless,
  when,
} from '../sql/build.ts';
import type { Dialect } from '../sql/dialect.ts';
import type { Sql } from '../sql/tree.ts';
import { anyOf, type Fault, faultsOf, merged, noFaults, type Site, sound, type Value, voided } from './faults.ts';
import type { Setting } from './setting.ts';

/** Where a rule is turned into SQL. */
export interface Scope {
  readonly setting: Setting;
  /** The column in which the rule's own faults arise. */
  readonly subject: string;
  readonly field: (field: Field) => Value;
  readonly share: (sql: Sql) => Sql;
  /** Gives a long `or` a name, where the rule is computed in a step of its own. */
  readonly short?: ((test: Sql) => Sql) | undefined;
  /** Parts of the rule that were computed elsewhere. */
  readonly ready?: ReadonlyMap<Expr, Value>;
  /** Prepares an aggregate or window: its arguments as columns, and how a function is applied to them. */
  readonly gather?: (expr: Gather) => { readonly args: readonly Sql[]; readonly apply: CallSql['gather'] };
}

export function rawFor<Reference>(
  sql: RawText<Reference>,
  { name, written }: Dialect,
  subject: string,
): RawText<Reference>[string] {
  const variant = variantFor(sql, name);
  if (!variant)
    throw new MapwrightError(
      `The \`sql\` of \`${subject}\` has nothing for ${name}.`,
      `Add \`${name}\` or \`default\` to it.`,
    );
  return written ? { ...variant, texts: variant.texts.map(written) } : variant;
}

/** Several values as one text, for a message. */
export function shown(values: readonly Sql[], types: readonly Type[]): Sql {
  const texts = values.map((value, index) => toText(value, present(types[index])));
  return texts.length > 1 ? form('concat_ws($*)', text(', '), ...texts) : (texts[0] ?? text(null));
}

function voidedIn({ short }: Scope, faults: readonly Fault[]): Sql {
  return short ? short(voided(faults)) : voided(faults);
}

function lowerCall(expr: Extract<Expr, { kind: 'call' | 'gather' }>, scope: Scope): Value {
  const gathering = expr.kind === 'gather' ? present(scope.gather)(expr) : undefined;
  const inputs = gathering ? gathering.args.map(sound) : expr.args.map((arg) => lower(arg, scope));
  const values = inputs.map(({ sql }) => sql);
  const { builtin, args, type } = expr;
  const spelling = rulesIn(scope.setting.dialect).call(builtin);
  // Asking whether a required column is NULL is how a mapping deals with that case.
  const testsNull = builtin.name === 'is null' || builtin.name === 'is not null';
  const inherited =
    testsNull && args[0]?.kind === 'field'
      ? faultsOf(inputs).filter(({ site }) => site.code !== 'required')
      : faultsOf(inputs);
  if (typeof spelling !== 'function') return { sql: form(spelling, ...values), faults: inherited };

  const own: Fault[] = [];
  const settled = inputs.every((input) => input.settled || input.faults.length === 0);
  const shared = (index: number) => (values[index] = scope.share(present(values[index])));
  const fail = (code: Site['code'], message: string, value: Sql, test: Sql) => {
    own.push({
      site: { code, column: scope.subject, message, value, voids: true },
      // It gets a name, or each fault of a long rule would spell out all those before it.
      when:
        settled && own.length === 0 ? test : scope.share(and(test, unless(voidedIn(scope, [...inherited, ...own])))),
    });
  };
  const sql = spelling({
    args,
    type,
    values,
    value: (index) => present(values[index]),
    typeAt: (index) => present(args[index]).type,
    shared,
    share: scope.share,
    gather: (...call) => present(gathering).apply(...call),
    orFault(result, message, code) {
      const made = scope.share(result);
      const given = values.map((_, index) => shared(index));
      const variable = given.flatMap((value, index) =>
        args[index]?.type.kind === 'text' && value.kind === 'literal' ? [] : [index],
      );
      const hadInput = gathering ? op('>', gathering.apply('count', ...given), integer(0)) : and(...given.map(notNull));
      const value = gathering
        ? text(null)
        : shown(
            variable.map((index) => present(given[index])),
            variable.map((index) => present(args[index]).type),
          );
      // A code that its column has refused is not reported again.
      const said = code ? anyOf(inherited.filter(({ site }) => site.message === message)) : FALSE;
      fail(code ?? 'bad_value', message, value, and(isNull(made), hadInput, unless(said)));
      return made;
    },
    divisor(index) {
      if (Number(constantOf(args[index]))) return present(values[index]);
      const divisor = shared(index);
      fail(
        'division_by_zero',
        'Division by zero. Write `nullif(divisor, 0)` to get NULL instead.',
        toText(divisor, present(args[index]).type),
        and(comparedWithZero('=', divisor, present(args[index]).type), notNull(shared(0))),
      );
      return when(comparedWithZero('<>', divisor, present(args[index]).type), divisor);
    },
  });
  // A built-in that can fail gives NULL for NULL, and where it fails.
  return own.length > 0 ? { sql, faults: [...inherited, ...own], settled } : { sql, faults: inherited };
}

/** The faults of a value that is used only where `taken` holds. They get a name, or nested choices would repeat them. */
function whereTaken(taken: Sql, { faults }: Value, scope: Scope): Fault[] {
  return faults.map((fault) => ({ ...fault, when: scope.share(and(taken, fault.when)) }));
}

/** A choice in the `else` of another continues it, which takes one step where nesting takes one for each. */
function flattened(args: readonly Expr[], scope: Scope): readonly Expr[] {
  const last = args.length % 2 ? args.at(-1) : undefined;
  return last?.kind === 'case' && !scope.ready?.has(last)
    ? [...args.slice(0, -1), ...flattened(last.args, scope)]
    : args;
}

function lowerCase(args: readonly Expr[], scope: Scope): Value {
  const lowered = flattened(args, scope).map((arg) => lower(arg, scope));
  // The faults of the first test count in every row, so they need not be followed through the branches.
  const always = new Set(lowered[0]?.faults);
  const parts = lowered.map((part, index) =>
    index === 0 ? part : { ...part, faults: part.faults.filter((fault) => !always.has(fault)) },
  );
  if (faultsOf(parts.slice(1)).length === 0)
    return { sql: { kind: 'case', args: parts.map(({ sql }) => sql) }, faults: faultsOf(parts) };
  const isTest = (index: number) => index % 2 === 0 && index < parts.length - 1;
  const sqls = parts.map(({ sql }, index) => (isTest(index) ? scope.share(sql) : sql));
  // The place of the result that is taken. A faulty test takes none.
  const branches = parts.flatMap(({ faults }, index) => {
    const stop = isTest(index) && voidedIn(scope, faults);
    return stop ? [...(stop === FALSE ? [] : [stop, integer(index)]), present(sqls[index]), integer(index + 1)] : [];
  });
  const taken = scope.share({ kind: 'case', args: [...branches, integer(parts.length - (parts.length % 2))] });
  const faults = parts.flatMap((part, index) =>
    index === 0 ? part.faults : whereTaken(op(isTest(index) ? '>=' : '=', taken, integer(index)), part, scope),
  );
  return { sql: { kind: 'case', args: sqls }, faults: merged(faults, scope.share) };
}

function lowerCoalesce(args: readonly Expr[], scope: Scope): Value {
  const parts = args.map((arg) => lower(arg, scope));
  if (faultsOf(parts.slice(1)).length === 0)
    return { sql: coalesce(...parts.map(({ sql }) => sql)), faults: faultsOf(parts) };
  const sqls = parts.map(({ sql }) => scope.share(sql));
  // A faulty value is not a missing one: what follows it is not used.
  const stops = () =>
    parts.map(({ faults }, at) => [or(notNull(present(sqls[at])), voidedIn(scope, faults)), integer(at)] as const);
  // In a long list the place where it stops gets a name, or each value would spell out all those before it.
  const last = parts.length > 8 && scope.share(choose(stops(), integer(parts.length)));
  const reached = (index: number) =>
    last
      ? op('>=', last, integer(index))
      : and(isNull(coalesce(...sqls.slice(0, index))), unless(voidedIn(scope, faultsOf(parts.slice(0, index)))));
  const faults = parts.flatMap((part, index) => (index === 0 ? part.faults : whereTaken(reached(index), part, scope)));
  return { sql: coalesce(...sqls), faults: merged(faults, scope.share) };
}

function lowerConversion(expr: Extract<Expr, { kind: 'convert' }>, scope: Scope): Value {
  const [{ type: from }] = expr.args;
  const input = lower(expr.args[0], scope);
  const { sql, canFail } = convert(
    input.sql,
    from,
    expr.type,
    expr.spelling,
    scope.share,
    rulesIn(scope.setting.dialect).converters,
  );
  if (!canFail) return sql === input.sql ? input : { ...input, sql, asStored: false };
  const [given, made] = [scope.share(input.sql), scope.share(sql)];
  const site: Site = {
    code: 'bad_value',
    column: scope.subject,
    value: toText(given, from),
    voids: true,
    ...explainConversion(from, expr.type, expr.spelling),
  };
  const failed = and(isNull(made), notNull(given));
  const earlier = input.settled ? FALSE : voidedIn(scope, input.faults);
  const fresh = earlier === FALSE ? failed : scope.share(and(failed, unless(earlier)));
  return {
    sql: made,
    faults: [...input.faults, { site, when: fresh }],
    settled: input.settled === true,
  };
}

/** An argument keeps its faults, which count where the body uses it. */
function lowerApplication({ params, body, args }: Extract<Expr, { kind: 'apply' }>, scope: Scope): Value {
  const reads = partsOf(body).flatMap((part) => (part.kind === 'field' ? [part.field] : []));
  const values = args.map((arg, index) => {
    const value = lower(arg, scope);
    const isRepeated = reads.filter((field) => field === params[index]).length > 1;
    return isRepeated ? { ...value, sql: scope.share(value.sql) } : value;
  });
  return lower(body, { ...scope, field: (field) => present(values[params.indexOf(field)]) });
}

/** A rule as SQL that never raises an error, with the conditions under which it is faulty. */
export function lower(expr: Expr, scope: Scope): Value {
  const ready = scope.ready?.get(expr);
  if (ready) return ready;
  switch (expr.kind) {
    case 'field':
      return scope.field(expr.field);
    case 'constant':
      return sound(literal(expr.value, expr.type));
    case 'param':
      if (scope.setting.openParam) return sound(cast(scope.setting.openParam(expr.name), expr.type));
      return sound(literal(scope.setting.param(expr.name), expr.type));
    case 'now':
      return sound((expr.time && scope.setting[expr.time === 'valid' ? 'asOf' : 'knownAt']) ?? scope.setting.now);
    case 'run id':
      return sound(cast(scope.setting.runId, expr.type));
    case 'call':
    case 'gather':
      return lowerCall(expr, scope);
    case 'case':
      return lowerCase(expr.args, scope);
    case 'coalesce':
      return lowerCoalesce(expr.args, scope);
    case 'try': {
      const { sql, faults, settled } = lower(present(expr.args[0]), scope);
      const visible = or(
        ...faults
          .filter(({ site }) => !(settled && (site.voids || site.code === 'required')))
          .map((fault) => fault.when),
      );
      return { sql: when(visible, NULL, sql), faults: noFaults, settled: true };
    }
    case 'convert':
      return lowerConversion(expr, scope);
    case 'apply':
      return lowerApplication(expr, scope);
    case 'sql': {
      const { texts, references } = rawFor(expr.sql, scope.setting.dialect, scope.subject);
      const inputs = references.map((reference) => lower(reference, scope));
      return { sql: scope.share({ kind: 'raw', texts, args: inputs.map(({ sql }) => sql) }), faults: faultsOf(inputs) };
    }
    case 'invalid':
      return present<Value>(undefined);
  }
}
