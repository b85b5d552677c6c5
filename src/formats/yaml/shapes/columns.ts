import type { Column, TargetColumn } from '../../../model/project.ts';
import { spellsNull } from '../node.ts';
import { decisive, field, record } from '../record.ts';
import { converted, list, type Shape } from '../shape.ts';
import { rawSql, rule } from './rules.ts';
import { constant, flag, header, literal, mask, note, oneOf, policy, prose, word } from './scalars.ts';
import { reviewFields } from './vocabulary.ts';

const type = field(word, 'The type, such as `text(40)`, `integer`, `decimal(12,2)` or `date`.', decisive);

const columnFields = {
  label: field(prose, 'The business name. Rules may use it in place of the name.'),
  description: field(prose, 'What the column means.'),
  required: field(flag, 'Whether NULL is a fault.'),
  default: field(constant, 'A constant that replaces NULL. It never replaces a faulty value.'),
  format: field(literal, 'How text spells a date or time, such as `DD/MM/YYYY HH24:MI`.'),
  check: field(list(rule), 'A rule or a list of rules. False is a fault, and NULL passes.'),
  unit: field(word, 'The unit of its numbers, such as `USD` or `USD/item`. `1` is a ratio.', decisive),
  codes: field(word, 'The code set that holds every value it may have.', decisive),
  timezone: field(word, 'The time zone of its readings, such as `Europe/Oslo`.', decisive),
  references: field(word, 'The `dataset.column` that it points to, in a to-one relationship.', decisive),
  caseSensitive: field(flag, 'With `false`, comparisons and keys ignore letter case.'),
  pii: field(word, 'Its level of personal data, such as `high`. `none` says that it is not personal.'),
  onError: field(policy, 'What a fault in this column does.'),
};

const nullable = 'A column may be NULL unless it says `required: true`.';
const onlyForTargets = 'Only a column of a target is computed. Move it there.';

export const sourceColumn = converted(
  record({
    id: 'sourceColumn',
    noun: 'a source column',
    fields: { type: { ...type, needed: true }, ...columnFields, label: { ...columnFields.label, shape: header } },
    short: 'type',
    elsewhere: {
      mask: 'A mask belongs on a column of a target, or under `masking`.',
      nullable,
      rule: onlyForTargets,
      value: onlyForTargets,
      sql: onlyForTargets,
    },
  }),
  (values, name): Column => ({ name, ...values }),
);

const targetColumnKeys = record({
  id: 'targetColumn',
  noun: 'a target column',
  fields: {
    type,
    rule: field(rule, 'A SQL expression that gives the value.', decisive),
    value: field(constant, 'A constant, read as it is typed.', decisive),
    sql: field(rawSql, 'Raw SQL, or a map of it by dialect. It names inputs as `{{ orders.status }}`.', decisive),
    todo: field(note, 'A rule that is still in prose. The target does not run until it is replaced.', decisive),
    surrogate: field(oneOf('entity', 'version'), 'Numbers each key, or each version.', decisive),
    audit: field(
      oneOf('inserted_at', 'updated_at', 'run_id'),
      'What the load fills in. It is never a change.',
      decisive,
    ),
    track: field(flag, 'With `false`, a change updates the current version and starts no new one.'),
    mask: field(mask, 'How the stored value hides what the rules saw.', decisive),
    omit: field(flag, 'Whether to leave out this inherited column.', decisive),
    ...columnFields,
    ...reviewFields,
  },
  short: 'rule',
  elsewhere: { nullable },
  exclusive: ['rule', 'value', 'sql', 'todo', 'surrogate', 'audit'],
});

export const targetColumn: Shape<TargetColumn> = {
  read(node, name, findings) {
    if (node.kind === 'empty') return { name };
    if (!spellsNull(node)) return { name, ...targetColumnKeys.read(node, name, findings) };
    // Tools that rewrite YAML turn `name:` into `name: null`, which would load NULL in place of a copy.
    const message = `This could mean a copy of \`${name.value}\`, or NULL.`;
    const hint = `To copy it, write \`${name.value}:\` alone. For NULL, write \`{ type: …, rule: null }\`.`;
    findings.report('invalid-value', node, message, hint);
    return { name, broken: true };
  },
  schema: targetColumnKeys.schema,
};
