import type { TableName } from '../../model/stored.ts';
import { restoreBlock } from './dependents-restore.ts';
import { saveBlock } from './dependents-save.ts';
import { quoteName, quoteText } from './quote.ts';

/** Runs a PL/pgSQL block, given the declaration of `target_name` that it starts with. */
function inDoBlock({ schema = 'pg_temp', name }: TableName, block: (declaration: string) => string): string {
  const body = block(`target_name constant text := ${quoteText(`${quoteName(schema)}.${quoteName(name)}`)};`);
  let tag = '$mapwright$';
  while (body.includes(tag)) tag = `$_${tag.slice(1)}`;
  return `do ${tag}${body}\n${tag};`;
}

/**
 * Postgres refuses to change the shape of what a view reads. This notes what hangs on a table or view, and drops the
 * views above it. `reattachDependents` must follow in the same transaction.
 */
export function detachDependents(table: TableName): string {
  return inDoBlock(table, saveBlock);
}

/** Puts back the views, and what the target itself has lost. It fills materialized views, so load the rows first. */
export function reattachDependents(table: TableName): string {
  return inDoBlock(table, restoreBlock);
}
