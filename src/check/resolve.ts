import { present } from '../model/errors.ts';
import { lastPart, nameKey, nearest, suggest } from '../model/names.ts';
import { type Position, type Text, within } from '../model/position.ts';
import { types } from '../model/type.ts';
import { typeAsRuleHint } from '../model/type-spelling.ts';
import { builtinNamed, functionHint } from '../rule/builtins/index.ts';
import type { RuleContext } from '../rule/check-rule.ts';
import { type Expr, type Field, invalid, noTraits, read } from '../rule/expr.ts';
import type { NameNode } from '../rule/syntax.ts';
import { reportGap } from './joins/gap.ts';
import { indexOf, type NameIndex } from './name-index.ts';
import type { Binding, Row } from './row.ts';

/** The output columns that a rule can see beside the row. */
export interface Outputs {
  readonly fields: NameIndex<Field>;
  /** For each output that is a plain copy, the input that it copies. */
  readonly copies: ReadonlyMap<Field, Field>;
  /** In a check, a name means the final value even if an input has it too. */
  readonly final: boolean;
}

const namesOf = (fields: readonly Field[]) => fields.map(({ name }) => name);
const calledBy = ({ alias, datasets }: Binding) => alias ?? lastPart(datasets[0]?.name.value ?? '');

/** The input columns that an unqualified name could mean: in the driving row, or else in the joined datasets. */
export function inputsNamed(row: Row, name: string): readonly Field[] {
  const driving = row.inDrivingRow(name);
  if (driving.length > 0) return driving;
  const among = (bindings: readonly Binding[]) => bindings.flatMap(({ fields }) => indexOf(fields).find(name));
  const asked = among(row.joined.filter(({ automatic }) => !automatic));
  return asked.length > 0 ? asked : among(row.joined);
}

export function theOnly(row: Row, found: readonly Field[], name: string, at: Position): Expr {
  if (found.length === 1) return read(present(found[0]));
  const spellings = found.map((field) => {
    const owner = [...row.joined, ...row.remnants].find(({ fields }) => fields.includes(field));
    return `\`${owner ? `${calledBy(owner)}.` : ''}${field.name}\``;
  });
  row.context.report(
    'ambiguous-name',
    at,
    `\`${name}\` could be more than one column.`,
    `Write ${spellings.join(' or ')}.`,
  );
  return invalid;
}

export function unknownHint(row: Row, name: string, more: readonly Field[] = []): string | undefined {
  if (row.lost && indexOf(row.lost.fields).find(name).length > 0) return row.lost.hint;
  const known = namesOf([...row.columns(), ...row.joined.flatMap(({ fields }) => fields), ...more]);
  const concept = nearest(name, row.context.concepts.names());
  if (concept) known.push(concept);
  if (row.context.params.find(name).length > 0) return `A parameter is written \`params.${name}\`.`;
  const parent = row.driving.relationships.find((each) =>
    each.parent.columns?.some((column) => nameKey(column.name.value) === nameKey(name)),
  )?.parent;
  if (parent) return `Write \`${lastPart(parent.name.value)}.${name}\` to follow the reference to it.`;
  if (/ (?:asc|desc)$/i.test(name) && known.some((each) => nameKey(each) === nameKey(name.replace(/ \w+$/, ''))))
    return 'Only a window takes a direction. `latest` always keeps the highest.';
  return nearest(name, known) === undefined && name.startsWith('current_') ? functionHint(name) : suggest(name, known);
}

/** The outputs that a name could mean. A copy answers to its label only where no input does. */
function outputsNamed({ fields, copies }: Outputs, name: string, inputs: readonly Field[]): readonly Field[] {
  const found = fields.find(name);
  if (inputs.length === 0 || found.length === 0) return found;
  return found.filter((field) => !copies.has(field) || field.name === name || nameKey(field.name) === nameKey(name));
}

/** Whether a name that is both this output and these inputs would leave a reader in doubt. */
function clashes(output: Field, inputs: readonly Field[], { final, copies }: Outputs): boolean {
  if (final || inputs.length === 0 || output.type.kind === 'unknown') return false;
  return inputs.length > 1 || inputs[0] !== copies.get(output);
}

function notAColumn(row: Row, name: string, at: Position, outputs: Outputs | undefined): Expr {
  if (builtinNamed('now')?.aliases?.includes(name.toLowerCase()))
    return { kind: 'now', type: types.timestamptz, traits: noTraits };
  if (row.incomplete || row.context.concepts.isUnreadable(name)) return invalid;
  const isWholeRule = at.file.text.endsWith(': ', at.start) && /^[\r\n,}]?$/.test(at.file.text.charAt(at.end));
  const quoted = at.file.text[at.start] === '"' && !nearest(name, namesOf(row.columns()));
  const hint = quoted
    ? `Double quotes hold a name. Text goes in single quotes: '${name}'.`
    : (isWholeRule && typeAsRuleHint(name)) || unknownHint(row, name, outputs?.fields.items);
  row.context.report('unknown-name', at, `There is no column \`${name}\` here.`, hint);
  return invalid;
}

