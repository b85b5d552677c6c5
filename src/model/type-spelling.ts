import { memoized } from './memoized.ts';
import { nearest } from './names.ts';
import { decimal, maxPrecision, type Type, types } from './type.ts';

type Family = Exclude<Type['kind'], 'null' | 'unknown'>;

const spellings: Readonly<Record<Family, string>> = {
  text: 'text,varchar,nvarchar,varchar2,nvarchar2,char,nchar,character,character varying,string,clob,nclob,ntext,bpchar,uuid,uniqueidentifier',
  smallint: 'smallint,int2,tinyint,byteint',
  integer: 'integer,int,int4,mediumint',
  bigint: 'bigint,int8,int64,long',
  decimal: 'decimal,numeric,number,dec',
  double: 'double,double precision,float,float4,float8,float64,real,binary_double',
  boolean: 'boolean,bool,bit',
  date: 'date',
  time: 'time,time without time zone',
  timestamp: 'timestamp,timestamp without time zone,datetime,datetime2,smalldatetime,timestamp_ntz',
  timestamptz: 'timestamptz,timestamp with time zone,datetimeoffset,timestamp_tz,timestamp_ltz',
};

const families = new Map(
  Object.entries(spellings).flatMap(([family, names]) => names.split(',').map((name) => [name, family as Family])),
);

/** The hint for a type that stands where a rule is expected, as `id: integer` does in a target. */
export const typeAsRuleHint = (word: string): string | undefined =>
  families.has(word.toLowerCase())
    ? 'That is a type. Give the column `type`, or convert a value with `cast(x as type)`.'
    : undefined;

export interface TypeProblem {
  readonly problem: string;
  readonly hint: string;
}

function read(spelling: string): Type | TypeProblem {
  const sizes = /\(\s*(\d+|max)(?:\s+(?:char|byte))?\s*(?:,\s*(\d+)\s*)?\)/i.exec(spelling);
  const word = spelling
    .replace(sizes?.[0] ?? '', ' ')
    .trim()
    .replace(/\s+/g, ' ')
    .toLowerCase();
  const size = /^\d/.test(sizes?.[1] ?? '') ? Number(sizes?.[1]) : undefined;
  if (word === 'money') return decimal(19, 4);
  const family = families.get(word);
  if (!family || (sizes?.[2] !== undefined && family !== 'decimal')) {
    const near = nearest(word, families.keys());
    if (/\(\s*\d+\s*[.;]\s*\d+\s*\)/.test(spelling))
      return { problem: `\`${spelling}\` is not a type.`, hint: 'Put a comma between the digits: `decimal(12,2)`.' };
    const hint = near ? `Did you mean \`${near}\`?` : `The types are ${Object.keys(spellings).join(', ')}.`;
    return { problem: `\`${spelling}\` is not a type.`, hint };
  }
  if (family === 'text' && size === 0) return { problem: '`text(0)` holds nothing.', hint: 'Write `text`.' };
  if (family === 'text') return size === undefined ? types.text : { kind: 'text', length: size };
  if (family !== 'decimal') return types[family];
  const scale = Number(sizes?.[2] ?? 0);
  if (size !== undefined && size >= 1 && size <= maxPrecision && scale <= size) return decimal(size, scale);
  return {
    problem: `\`${spelling}\` needs a precision from 1 to ${maxPrecision}, and a scale no larger than that.`,
    hint: '`decimal(12,2)` has 12 digits, 2 of them after the point.',
  };
}

/** Reads a type in Mapwright's or a vendor's spelling. */
export const parseType = memoized(read);
