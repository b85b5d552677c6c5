import { caseless, nearest } from '../../model/names.ts';
import type { Position } from '../../model/position.ts';
import { broken, type Entry, type Mapping, type Scalar } from '../yaml/node.ts';
import { blocksOf, filled } from './blocks.ts';
import { nearDefinitionHint } from './book/layout.ts';
import { Catalog, type Dataset, declaredIn } from './catalog.ts';
import { cellValue, type Grid } from './grid.ts';
import { entriesOf, entry, mapOf } from './nodes.ts';
import type { Reading } from './reading.ts';
import { headingOf, nearHeader } from './roles.ts';
import { type MappingRow, rowsOf } from './rows.ts';
import { bindInputs, sourceEntries } from './sources.ts';
import { targetEntries } from './targets.ts';

/** Tabs that are plainly for people. */
const forPeople =
  /read ?me|about|cover|content|change|history|revision|version|note|instruction|guide|help|legend|glossary|overview|summary/i;

/** The row that looks most like headers, and a sentence that lists them. */
function headersSeen(grid: Grid, { rename }: Reading): { at: Position; known: number; seen: string } {
  const rows = grid.rows.slice(0, 30).map(filled);
  const known = rows.map((cells) => cells.filter((cell) => headingOf(rename(cell))).length);
  const scores = rows.map(
    (cells, row) => ((known[row] ?? 0) > 1 ? (known[row] ?? 0) : 0) + Math.min(cells.length, 99) / 100,
  );
  const row = Math.max(0, scores.indexOf(Math.max(...scores)));
  const cells = rows[row] ?? [];
  const slip = cells.find((cell) => !headingOf(rename(cell)) && nearHeader(cell)?.endsWith('Column'));
  const listed = cells.slice(0, 20).map((cell) => cell.replace(/\s+/g, ' ').slice(0, 40));
  const seen = `The headers seen are: ${listed.join(', ')}${cells.length > 20 ? ', …' : '.'}`;
  const column = grid.rows[row]?.findIndex((cell) => cell.trim() === (slip ?? cells[0])) ?? 0;
  return { at: cellValue(grid, row, Math.max(0, column)), known: known[row] ?? 0, seen };
}

const headersHint =
  'A mapping sheet needs the header Target Column, and one such as Source Column or Rule. Name other headers in mapwright.yaml: `headers: { Columna Destino: target column }`.';

/** The mapping rows of the tabs of one file. Unless it `hasDefinitions`, a file with none is a mistake. */
export function mappingRows(grids: readonly Grid[], hasDefinitions: boolean, reading: Reading): MappingRow[] {
  const tabs = grids
    .filter(({ rows }) => rows.some((cells) => cells.some((cell) => cell.trim() !== '')))
    .map((grid) => ({ grid, blocks: blocksOf(grid, reading) }));
  const isUnderstood = hasDefinitions || tabs.some(({ blocks }) => blocks.length > 0);
  const others = tabs
    .filter(({ blocks }) => blocks.length === 0)
    .map(({ grid }) => ({ grid, ...headersSeen(grid, reading) }));
  const [best] = others.toSorted((a, b) => b.known - a.known);
  if (!isUnderstood && best)
    reading.report(
      'missing-key',
      best.at,
      `This sheet has no row of headers that Mapwright knows. ${best.seen}`,
      headersHint,
    );
  for (const { grid, at, known, seen } of isUnderstood ? others : []) {
    if (!reading.note && known < 3 && forPeople.test(grid.name ?? '')) continue;
    reading.report(
      'left-out',
      at,
      `This tab is left out, as it has no header for a target column. ${seen}`,
      nearDefinitionHint(grid) ?? headersHint,
    );
  }
  return ([] as MappingRow[]).concat(...tabs.map(({ blocks }) => rowsOf(blocks, reading)));
}

/** A dataset that a tab lists counts on mapping rows for the rest, so one that they pass over is likely misspelt. */
function unmentioned(dataset: Dataset, { datasets }: Catalog, { report }: Reading): Entry[] | undefined {
  const { name, section, declared } = dataset;
  const [key, header, place] =
    section === 'targets' ? ['from', 'Target Table', 'From'] : ['columns', 'Source Table', 'rows in Source Columns'];
  if (!name.file.cell || declaredIn(dataset, key)) return undefined;
  const others = datasets.filter((each) => each.section === section && each !== dataset);
  const meant = nearest(
    name.value,
    others.map((each) => each.name.value),
  );
  const hint = meant ? `Did you mean \`${meant}\`?` : `Map its columns, or give it ${place}.`;
  report('missing-key', name, `No mapping row has \`${name.value}\` as its ${header}.`, hint);
  return [...entriesOf(declared?.value), entry(key, broken(name))];
}

/** The documents with what the rows say merged into their datasets, and after them one of the datasets that are new. */
export function withMappings(
  documents: readonly Mapping[],
  rows: readonly MappingRow[],
  reading: Reading,
): readonly Mapping[] {
  const [first] = rows;
  if (!first) return documents;
  const catalog = new Catalog(documents, rows);
  const targets = catalog.datasets.filter((dataset) => dataset.rows.length > 0);
  const taken = new Set(targets.map(({ name }) => caseless(name.value)));
  for (const { table, column, cells } of rows) {
    const step = column ? undefined : (cells.get('filter') ?? cells.get('join'));
    if (step && !taken.has(caseless(table.value)))
      reading.report('unknown-name', step, `This condition is for \`${table.value}\`, of which no row maps a column.`);
  }
  // Every source is known before any rule is read, and the columns that rules name before any source is written.
  const inputs = targets.map((target) => bindInputs(target, catalog, reading));
  const keys = new Map<Dataset, readonly Scalar[]>();
  const made = new Map(
    targets.map((target, index) => [target, targetEntries(target, inputs[index] ?? [], catalog, keys, reading)]),
  );
  for (const source of catalog.datasets) {
    const isTouched = source.section === 'sources' && (!source.declared || source.columns.size > 0);
    if (isTouched) made.set(source, sourceEntries(source, catalog, reading));
  }

  for (const dataset of catalog.datasets) {
    const entries = made.has(dataset) ? undefined : unmentioned(dataset, catalog, reading);
    if (entries) made.set(dataset, entries);
  }

  const replacing = new Map<Entry, Entry>();
  const added = { sources: [] as Entry[], targets: [] as Entry[] };
  for (const [{ name, section, declared }, entries] of made) {
    const next = { key: name, value: mapOf(declared?.value ?? name, entries) };
    if (!declared) added[section].push(next);
    else if (declared.value.kind === 'map' || declared.value.kind === 'empty') replacing.set(declared, next);
  }
  const replaced = (section: Entry): Entry => {
    const datasets = entriesOf(section.value);
    if (!datasets.some((each) => replacing.has(each))) return section;
    return {
      key: section.key,
      value: mapOf(
        section.value,
        datasets.map((each) => replacing.get(each) ?? each),
      ),
    };
  };
  const sections = Object.entries(added).map(([section, entries]) => entry(section, mapOf(first.table, entries)));
  return [
    ...documents.map((document) => ({ ...document, entries: document.entries.map(replaced) })),
    mapOf(first.table, sections),
  ];
}
