import { present } from '../../../model/errors.ts';
import { fileColumns, type Relation } from '../../../model/stored.ts';
import { isReadAsText, types } from '../../../model/type.ts';
import {
  cast,
  coalesce,
  column,
  derived,
  FALSE,
  form,
  NULL,
  or,
  select,
  table,
  text,
  when,
} from '../../../sql/build.ts';
import { duckdb } from '../../../sql/duckdb/dialect.ts';
import { nameBytes, systemColumns } from '../../../sql/postgres/names.ts';
import { printerFor } from '../../../sql/print.ts';
import type { Sql } from '../../../sql/tree.ts';
import { provenanceOf } from '../../files/provenance.ts';
import type { FileRequest, Session } from '../../warehouse.ts';
import { type Form, formsOf } from './forms.ts';

export interface LandedColumn extends Form {
  readonly name: string;
}

/** How the rows that DuckDB parsed are stored in Postgres. */
export interface Layout {
  /** By declared name. */
  readonly declared: ReadonlyMap<string, LandedColumn>;
  /** Those of `fileColumns` that apply. */
  readonly provenance: readonly LandedColumn[];
  readonly malformed: boolean;
}

export function storableName(name: string, place: number): string {
  return Buffer.byteLength(name) > nameBytes || systemColumns.has(name) ? `_column_${place + 1}` : name;
}

function holdsNul(columns: readonly Form[]): Sql {
  const tests = columns
    .filter(({ type }) => isReadAsText(type))
    .map(({ value }) => form('contains($1, chr(0))', value));
  return tests.length > 0 ? coalesce(or(...tests), FALSE) : FALSE;
}

/** No text in Postgres can hold a NUL, so a row with one becomes malformed, and shows it as `\0`. */
function withNulRowsMalformed(request: FileRequest, { declared, malformed }: Layout): Layout {
  const columns = [...declared.values()];
  const spoilt = holdsNul(columns);
  const separator = text(request.settings.separator?.value ?? ',');
  const cells = columns.map(({ value }) => coalesce(cast(value, types.text), text('')));
  const rejoined = form('concat_ws($*)', separator, ...cells);
  const asRead = when(spoilt, rejoined, malformed ? column(fileColumns.malformed) : NULL);
  const changed: Readonly<Record<string, Sql>> = {
    [fileColumns.malformed]: form("replace($1, chr(0), chr(92) || '0')", asRead),
    ...(!malformed && { [fileColumns.line]: NULL }),
  };
  return {
    declared: new Map([...declared].map(([name, each]) => [name, { ...each, value: when(spoilt, NULL, each.value) }])),
    provenance: provenanceOf(request, true).map((each) => ({ ...each, value: changed[each.name] ?? each.value })),
    malformed: true,
  };
}

/** Chooses for each column the best form that holds all rows, or only the first `limit` of them. */
export async function chooseLayout(
  parser: Session,
  request: FileRequest,
  parsed: Relation,
  limit?: number,
): Promise<Layout> {
  const isCsv = parsed.cells === true && !parsed.nativeDates;
  const candidates = request.columns.flatMap(({ name, standard }, place) => {
    const found = parsed.columns.get(name);
    if (!found) return [];
    const forms = formsOf(found, isCsv ? standard : undefined);
    return [{ declared: name, name: storableName(found.name, place), forms }];
  });
  const malformed = parsed.malformed === true;
  const provenance = provenanceOf(request, malformed);
  const forms = candidates.flatMap((candidate) => candidate.forms);
  const withoutNul = form('not $1', holdsNul([...forms.filter(({ holds }) => !holds), ...provenance]));
  const claims = [withoutNul, ...forms.flatMap(({ holds }) => holds ?? [])];
  const rows = select([], { star: true, from: table(parsed.table), limit });
  const survey = select(
    claims.map((claim, index) => ({ sql: form('bool_and($1)', coalesce(claim, FALSE)), as: `claim_${index}` })),
    { from: derived(rows, 'surveyed') },
  );
  const [answers = []] = (await parser.query(printerFor(duckdb).statement(survey))).rows;
  const isTrue = (claim: Sql | undefined) => !claim || answers[claims.indexOf(claim)] !== 'false';
  const declared = new Map(
    candidates.map(({ declared, name, forms }) => [
      declared,
      { name, ...present(forms.find(({ holds }) => isTrue(holds))) },
    ]),
  );
  const layout = { declared, provenance, malformed };
  return isTrue(withoutNul) ? layout : withNulRowsMalformed(request, layout);
}
