import { present } from '../model/errors.ts';
import { lastPart } from '../model/names.ts';
import type { Text } from '../model/position.ts';
import type { Source, Target } from '../model/project.ts';
import { types } from '../model/type.ts';
import { constantOf, type Field, noTraits, read } from '../rule/expr.ts';
import type { CheckedDataset, Scan } from './checked.ts';
import { type Context, datasetNamed } from './context.ts';
import { declaredConstant, listedFields } from './declarations.ts';
import { isTarget } from './directory.ts';
import { levelsOf } from './personal.ts';
import { equality, pairedWith } from './relationships.ts';
import type { Row } from './row.ts';
import { asInstant, caller, validity } from './time.ts';

function historized(name: Text, context: Context): CheckedDataset | undefined {
  const checked = datasetNamed(name, context);
  if (!checked || checked.timeline || checked.incomplete) return checked?.timeline && checked;
  context.report(
    'invalid-value',
    name,
    `\`${checked.name}\` has no history to point into.`,
    'Declare `history` on it.',
  );
  return undefined;
}

function pointInto(row: Row, name: Text, key: readonly Field[], moment: Field): void {
  const dataset = historized(name, row.context);
  row.incomplete ||= !dataset;
  if (!dataset) return;
  const { scan } = row.scan(dataset);
  const own = (field: Field) => scan.fields[dataset.columns.indexOf(field)] ?? field;
  if (dataset.key.length !== key.length && key.length > 0)
    row.context.report('invalid-value', name, `The key of \`${dataset.name}\` does not match the key of \`from\`.`);
  const { tests, interval } = validity(row, scan, { at: read(moment), knownAt: undefined, place: name });
  const on = caller(row.context, name)(
    'and',
    equality(key, pairedWith(key, dataset.key).map(own), name, row.context),
    ...tests,
  );
  row.steps.push({
    kind: 'join',
    scan,
    on,
    interval,
    type: 'left',
    missing: 'keep',
    many: false,
    automatic: false,
    onError: undefined,
  });
  const rule = read(own(present(dataset.timeline).valid.from));
  const field: Field = {
    name: `${lastPart(dataset.name)}_valid_from`,
    type: rule.type,
    traits: rule.traits,
    pii: levelsOf(rule),
  };
  row.derived.add(field);
  row.steps.push({ kind: 'derive', columns: [{ field, rule }] });
}

/** Gives the row of a `pit` target its steps, which leave its columns to be inherited. */
export function shapePit(row: Row, target: Target, from: Scan | undefined): void {
  const { report } = row.context;
  const { times, of, name } = target;
  if (target.columns || target.steps.length > 0)
    report(
      'invalid-value',
      name,
      'A `pit` target has no `steps` or `columns` of its own.',
      'Its columns are the key, `as_of`, and one for each dataset in `of`.',
    );
  if ((!times || !of) && !target.broken) report('missing-key', name, '`load: pit` needs `times` and `of`.');
  if (from && from.dataset.key.length === 0 && !row.incomplete)
    report(
      'missing-key',
      target.from ?? name,
      `\`${from.dataset.name}\` needs a \`key\` to be the \`from\` of a \`pit\`.`,
    );
  row.incomplete ||= !times || !of;
  if (!from || !times || !of) return;
  let { key } = from.dataset;
  if (from.dataset.timeline) {
    const by = key.map((field) => ({ field: { ...field }, rule: read(field) }));
    row.steps.push({ kind: 'aggregate', by, measures: [], together: [] });
    key = by.map(({ field }) => field);
  }
  const moment: Field = { name: 'as_of', type: types.timestamptz, traits: noTraits };
  const first = declaredConstant(times.from, types.date, report);
  const last =
    times.to.value === 'now'
      ? ({ kind: 'now', type: types.timestamptz, traits: noTraits } as const)
      : declaredConstant(times.to, types.date, report);
  if ((constantOf(last) ?? '9') < (constantOf(first) ?? ''))
    report('invalid-value', times.to, 'The times end before they start.');
  row.steps.push({ kind: 'moments', field: moment, first, last: asInstant(last), every: times.every });
  row.replace({ ...row.driving, fields: [...key, moment], relationships: [] }, [...key, moment], '');
  for (const dataset of of) pointInto(row, dataset, key, moment);
}

export function checkSourcePit(
  { pit }: Source,
  columns: readonly Field[],
  incomplete: boolean,
  context: Context,
): void {
  if (!pit) return;
  listedFields([pit.asOf], columns, incomplete, context.report);
  for (const name of pit.of) {
    const dataset = historized(name, context);
    if (dataset)
      listedFields([{ ...name, value: `${lastPart(dataset.name)}_valid_from` }], columns, incomplete, context.report);
  }
}

/**
 * A target's `pit` is checked, but its datasets are read by range. The rows must be the same either way, and only the
 * range stays right when the table is older than the history.
 */
export function checkPitUse(target: Target, { directory, report }: Context): void {
  const dataset = target.pit && directory.find(target.pit, target);
  if (target.pit && dataset && !(isTarget(dataset) ? dataset.load === 'pit' : dataset.pit) && !dataset.broken) {
    report(
      'invalid-value',
      target.pit,
      `\`${dataset.name.value}\` is not a point-in-time table.`,
      'Name a target with `load: pit`, or a source with `pit`.',
    );
  }
}
