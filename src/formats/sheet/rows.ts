import { caseless, nameKey } from '../../model/names.ts';
import type { Scalar } from '../yaml/node.ts';
import type { Band, Layout } from './bands.ts';
import { type Block, filled } from './blocks.ts';
import { Cells, meansNothing } from './cells.ts';
import { cellValue } from './grid.ts';
import { derived, piece } from './nodes.ts';
import type { Reading } from './reading.ts';
import { layers, type Role, targetLayer } from './roles.ts';
import { isCopyPhrase, ruleText } from './rule-text.ts';

/** A table or a column that a row reads. */
export interface Input {
  readonly table: Scalar | undefined;
  readonly column: Scalar | undefined;
  /** It is the target of the band before. */
  readonly staged?: boolean;
  /** What the source band says of this column. */
  readonly cells?: Cells | undefined;
}

export interface MappingRow {
  readonly table: Scalar;
  /** Absent in a row that maps nothing, and at most filters or describes a source. */
  readonly column: Scalar | undefined;
  readonly cells: Cells;
  readonly inputs: Input[];
  readonly block: Block;
}

/** What people write under Source Table for a column that has no source. */
const noSource = /^(?:derived|(?:system |etl )?generated|calculated|computed|constant|hard ?-?coded|etl|none|null)$/i;
const noColumn = /^\(?(?:none|null)\)?$/i;
const ditto = /^(?:["〃”]|''|ditto|(?:same )?as above)$/i;
/** What only the row of a target column has reason to say. */
const ofColumns: readonly Role[] = ['rule', 'ruleKind', 'type', 'key', 'businessKey', 'default', 'scd', 'historize'];
const isBlank = (text: string) => text.trim() === '';
export const dataFile = /\.(?:csv|tsv|txt|parquet|jsonl|ndjson|xlsx)$/i;

/** `[dbo].[Orders]` is how SQL Server's tools copy a name. */
function unquoted(name: Scalar): Scalar {
  if (!/^[["`]/.test(name.value)) return name;
  return piece(name, name.value.replace(/\[([^\]]+)\]|"([^"]+)"|`([^`]+)`/g, '$1$2$3'));
}

function listed(cell: Scalar | undefined): Scalar[] {
  if (!cell) return [];
  if (!/[,;\n]/.test(cell.value)) return [unquoted(cell)];
  const names = cell.value.match(/(?:\([^)]*\)|\[[^\]]*\]|"[^"]*"|[^,;\n])+/g) ?? [];
  return filled(names).map((name) => unquoted(piece(cell, name)));
}

/** The table and the column of a name such as `crm.people.id`. */
function qualified(column: Scalar): [Scalar, Scalar] | [] {
  const [, prefix, name] =
    (column.value.includes('.') && /^([\p{L}_][\p{L}\p{M}\p{N}_.]*)\.(\p{L}[^.]*)$/u.exec(column.value)) || [];
  return prefix && name ? [piece(column, prefix), piece(column, name)] : [];
}

const isCalled = (table: Scalar, prefix: Scalar) => caseless(`.${table.value}`).endsWith(caseless(`.${prefix.value}`));

function inputsOf(cells: Cells, table: Scalar | undefined): Input[] {
  const tables = listed(table);
  const columns = listed(cells.get('column')).filter(({ value }) => cells.literal || !noColumn.test(value));
  if (columns.length === 0) return tables.map((each) => ({ table: each, column: undefined, cells }));
  return columns.map((column, index): Input => {
    const [prefix, name] = qualified(column);
    const owner = prefix && tables.find((each) => isCalled(each, prefix));
    if (prefix && (owner || tables.length === 0)) return { table: owner ?? prefix, column: name, cells };
    return { table: tables.length === columns.length ? tables[index] : tables[0], column, cells };
  });
}

function refuseLists(cells: Cells): void {
  for (const role of ['table', 'column'] as const) {
    const names = cells.text(role).includes(',') ? cells.get(role) : undefined;
    const hint = 'Give each its own row. If this is one name, put it in [brackets].';
    if (names && listed(names).length > 1) cells.refuse(names, 'A row maps one column of one target.', hint);
  }
}

/** Keeps track of the table of a band, which a sheet may give only once. */
class TableNames {
  private table: Scalar | undefined;
  private schema: Scalar | undefined;

  introduce({ captions }: Block, isMeant: (layer: number | undefined) => boolean): void {
    const caption = (role: Role) => captions.find((each) => each.role === role && isMeant(each.layer))?.value;
    this.table = caption('table') ?? this.table;
    this.schema = caption('schema') ?? this.schema;
  }

  of(cells: Cells, fallback?: Scalar): Scalar | undefined {
    const text = cells.text('table');
    const isSame = !cells.url && (text === this.table?.value || ditto.test(text));
    const given = isSame ? undefined : (cells.get('table') ?? cells.struck('table'));
    this.table = given && !cells.literal ? unquoted(given) : (given ?? this.table);
    if (!ditto.test(cells.text('schema'))) this.schema = cells.get('schema') ?? this.schema;
    const { table = fallback, schema } = this;
    if (!table || !schema || table.value.includes('.')) return table;
    return derived(table, `${schema.value}.${table.value}`);
  }
}

/** Whether a row only lists one more source of the row above it. */
function continues(above: MappingRow | undefined, { table, column, cells, inputs }: MappingRow): above is MappingRow {
  const source = inputs[0]?.column;
  if (!above?.column || !source || cells.literal || above.cells.row + above.inputs.length < cells.row) return false;
  if ((column && column.value !== above.column.value) || above.table.value !== table.value) return false;
  const [rule, own] = [above.cells.get('rule'), cells.get('rule')];
  if (own && own.value !== rule?.value) return false;
  if (!rule || isCopyPhrase(ruleText(rule).value)) return false;
  if (!column) return true;
  return !above.inputs.some(
    (each) => each.column?.value === source.value && each.table?.value === inputs[0]?.table?.value,
  );
}

/** Whether a separator that was not in quotes has cut a cell of a CSV file in two. Blank cells at the end alone are harmless. */
function isShifted(texts: readonly string[], width: number): boolean {
  if (texts.length <= width) return false;
  const isCut = (text: string) =>
    text.split('(').length !== text.split(')').length || text.split(/['"]/).length % 2 === 0;
  return !texts.slice(width).every(isBlank) || texts.some((text) => isCut(text) || /^ +\S/.test(text));
}

class TabReader {
  readonly rows: MappingRow[] = [];
  private readonly names = new Map<number, TableNames>();
  private readonly above = new Map<number, MappingRow>();
  private readonly reading: Reading;
  /** The target of the last row that had a source table. */
  private sourced: string | undefined;

  constructor(reading: Reading) {
    this.reading = reading;
  }

  private tables({ layer }: Band): TableNames {
    const names = this.names.get(layer) ?? new TableNames();
    this.names.set(layer, names);
    return names;
  }

  read(block: Block, layout: Layout): void {
    const { source, targets } = layout;
    const last = targets.at(-1) as Band;
    const { grid } = block;
    for (const band of source ? [source, ...targets] : targets) {
      const isMeant = (layer = targetLayer) => layer === band.layer || (band === last && layer === targetLayer);
      this.tables(band).introduce(block, isMeant);
    }
    const tab = grid.name ?? grid.path.normalize().replace(/^.*\/|\.[^.]*$/g, '');
    const fallback = cellValue(grid, block.header, last.columns.column?.[0] ?? 0, tab.trim());
    const width = grid.rows[block.header]?.length ?? 0;
    const page = targets.flatMap(({ columns }) => columns.page ?? [])[0];
    // Unless tables are named in rows of their own, words alone in a row head a section.
    const tables = [source, ...targets].flatMap((band) => band?.columns.table ?? []);
    const namesAlone = filled(grid.rows[block.start]).length === 1;
    for (let row = block.start; row < block.end; row++) {
      const texts = grid.rows[row] ?? [];
      if (texts.every(isBlank) && !grid.struck?.has(row)) continue;
      const words = tables.find((column) => texts[column]?.trim().includes(' '));
      if (words !== undefined && !namesAlone && filled(texts).length === 1) {
        this.reading.note?.('skipped', cellValue(grid, row, words), 'This row is taken for a heading.');
        continue;
      }
      if (grid.name === null && isShifted(texts, width)) {
        const message = 'This row has more cells than there are headers, so its cells may be under the wrong ones.';
        const hint = 'Put a cell that holds the separator in double quotes, with no space before them.';
        this.reading.report('syntax', cellValue(grid, row, texts.length - 1), message, hint);
        continue;
      }
      const url = page === undefined ? undefined : /^https?:\/\/\S+$/.exec(texts[page]?.trim() ?? '')?.[0];
      const stages = targets.map((band) => new Cells(grid, row, band, url));
      this.readRow(block, source && new Cells(grid, row, source, url), stages, fallback);
    }
  }

  private sourceInputs(source: Cells, target: string): Input[] {
    const own = source.text('table') || (source.struck('table')?.value ?? '');
    const hasColumn = source.text('column') !== '' && !meansNothing(source.text('column'));
    if (noSource.test(own) || (meansNothing(own) && !hasColumn)) return [];
    // A table that was named for one target passes to the next only with a column of it.
    if (!own && !hasColumn && source.band.columns.table && this.sourced !== target) return [];
    this.sourced = target;
    return inputsOf(source, this.tables(source.band).of(source));
  }

  private readRow(block: Block, source: Cells | undefined, stages: readonly Cells[], fallback: Scalar): void {
    const last = stages.at(-1) as Cells;
    // Synced pages are in no order, so none takes its table from the row above.
    if (last.url && last.band.columns.table && !last.get('table')) {
      this.reading.report('missing-key', last.raw('table') as Scalar, 'This row names no target table.');
      return;
    }
    const final = this.tables(last.band).of(last, fallback) as Scalar;
    let inputs = source ? this.sourceInputs(source, final.value) : [];
    let leftOut = source?.struck('column') !== undefined && stages.every((cells) => !cells.get('column'));
    let mapped = false;
    /** The table that reads `inputs`. It takes the filter of a column that goes no further. */
    let reader: Scalar | undefined;
    for (const cells of stages) {
      let table = cells === last ? final : this.tables(cells.band).of(cells);
      // Layers often share a table's name.
      if (cells !== last && (!table || nameKey(table.value) === nameKey(final.value)))
        table = derived(table ?? final, `${layers[cells.band.layer]}.${final.value.replace(/^.*\./, '')}`);
      const named = cells.band.columns.column ? cells.get('column') : inputs[0]?.column;
      const unticked = named && !leftOut && inputs[0]?.column ? cells.unticked('load') : undefined;
      const load = cells.flag('load') ?? unticked;
      if (unticked)
        this.reading.report(
          'left-out',
          unticked.at,
          'This row has no tick, so it is left out.',
          'Tick it, or write no.',
        );
      else if (load?.on === false && !leftOut)
        this.reading.note?.('skipped', load.at, 'The row says that it is not loaded.');
      leftOut ||= load?.on === false || cells.struck('column') !== undefined;
      let column = leftOut || !named ? undefined : cells.literal ? named : unquoted(named);
      if (column && !cells.literal) refuseLists(cells);
      const [owner, own] = column && !cells.literal ? qualified(column) : [];
      if (owner && table && (table === fallback || isCalled(table, owner))) {
        column = own;
        if (table === fallback) table = owner;
      }
      reader ??= table;
      if (!column && inputs[0]?.column) table = reader;
      const row: MappingRow = { table: table as Scalar, column, cells, inputs, block };
      const above = this.above.get(cells.band.layer);
      if (!leftOut && continues(above, row)) {
        above.inputs.push(...inputs);
        mapped = true;
      } else {
        this.rows.push(row);
        this.above.set(cells.band.layer, row);
      }
      mapped ||= column !== undefined;
      if (column) [inputs, reader] = [[{ table, column, staged: true }], undefined];
    }
    if (!mapped && !leftOut) this.reportUnmapped(source, stages);
  }

  private reportUnmapped(source: Cells | undefined, stages: readonly Cells[]): void {
    const { report, note } = this.reading;
    const first = stages[0] as Cells;
    const column = source?.get('column');
    const isStep = first.get('filter') ?? first.get('join');
    const said =
      stages.flatMap((cells) => ofColumns.flatMap((role) => cells.get(role) ?? []))[0] ??
      (column && !isStep ? (first.marked('load') ?? first.get('table')) : undefined);
    if (said) report('left-out', said, 'This row names no target column, so it is left out.');
    else if (column) note?.('skipped', column, `The source column \`${column.value}\` is mapped to nothing.`);
    else if (note && !isStep && !first.grid.struck?.has(first.row)) {
      const place = first.grid.rows[first.row]?.findIndex((text) => text.trim() !== '') ?? 0;
      note('skipped', first.at(place), 'This row names no target column, so it is left out.');
    }
  }
}

/** The rows of one tab, with one for each layer that a row of the sheet maps. */
export function rowsOf(blocks: readonly Block[], reading: Reading): MappingRow[] {
  const reader = new TabReader(reading);
  for (const block of blocks) {
    const { grid, header, end, layout } = block;
    if (layout) reader.read(block, layout);
    else {
      const { length } = grid.rows.slice(header + 1, end).filter((cells) => filled(cells).length > 0);
      reading.note?.('skipped', cellValue(grid, header, 0), `The ${length} rows below these headers cannot be read.`);
    }
  }
  return reader.rows;
}
