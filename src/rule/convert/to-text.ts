import { decimal, type Type, types } from '../../model/type.ts';
import { cast, form, text } from '../../sql/build.ts';
import type { Sql } from '../../sql/tree.ts';
import { type DateFormat, postgresFormat, strftimeFormat } from '../date-format.ts';

export function toLocal(instant: Sql, zone: string): Sql {
  return form('timezone($2, $1)', instant, text(zone));
}

function timestampText(value: Sql): Sql {
  return form({ duckdb: "replace(cast($1 as varchar), ' ', 'T')", postgres: "to_json($1) #>> '{}'" }, value);
}

/** A value as `--format csv` writes it. */
export function toText(value: Sql, type: Type): Sql {
  switch (type.kind) {
    case 'text':
      return value;
    case 'decimal': {
      // DuckDB writes `.50` when the type has no digit before the point.
      const padded = decimal(Math.max(type.precision, type.scale + 1), type.scale);
      return cast(cast(value, padded), types.text);
    }
    case 'double':
      // Adding zero drops the sign of a zero.
      return form(
        {
          duckdb:
            "case when isfinite($1) then regexp_replace(cast($1 + 0 as varchar), '\\.0$', '') when isnan($1) then 'NaN' else replace(cast($1 as varchar), 'inf', 'Infinity') end",
          postgres:
            'case when abs($1) >= 1e15 and abs($1) < 1e16 then cast(cast(cast($1 as text) as numeric) as text) else cast($1 + 0 as text) end',
        },
        value,
      );
    case 'date':
      return form({ duckdb: 'cast($1 as varchar)', postgres: "to_json($1) #>> '{}'" }, value);
    case 'timestamp':
      return timestampText(value);
    case 'timestamptz':
      // `infinity` is in no zone.
      return form("replace($1 || 'Z', 'yZ', 'y')", timestampText(toLocal(value, 'UTC')));
    default:
      return cast(value, types.text);
  }
}

/** A date, time or wall-clock reading in a format. */
export function formatted(value: Sql, type: Type, format: DateFormat): Sql {
  const moment = type.kind === 'time' ? form("date '2000-01-01' + $1", value) : cast(value, types.timestamp);
  return form(
    { duckdb: 'strftime($1, $2)', postgres: 'to_char($1, $3)' },
    moment,
    text(strftimeFormat(format)),
    text(postgresFormat(format)),
  );
}
