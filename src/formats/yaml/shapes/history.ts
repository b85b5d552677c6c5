import type { History, MemberValue, Since, SourcePit, Times } from '../../../model/project.ts';
import { decisive, field, needed, record } from '../record.ts';
import { converted, named } from '../shape.ts';
import { rule } from './rules.ts';
import { constant, flag, oneOf, someWords, threshold, word } from './scalars.ts';

const history = converted(
  record({
    id: 'history',
    noun: '`history`',
    fields: {
      from: field(word, 'The column that says when a version starts.', needed),
      to: field(word, 'The column that says when it ends. NULL is never.', needed),
      current: field(word, 'The boolean column that marks the current version.'),
      recordedFrom: field(word, 'The column that says when the row was recorded.'),
      recordedTo: field(word, 'The column that says when it stopped being believed.'),
      toInclusive: field(flag, 'Whether a version is still valid at its end.'),
    },
  }),
  ({ from, to, ...rest }): History | undefined => from && to && { from, to, ...rest },
);

const sourcePit = converted(
  record({
    id: 'sourcePit',
    noun: '`pit`',
    fields: {
      asOf: field(word, 'The column that holds the moment.', needed),
      of: field(someWords, 'The historized datasets that it points into.', needed),
    },
  }),
  ({ asOf, of }): SourcePit | undefined => asOf && of && { asOf, of },
);

const since = converted(
  record({
    id: 'since',
    noun: '`since`',
    fields: {
      column: field(word, 'A column of `from` that rises as rows change.', needed),
      lookback: field(word, 'How far before the last highest value to start, such as `3 days`.'),
    },
    short: 'column',
  }),
  ({ column, lookback }): Since | undefined => column && { column, lookback },
);

const times = converted(
  record({
    id: 'times',
    noun: '`times`',
    fields: {
      from: field(word, 'The first date.', needed),
      to: field(word, 'The last date, or `now`.', needed),
      every: field(oneOf('day', 'week', 'month'), 'The step between moments.', needed),
    },
  }),
  ({ from, to, every }): Times | undefined => from && to && every && { from, to, every },
);

export const sourceHistoryFields = {
  history: field(history, 'The columns in which it keeps its versions. Its `key` is then the business key.', decisive),
  pit: field(sourcePit, 'Says that it is a point-in-time table.'),
};

export const momentFields = {
  at: field(word, 'The moment at which a historized dataset is read: `now`, `all` or a rule.', decisive),
  knownAt: field(word, 'The recorded time at which it is read: `now`, a constant or a parameter.'),
};

export const targetHistoryFields = {
  ...momentFields,
  effective: field(rule, 'For `dual_history`: the moment from which a row is true.', decisive),
  feed: field(oneOf('full', 'changes'), 'Whether the input holds every key, or only those that changed.'),
  deletedWhen: field(rule, 'True for a row that says that its key is deleted.'),
  maxDeleted: field(threshold, 'A count or a percentage of the current keys. Closing more blocks the load.'),
  since: field(since, 'Reads only the rows that changed since the last load.'),
  unknownMember: field(
    named(converted(constant, (value, name): MemberValue => ({ name, value }))),
    'The values of the row that `missing: unknown` takes.',
  ),
  times: field(times, 'For `pit`: its moments.', decisive),
  of: field(someWords, 'For `pit`: the historized datasets that it points into.', decisive),
  pit: field(word, 'The point-in-time table of the historized datasets that it reads.'),
};
