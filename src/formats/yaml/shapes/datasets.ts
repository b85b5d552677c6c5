import type { Text } from '../../../model/position.ts';
import type { Check, Reference, Source, Target } from '../../../model/project.ts';
import { quoted } from '../quoting.ts';
import { decisive, essential, field, needed, record } from '../record.ts';
import { converted, list, named, type Shape } from '../shape.ts';
import { sourceColumn, targetColumn } from './columns.ts';
import { commentAsValue } from './comments.ts';
import { sourceHistoryFields, targetHistoryFields } from './history.ts';
import { rawSql, rule } from './rules.ts';
import {
  anyScalar,
  flag,
  literal,
  oneOf,
  policy,
  prose,
  separator,
  someWords,
  threshold,
  unbracketed,
  word,
} from './scalars.ts';
import { steps } from './steps.ts';
import { contract, order, reviewFields } from './vocabulary.ts';

const ofFile = { onlyWith: 'file' };

const check = converted(
  record({
    id: 'check',
    noun: 'a check',
    fields: {
      rule: field(rule, 'What must be true of each row or, if it aggregates, of the whole load.', needed),
      onError: field(policy, 'What a row that fails does.'),
    },
    short: 'rule',
  }),
  ({ rule, onError }, name): Check | undefined => rule && { name, rule, ...(onError && { onError }) },
);

const reference = converted(
  record({
    id: 'reference',
    noun: 'a reference',
    fields: {
      columns: field(someWords, 'The columns of this dataset, in the order of the key that they match.', needed),
      to: field(word, 'The dataset whose key they match.', needed),
    },
  }),
  ({ columns, to }): Reference | undefined => columns && to && { columns, to },
);

const uniqueLists = list(someWords);

/** `[a, b]` could be one list or two, and the wrong guess would let repeats in or keep good rows out. */
const unique: Shape<readonly (readonly Text[])[]> = {
  read(node, key, findings) {
    const names = node.kind === 'list' ? node.items.flatMap((item) => (item.kind === 'scalar' ? item.value : [])) : [];
    if (node.kind !== 'list' || names.length < 2 || names.length < node.items.length) {
      return uniqueLists.read(node, key, findings);
    }
    const message = 'This could mean that the columns are unique together, or each on its own.';
    const hint = `Together is \`[[${names.join(', ')}]]\`, and each on its own is \`[[${names.join('], [')}]]\`.`;
    findings.report('invalid-value', node, message, hint);
    return undefined;
  },
  schema: uniqueLists.schema,
};

const nullText: Shape<string> = {
  read: (node, key, findings) => literal.read(node, key, findings)?.value,
  schema: () => ({ type: [...anyScalar.type, 'null'] }),
};

const nullTexts = list(nullText);

