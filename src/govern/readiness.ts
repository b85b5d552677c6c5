import type { CheckedProject, CheckedSource, CheckedTarget } from '../check/checked.ts';
import { isStored } from '../check/inputs.ts';
import type { Diagnostic, DiagnosticCode, Report } from '../model/diagnostic.ts';
import { isNumber } from '../model/type.ts';
import type { Field } from '../rule/expr.ts';
import { identifiersOf } from './numbers.ts';

const unfinished: ReadonlySet<DiagnosticCode> = new Set(['todo', 'unmapped', 'unit-unresolved']);

/** The warnings that say something is unfinished are errors at the gate. The others stay warnings. */
export const atTheGate = (diagnostic: Diagnostic): Diagnostic =>
  unfinished.has(diagnostic.code) ? { ...diagnostic, severity: 'error' } : diagnostic;

const isBlank = (text: string | undefined) => !text?.trim();

function reviewOwner({ name, definition }: CheckedSource | CheckedTarget, report: Report): void {
  if (isBlank(definition.owner))
    report(
      'needs-owner',
      definition.name,
      `\`${name}\` has no owner.`,
      'Add `owner:` with the team that answers for it.',
    );
}

function reviewSource(source: CheckedSource, report: Report): void {
  const { name, definition } = source;
  reviewOwner(source, report);
  if (isBlank(definition.contract?.version))
    report(
      'needs-contract',
      definition.name,
      `\`${name}\` has no contract version.`,
      'Add `contract: { version: 1 }`.',
    );
}

function unitHint({ traits: { unit } }: Field): string {
  const where =
    unit?.kind === 'undeclared' ? `\`${unit.column}\`, which it is made from, or on the column` : 'the column';
  return `Set \`unit\` on ${where}: \`unit: USD\`, say, or \`unit: 1\` for a ratio. If it points to a row, set \`references\`. If it only names something, make it text.`;
}

function reviewColumns(target: CheckedTarget, report: Report): void {
  const { name, definition, columns, timeline } = target;
  const declared = new Map(definition.columns?.map((column) => [column.name.value, column]));
  const identifiers = identifiersOf(target);
  for (const field of columns) {
    const column = declared.get(field.name);
    if (column?.broken) continue;
    const at = column?.name ?? definition.name;
    const subject = `\`${name}.${field.name}\``;
    if (isNumber(field.type) && field.traits.unit?.kind !== 'unit' && !identifiers.has(field.name))
      report('needs-unit', at, `${subject} is a number with no unit.`, unitHint(field));
    if (field.type.kind === 'timestamp' && !field.traits.timezone) {
      const isAdded = field === timeline?.valid.from || field === timeline?.valid.to;
      const where = isAdded
        ? 'the column that `effective` reads'
        : 'the column, or on the source column that it copies';
      report(
        'needs-timezone',
        at,
        `${subject} is a timestamp with no time zone.`,
        `Set \`timezone\`, such as \`timezone: UTC\`, on ${where}.`,
      );
    }
  }
}

function reviewTarget(target: CheckedTarget, project: CheckedProject, approved: boolean, report: Report): void {
  const { name, definition } = target;
  const at = definition.name;
  reviewOwner(target, report);
  // A key that is written wrongly, or that a mistake hides, has been reported.
  if (target.key.length === 0 && !definition.key?.length && !target.incomplete)
    report(
      'needs-key',
      at,
      `\`${name}\` has no key.`,
      'Add `key: [COLUMN, …]` with the columns that tell its rows apart.',
    );
  if (!target.onError && !project.onError) {
    const hint = 'Set `on_error` to `block`, `quarantine` or `warn`, here or in mapwright.yaml for every target.';
    report('needs-on-error', at, `\`${name}\` has no \`on_error\`, so nobody has decided what a fault does.`, hint);
  }
  if (approved && isBlank(definition.approvedBy))
    report('needs-approval', at, `\`${name}\` is not approved.`, 'Add `approved_by:` with who approved it.');
  reviewColumns(target, report);
}

/** Reports what a project lacks for production, beyond what `check` finds. */
export function reviewReadiness(project: CheckedProject, approved: boolean, report: Report): void {
  for (const { name, definition } of project.functions) {
    if (!definition.rule && !definition.sql && !definition.broken)
      report(
        'todo',
        definition.name,
        `The function \`${name}\` is pending.`,
        'Give it a `rule` or `sql`, or remove it.',
      );
  }
  for (const source of project.sources) reviewSource(source, report);
  for (const target of project.targets) {
    // Asking in dependency order keeps a long chain of targets off the stack.
    identifiersOf(target);
    if (isStored(target)) reviewTarget(target, project, approved, report);
  }
}
