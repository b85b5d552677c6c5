import { withHeaders } from './cell-wording.ts';
import { compareTexts } from './order.ts';
import { lineWithoutPasswords, withoutPasswords } from './passwords.ts';
import { cellAddress, locate, type Position, placeOf } from './position.ts';

export type Severity = 'error' | 'warning';

/** Every diagnostic, with its severity and meaning. The reference page is generated from this table. */
export const diagnosticCatalogue = {
  syntax: ['error', 'A file or a rule cannot be parsed.'],
  'unknown-key': ['error', 'A key has no meaning in this place.'],
  'missing-key': ['error', 'A key that is needed here is absent.'],
  'invalid-value': ['error', 'A key has a value that it does not take, or one that contradicts another key.'],
  'quoted-rule': ['error', 'YAML took the quotes off a rule, which would turn a constant into something else.'],
  'cut-by-comment': ['error', 'YAML read part of a value as a comment.'],
  'duplicate-definition': ['error', 'One name is defined twice.'],
  'invalid-name': ['error', 'A name cannot be used in the warehouse.'],
  'unknown-name': ['error', 'No dataset, column, parameter or environment has this name.'],
  'unknown-type': ['error', 'A type is unknown or incomplete.'],
  'unknown-function': ['error', 'No function has this name.'],
  'ambiguous-name': ['error', 'A name could mean more than one column or dataset.'],
  'ambiguous-path': ['error', 'More than one chain of references leads to a dataset.'],
  'no-relationship': ['error', 'Nothing says how a dataset is joined.'],
  'type-mismatch': ['error', 'A value has a type that does not fit where it is used.'],
  'wrong-arguments': ['error', 'A function is called with arguments that it does not take.'],
  misplaced: ['error', 'An aggregate or a window stands where it has no meaning.'],
  'needs-rounding': ['error', 'A result has more than 18 decimal places.'],
  'needs-timezone': [
    'error',
    'An instant and a calendar meet without a time zone. In `ready`: a stored timestamp has none.',
  ],
  'unit-mismatch': ['error', 'Values in different units are added, compared, merged or stored as one.'],
  'unknown-code': ['error', 'A constant is not in the code set of the column that it meets.'],
  'needs-time': ['error', 'A dataset that keeps history is read without saying at which moment.'],
  'union-mismatch': ['error', 'The branches of a union disagree about a column.'],
  'pii-needs-policy': [
    'error',
    'Personal data reaches a target with no layer or mask for it, or goes where no mask follows.',
  ],
  'view-cannot-hold': ['error', 'A view is asked for something that only a stored table can keep true.'],
  cycle: ['error', 'Datasets, concepts, functions or units depend on each other in a circle.'],
  'missing-dialect': ['error', 'An `sql` has nothing for the engine of the chosen environment.'],
  'not-in-dialect': ['error', 'The dialect of a build has no SQL that means exactly what a rule or a column does.'],
  'index-conflict': ['error', 'A target has two primary indexes, or a unique one that its rows cannot keep.'],
  'too-large': ['error', 'The input is past a stated limit.'],
  'left-out': [
    'warning',
    'A part of a sheet is not read: a hidden tab, struck-through text, or a row or a tab that maps nothing.',
  ],
  unmapped: ['warning', 'Nothing fills a column. It is an error if the column is required or has no type.'],
  todo: [
    'warning',
    'A rule is still in prose, or calls an unimplemented function. Its target, and those below it, do not run.',
  ],
  'pii-assumed': [
    'warning',
    'A column of a `sql` source could hold personal data and has no `pii`, so it counts as personal.',
  ],
  'unit-unresolved': ['warning', 'A column with no unit meets a value that has one.'],
  'may-truncate': ['warning', 'A value may not fit its column. One that does not fit is a fault, never cut.'],
  'derivation-in-filter': ['warning', 'A filter computes a value. It is an error under `playbook: strict`.'],
  'derivation-in-aggregate': [
    'warning',
    'An aggregate does more than group by columns and sum up columns. It is an error under `playbook: strict`.',
  ],
  'derive-before-join': [
    'warning',
    'A derive after a join or union needs only one source. It is an error under `playbook: strict`.',
  ],
  'diagram-unknown': [
    'warning',
    'A diagram shows an entity, an attribute, a key or a relationship that the model lacks.',
  ],
  'diagram-mismatch': ['warning', 'A diagram and the model disagree about a type, a key or a relationship.'],
  'diagram-unreadable': ['warning', 'A file under `diagrams/` is damaged or past a limit, and is not compared.'],
  'missing-source': ['error', 'In `check --live`: a table or a file is not there. A warning if no target needs it.'],
  'unreadable-source': [
    'error',
    'In `check --live`: a table, a view, a file or an `sql` cannot be read. A warning if no target needs it.',
  ],
  'missing-column': ['error', 'In `check --live`: a declared column is not there. A warning if no target needs it.'],
  'new-column': ['warning', 'In `check --live`: a source has columns that are not declared.'],
  'type-drift': ['warning', 'In `check --live`: a stored type is wider than the declared one, or of another kind.'],
  'constraint-drift': [
    'warning',
    'In `check --live`: no constraint of the table backs a `required`, `key` or `unique`.',
  ],
  'needs-owner': ['error', 'In `ready`: a source or a stored target has no owner.'],
  'needs-contract': ['error', 'In `ready`: a source has no contract version.'],
  'needs-key': ['error', 'In `ready`: a stored target has no key.'],
  'needs-on-error': ['error', 'In `ready`: neither a stored target nor the project has an `on_error`.'],
  'needs-unit': ['error', 'In `ready`: a stored target outputs a quantity with no unit.'],
  'needs-approval': ['error', 'In `ready --approved`: a stored target has no `approved_by`.'],
} as const satisfies Record<string, readonly [Severity, string]>;

