import { hash } from 'node:crypto';
import { present } from '../../model/errors.ts';
import { metaSchema } from '../../model/placement.ts';
import type { StoredTable, TableName } from '../../model/stored.ts';
import { isTemporary, noRows } from '../../sql/spark/statements.ts';
import type { Comments, FileLayout } from '../../sql/spark/tree.ts';
import { sparkType } from '../../sql/spark/types.ts';
import type { ColumnDefinition, ObjectKind, Query, Statement } from '../../sql/tree.ts';
import { metaTables } from '../run-log.ts';
import { createAs } from '../statements.ts';
import { commitOf, type Draft, ownRows, takeAll, wholeTable } from './draft.ts';

/** All that a transaction has asked of one name. */
export interface Pending {
  readonly table: TableName;
  readonly found: StoredTable | undefined;
  dropped?: ObjectKind;
  created?: 'fail' | 'keep';
  draft?: Draft | undefined;
  view?: Query | undefined;
  files?: FileLayout | undefined;
  comment?: string;
  readonly columnComments: Map<string, string>;
}

/**
 * Tables change in this order. What stands beside a target comes before it, and means nothing until it has changed.
 * What says that it has changed comes after.
 */
export function turnOf({ table, draft, view }: Pending): number {
  if (view) return 2;
  if (!draft) return 3;
  if (table.schema === metaSchema && table.name === metaTables.state.name) return 4;
  if (table.schema === metaSchema && table.name === metaTables.runTarget.name) return 5;
  const isHeld = table.schema === metaSchema && table.name === metaTables.held.name;
  return isHeld || /__(?:errors|deleted|file\d+)$/.test(table.name) ? 0 : 1;
}

const spelt = (columns: readonly ColumnDefinition[]) =>
  JSON.stringify(columns.map(({ name, type }) => [name, sparkType(type)]));

const same = (a: readonly string[] = [], b: readonly string[] = []) => JSON.stringify(a) === JSON.stringify(b);

const commentsOf = ({ comment, columnComments }: Pending): Comments => ({ own: comment, columns: columnComments });

/** Those that Delta derives from the table itself are not carried over to the table that replaces it. */
const derived = /^(?:clusteringColumns$|delta\.(?:min|feature\.|columnMapping\.max|rowTracking\.|inCommitTimestampEn))/;

function writtenAnew(pending: Pending, draft: Draft, ifThere: 'fail' | 'keep' | 'replace'): Statement[] {
  const { table, found } = pending;
  const { columns } = draft;
  const isKept = (names: readonly string[] = []) => names.filter((name) => columns.some((each) => each.name === name));
  const files = pending.files ?? { partitionBy: isKept(found?.partitionBy), clusterBy: isKept(found?.clusterBy) };
  const theirs = Object.entries(found?.kind === 'table' ? (found.properties ?? {}) : {});
  const properties = Object.fromEntries(theirs.filter(([name]) => !derived.test(name)));
  // A creation that fails leaves a folder, which Delta reuses only for a table that is made from a query.
  const rows = ownRows(takeAll(draft)) ?? (ifThere === 'fail' ? noRows(columns) : undefined);
  // A table that keeps its rows may have columns that others added and described.
  const described = (pending.created ? [] : (found?.columns ?? [])).flatMap(({ name, comment }) =>
    comment && isKept([name]).length > 0 ? [[name, comment] as const] : [],
  );
  const columnComments = new Map([...described, ...pending.columnComments]);
  const comments = commentsOf({ ...pending, columnComments });
  return [
    { kind: 'delta table', table, ifThere, columns, rows, comments, files, properties },
    ...(rows && columnComments.size > 0 ? [{ kind: 'column comments', table, comments: columnComments } as const] : []),
  ];
}

function redescribed({ table, found, comment, columnComments, files }: Pending): Statement[] {
  const before = new Map(found?.columns.map((each) => [each.name, each.comment]));
  const comments = new Map([...columnComments].filter(([name, text]) => before.get(name) !== text));
  const statements: (Statement | false | undefined)[] = [
    comment !== undefined && comment !== found?.comment && { kind: 'comment', object: 'table', table, text: comment },
    comments.size > 0 && { kind: 'column comments', table, comments },
    files && !same(files.clusterBy, found?.clusterBy) && { kind: 'cluster', table, columns: files.clusterBy },
  ];
  return statements.filter((each) => each !== false && each !== undefined);
}

const digestProperty = 'mapwright.digest';

/** Unity Catalog forgets who may read a view that is replaced, so one that is as it should be stays. */
function viewCommits(pending: Pending, query: Query): Statement[] {
  const { table, found, comment, columnComments } = pending;
  const digest = hash('sha256', JSON.stringify([query, comment, [...columnComments]])).slice(0, 16);
  if (found?.properties?.[digestProperty] === digest) return [];
  const columns = (query.kind === 'select' ? query : present(query.parts[0])).columns.map(({ sql, as }) =>
    present(as ?? (sql.kind === 'column' ? sql.name : undefined)),
  );
  const properties = { [digestProperty]: digest };
  return [{ kind: 'delta view', table, query, columns, comments: commentsOf(pending), properties }];
}

/** One commit changes a table's rows and columns together. Only its descriptions and clustering may follow in others. */
export function commitsOf(pending: Pending): Statement[] {
  const { table, found, dropped, created, draft, view, files } = pending;
  if (isTemporary(table)) {
    if (view) return [{ kind: 'create view', table, query: view }];
    return draft ? [createAs(table, wholeTable(draft))] : [];
  }
  const becomes = view ? 'view' : draft && 'table';
  const drops: Statement[] = dropped && dropped !== becomes ? [{ kind: 'drop', object: dropped, table }] : [];
  if (view) return [...drops, ...viewCommits(pending, view)];
  if (!draft) return drops;
  if (created) return [...drops, ...writtenAnew(pending, draft, dropped === 'table' ? 'replace' : created)];
  const reshaped = found && spelt(found.columns) !== spelt(draft.columns) && draft.taken === 'all';
  if (reshaped || (files && !same(files.partitionBy, found?.partitionBy)))
    return writtenAnew(pending, draft, 'replace');
  return [...commitOf(draft, found?.partitionBy?.[0]), ...redescribed(pending)];
}
