import { nameKey } from '../../../model/names.ts';
import { broken, type Findings, type Node, nullWord, type Scalar } from '../../yaml/node.ts';
import { readDocuments } from '../../yaml/tree.ts';
import { saysNo, saysYes } from '../cells.ts';
import { cellValue, type Grid } from '../grid.ts';
import { derived, piece } from '../nodes.ts';
import type { MapDraft } from './draft.ts';
import { exactValue } from './exact.ts';
import { choiceOf, type Field } from './fields.ts';

/** A column of a tab as it was found. `suffix` is the dialect of `SQL duckdb`. */
export interface Found {
  readonly field: Field;
  readonly column: number;
  readonly suffix: string;
}

/** Finds what a header stands for. */
export function headerMatcher(fields: readonly Field[]): (header: string, column: number) => Found | undefined {
  const byHeader = new Map(fields.map((field) => [nameKey(field.header), field]));
  return (header, column) => {
    const whole = byHeader.get(nameKey(header));
    if (whole) return { field: whole, column, suffix: '' };
    const [, start = '', suffix = ''] = /^(.+)\s(\w+)$/s.exec(header.trim()) ?? [];
    const field = byHeader.get(nameKey(start));
    const goesOn = field?.kind === 'sql' || (field?.kind === 'rules' && /^\d+$/.test(suffix));
    return field && goesOn ? { field, column, suffix } : undefined;
  };
}

function yamlIn(cell: Scalar, findings: Findings): Node {
  const [node, second] = readDocuments(cell.file, findings);
  if (second) findings.report('syntax', cell, 'A cell holds one value, but `---` starts another.');
  return node && !second ? node : broken(cell);
}

function listIn(cell: Scalar): Node {
  const { file, start, end } = cell;
  const items = Array.from(file.text.matchAll(/[^,\s](?:[^,\r\n]*[^,\s])?/g), ({ 0: value, index }): Scalar => {
    return { kind: 'scalar', style: 'cell', file, start: index, end: index + value.length, value };
  });
  return { kind: 'list', file, start, end, items };
}

/** A row of a definition tab. */
export class Row {
  readonly findings: Findings;
  private readonly grid: Grid;
  private readonly index: number;
  private readonly columns: readonly Found[];
  private repeated: { readonly field: Field; readonly text: Scalar | undefined } | undefined;

  constructor(grid: Grid, index: number, columns: readonly Found[], findings: Findings) {
    this.grid = grid;
    this.index = index;
    this.columns = columns;
    this.findings = findings;
  }

  private isFilled({ column }: Found): boolean {
    return (this.grid.rows[this.index]?.[column] ?? '').trim() !== '';
  }

  private find({ header }: Field): Found | undefined {
    return this.columns.find(({ field }) => field.header === header);
  }

  get isBlank(): boolean {
    return !this.columns.some((found) => this.isFilled(found));
  }

  /** Lets a blank cell of this field repeat the one above. */
  continues(above: Row | undefined, field: Field): void {
    if (!this.text(field)) this.repeated = { field, text: above?.text(field) };
  }

  text(field: Field): Scalar | undefined {
    if (this.repeated?.field === field) return this.repeated.text;
    const found = this.find(field);
    return found && this.isFilled(found) ? exactValue(cellValue(this.grid, this.index, found.column)) : undefined;
  }

  /** Like `text`, where a blank cell is a mistake. */
  needed(field: Field): Scalar | undefined {
    const text = this.text(field);
    if (text) return text;
    const at = cellValue(this.grid, this.index, this.find(field)?.column ?? 0);
    this.findings.report('missing-key', at, `This row has no ${field.header}.`, field.note);
    return undefined;
  }

  /** What a cell holds, read as one of the field `as`. */
  node(field: Field, as = field): Node | undefined {
    const found = this.find(field);
    return found && this.isFilled(found) ? this.nodeAt(found.column, as) : undefined;
  }

  private nodeAt(column: number, field: Field): Node {
    const { kind } = field;
    const cell = cellValue(this.grid, this.index, column);
    if (kind === 'flag' && (saysYes(cell.value) || saysNo(cell.value)))
      return derived(cell, String(saysYes(cell.value)));
    // A spreadsheet stores a typed 100% as 1, which a limit would take for one row.
    if (field.path[0]?.startsWith('max_') && this.grid.percents?.has(`${this.index},${column}`))
      return derived(cell, `${Number((Number(cell.value) * 100).toPrecision(15))}%`);
    const choice = choiceOf(field, cell.value);
    if (choice) return piece(cell, choice);
    if (kind === 'yaml') return yamlIn(cell, this.findings);
    if (kind === 'list' && cell.value.startsWith('[')) return yamlIn(cell, this.findings);
    if (kind === 'list' && cell.value.includes('"')) {
      const hint = `Put the whole list in brackets: \`[${cell.value}]\`.`;
      this.findings.report('invalid-value', cell, 'A list with quotes in it needs brackets.', hint);
      return broken(cell);
    }
    if (kind === 'list') return listIn(cell);
    if (kind !== 'value') return exactValue(cell);
    return nullWord.test(cell.value) ? { ...cell, style: 'plain' } : exactValue(cell, nullWord);
  }

  /** Puts the filled cells of these fields under their keys. */
  fill(definition: MapDraft, fields: readonly Field[]): void {
    for (const found of this.columns) {
      const { field, column, suffix } = found;
      if (!this.isFilled(found) || !fields.includes(field)) continue;
      const at = cellValue(this.grid, this.index, column);
      const owner = definition.below(at, field.path.slice(0, -1));
      const key = derived(at, field.path.at(-1) ?? '');
      const node = this.nodeAt(column, field);
      if (field.kind === 'rules') owner.list(key).add(node);
      else if (field.kind === 'sql') owner.map(key).set(derived(at, suffix || 'default'), node);
      else owner.set(key, node);
    }
  }
}
