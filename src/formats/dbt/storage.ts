import { hash } from 'node:crypto';
import type { CheckedTarget } from '../../check/checked.ts';
import { present } from '../../model/errors.ts';
import { errorsSuffix } from '../../model/placement.ts';
import type { TableName } from '../../model/stored.ts';
import { typeName } from '../../model/type.ts';
import { tableOf } from '../../plan/loads/kept.ts';
import type { Gate } from '../../plan/loads/strategy.ts';
import { commentOn, type Marked, markedIn, otherShape } from '../../plan/scripts/marks.ts';
import type { Setting } from '../../plan/setting.ts';
import { and, choose, column, derived, form, integer, isNull, not, op, or, select, text } from '../../sql/build.ts';
import type { ObjectKind, Output, Select, Sql, Statement } from '../../sql/tree.ts';
import type { Template } from './template.ts';

export interface Step {
  readonly title: string;
  /** The facts that must be true, with `and` between them. */
  readonly onlyIf: string;
  readonly statements: readonly Statement[];
}

export const step = (title: string, onlyIf: string, statements: readonly Statement[]): Step[] =>
  statements.length > 0 ? [{ title, onlyIf, statements }] : [];

/** How a load comes by the tables that its plan expects, and leaves them as they were if it blocks. */
export interface Storage {
  /** Gives `refusal`, `is_new` and the other facts of these steps. */
  readonly survey: Select;
  readonly before: readonly Step[];
  readonly ifPassed: readonly Step[];
  readonly after: readonly Step[];
}

type Creation = Extract<Statement, { kind: 'create table' | 'create view' }>;

const creates = (statement: Statement): statement is Creation =>
  statement.kind === 'create table' || statement.kind === 'create view';
const drop = (object: ObjectKind, table: TableName): Statement => ({ kind: 'drop', object, table, ifThere: true });
const undo = ({ kind, table }: Creation) => drop(kind === 'create view' ? 'view' : 'table', table);
const endsWith = (comment: Sql, end: string) =>
  op('=', form('right($1, $2)', comment, integer([...end].length)), text(end));
export const hasRole = (comment: Sql, role: string) =>
  form('$1 like $2', comment, text(`%[mapwright: ${role}; shape ________]`));
const viewMark = '[mapwright: view]';

/** The mark of a view does not say what its columns are, so a digest of them goes before it. */
function shapedViewMark({ columns }: CheckedTarget): string {
  const spelt = columns.map(({ name, type }) => `${name} ${typeName(type)}`).join('\n');
  return `(columns ${hash('sha256', spelt).slice(0, 8)}) ${viewMark}`;
}

