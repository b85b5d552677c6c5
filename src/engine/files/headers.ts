import { isBlank, nameByPlace } from '../../model/blank-headers.ts';
import { DataError, MapwrightError } from '../../model/errors.ts';
import { nameKey } from '../../model/names.ts';
import type { FileRequest } from '../warehouse.ts';
import type { Heading } from './reading.ts';

type Declared = FileRequest['columns'];

/** How many rows that are not blank may stand above a header. */
export const maxTitleRows = 100;

/** A character of no width would make a header look like the name that it fails to match. */
const visible = (name: string) =>
  name
    .replace(/\p{Cc}/gu, ' ')
    .replace(/[\u00ad\u200b\u200e\u200f\ufeff]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);

export function listed(names: readonly string[]): string {
  const shown = names.slice(0, 30).map((name) => `\`${visible(name).slice(0, 60)}\``);
  return shown.join(', ') + (names.length > shown.length ? ', …' : '');
}

/** A header that repeats goes to the columns with that label in turn, if there is one for each. */
function isSharedOut(label: string, columns: Declared, headers: readonly string[]): boolean {
  return columns.filter((column) => column.label === label).length === headers.filter((each) => each === label).length;
}

/** The places of the headers that each declared column could be, the best claims served first. */
function claims(columns: Declared, headers: readonly string[]): number[][] {
  const spellings = headers.map((header) => header.trim());
  const keys = spellings.map(nameKey);
  const claimed = columns.map((): number[] => []);
  const taken = new Set<number>();
  for (const exact of [true, false]) {
    for (const field of ['name', 'label'] as const) {
      columns.forEach((column, index) => {
        const wanted = column[field];
        if (!wanted || claimed[index]?.length) return;
        const [among, text] = exact ? [spellings, wanted] : [keys, nameKey(wanted)];
        const inTurn = field === 'label' && exact && isSharedOut(wanted, columns, spellings);
        for (let place = among.indexOf(text); text !== '' && place >= 0; place = among.indexOf(text, place + 1)) {
          if (!taken.has(place)) claimed[index]?.push(place);
          taken.add(place);
          if (inTurn && claimed[index]?.length) break;
        }
      });
    }
  }
  return claimed;
}

export function matchHeaders(columns: Declared, headers: readonly string[], file: string): Heading {
  const nameless = new Map(
    headers.flatMap((header, place) => (isBlank(header) ? [[nameByPlace(headers, place), place]] : [])),
  );
  const places = claims(columns, headers).map(([first, second], index) => {
    if (first === undefined) return nameless.get(columns[index]?.name ?? '');
    if (second === undefined) return first;
    const [one, other] = [first, second].map((place) => `\`${headers[place]}\` (column ${place + 1})`);
    throw new MapwrightError(
      `${file} has two headers that match \`${columns[index]?.name}\`: ${one} and ${other}.`,
      'Rename one of them in the file, or spell the column exactly as the one that you mean.',
    );
  });
  return { file, headers, places };
}

interface Cells {
  readonly cells: readonly string[];
}

export interface Header<Row extends Cells> {
  readonly row: Row;
  /** How many declared columns it names. */
  readonly matches: number;
  /** How many rows that are not blank stand above it. */
  readonly place: number;
}

/** The first of the rows that name most declared columns, or nothing if none names any. */
export function findHeader<Row extends Cells>(columns: Declared, rows: Iterable<Row>): Header<Row> | undefined {
  let best: Header<Row> | undefined;
  let place = 0;
  for (const row of rows) {
    if (row.cells.every(isBlank)) continue;
    const matches = claims(columns, row.cells).filter((places) => places.length > 0).length;
    if (matches > (best?.matches ?? 0)) {
      // A likely header with rows below it stands: to pass it over for a better one would drop those rows as titles.
      if (best && best.matches >= 2 && best.matches * 2 > matches && place > best.place + 1) break;
      best = { row, matches, place };
    }
    if (matches === columns.length || place++ === maxTitleRows) break;
  }
  return best;
}

export const isNumberOrDate = (cell: string): boolean => /^[+-]?\d[\d.,:/ TZ+-]*$/.test(cell.trim());

/** The same for any two texts, any two numbers, or any two dates in one spelling. */
const kindOf = (cell: string) => (isNumberOrDate(cell) ? cell.trim().replace(/^[+-]|[\d.,]/g, '') : 'text');

function isDataLike(cells: readonly string[], other: readonly string[]): boolean {
  const pairs = cells.flatMap((cell, at) => (isBlank(cell) || !other[at]?.trim() ? [] : [[cell, other[at]] as const]));
  return (
    pairs.length > Math.max(2, other.length / 2) &&
    pairs.some(([cell]) => isNumberOrDate(cell)) &&
    pairs.every(([one, another]) => kindOf(one) === kindOf(another))
  );
}

/** A sort that took the header along leaves only data above it, which would be lost as titles. Two rows may be totals. */
export function refuseRowsAbove(file: string, { place }: Header<Cells>, rows: Iterable<Cells>): void {
  if (place < 3) return;
  const filled: Cells['cells'][] = [];
  for (const { cells } of rows) if (!cells.every(isBlank) && filled.push(cells) > place + 1) break;
  const sample = filled[place + 1] ?? filled[0] ?? [];
  if (!filled.slice(0, place).every((cells) => isDataLike(cells, sample))) return;
  throw new MapwrightError(
    `${file} has ${place} rows above its header that look like data, as after a sort.`,
    'Move the header above them, or remove them if they are titles.',
  );
}

export function noHeader(request: FileRequest, file: string, firstRow: string | undefined, hint: string): Error {
  if (firstRow === undefined) {
    return new MapwrightError(`${file} is empty.`, 'A file with no rows still needs its header row.');
  }
  const names = listed(request.columns.map(({ name }) => name));
  const problem = `${file} has no header row that names a column of ${request.source} (${names}).`;
  return new DataError(`${problem} It starts with ${listed([firstRow])}.`, hint, new MapwrightError(problem, hint));
}
