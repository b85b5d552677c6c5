import type { Profile } from './profile.ts';

/** A column's figures as people read them, by title. */
export function profileCells(profile: Profile | undefined, name: string): Record<string, string> | undefined {
  const column = profile?.columns.find((each) => each.name === name);
  if (!profile || !column) return undefined;
  const about = profile.approximate ? '~' : '';
  const shown = (value: string | null) => (column.hidden ? '***' : value);
  const cells = {
    'Record Count': column.count,
    'Distinct Count': about + column.distinct,
    'Distinct %': about + column.distinct_percent,
    'Null Count': column.nulls,
    'Null %': column.null_percent,
    'Empty Count': column.empty,
    'Empty %': column.empty_percent,
    Minimum: shown(column.min),
    Maximum: shown(column.max),
    'Min Length': column.min_length,
    'Max Length': column.max_length,
    'Avg Length': column.avg_length,
    'Common Values': shown(column.common.map(({ value, count }) => `${value} (${count})`).join(', ')),
    Failing: column.failing,
  };
  return Object.fromEntries(Object.entries(cells).map(([title, value]) => [title, String(value ?? '')]));
}