function unqualified(row: Row, name: string, at: Position, outputs: Outputs | undefined): Expr {
  const inputs = inputsNamed(row, name);
  const earlier = outputs ? outputsNamed(outputs, name, inputs) : [];
  const { concepts } = row.context;
  const concept = concepts.named(name);
  if (concept && inputs.length + earlier.length === 0) return concepts.use(row, concept, at);
  const meant = concept && concepts.besideColumns(row, concept, name, [...inputs, ...earlier], at);
  if (meant) return meant;
  const [output] = earlier;
  if (!outputs || !output)
    return inputs.length > 0 ? theOnly(row, inputs, name, at) : notAColumn(row, name, at, outputs);
  if (!clashes(output, inputs, outputs)) return theOnly(row, earlier, name, at);
  const owner = row.joined.find(({ fields }) => fields.includes(present(inputs[0]))) ?? row.driving;
  const hint = `Write \`${calledBy(owner)}.${name}\` for the input, or \`target.${name}\` for the output.`;
  row.context.report('ambiguous-name', at, `\`${name}\` is both an input column and an earlier output column.`, hint);
  return invalid;
}

function bindingFor(row: Row, qualifier: string, at: Position): Binding | undefined {
  const { directory, report } = row.context;
  const inRow = row.qualified(qualifier);
  if (inRow.length === 1) return inRow[0];
  if (inRow.length > 1) {
    report(
      'ambiguous-name',
      at,
      `\`${qualifier}\` could be more than one dataset in the row.`,
      'Write its full name, or give the join a name with `as`.',
    );
    return undefined;
  }
  const wanted = directory.qualified(qualifier);
  const path = row.pathTo(wanted, at);
  if (path === 'ambiguous') return undefined;
  const last = path && row.approach(path, at);
  if (path) return last && row.follow(last, at);
  if (row.incomplete || directory.mayBeUnparsed(qualifier)) return undefined;
  if (wanted[0]) {
    const hint = `Add a step \`join: ${wanted[0].name.value}\` with \`on\`, or declare \`references\` on the column that points to it.`;
    const message = `\`${qualifier}\` is not in the row, and no reference leads to it.`;
    reportGap(row, { at, message, hint, wanted: wanted[0] });
  } else {
    const near = nearest(qualifier, ['params', 'target', ...[row.driving, ...row.joined].map(calledBy)]);
    report(
      'unknown-name',
      at,
      `There is no dataset or alias \`${qualifier}\`.`,
      near ? `Did you mean \`${near}\`?` : directory.hint(qualifier),
    );
  }
  return undefined;
}

function qualified(row: Row, node: NameNode, rule: Text, outputs: Outputs | undefined): Expr {
  const { report, params } = row.context;
  const name = present(node.parts.at(-1));
  const qualifier = node.parts.slice(0, -1).join('.');
  const at = within(rule, node.lastStart, node.end);
  const special = qualifier.toLowerCase();
  if (special === 'params' && row.qualified(qualifier).length === 0) {
    const [param] = params.find(name);
    if (param) return { kind: 'param', name: param.name, type: param.type, traits: noTraits };
    if (!row.context.directory.mayBeUnparsed(name)) {
      report(
        'unknown-name',
        at,
        `There is no parameter \`${name}\`.`,
        suggest(
          name,
          params.items.map((each) => each.name),
        ) ?? 'Declare it under `params` in mapwright.yaml.',
      );
    }
    return invalid;
  }
  if (special === 'target' && outputs) {
    const found = outputs.fields.find(name);
    if (found.length > 0) return theOnly(row, found, name, at);
    if (!row.incomplete)
      report(
        'unknown-name',
        at,
        `No earlier output column is named \`${name}\`.`,
        suggest(name, namesOf(outputs.fields.items)) ?? 'A rule can use only the output columns above it.',
      );
    return invalid;
  }
  const kept = row.qualified(qualifier, row.remnants).flatMap(({ fields }) => indexOf(fields).find(name));
  if (kept.length > 0) return theOnly(row, kept, name, at);
  const binding = bindingFor(row, qualifier, within(rule, node.start, node.lastStart - 1));
  if (!binding) return invalid;
  const found = binding === row.driving ? row.inDrivingRow(name) : indexOf(binding.fields).find(name);
  if (found.length > 0) return theOnly(row, found, name, at);
  const concept = row.context.concepts.named(name);
  if (concept && row.context.directory.matching(concept.on.value).some((on) => binding.datasets.includes(on)))
    return row.context.concepts.use(row, concept, at, (binding === row.driving && row.remnants[0]) || binding);
  const lost =
    binding === row.driving && row.lost && indexOf(row.lost.fields).find(name).length > 0 ? row.lost.hint : undefined;
  if (!row.incomplete)
    report(
      'unknown-name',
      at,
      `\`${qualifier}\` has no column \`${name}\`.`,
      lost ?? suggest(name, namesOf(binding.fields)),
    );
  return invalid;
}

/** Lets rules name the columns of a row. Naming a dataset that is not in it joins that dataset. */
export function ruleContext(row: Row, outputs?: Outputs): RuleContext {
  return {
    report: row.context.report,
    vocabulary: row.context.vocabulary,
    functions: row.context.functions,
    resolve: (node, rule) =>
      node.parts.length === 1
        ? unqualified(row, present(node.parts[0]), within(rule, node.start, node.end), outputs)
        : qualified(row, node, rule, outputs),
  };
}