export function storageOf(
  target: CheckedTarget,
  creation: readonly Statement[],
  setting: Setting,
  template: Template,
  first: Gate,
): Storage {
  const own = setting.place(target.name);
  const isErrors = (statement: Statement) => 'table' in statement && statement.table.name === own.name + errorsSuffix;
  const marked = markedIn(creation);
  const asked = ({ name }: TableName) => `comment${name.slice(own.name.length)}`;
  const comment = (table: TableName) => column(asked(table));
  const bears = ({ table, mark }: Marked) => endsWith(comment(table), mark);
  const refusal = ({ table, mark }: Marked, hint: string) =>
    text(`${otherShape({ table: template.spelt(table), mark })} ${hint}`);
  const survey = (refusals: readonly (readonly [Sql, Sql])[], facts: readonly Output[]) => {
    const comments = select(marked.map(({ table }) => ({ sql: commentOn(template.spelt(table)), as: asked(table) })));
    return select([{ sql: choose([[first.when, text(first.message)], ...refusals]), as: 'refusal' }, ...facts], {
      from: derived(comments, 'found'),
    });
  };
  const errors = step('Create the errors table.', 'lacks_errors', creation.filter(isErrors));
  const lacksErrors = { sql: isNull(column(`comment${errorsSuffix}`)), as: 'lacks_errors' };
  const made = creation.filter(creates).filter((statement) => !isErrors(statement));
  const described = creation.filter((statement) => !creates(statement) && !isErrors(statement));
  const [tables, views] = [
    made.filter(({ kind }) => kind === 'create table'),
    made.filter(({ kind }) => kind === 'create view'),
  ];

  if (target.keeping) {
    const rows = tableOf(target, setting);
    const hint = 'Its rows are kept. Let `mapwright run` change it, or rename it to start anew.';
    const lacksView = { sql: or(isNull(comment(rows)), isNull(comment(own))), as: 'lacks_view' };
    return {
      survey: survey(
        marked.map((each) => [not(bears(each)), refusal(each, hint)]),
        [{ sql: isNull(comment(rows)), as: 'is_new' }, lacksErrors, ...(views.length > 0 ? [lacksView] : [])],
      ),
      before: [
        ...errors,
        ...step('Create the table.', 'is_new', [
          ...made.filter(({ table }) => table.name !== rows.name).map(undo),
          ...tables,
        ]),
        ...step('Create the view of what is believed now.', 'lacks_view', views),
        ...step('Describe it.', '', described),
      ],
      ifPassed: [],
      after: step('Leave no empty table behind.', 'blocked and is_new', made.toReversed().map(undo)),
    };
  }

  const isView = target.load === 'view';
  const main = present(marked.find(({ table }) => table.name === own.name));
  const mark = isView ? shapedViewMark(target) : main.mark;
  const copies = marked.filter((each) => each !== main && each.table.name !== own.name + errorsSuffix);
  const [wasTable, wasView] = [hasRole(comment(own), 'table'), endsWith(comment(own), viewMark)];
  const isOurs = (each: Marked) =>
    each === main ? or(wasTable, wasView) : copies.includes(each) ? hasRole(comment(each.table), 'file') : bears(each);
  const differs = or(not(bears({ table: own, mark })), ...copies.map((each) => form('$1 is not true', bears(each))));
  const hint = 'Rename it, or drop it if it is not needed.';
  const dependents = (action: 'detach' | 'reattach'): Statement[] =>
    setting.dialect.dependents ? [{ kind: 'dependents', action, table: own }] : [];
  const remarked = described.map((statement) =>
    isView && statement.kind === 'comment' && statement.table.name === own.name && !statement.column
      ? { ...statement, text: statement.text.slice(0, -viewMark.length) + mark }
      : statement,
  );
  return {
    survey: survey(
      marked.map((each) => [not(isOurs(each)), refusal(each, hint)]),
      [
        { sql: isNull(comment(own)), as: 'is_new' },
        lacksErrors,
        { sql: and(or(wasTable, wasView), differs), as: 'changed' },
        { sql: wasTable, as: 'was_table' },
        { sql: wasView, as: 'was_view' },
        ...(copies.length > 0 ? [{ sql: differs, as: 'lacks_copies' }] : []),
      ],
    ),
    before: [...errors, ...step('Create the table.', 'is_new', isView ? [] : tables)],
    ifPassed: [
      ...(['table', 'view'] as const).flatMap((object) =>
        step(`Drop the ${object} of an earlier mapping.`, `passed and changed and was_${object}`, [
          ...dependents('detach'),
          drop(object, own),
        ]),
      ),
      ...(isView
        ? step('Create the copies of its files.', 'passed and lacks_copies', [...tables.map(undo), ...tables])
        : step('Create the table anew.', 'passed and changed', tables)),
      ...step(isView ? 'Create the view.' : 'Describe it.', 'passed', [...views, ...remarked]),
    ],
    after: [
      ...step('Put back the views that read it.', 'passed and changed', dependents('reattach')),
      ...step('Leave no empty table behind.', 'blocked and is_new', isView ? [] : tables.map(undo)),
    ],
  };
}
