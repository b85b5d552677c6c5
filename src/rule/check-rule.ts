import type { DiagnosticCode, Report } from '../model/diagnostic.ts';
import { present } from '../model/errors.ts';
import { type Position, type Text, within } from '../model/position.ts';
import { isDated, scaleOf, type Type, typeName, types } from '../model/type.ts';
import { parseType } from '../model/type-spelling.ts';
import type { Builtin } from './builtins/builtin.ts';
import { builtinNamed, functionHint } from './builtins/index.ts';
import { checkCase } from './builtins/logic.ts';
import { maxScale } from './builtins/rounding.ts';
import { type CallSite, checkCall, unify } from './check-call.ts';
import { conversionProblem, converted } from './coerce.ts';
import { numberConstant, readConstant, spellingHint } from './constants.ts';
import { constant, type Expr, invalid, type Spelling, type WindowSpec } from './expr.ts';
import { checkWrittenSize, RuleTooLarge } from './limits.ts';
import { regrouped } from './long-sum.ts';
import { withMeaning } from './meaning/infer.ts';
import type { Vocabulary } from './meaning/vocabulary.ts';
import { parseRule } from './parse.ts';
import { notePlace } from './places.ts';
import { type CallNode, type NameNode, type Node, RuleSyntaxError, type Span } from './syntax.ts';

/** The functions that a project defines. */
export interface FunctionLibrary {
  named(name: string): ((args: readonly Expr[], site: CallSite, at: Position) => Expr) | undefined;
  hint(name: string): string | undefined;
}

export interface RuleContext {
  readonly report: Report;
  /** Gives a name its meaning, or reports it and gives `invalid`. */
  readonly resolve: (name: NameNode, rule: Text) => Expr;
  /** What the place of the rule allows beside plain values. */
  readonly allows?: 'windows' | 'aggregates';
  /** The zone of the target column that the rule fills. */
  readonly zone?: string | undefined;
  readonly vocabulary?: Vocabulary | undefined;
  readonly functions?: FunctionLibrary | undefined;
}

/** Converts a value as `cast` and a declared `type` do, or reports why it cannot be done. */
export function checkConversion(value: Expr, to: Type, spelling: Spelling, at: Position, report: Report): Expr {
  const problem = conversionProblem(value.type, to, spelling);
  if (!problem) return value.type.kind === 'unknown' && value.kind !== 'sql' ? invalid : converted(value, to, spelling);
  const [from, target] = [typeName(value.type), typeName(to)];
  if (problem === 'zone') {
    report(
      'needs-timezone',
      at,
      `${from} becomes ${target} only in a time zone.`,
      'Set `timezone` on the column, or use `to_instant`, `to_local` or `date(x, zone)`.',
    );
  } else {
    const hint =
      isDated(value.type) || isDated(to) ? 'Set `format` on the column, or use `date_key` or `parse_date`.' : undefined;
    const clock = to.kind === 'time' && "For the time of day, write `cast(format_date(x, 'HH24:MI:SS') as time)`.";
    report('type-mismatch', at, `${from} does not convert to ${target}.`, (isDated(value.type) && clock) || hint);
  }
  return invalid;
}

/** Each diagnostic quotes its line, so thousands in one long rule would take minutes to gather. */
const mostInvalidParts = 500;

class EnoughSaid extends Error {}

class RuleChecker {
  private readonly rule: Text;
  private readonly context: RuleContext;
  private gathering = false;
  private invalidParts = 0;

  constructor(rule: Text, context: RuleContext) {
    this.rule = rule;
    this.context = context;
  }

  private refuse(code: DiagnosticCode, { start, end }: Span, message: string, hint?: string): Expr {
    this.context.report(code, within(this.rule, start, end), message, hint);
    return invalid;
  }

  private site(node: Span, nodes: readonly Span[], args: readonly Expr[]): CallSite {
    return {
      zone: this.context.zone,
      vocabulary: this.context.vocabulary,
      refuse: (code, message, hint, arg) => this.refuse(code, (arg && nodes[args.indexOf(arg)]) ?? node, message, hint),
    };
  }

  private meant(name: string, args: readonly Expr[], result: Expr, site: CallSite): Expr {
    return site.vocabulary ? withMeaning(name, args, result, site, site.vocabulary) : result;
  }

