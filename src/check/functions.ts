import type { Report } from '../model/diagnostic.ts';
import { present } from '../model/errors.ts';
import type { FunctionDefinition } from '../model/library.ts';
import { nameKey, nearest } from '../model/names.ts';
import type { Position, Text } from '../model/position.ts';
import type { Project } from '../model/project.ts';
import { typeName, types } from '../model/type.ts';
import { builtinNamed } from '../rule/builtins/index.ts';
import type { CallSite } from '../rule/check-call.ts';
import { checkConversion, type FunctionLibrary } from '../rule/check-rule.ts';
import { type Expr, type Field, invalid, partsOf, type Traits } from '../rule/expr.ts';
import { measureOf } from '../rule/meaning/infer-units.ts';
import type { Measure } from '../rule/meaning/unit.ts';
import type { CheckedDataset } from './checked.ts';
import { storedUnit } from './column-meaning.ts';
import { definedOnce } from './defined-once.ts';
import { checkBody, type Surroundings, slotField } from './function-body.ts';

/** The operations of a function with all that it calls written out, and how deep those calls go. */
const [mostOperations, deepestCalls] = [2000, 32];

export interface CheckedFunction {
  readonly name: string;
  readonly definition: FunctionDefinition;
  readonly params: readonly Field[];
  readonly result: Field;
  /** Over `params`. It is `invalid` after a mistake in it or in what it calls. */
  readonly body: Expr;
  /** The functions without an implementation that it is, or calls. */
  readonly awaits: readonly string[];
  readonly operations: number;
  readonly depth: number;
}

function isBuiltIn(name: string): boolean {
  const called = name.trim().toLowerCase().replace(/\s+/g, '_');
  return builtinNamed(called) !== undefined || ['cast', 'try_cast', 'extract'].includes(called);
}

const measureKey = (measure: Measure | undefined) =>
  measure?.kind === 'unit' ? measure.name : measure?.kind === 'undeclared' ? `?${measure.column}` : `!${measure?.kind}`;

/** The functions of a project. Each body is checked once, and calls share it. */
export class Functions implements FunctionLibrary {
  private readonly definitions: readonly FunctionDefinition[];
  private readonly byKey: ReadonlyMap<string, { readonly name: Text; readonly definition: FunctionDefinition }>;
  private readonly clashes: readonly Text[];
  private readonly unparsed: readonly string[];
  private readonly around: Surroundings;
  private readonly checked = new Map<FunctionDefinition, CheckedFunction>();
  private readonly underway: FunctionDefinition[] = [];
  private readonly resultTraits = new Map<string, Traits>();
  private readonly awaitedBy = new Map<CheckedDataset, readonly string[]>();
  /** What the body or the dataset that is being checked has called so far. */
  private called: CheckedFunction[] = [];

  constructor({ functions = [], unparsed }: Project, around: Surroundings) {
    this.definitions = functions;
    this.unparsed = unparsed;
    this.around = around;
    const spellings = functions.flatMap((definition) => {
      const { name, label } = definition;
      const names = label && nameKey(label.value) !== nameKey(name.value) ? [name, label] : [name];
      return names.map((each) => ({ name: each, definition }));
    });
    this.clashes = spellings.map(({ name }) => name).filter(({ value }) => isBuiltIn(value));
    for (const name of this.clashes)
      around.report('duplicate-definition', name, `\`${name.value}\` is a built-in function.`, 'Choose another name.');
    this.byKey = definedOnce(spellings, around.report);
  }

  named(name: string): ReturnType<FunctionLibrary['named']> {
    // After a clash, a call could mean either.
    if (builtinNamed(name))
      return this.clashes.some(({ value }) => nameKey(value) === nameKey(name)) ? () => invalid : undefined;
    const definition = this.byKey.get(nameKey(name))?.definition;
    if (definition) return (args, site, at) => this.call(definition, args, site, at);
    return this.unparsed.some((text) => nameKey(text).includes(`${nameKey(name)}:`)) ? () => invalid : undefined;
  }

  hint(name: string): string | undefined {
    const near = nearest(
      name,
      [...this.byKey.values()].map((each) => each.name.value),
    );
    return near && `Did you mean \`${near}\`?`;
  }

  /** Checks a dataset. A target cannot run while it, or a source that it reads, calls an unimplemented function. */
  withTodos(check: () => CheckedDataset): CheckedDataset {
    const [dataset, called] = this.noting(check);
    const above = dataset.reads.flatMap((input) => this.awaitedBy.get(input) ?? []);
    const awaited = [...new Set([...called.flatMap(({ awaits }) => awaits), ...above])];
    if (dataset.kind === 'source') this.awaitedBy.set(dataset, awaited);
    if (dataset.kind === 'source' || awaited.length === 0) return dataset;
    return { ...dataset, todo: [...dataset.todo, ...awaited.map((name) => `${name}()`)] };
  }

  /** Every function, whether or not it is called. */
  checkDefinitions(): CheckedFunction[] {
    return this.definitions.map((definition) => this.checked.get(definition) ?? this.check(definition));
  }