/** A slip here would load the word as a value, with no fault in a column of text. */
const nulls: Shape<readonly string[]> = {
  read(node, key, findings) {
    const meant = node.kind === 'empty' ? commentAsValue(node) : unbracketed(node);
    if (meant === undefined) return nullTexts.read(node, key, findings);
    const texts = meant.split(',').map((text) => quoted(text.trim()));
    const hint = `Write \`nulls: [${texts.join(', ')}]\`${texts.length > 1 ? `, or for one text \`nulls: ${quoted(meant)}\`` : ''}.`;
    if (node.kind === 'empty') findings.report('cut-by-comment', key, 'YAML reads this value as a comment.', hint);
    else findings.report('invalid-value', node, 'Without brackets, YAML reads this as one text.', hint);
    return undefined;
  },
  schema: nullTexts.schema,
};

const datasetFields = {
  label: field(prose, 'The business name. Rules may use it as a qualifier.'),
  description: field(prose, 'What the dataset holds.'),
  owner: field(prose, 'Who answers for it.'),
  layer: field(oneOf('source', 'staging', 'integration', 'exposure'), 'The layer of the warehouse that it belongs to.'),
  order: field(order, 'Its place among the datasets, lowest first, where dependencies leave a choice.'),
  key: field(someWords, 'The columns that identify a row. They are required and must not repeat.'),
  unique: field(unique, 'More lists of columns that must not repeat, such as `[[email], [shop, number]]`.'),
  checks: field(named(check), 'Rules over several columns, by name.'),
  references: field(list(reference), 'Relationships over several columns.'),
};

const headerIsFound = 'Remove it. The header is found by the names of the columns, and titles above it are skipped.';

export const source = converted(
  record({
    id: 'source',
    noun: 'a source',
    fields: {
      columns: field(named(sourceColumn), 'The columns that it must have, each as `name: type`.', essential),
      file: field(
        literal,
        'A CSV, TSV, Parquet, JSON Lines or xlsx file, or a glob, from the project folder.',
        decisive,
      ),
      sql: field(rawSql, 'A query, or a map of them by dialect. It names datasets as `{{ erp.orders }}`.'),
      encoding: field(word, 'The encoding of the file, such as `windows-1252`.', ofFile),
      separator: field(separator, 'The character between cells. `tab` and `\\t` mean a tab.', ofFile),
      sheet: field(literal, 'The sheet of the workbook.', ofFile),
      trim: field(flag, 'With `false`, cells keep their outer spaces.', ofFile),
      mayLack: field(someWords, 'The columns that are NULL in a file that does not have them.', ofFile),
      nulls: field(nulls, 'Texts that mean NULL, such as `NA`.'),
      decimal: field(literal, 'The decimal mark of numbers in text.'),
      contract: field(contract, 'The agreement with the producer.'),
      thousands: field(literal, 'The mark between thousands of numbers in text.'),
      ...sourceHistoryFields,
      ...datasetFields,
    },
    exclusive: ['file', 'sql'],
    elsewhere: {
      on_error: 'Put it on a column, on a target, or in `mapwright.yaml`.',
      header: headerIsFound,
      skip: headerIsFound,
      skip_rows: headerIsFound,
    },
  }),
  ({ file: path, encoding, separator, sheet, trim, mayLack, columns, ...values }, name, { report }): Source => {
    if (columns?.length === 0 && !values.broken) {
      report('missing-key', name, `\`${name.value}\` has no columns.`, 'Indent each below `columns` as `name: type`.');
      values.broken = true;
    }
    const file = path && { path, encoding, separator, sheet, trim, mayLack };
    return { name, columns: columns ?? [], ...(file && { file }), ...values };
  },
);

const physical = converted(
  record({
    id: 'physical',
    noun: 'the physical hints',
    fields: {
      primaryIndex: field(someWords, 'The columns by which rows are found. They may repeat.'),
      uniquePrimaryIndex: field(someWords, 'The same, for columns that must not repeat.'),
      partitionBy: field(someWords, 'On Spark: the columns whose values each get a folder.'),
      clusterBy: field(someWords, 'On Spark: up to four columns by which rows are kept close.'),
      indexes: field(
        list(someWords),
        'Indexes, each a column or a list of columns, such as `[email, [shop, number]]`.',
      ),
    },
  }),
  ({ broken: _, ...hints }) => hints,
);

const filterIsStep = 'Write it under `steps`, as `- filter: …`.';

export const target = converted(
  record({
    id: 'target',
    noun: 'a target',
    fields: {
      from: field(word, 'The dataset whose rows drive this one.', essential),
      steps: field(steps, 'What happens to the rows, in order.', decisive),
      columns: field(named(targetColumn), 'The output, each as `name: rule`. `name:` alone copies.', decisive),
      inherit: field(flag, 'Whether to start from all input columns. The default without `columns`.', decisive),
      load: field(
        oneOf('table', 'view', 'inline', 'append', 'merge', 'history', 'dual_history', 'pit'),
        'How it is stored. The default is `table`.',
        decisive,
      ),
      onError: field(policy, 'What a fault does, unless its column or join says otherwise.'),
      quarantineTogether: field(someWords, 'Columns that make a group, which one quarantined row takes with it.'),
      maxQuarantined: field(threshold, 'A count or a percentage of quarantined rows, above which the load blocks.'),
      ...reviewFields,
      ...targetHistoryFields,
      physical: field(physical, 'Hints for how the engine stores it.'),
      ...datasetFields,
    },
    elsewhere: { where: filterIsStep, filter: filterIsStep },
  }),
  ({ steps, ...values }, name, { report }): Target => {
    if (steps?.complete === false) values.broken = true;
    if (values.columns?.length === 0 && !values.inherit && !values.broken) {
      const hint = 'Indent each below `columns`, or remove `columns` to take all columns of the input.';
      report('missing-key', name, `\`${name.value}\` has no columns.`, hint);
      values.broken = true;
    }
    return { name, steps: steps?.list ?? [], ...values };
  },
);