  check(node: Node): Expr {
    const expr = this.meaningOf(node);
    if (expr === invalid && ++this.invalidParts > mostInvalidParts) throw new EnoughSaid();
    if ('args' in node) checkWrittenSize(expr);
    if (node.kind !== 'name') notePlace(expr, this.rule, node);
    return expr;
  }

  private meaningOf(node: Node): Expr {
    switch (node.kind) {
      case 'name':
        return this.context.resolve(node, this.rule);
      case 'call':
        return node.signs ? this.longSum(node, node.signs) : this.call(node);
      case 'string':
        return constant(node.value, types.text);
      case 'boolean':
        return constant(node.value, types.boolean);
      case 'null':
        return constant(null, types.null);
      case 'number':
        return numberConstant(node.value) ?? this.refuse('invalid-value', node, 'This number has too many digits.');
      case 'typed': {
        const type = parseType(node.type) as Type;
        const value = readConstant(node.value, type);
        return value
          ? constant(value, type)
          : this.refuse('invalid-value', node, `\`${node.value}\` is not a ${node.type}.`, spellingHint(type));
      }
      case 'cast': {
        const [operand, type] = [this.check(node.operand), parseType(node.type)];
        if ('problem' in type) return this.refuse('unknown-type', node.typeSpan, type.problem, type.hint);
        const timezone = operand.traits.timezone ?? this.context.zone;
        const result = checkConversion(
          operand,
          type,
          { timezone },
          within(this.rule, node.start, node.end),
          this.context.report,
        );
        return this.meant('cast', [operand], result, this.site(node, [], []));
      }
      case 'case': {
        const args = node.args.map((arg, index) =>
          index % 2 === 0 && index < node.args.length - 1 ? this.test(arg) : this.check(arg),
        );
        const site = this.site(node, node.args, args);
        return args.some(({ type }) => type.kind === 'unknown')
          ? invalid
          : this.meant('case', args, checkCase({ unify: (values) => unify(site, values) }, args), site);
      }
    }
  }

  test(node: Node): Expr {
    const test = this.check(node);
    if (test.type.kind === 'boolean' || test.type.kind === 'unknown') return test;
    if (test.type.kind === 'null') return converted(test, types.boolean);
    return this.refuse(
      'type-mismatch',
      node,
      `A condition is true or false, but this is ${typeName(test.type)}.`,
      'Compare the value with something.',
    );
  }

  private call(node: CallNode): Expr {
    const builtin = builtinNamed(node.name);
    if (builtin?.gathers) return this.gather(node, builtin);
    const defined = this.context.functions?.named(node.name);
    // The words in the arguments of an unknown function, as in `datediff(day, a, b)`, need not be names.
    if (!builtin && !defined)
      return this.refuse(
        'unknown-function',
        node.nameSpan,
        `There is no function \`${node.name}\`.`,
        this.context.functions?.hint(node.name) ?? functionHint(node.name),
      );
    if (builtin?.name === 'convert' && node.args[1]?.kind !== 'string') {
      const hint = "Write `convert(x, 'unit')`. To change a type, write `cast(x as type)`.";
      return this.refuse('wrong-arguments', node, '`convert` takes a number and a unit in single quotes.', hint);
    }
    const args = node.args.map((arg) => this.check(arg));
    if (node.over || node.star || node.distinct || node.ignoreNulls) {
      return this.refuse('wrong-arguments', node, `\`${node.name}\` is not an aggregate or a window function.`);
    }
    const site = this.site(node, node.args, args);
    if (defined || !builtin) return defined?.(args, site, within(this.rule, node.start, node.end)) ?? invalid;
    return this.meant(builtin.name, args, checkCall(builtin, args, site), site);
  }

  private longSum(node: CallNode, signs: NonNullable<CallNode['signs']>): Expr {
    const terms = node.args.map((arg, at) => ({ value: this.check(arg), negative: signs[at - 1]?.key === '-' }));
    const partials = [present(terms[0]).value];
    for (const [at, { key }] of signs.entries()) {
      const [before, term] = [present(node.args[at]), present(node.args[at + 1])];
      const args = [present(partials[at]), present(terms[at + 1]).value];
      const upTo = ({ end }: Span) => ({ start: node.start, end });
      const site = this.site(upTo(term), [upTo(before), term], args);
      partials.push(this.meant(key, args, checkCall(present(builtinNamed(key)), args, site), site));
    }
    return partials.at(-1) === invalid ? invalid : regrouped(terms, partials, this.site(node, [], []));
  }

