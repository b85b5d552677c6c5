import type { CheckedDataset, CheckedTarget, SourceColumn } from '../../check/checked.ts';
import { present } from '../../model/errors.ts';
import { hasWildcard } from '../../model/file-format.ts';
import { weaklyMemoized } from '../../model/memoized.ts';
import { fileColumns, type Relation } from '../../model/stored.ts';
import { typeName, types } from '../../model/type.ts';
import { explainConversion } from '../../rule/convert/causes.ts';
import { rulesIn } from '../../rule/dialect-rules.ts';
import type { Field } from '../../rule/expr.ts';
import { and, cast, column, form, isNull, literal, notNull, text, uncollated, unless, when } from '../../sql/build.ts';
import type { ColumnRef, Sql } from '../../sql/tree.ts';
import { mayHoldUnknownCodes } from '../codes.ts';
import { addColumnChecks, checkFaults, finalValue, uniqueOver } from '../constraints.ts';
import { type Fault, sound, type Value } from '../faults.ts';
import { jsonObject } from '../json.ts';
import { redacted } from '../masks.ts';
import type { Def, Layer, LayerShape } from '../query/layer.ts';
import { fieldValue, type Planner, type Rows, unjudged } from '../rows.ts';
import { Work } from '../work.ts';
import { readColumn, textOf } from './column.ts';

const [asWritten, noChecks] = [{}, []] as const;

const contractOf = weaklyMemoized((target: CheckedTarget): readonly SourceColumn[] =>
  target.columns.map((field) => ({
    field,
    codes: field.traits.codes && mayHoldUnknownCodes(target) ? field.traits.codes : undefined,
    spelling: asWritten,
    required: false,
    default: undefined,
    checks: noChecks,
    onError: undefined,
  })),
);

