import type { CheckedDataset, CheckedSource } from '../../check/checked.ts';
import { inputsOf, isFile } from '../../check/inputs.ts';
import { readsRowNumbers } from '../../check/rules.ts';
import { findFiles } from '../../engine/files/find-files.ts';
import type { Session, Warehouse } from '../../engine/warehouse.ts';
import { DataError, MapwrightError, present } from '../../model/errors.ts';
import { fileColumns, type Relation } from '../../model/stored.ts';
import { probeQuery } from '../../plan/model-query.ts';
import { metaTables } from '../../plan/run-log.ts';
import type { Setting } from '../../plan/setting.ts';
import { contractPlan } from '../../profile/contract.ts';
import { levelByHeader, personalFields } from '../../profile/personal.ts';
import { hiding, type Profile } from '../../profile/profile.ts';
import { fieldsOf } from '../../rule/expr.ts';
import type { Loader } from '../../run/attempt.ts';
import { fileRequest } from '../../run/relations.ts';
import { column, integer, select, table } from '../../sql/build.ts';
import { duckdb } from '../../sql/duckdb/dialect.ts';
import type { Compiled } from '../check/check.ts';
import { loaderFor, loadInputs } from '../project/load-inputs.ts';
import { closing, openEmbedded, openForProfile, readersOf, refuseClusterFile } from './files.ts';
import { asking, measure } from './measure.ts';
import type { ProfileOptions, ProfileResult } from './results.ts';
import { storeProfile } from './stored.ts';

function needsRowNumbers(dataset: CheckedDataset): boolean {
  if (dataset.kind === 'target') return readsRowNumbers(dataset);
  const checks = [...dataset.rowChecks, ...dataset.loadChecks, ...dataset.contract.flatMap(({ checks }) => checks)];
  return [...dataset.unique.flat(), ...checks.flatMap(({ rule }) => fieldsOf(rule))].some(
    ({ name }) => name === fileColumns.row,
  );
}

/** A query, or a view, is run once and not for each column. */
async function openStored(
  { relations, setting, printer }: Loader,
  session: Session,
  source: CheckedSource,
): Promise<Relation> {
  const inputs = [...inputsOf(source), source];
  relations.landFilesOf(source);
  const opened = await relations.openEach(inputs, inputs.some(needsRowNumbers), session, setting);
  const relation = present(opened.get(source));
  if (!source.sql && setting.found(relation.table)?.kind !== 'view') return relation;
  const kept = [...new Set(relation.columns.values())].map(({ name }) => ({ sql: column(name) }));
  const probe = source.sql && probeQuery(source, { ...setting, relationOf: (input) => present(opened.get(input)) });
  const { limit: _, ...rows } = probe?.kind === 'select' ? probe : select([], { from: table(relation.table) });
  const copy = { name: 'mapwright_profiled' };
  if (kept.length > 0)
    await session.execute(
      printer.statement({ kind: 'create table as', table: copy, query: { ...rows, star: false, columns: kept } }),
    );
  return { ...relation, table: copy };
}

async function measureSource(
  compiled: Compiled,
  warehouse: Warehouse,
  source: CheckedSource,
  options: ProfileOptions,
): Promise<Profile> {
  const { name, contract, definition } = source;
  const inputs = { ...loadInputs(compiled.project, options), allowDeletes: false, forgetful: true };
  const session = await warehouse.connect();
  const wanted = [source, ...inputsOf(source)].map((each) => compiled.destination.place(each.name));
  const catalog = await warehouse.catalog(undefined, [...wanted, ...Object.values(metaTables)]);
  const loader = loaderFor(compiled, warehouse, catalog, inputs, integer(0));
  const relation = definition.file
    ? await openForProfile(warehouse, fileRequest(compiled.root, source, needsRowNumbers(source)))
    : await openStored(loader, session, source);
  const missing = contract.find(({ field }) => !relation.columns.has(field.name))?.field.name;
  if (missing !== undefined) {
    const message = `\`${name}\` lacks the column \`${missing}\`. ${relation.whereMissing(missing)}`;
    throw new MapwrightError(message, 'Mend the data, or change the columns of the source.');
  }

  const dialect = definition.file ? duckdb : compiled.destination.dialect;
  const ask = asking(session, dialect);
  // Every query then sees the same rows of a table that others are writing to.
  if (dialect.can.sharesWarehouse && dialect.can.stagesInTransaction)
    await session.execute('begin isolation level repeatable read, read only');
  const reading = { nulls: definition.nulls, file: definition.file, relation, can: dialect.can };
  const figures = await measure(ask, reading, contract, options.approx === true && dialect === duckdb);
  const setting: Setting = { ...loader.setting, dialect, relationOf: () => relation, given: new Set([source]) };
  const { queries, parts } = contractPlan(source, setting);
  const counts: number[] = [];
  for (const query of queries) counts.push(...present((await ask(query))[0]).map(Number));
  const { columns, ...whole } = figures;
  return {
    source: name,
    ...whole,
    breaches: parts
      .map((part, index) => ({ ...part, rows: present(counts[contract.length + index]) }))
      .filter(({ rows }) => rows > 0),
    columns: columns.map(({ profile }, index) => ({ ...profile, failing: present(counts[index]) })),
  };
}

export async function profileSource(
  compiled: Compiled,
  source: CheckedSource,
  options: ProfileOptions,
): Promise<ProfileResult> {
  const { root, project, destination, diagnostics } = compiled;
  const personal = personalFields(project);
  const { file } = source.definition;
  if (file) refuseClusterFile(file.path.value);
  // Another source may know a column of the same file to be personal.
  const readers = file ? await readersOf(root, project, await findFiles(fileRequest(root, source, false))) : [source];
  const sameData = readers.flatMap(({ columns }) => columns);
  const hidden = source.columns.filter(levelByHeader(sameData, personal)).map(({ name }) => name);
  const isDelicate = [...sameData, ...[...inputsOf(source)].flatMap(({ columns }) => columns)].some(
    (field) => field.pii || personal.has(field),
  );

  const warehouse = await (isFile(source) ? openEmbedded(project, options.env) : destination.open('peek'));
  try {
    const profile = hiding(
      await closing(warehouse, options.signal, () => measureSource(compiled, warehouse, source, options)),
      (name) => hidden.includes(name),
    );
    const notes =
      options.approx && !profile.approximate
        ? [{ column: null, message: 'Only DuckDB estimates distinct counts, so these are exact.' }]
        : [];
    return { ok: true, diagnostics, ...profile, notes, written: [storeProfile(root, profile)] };
  } catch (error) {
    throw error instanceof DataError && isDelicate ? error.discreet : error;
  }
}
