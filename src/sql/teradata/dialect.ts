import { memoized } from '../../model/memoized.ts';
import type { Dialect } from '../dialect.ts';
import { translation } from './expression.ts';
import { identifier, quoteText } from './quote.ts';
import { bteq, teradataGrammar } from './statements.ts';
import { defaultTextLength, longestText, typeSql } from './types.ts';

export const teradata: Dialect = {
  name: 'teradata',
  can: {
    swapsTables: false,
    updatesInPlace: true,
    needsStatistics: true,
    insertsSerially: false,
    loopsOverTables: false,
    locksNames: false,
    transactions: true,
    stagesInTransaction: false,
    spreadsRows: true,
    readsFiles: false,
    arrays: false,
    rangeFrames: false,
    padsText: true,
    sharesWarehouse: true,
    // TRYCAST takes only text, and is lenient.
    tryCast: false,
    decimalNaN: false,
    ignoresNulls: true,
    distinctWindows: true,
  },
  defaultSchema: 'main',
  temporarySchema: '',
  identifier,
  text: memoized(quoteText),
  type: typeSql,
  translation,
  begin: 'begin transaction',
  grammar: teradataGrammar,
  client: bteq,
  // It has the days of 1900 to 2100.
  counter: { table: { schema: 'Sys_Calendar', name: 'Calendar' }, column: 'day_of_calendar', last: 73_414 },
  longest: { comment: 255, text: longestText, plainText: defaultTextLength },
  // The client's preamble has them.
  sessionSettings: [],
};
