import {
  type DuckDBDataChunk,
  DuckDBDateValue,
  DuckDBDecimalValue,
  DuckDBTimestampTZValue,
  DuckDBTimestampValue,
  DuckDBTypeId,
  type DuckDBValue,
} from '@duckdb/node-api';
import { doubleText } from '../../model/double-text.ts';
import type { Cell } from '../warehouse.ts';

type Spell = (value: DuckDBValue) => string;

const microsPerDay = 86_400_000_000n;
const firstDayOfYear1 = -719_162;
const lastDayOfYear9999 = 2_932_896;

function decimalText({ value, scale }: DuckDBDecimalValue): string {
  if (scale === 0) return String(value);
  const digits = String(value < 0n ? -value : value).padStart(scale + 1, '0');
  return `${value < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

function floatText(value: number): string {
  for (let digits = 1; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return doubleText(short);
  }
  return doubleText(value);
}

const twoDigits = (value: number) => (value < 10 ? `0${value}` : String(value));

function dayText(days: number): string | undefined {
  if (days < firstDayOfYear1 || days > lastDayOfYear9999) return undefined;
  const date = new Date(days * 86_400_000);
  const year = String(date.getUTCFullYear()).padStart(4, '0');
  return `${year}-${twoDigits(date.getUTCMonth() + 1)}-${twoDigits(date.getUTCDate())}`;
}

function clockText(micros: number): string {
  const seconds = Math.floor(micros / 1e6);
  const minutes = Math.floor(seconds / 60);
  const clock = `${twoDigits(Math.floor(minutes / 60))}:${twoDigits(minutes % 60)}:${twoDigits(seconds % 60)}`;
  const fraction = micros % 1e6;
  return fraction === 0 ? clock : `${clock}.${String(fraction).padStart(6, '0').replace(/0+$/, '')}`;
}

/** Turns the driver's `2026-09-18 11:30:00` into ISO form, and leaves `infinity` as it is. */
const withT = (value: DuckDBValue) => String(value).replace(/ (?=\d\d:)/, 'T');

function momentText(micros: bigint, suffix: string): string {
  const sinceMidnight = ((micros % microsPerDay) + microsPerDay) % microsPerDay;
  const day = dayText(Number((micros - sinceMidnight) / microsPerDay));
  if (day !== undefined) return `${day}T${clockText(Number(sinceMidnight))}${suffix}`;
  const moment = new DuckDBTimestampValue(micros);
  return moment.isFinite ? withT(moment) + suffix : String(moment);
}

function dateText(date: DuckDBDateValue): string {
  if (!date.isFinite) return date.days > 0 ? 'infinity' : '-infinity';
  return dayText(date.days) ?? String(date);
}

function objectText(value: DuckDBValue): string {
  if (value instanceof DuckDBDecimalValue) return decimalText(value);
  if (value instanceof DuckDBDateValue) return dateText(value);
  if (value instanceof DuckDBTimestampValue) return momentText(value.micros, '');
  if (value instanceof DuckDBTimestampTZValue) return momentText(value.micros, 'Z');
  return String(value);
}

const spellers: Partial<Record<DuckDBTypeId, Spell>> = {
  [DuckDBTypeId.DOUBLE]: (value) => doubleText(Number(value)),
  [DuckDBTypeId.FLOAT]: (value) => floatText(Number(value)),
  [DuckDBTypeId.DECIMAL]: objectText,
  [DuckDBTypeId.DATE]: objectText,
  [DuckDBTypeId.TIMESTAMP]: objectText,
  [DuckDBTypeId.TIMESTAMP_TZ]: objectText,
  [DuckDBTypeId.TIMESTAMP_S]: withT,
  [DuckDBTypeId.TIMESTAMP_MS]: withT,
  [DuckDBTypeId.TIMESTAMP_NS]: withT,
};

/** The rows of a chunk, with each value spelt as `--format csv` spells it. */
export function cellsOf(chunk: DuckDBDataChunk): Cell[][] {
  const { rowCount, columnCount } = chunk;
  const rows = Array.from({ length: rowCount }, () => new Array<Cell>(columnCount));
  for (let column = 0; column < columnCount; column++) {
    const vector = chunk.getColumnVector(column);
    const spell = spellers[vector.type.typeId] ?? String;
    rows.forEach((row, index) => {
      const value = vector.getItem(index);
      row[column] = value === null ? null : spell(value);
    });
  }
  return rows;
}