  private noting<T>(work: () => T): [T, CheckedFunction[]] {
    const [outer, own] = [this.called, []];
    this.called = own;
    const result = work();
    this.called = outer;
    return [result, own];
  }

  private check(definition: FunctionDefinition): CheckedFunction {
    const { name, params: slots = [], returns, rule, sql } = definition;
    let sound = !definition.broken;
    const report: Report = (code, ...rest) => {
      sound &&= code === 'unit-unresolved';
      this.around.report(code, ...rest);
    };
    const around = { ...this.around, report };
    definedOnce(slots, report);
    const params = slots.map((slot) => slotField(slot, around));
    const result = slotField(returns ?? { name }, around);
    this.underway.push(definition);
    const [body, called] = this.noting(() =>
      definition.broken ? invalid : checkBody(definition, params, result.type, around, this),
    );
    this.underway.pop();
    const operations = called.reduce((sum, each) => sum + each.operations, partsOf(body).length);
    const depth = called.reduce((deepest, each) => Math.max(deepest, each.depth), 0) + 1;
    if (operations > mostOperations || depth > deepestCalls) this.refuseSize(name, report);
    const checked: CheckedFunction = {
      name: name.value,
      definition,
      params,
      result,
      body: sound && [...params, result].every(({ type }) => type !== types.unknown) ? body : invalid,
      awaits: rule || sql ? [...new Set(called.flatMap(({ awaits }) => awaits))] : [name.value],
      operations,
      depth,
    };
    this.checked.set(definition, checked);
    return checked;
  }

  private refuseSize(name: Text, report: Report): void {
    const message = `Written out, \`${name.value}\` has more than ${mostOperations} operations, or calls more than ${deepestCalls} deep.`;
    report('too-large', name, message, 'Compute its parts in `derive` steps, or put a long list in `codes`.');
  }

  private need(definition: FunctionDefinition, at: Position): CheckedFunction | undefined {
    const known = this.checked.get(definition);
    if (known) return known;
    const { underway, around } = this;
    if (underway.includes(definition)) {
      const circle = [...underway.slice(underway.indexOf(definition)), definition].map(({ name }) => name.value);
      const message = `These functions call each other in a circle: ${circle.join(' → ')}.`;
      around.report('cycle', at, message, 'A function is written out where it is called, so it cannot call itself.');
    } else if (underway.length >= deepestCalls) this.refuseSize(present(underway[0]).name, around.report);
    else return this.check(definition);
    return undefined;
  }

  private call(definition: FunctionDefinition, given: readonly Expr[], site: CallSite, at: Position): Expr {
    const callee = this.need(definition, at);
    if (!callee || callee.body === invalid) return invalid;
    const { name, params, body, awaits } = callee;
    if (given.length !== params.length) {
      const signature = params.map((param) => `${param.name}: ${typeName(param.type)}`).join(', ');
      const message = `\`${name}\` takes ${params.length} argument${params.length === 1 ? '' : 's'}, and has ${given.length}.`;
      return site.refuse('wrong-arguments', message, `It is \`${name}(${signature})\`.`);
    }
    const args = given.map((arg, index) => {
      const { type } = present(params[index]);
      const report: Report = (code, _, message, hint) => void site.refuse(code, message, hint, arg);
      const unit = definition.params?.[index]?.unit;
      if (unit) storedUnit(unit, type, arg, at, { ...this.around, report });
      return checkConversion(arg, type, { timezone: arg.traits.timezone }, at, report);
    });
    const traits = args.includes(invalid) ? undefined : this.traitsFor(callee, given, site);
    if (!traits) return invalid;
    this.called.push(callee);
    if (awaits.length > 0 && this.underway.length === 0) {
      const hint = 'Give the function a `rule` or `sql`. Until then no target that needs this rule runs.';
      this.around.report('todo', at, `\`${awaits.join('`, `')}\` is not implemented yet.`, hint);
    }
    return { kind: 'apply', name, params, body, args, type: body.type, traits };
  }

  /** A parameter with no unit takes its argument's, so the rule is followed again for each mix of units. */
  private traitsFor(callee: CheckedFunction, args: readonly Expr[], site: CallSite): Traits | undefined {
    const { name, definition, params, result, body } = callee;
    if (!this.around.vocabulary || !definition.rule) return body.traits;
    const measured = params.map((param, index) => ({
      ...param,
      traits: { unit: param.traits.unit ?? measureOf(present(args[index])) },
    }));
    const key = JSON.stringify([name, ...measured.map(({ traits }) => measureKey(traits.unit))]);
    const known = this.resultTraits.get(key);
    if (known) return known;
    let sound = true;
    const report: Report = (code, _, message, hint) => {
      sound &&= code === 'unit-unresolved';
      site.refuse(code, `In \`${name}\`: ${message}`, hint);
    };
    this.underway.push(definition);
    const [{ traits }] = this.noting(() =>
      checkBody(definition, measured, result.type, { ...this.around, report }, this),
    );
    this.underway.pop();
    if (sound) this.resultTraits.set(key, traits);
    return sound ? traits : undefined;
  }
}
