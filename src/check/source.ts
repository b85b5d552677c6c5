import { isClusterPath } from '../model/cluster-path.ts';
import type { Report } from '../model/diagnostic.ts';
import { encodingHint, encodingNamed, isSeparator } from '../model/file-format.ts';
import { withoutPasswords } from '../model/passwords.ts';
import type { FileSettings, Source } from '../model/project.ts';
import { fileColumns } from '../model/stored.ts';
import { types } from '../model/type.ts';
import { type Field, noTraits, type RawText } from '../rule/expr.ts';
import type { CheckedDataset, CheckedSource, SourceColumn } from './checked.ts';
import { sourceTraits } from './column-meaning.ts';
import { type Context, datasetNamed } from './context.ts';
import {
  columnChecks,
  datasetChecks,
  declaredConstant,
  declaredFormat,
  declaredTraits,
  declaredType,
  listedFields,
} from './declarations.ts';
import { declaredLevels, hasPersonalFile } from './personal.ts';
import { checkSourcePit } from './pit.ts';
import { checkRawSql } from './raw-sql.ts';
import { declaredRelationships } from './relationships.ts';
import { ruleContext } from './resolve.ts';
import { Row } from './row.ts';
import { levelsThroughSql } from './through-sql.ts';
import { declaredTimeline } from './time.ts';

function checkSeparators({ decimal, thousands }: Source, report: Report): void {
  if (decimal && !['.', ','].includes(decimal.value)) report('invalid-value', decimal, '`decimal` is "." or ",".');
  if (!thousands) return;
  if (!/^[.,'\u2019_ ]$/.test(thousands.value))
    report('invalid-value', thousands, '`thousands` is a point, a comma, a space, an underscore or an apostrophe.');
  if (thousands.value === (decimal?.value ?? '.')) {
    report(
      'invalid-value',
      thousands,
      '`thousands` and `decimal` are the same mark.',
      'Set `decimal` to the other one.',
    );
  }
}

function checkFileSettings({ path, encoding, separator, mayLack }: FileSettings, report: Report): void {
  if (isClusterPath(path.value) && withoutPasswords(path.value) !== path.value)
    report('invalid-value', path, 'This path holds a secret.', "Put the keys in the cluster's settings.");
  if (isClusterPath(path.value) && mayLack?.[0]) {
    const hint = 'Read the files without the column as a second source, and `union` the two.';
    report('invalid-value', mayLack[0], '`may_lack` is not for files on a cluster.', hint);
  }
  if (encoding && !encodingNamed(encoding.value)) {
    report('invalid-value', encoding, `\`${encoding.value}\` is not a known encoding.`, encodingHint);
  }
  if (separator && !isSeparator(separator.value)) {
    const hint = 'Write `tab`, or up to four characters other than a quote or a line end.';
    report('invalid-value', separator, 'This cannot be a `separator`.', hint);
  }
}

function provenanceOf({ file, columns }: Source, report: Report): Field[] {
  if (!file) return [];
  for (const { name } of columns) {
    if (Object.values<string>(fileColumns).includes(name.value)) {
      report(
        'invalid-name',
        name,
        `\`${name.value}\` is kept for saying where a row came from.`,
        '`_file` and `_row` need no declaration.',
      );
    }
  }
  return [
    { name: fileColumns.file, type: types.text, traits: noTraits, exact: true },
    { name: fileColumns.row, type: types.bigint, traits: noTraits, exact: true },
  ];
}

export function checkSource(source: Source, context: Context): CheckedSource {
  const { report } = context;
  checkSeparators(source, report);
  if (source.file) checkFileSettings(source.file, report);
  const reads = new Set<CheckedDataset>();
  const sql =
    source.sql &&
    checkRawSql(
      source.sql,
      (name) => {
        const checked = datasetNamed(name, context, source);
        if (checked) reads.add(checked);
        return checked;
      },
      report,
    );

  const inherited = sql && levelsThroughSql(source, sql, report);
  const declared = source.columns.map((column) => {
    const type = column.type ? declaredType(column.type, report) : types.unknown;
    const field: Field = {
      name: column.name.value,
      label: column.label,
      description: column.description,
      pii: declaredLevels(column, inherited?.(column)),
      type,
      traits: sourceTraits(
        source.name.value,
        column,
        { type, traits: declaredTraits(column, noTraits, report) },
        context,
      ),
    };
    return [column, field] as const;
  });
  const provenance = provenanceOf(source, report);
  const columns = [...declared.map(([, field]) => field), ...provenance];
  const incomplete = source.broken ?? false;
  const key = listedFields(source.key ?? [], columns, incomplete, report);
  listedFields(source.file?.mayLack ?? [], columns, incomplete, report);

  const timeline = declaredTimeline(source, columns, incomplete, context);
  checkSourcePit(source, columns, incomplete, context);
  // The rows of a history are its versions, and each of them may have been recorded several times.
  const starts = [timeline?.valid.from, timeline?.recorded?.from].flatMap((field) =>
    field && columns.includes(field) ? field : [],
  );

  // A history may say "always" and "not yet" with infinite moments.
  const bounds = [timeline?.valid, timeline?.recorded].flatMap((span) => (span ? [span.from, span.to] : []));

  const row = new Row(context);
  row.driving = { datasets: [source], alias: undefined, fields: columns, relationships: [] };
  row.incomplete = incomplete;
  const rules = ruleContext(row);
  const contract = declared.map(([column, field]): SourceColumn => {
    const { timezone } = field.traits;
    if (column.format && field.type.kind === 'timestamptz' && !timezone) {
      report(
        'needs-timezone',
        column.format,
        'A `format` has no offset, so it does not give an instant.',
        'Set `timezone` on the column.',
      );
    }
    const format = column.format && declaredFormat(column.format, types.text, field.type, report);
    return {
      field,
      spelling: { format, timezone, decimal: source.decimal?.value, thousands: source.thousands?.value },
      finite: !bounds.includes(field),
      required: column.required === true || key.includes(field) || starts.includes(field),
      default: column.default && declaredConstant(column.default, field.type, report),
      codes: field.traits.codes,
      checks: columnChecks(column, rules),
      onError: column.onError,
    };
  });

  return {
    kind: 'source',
    name: source.name.value,
    definition: source,
    columns,
    contract,
    provenance,
    personalFile: hasPersonalFile(source, context.directory),
    timeline,
    key,
    unique: [key, ...(source.unique ?? []).map((names) => listedFields(names, columns, incomplete, report))]
      .filter(({ length }) => length > 0)
      .map((fields) => [...new Set([...fields, ...starts])]),
    ...datasetChecks(source, rules),
    relationships: declaredRelationships(source, declared, columns, incomplete, context),
    // A reference is missing only from a project with errors, which is never planned.
    sql: sql as RawText<CheckedDataset> | undefined,
    reads: [...reads],
    incomplete,
  };
}