  private placeProblem({ name, over }: CallNode, builtin: Builtin): readonly [string, string] | undefined {
    const { allows } = this.context;
    if (this.gathering)
      return [`\`${name}\` stands inside another aggregate or window.`, 'Derive the inner value first.'];
    if (over)
      return allows === 'windows'
        ? undefined
        : ['A window is allowed only in a `derive` step.', 'Derive the value, and use its name here.'];
    if (builtin.gathers === 'window') return [`\`${name}\` needs a window.`, 'Add `over (partition by … order by …)`.'];
    if (allows === 'aggregates') return undefined;
    return [
      `\`${name}\` sums up many rows, but this rule is about one.`,
      'Make it a measure of an `aggregate` step, or add `over (…)` in a `derive`.',
    ];
  }

  private gather(node: CallNode, builtin: Builtin): Expr {
    const { name, over, star = false, distinct = false, ignoreNulls = false } = node;
    const misplaced = this.placeProblem(node, builtin);
    if (misplaced) return this.refuse('misplaced', node, ...misplaced);
    const windowOnly = builtin.gathers === 'window';
    const problem =
      (star && name !== 'count' && 'Only `count` takes `*`.') ||
      (name === 'count' && !star && node.args.length === 0 && 'Write `count(*)`.') ||
      (distinct && windowOnly && `\`${name}\` does not take \`distinct\`.`) ||
      (ignoreNulls && (!windowOnly || node.args.length === 0) && `\`${name}\` does not take \`ignore nulls\`.`) ||
      (over?.order.length === 0 &&
        (windowOnly || over.frame) &&
        'Without `order by`, the result would differ from run to run.');
    if (problem) return this.refuse('wrong-arguments', node, problem);
    this.gathering = true;
    const args = node.args.map((arg) => this.check(arg));
    const window: WindowSpec | undefined = over && {
      partition: over.partition.map((key) => this.check(key)),
      order: over.order.map((key) => ({ ...key, by: this.check(key.by) })),
      frame: over.frame,
    };
    this.gathering = false;
    const typed = args.map((arg) =>
      arg.type.kind === 'null' && args.length === 1 ? converted(arg, types.integer) : arg,
    );
    const site = this.site(node, node.args, typed);
    const call = this.meant(builtin.name, typed, checkCall(builtin, typed, site), site);
    return call.kind === 'call' ? { ...call, kind: 'gather', distinct, ignoreNulls, over: window } : call;
  }
}

function checked(rule: Text, context: RuleContext, as: 'check' | 'test'): Expr {
  const { report } = context;
  try {
    return new RuleChecker(rule, context)[as](parseRule(rule.value));
  } catch (error) {
    if (error instanceof RuleSyntaxError)
      report('syntax', within(rule, error.span.start, error.span.end), error.message, error.hint);
    else if (error instanceof RuleTooLarge)
      report('too-large', rule, error.message, 'Split it into derived columns, or put a long list in `codes`.');
    // Concepts are checked inside the rule that uses them, so their depths add up before they can be measured.
    else if (error instanceof RangeError && error.message.includes('call stack'))
      report('too-large', rule, new RuleTooLarge('writtenDepth').message);
    else if (!(error instanceof EnoughSaid)) throw error;
    return invalid;
  }
}

export function checkRule(rule: Text, context: RuleContext): Expr {
  const expr = checked(rule, context, 'check');
  if (expr.kind === 'field' || scaleOf(expr.type) <= maxScale) return expr;
  context.report(
    'needs-rounding',
    rule,
    `The result has ${scaleOf(expr.type)} decimal places, and at most ${maxScale} are kept.`,
    'Say how many you want, with `round(…, places)`.',
  );
  return invalid;
}

/** Checks a rule that must be true or false. */
export function checkCondition(rule: Text, context: RuleContext): Expr {
  return checked(rule, context, 'test');
}