/** Reads a source or a stored target under its declared columns. `scan` makes the layer that reads the stored ones. */
export function readStored(
  planner: Planner,
  dataset: CheckedDataset,
  prefix: string,
  relation: Relation,
  scan: (defs: readonly Def[]) => LayerShape,
): Rows {
  const { graph } = planner;
  const source = dataset.kind === 'source' ? dataset : undefined;
  const contract: readonly SourceColumn[] = dataset.kind === 'source' ? dataset.contract : contractOf(dataset);
  const { all: personal, concealed } = planner.personal;
  const defs: Def[] = [];
  function stored(name: string, sql: Sql, missing?: Def['missing']): ColumnRef {
    const reference = graph.column(prefix + name);
    defs.push(missing ? { name: reference.name, sql, missing } : { name: reference.name, sql });
    return reference;
  }

  const { converters } = rulesIn(planner.setting.dialect);
  const malformed: Fault[] = [];
  const raws = contract.map(({ field, spelling }) => {
    const found = relation.columns.get(field.name);
    if (!found) {
      const optional = source?.definition.file ? ' If a file may come without it, list it under `may_lack`.' : '';
      const hint = source
        ? `Mend the data, or change the columns of the source.${optional}`
        : `Run \`${dataset.name}\` first.`;
      const message = `\`${dataset.name}\` lacks the column \`${field.name}\`. ${relation.whereMissing(field.name)}`;
      return {
        sql: stored(field.name, literal(null, field.type), { message, hint }),
        as: { name: field.name, type: field.type },
        found: false,
      };
    }
    const untouched = found.type.kind === field.type.kind && !relation.cells;
    const assumed = found.unseen && converters.assumed?.(column(found.name), field.type, spelling);
    const plain = assumed ? assumed[0] : found.widened ? cast(column(found.name), found.type) : column(found.name);
    // A table's types are tested before the load, but those of a query show only in its rows.
    if (assumed && source?.sql && converters.isAsAssumed) {
      const message = 'The `sql` gives another kind of type than the column declares.';
      const isRight = stored(`${field.name}_kind`, converters.isAsAssumed(column(found.name), field.type, spelling));
      const site = { code: 'bad_value', column: field.name, message, value: text(null), voids: true } as const;
      malformed.push({ site, when: unless(isRight), decisive: true });
    }
    const sql = found.collated ? uncollated(plain, found.type) : plain;
    const raw = stored(untouched ? field.name : `${field.name}_raw`, sql);
    graph.classify(raw.name, concealed.has(field) ? 'concealed' : personal.has(field) ? 'personal' : undefined);
    return { sql: raw, as: assumed ? { name: found.name, type: assumed[1] } : found, found: true };
  });
  const provenance = new Map(
    (source?.provenance ?? []).map((field) => [field, sound(stored(field.name, column(field.name)))]),
  );
  const [line, unsplit] = relation.malformed
    ? [fileColumns.line, fileColumns.malformed].map((name) => stored(name, column(name)))
    : [];
  const layer: Layer = graph.layer(`read_${dataset.name}`, scan(defs));

  const cells = contract.flatMap(({ field }, index) => {
    const raw = present(raws[index]);
    // One SELECT records no fault, so nothing reads it there.
    if (!raw.found || planner.mode === 'query') return [];
    const written = textOf(raw.sql, raw.as);
    const asRead = relation.cells ? form("nullif($1, '')", written) : written;
    return [[field.name, concealed.has(field) ? redacted(asRead) : asRead, raw.as.type] as const];
  });
  const file = () => [fileColumns.file, present([...provenance.values()][0]).sql] as const;
  const isGlob = hasWildcard(source?.definition.file?.path.value ?? '');
  let sourceRow = planner.mode === 'query' ? text(null) : jsonObject(isGlob ? [...cells, file()] : cells);
  if (line && unsplit) {
    const message =
      'The row cannot be split into the cells that its file has. Look for a separator or a quote in a value.';
    malformed.push({
      site: {
        code: 'malformed_row',
        column: null,
        message,
        value: source?.personalFile || dataset.columns.some((field) => personal.has(field)) ? text(null) : unsplit,
        voids: true,
      },
      when: notNull(unsplit),
      decisive: true,
    });
    const place = jsonObject([file(), [fileColumns.line, cast(line, types.text)]]);
    sourceRow = when(notNull(unsplit), place, sourceRow);
  }

  const work = new Work(planner, {
    layer,
    values: provenance,
    ...unjudged,
    sourceRow,
    feeds: [{ layer }],
  });
  work.charge(malformed);
  const reading = {
    nulls: source?.definition.nulls,
    file: source?.definition.file,
    relation,
    can: planner.setting.dialect.can,
    converters,
  };
  const texts = new Map<Field, Sql>();
  contract.forEach((declared, index) => {
    const { field, spelling } = declared;
    const raw = present(raws[index]);
    // Most columns are a target's, and were judged as they were loaded.
    if (!source && !declared.codes && raw.as.type === field.type && !relation.cells) {
      work.values.set(field, { sql: raw.sql, faults: malformed, settled: true, asStored: true });
      return;
    }
    const share = (sql: Sql) => work.bench.share(`${field.name}_read`, sql);
    const conversion = readColumn(raw.sql, raw.as, declared, reading, share);
    const { asRead, attempted, failed } = conversion;
    const name = prefix + field.name;
    let value: Value = { sql: conversion.sql, faults: malformed, settled: true, asStored: true };
    if (conversion.canFail) {
      const made = failed ? work.bench.name(name, conversion.sql) : work.bench.share(name, conversion.sql);
      if (failed && typeName(raw.as.type) === typeName(field.type))
        planner.copies.set(made, { stored: raw.sql, failed });
      const site = {
        code: 'bad_value',
        column: field.name,
        value: asRead,
        voids: true,
        ...explainConversion(raw.as.type, field.type, spelling),
      } as const;
      value = {
        sql: made,
        faults: [...malformed, { site, when: failed ?? and(isNull(made), notNull(attempted)) }],
        settled: true,
        asStored: true,
      };
    }
    if (!declared.default) texts.set(field, asRead);
    const final = finalValue(work, name, field, value, declared);
    // A malformed row has one fault, whatever its columns ask for.
    work.values.set(
      field,
      malformed[0]
        ? { ...final, faults: final.faults.map((fault) => (fault.site === malformed[0]?.site ? malformed[0] : fault)) }
        : final,
    );
  });
  addColumnChecks(work, contract, texts);
  if (!source) return work.done(`typed_${dataset.name}`);

  const pending = source.rowChecks.flatMap((check) => checkFaults(work, check));
  const policyOf = (fields: readonly Field[]) =>
    contract.find(({ field, onError }) => onError && fields.includes(field))?.onError;
  const uniques = source.unique.map((fields) => uniqueOver(work, fields, true, policyOf(fields)));
  return { ...work.done(`typed_${dataset.name}`), pending, uniques };
}

/** The rows of one use of a dataset, under the fields of that use. */
export function under(rows: Rows, columns: readonly Field[], fields: readonly Field[]): Rows {
  const values = new Map<Field, Value>();
  for (const [index, field] of columns.entries()) values.set(present(fields[index]), fieldValue(rows, field));
  return { ...rows, values };
}
