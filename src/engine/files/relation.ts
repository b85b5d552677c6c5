import { isBlank } from '../../model/blank-headers.ts';
import { mayLack } from '../../model/file-format.ts';
import { nearest } from '../../model/names.ts';
import { fileColumns, type Relation, type StoredColumn } from '../../model/stored.ts';
import { types } from '../../model/type.ts';
import type { FileRequest } from '../warehouse.ts';
import { listed } from './headers.ts';
import type { Heading, Reading } from './reading.ts';

function whereMissing(column: string, heading: Heading | undefined): string {
  if (!heading) return `\`${column}\` is not a declared column.`;
  const headers = heading.headers.filter((header) => !isBlank(header));
  const near = nearest(
    column,
    heading.headers.filter((_, place) => !heading.places.includes(place)),
  );
  const hint = near === undefined ? '' : ` If \`${near}\` is meant, make that the column's \`label\`.`;
  return `${heading.file} has no column \`${column}\`. It has ${listed(headers) || 'none'}.${hint}`;
}

/**
 * The relation of a reading, with the declared columns that no file is missing, and the list that selects them from it.
 * `storable` gives another name to a column whose own the engine refuses.
 */
export function relationOf(
  request: FileRequest,
  reading: Omit<Reading, 'select'>,
  identifier: (name: string) => string,
  storable = (name: string, _index: number) => name,
): { readonly relation: Omit<Relation, 'table'>; readonly selected: string } {
  const { headings, cells = false, nativeDates = false, malformed = false } = reading;
  const columns = new Map<string, StoredColumn>();
  const lacking = new Map<string, Heading>();
  const taken = new Set<string>(Object.values(fileColumns));
  const selected: string[] = [];
  for (const [index, column] of request.columns.entries()) {
    const { name } = column;
    const heading = headings.find(({ places }) => places[index] === undefined);
    if (heading && !mayLack(request.settings, column)) {
      lacking.set(name, heading);
      continue;
    }
    // Declared names may differ in case alone, which the engine's names may not.
    let distinct = name;
    while (taken.has(distinct.toLowerCase())) distinct += '_';
    taken.add(distinct.toLowerCase());
    const stored = storable(distinct, index);
    columns.set(name, { name: stored, type: reading.types?.[index] ?? types.text });
    selected.push(`d${index} as ${identifier(stored)}`);
  }
  selected.push(fileColumns.file);
  if (request.numbered) selected.push(fileColumns.row);
  if (malformed) selected.push(fileColumns.malformed, fileColumns.line);
  return {
    relation: { columns, whereMissing: (name) => whereMissing(name, lacking.get(name)), cells, nativeDates, malformed },
    selected: selected.join(', '),
  };
}
