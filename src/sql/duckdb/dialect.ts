import { typeName } from '../../model/type.ts';
import { form } from '../build.ts';
import type { Dialect } from '../dialect.ts';
import { type Fencing, withFences } from '../fences.ts';
import { isBareName } from '../keywords.ts';
import { inPieces } from '../pieces.ts';
import { quoteName, quoteText } from './quote.ts';

const fencing: Fencing = {
  spelling: (spelt) => (typeof spelt === 'string' ? spelt : spelt.duckdb),
  // Above what a rule over converted cells comes to.
  mostReads: (written) => Math.max(500, 64 * written),
  fence: (value) => form('unnest([$1])', value),
};

export const duckdb: Dialect = {
  name: 'duckdb',
  can: {
    swapsTables: true,
    updatesInPlace: false,
    needsStatistics: false,
    insertsSerially: false,
    loopsOverTables: false,
    locksNames: false,
    transactions: true,
    stagesInTransaction: true,
    spreadsRows: false,
    readsFiles: true,
    arrays: true,
    rangeFrames: true,
    padsText: false,
    sharesWarehouse: false,
    tryCast: true,
    decimalNaN: false,
    ignoresNulls: true,
    distinctWindows: true,
  },
  defaultSchema: 'main',
  temporarySchema: 'temp',
  identifier: (name) => (isBareName(name) ? name : quoteName(name)),
  text: quoteText,
  type: (type) =>
    type.kind === 'text' || type.kind === 'null' || type.kind === 'unknown' ? 'varchar' : typeName(type),
  forPlanner: (chain) => inPieces(withFences(chain, fencing)),
  begin: 'begin',
  sessionSettings: ["set TimeZone = 'UTC'"],
};
