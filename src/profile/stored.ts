import { MapwrightError } from '../model/errors.ts';
import type { Breach, ColumnProfile, Profile } from './profile.ts';

const format = 1;
const longestValue = 100;

function clipped(value: string): string {
  const characters = [...value.slice(0, 2 * longestValue + 1)];
  return characters.length > longestValue ? `${characters.slice(0, longestValue - 1).join('')}…` : value;
}

/** The text of a stored profile. It has no date, and a line for each column, so that a diff shows what the data did. */
export function profileText({ columns, ...whole }: Profile): string {
  const lines = columns.map((column) => {
    const [min, max] = [column.min, column.max].map((value) => value && clipped(value));
    const common = column.common.map(({ value, count }) => ({ value: clipped(value), count }));
    return `    ${JSON.stringify({ ...column, min, max, common })}`;
  });
  const head = Object.entries({ format, ...whole }).map(([key, value]) => `  "${key}": ${JSON.stringify(value)},\n`);
  return `{\n${head.join('')}  "columns": [\n${lines.join(',\n')}\n  ]\n}\n`;
}

type Test = (value: unknown) => boolean;

const [text, number, flag] = ['string', 'number', 'boolean'].map(
  (type): Test =>
    (value) =>
      typeof value === type,
) as [Test, Test, Test];
const orNull =
  (test: Test): Test =>
  (value) =>
    value === null || test(value);
const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test);
const record =
  <Shape>(tests: Record<keyof Shape, Test>) =>
  (value: unknown): value is Shape =>
    Object.entries<Test>(tests).every(([key, test]) => test(Object(value)[key]));

const isProfile = record<Profile & { format: number }>({
  format: (value) => value === format,
  source: text,
  rows: number,
  malformed: number,
  approximate: flag,
  keys: listOf(listOf(text)),
  breaches: listOf(record<Breach>({ fault: text, subject: text, rows: number, message: text })),
  columns: listOf(
    record<ColumnProfile>({
      name: text,
      type: text,
      count: number,
      distinct: number,
      distinct_percent: number,
      nulls: number,
      null_percent: number,
      empty: number,
      empty_percent: number,
      min: orNull(text),
      max: orNull(text),
      min_length: orNull(number),
      max_length: orNull(number),
      avg_length: orNull(number),
      common: listOf(record({ value: text, count: number })),
      failing: orNull(number),
      hidden: flag,
    }),
  ),
});

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    // The parser's message would quote the file.
    return undefined;
  }
}

/** Reads a stored profile. `path` is for the message. */
export function readProfile(json: string, path: string): Profile {
  const found = parsed(json);
  if (!isProfile(found))
    throw new MapwrightError(
      `${path} is not a profile that this version can read.`,
      'Profile its source again, or remove it.',
    );
  const { source, rows, malformed, approximate, keys, breaches, columns } = found;
  return { source, rows, malformed, approximate, keys, breaches, columns };
}
