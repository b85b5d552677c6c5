import type { CheckedSource } from '../check/checked.ts';
import { present } from '../model/errors.ts';
import { typeName } from '../model/type.ts';
import type { Profile } from '../profile/profile.ts';
import type { Cell, Page, Section } from './data.ts';
import { checksOf, facts, type Links, names, promises, rawSql, styled, table, unitOf } from './parts.ts';

const figure = (count: number) => count.toLocaleString('en-US');

function profileSections(profile: Profile | undefined, source: string): Section[] {
  if (!profile)
    return [{ kind: 'text', title: 'Profile', text: `None is stored. \`mapwright profile ${source}\` measures one.` }];
  const share = (count: number, percent: number, about = ''): Cell => [
    about + figure(count),
    ...styled('note', count > 0 && `${percent}%`),
  ];
  const rows = profile.columns.map((column): Cell[] => [
    column.name,
    share(column.distinct, column.distinct_percent, profile.approximate ? '~' : ''),
    share(column.nulls, column.null_percent),
    share(column.empty, column.empty_percent),
    column.hidden ? styled('note', 'Withheld') : styled('code', column.min ?? ''),
    column.hidden ? styled('note', 'Withheld') : styled('code', column.max ?? ''),
    column.min_length === null ? '' : [...new Set([column.min_length, column.max_length])].join(' to '),
    column.common.flatMap(({ value, count }) => styled('tag', `${value} × ${figure(count)}`)),
    column.failing ? styled('bad', figure(column.failing)) : String(column.failing ?? ''),
  ]);
  const head = ['Column', 'Distinct', 'Null', 'Empty', 'Least', 'Greatest', 'Length', 'Common values', 'Failing'];
  return [
    ...table('Profile', head, rows, {
      note: `Rows: ${figure(profile.rows)}. Malformed: ${figure(profile.malformed)}.`,
    }),
    ...table(
      'Breaches',
      ['Fault', 'In', 'Rows'],
      profile.breaches.map(({ fault, subject, rows }) => [styled('bad', fault), subject, figure(rows)]),
    ),
  ];
}

export function sourcePage(source: CheckedSource, links: Links, profile: Profile | undefined): Page {
  const { definition } = source;
  const { file, sql, history } = definition;
  const declared = new Map(definition.columns.map((column) => [column.name.value, column]));
  const rows = links.columnsOf(source).map((node): Cell[] => {
    const field = present(node.field);
    const column = declared.get(field.name);
    return [
      typeName(field.type),
      unitOf(field),
      field.traits.timezone ?? '',
      column ? promises(source, field, column, links) : styled('note', 'Says where the row was read'),
      column?.onError ?? '',
    ];
  });
  return {
    facts: facts(definition.name, {
      Owner: definition.owner ?? styled('note', 'None'),
      Contract: definition.contract ? `Version ${definition.contract.version}` : styled('note', 'No version'),
      Layer: definition.layer,
      Key: styled('code', names(source.key)),
      File: styled('code', file?.path.value),
      Sheet: file?.sheet?.value,
      Encoding: file?.encoding?.value,
      Separator: styled('code', file?.separator && JSON.stringify(file.separator.value)),
      'May lack': styled('code', file?.mayLack?.map(({ value }) => value).join(', ')),
      'Means NULL': definition.nulls?.flatMap((text) => styled('code', JSON.stringify(text))),
      'Decimal mark': styled('code', definition.decimal?.value),
      'Thousands mark': styled('code', definition.thousands && JSON.stringify(definition.thousands.value)),
      History: styled('code', history && `${history.from.value}, ${history.to.value}`),
    }),
    sections: [
      ...table('Contract', ['Type', 'Unit', 'Zone', 'Promises', 'On a fault'], rows, { ofColumns: true }),
      ...checksOf(source),
      ...profileSections(profile, source.name),
      ...(sql ? [{ kind: 'code', title: 'SQL', text: rawSql(sql) } as const] : []),
    ],
  };
}