export type DiagnosticCode = keyof typeof diagnosticCatalogue;

/** A finding as programs see it: plain data, with lines and columns counted from 1. */
export interface Diagnostic {
  readonly severity: Severity;
  readonly code: DiagnosticCode;
  readonly message: string;
  readonly hint: string | null;
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** How much of `source_line` the finding covers, from `column`. */
  readonly length: number;
  readonly source_line: string;
  /** In a sheet, `line` is the row, and `column` counts within the cell's text. A CSV file's `sheet` is null. */
  readonly sheet?: string | null;
  readonly cell?: string;
  /** In a diagram, `line` is 1, and `source_line` is what the entity, its row or its line shows. */
  readonly page?: string;
  readonly entity?: string;
  /** The page that the finding's row was synced from. */
  readonly url?: string;
}

/** Takes a finding. Stages report through this and go on, so that one check shows every mistake. */
export type Report = (code: DiagnosticCode, at: Position, message: string, hint?: string, severity?: Severity) => void;

/** For a reading whose mistakes are reported by another. */
export const unreported: Report = () => {};

export const urlHint = 'Put the URL in an environment variable, and name that variable with `url_env`.';

/** YAML may cut a URL at a comma, and a message would quote a piece that no longer looks like a password. */
function wording(message: string, hint: string | undefined, line: string, edges: readonly number[]) {
  const shown = withoutPasswords(line);
  const cutsSecret = shown !== line && edges.some((edge) => edge > 0 && shown.startsWith('**', edge - 1));
  if (cutsSecret) return { message: 'A URL or a password does not belong in a project file.', hint: urlHint };
  return { message: withoutPasswords(message), hint: hint === undefined ? null : withoutPasswords(hint) };
}

export function collectDiagnostics(): { report: Report; sorted(): Diagnostic[] } {
  // Keyed, because a YAML alias repeats one mistake in every place that uses it.
  const found = new Map<string, Diagnostic>();
  return {
    report(code, at, message, hint, severity = diagnosticCatalogue[code][0]) {
      const { line, column, lineText } = locate(at);
      const { cell, url, drawn } = at.file;
      found.set(`${placeOf(at)}:${at.start}:${message}`, {
        severity,
        code,
        ...wording(cell ? withHeaders(message) : message, cell && hint ? withHeaders(hint) : hint, lineText, [
          column - 1,
          column - 1 + at.end - at.start,
        ]),
        file: at.file.path,
        line,
        column,
        length: Math.max(1, Math.min(at.end - at.start, lineText.length - column + 1)),
        source_line: lineWithoutPasswords(lineText),
        ...(cell && { sheet: cell.sheet, cell: cellAddress(cell) }),
        ...drawn,
        ...(url !== undefined && { url }),
      });
    },
    sorted: () =>
      [...found.values()].sort(
        (a, b) =>
          compareTexts(a.file, b.file) ||
          compareTexts(a.sheet ?? '', b.sheet ?? '') ||
          a.line - b.line ||
          a.column - b.column,
      ),
  };
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(({ severity }) => severity === 'error');
}
