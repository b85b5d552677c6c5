import { isDated, isInteger, isNumber, type Type, typeName } from '../../model/type.ts';
import type { Spelling } from '../expr.ts';

/** A message for the faulty values that match a pattern. It never holds the value, which may be personal. */
export interface Cause {
  readonly pattern: string;
  readonly message: string;
}

export interface Explanation {
  readonly message: string;
  readonly causes: readonly Cause[];
}

const noOffset = '[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9:.]+)?';

function numberCauses(to: Type, { decimal = '.', thousands }: Spelling): Cause[] {
  const name = typeName(to);
  const separators = {
    pattern: "[+-]?[0-9][0-9.,' \u00a0\u202f]*",
    message: `The separators do not fit ${name}. Set \`decimal\` and \`thousands\` on the source to say what they mean.`,
  };
  const point = `[${decimal}]`;
  const ambiguous =
    isInteger(to) && decimal === '.' && !thousands ? [{ ...separators, pattern: '[+-]?[0-9]{1,3}[.][0-9]{3}' }] : [];
  return [
    ...ambiguous,
    { pattern: '[+-]?[0-9]+', message: `The number has too many digits for ${name}. Declare a wider type.` },
    {
      pattern: `[+-]?[0-9]*${point}[0-9]+`,
      message: `The number has more digits than ${name} holds. Declare a wider type, and use \`round\` to lose digits.`,
    },
    separators,
    {
      pattern: '[(][0-9].*[)]|[0-9].*-|\u2212.*',
      message: 'Only a `-` in front makes a number negative. Declare the column as text, and convert it in a rule.',
    },
  ];
}

function momentCauses(to: Type, { format, timezone }: Spelling): Cause[] {
  if (format) return [];
  const impossible = `There is no such ${to.kind === 'date' ? 'date' : 'date or time, or it is finer than a microsecond'}.`;
  const serial = {
    pattern: '[0-9]{5}(?:[.,][0-9]+)?',
    message:
      "This may be a spreadsheet's number for a date. Give the cells a date format there, and save the file again.",
  };
  if (to.kind === 'date') {
    return [
      serial,
      { pattern: '[0-9]{4}[-/][0-9]+[-/][0-9]+', message: impossible },
      {
        pattern: `${noOffset}(?:Z|[+-][0-9:]+)?`,
        message: 'A date has no time of day. Declare a timestamp, and take its `date(…)`.',
      },
    ];
  }
  const zoned = `${noOffset}(?:Z|[+-][0-9:]+)`;
  if (to.kind === 'timestamp') {
    return [
      serial,
      { pattern: zoned, message: 'A timestamp has no offset. Declare `timestamptz` to keep the instant.' },
      { pattern: noOffset, message: impossible },
    ];
  }
  const local = timezone
    ? `There is no such time in ${timezone}, or daylight saving repeats it.`
    : 'An instant needs its offset. Set `timezone` on the column to say where these times were read.';
  return [serial, { pattern: noOffset, message: local }, { pattern: zoned, message: impossible }];
}

function generalMessage(to: Type, { format, timezone }: Spelling): string {
  const name = typeName(to);
  if (to.kind === 'text')
    return `The text is longer than ${name} holds. Declare a longer type, or cut it with \`left\`.`;
  if (to.kind === 'boolean') return 'Not a boolean: true/false, t/f, yes/no, y/n or 1/0.';
  if (isNumber(to)) return `Not a number that ${name} holds exactly.`;
  const inZone = to.kind === 'timestamptz' ? ` that occurs once in ${timezone}` : '';
  if (format) return `Not a ${name}${inZone} in the column's \`format\`, ${format.written}.`;
  return `Not a ${name} in ISO form. Set \`format\` on the column to say how it is written.`;
}

function explain(from: Type, to: Type, spelling: Spelling): Explanation {
  const message = generalMessage(to, spelling);
  if (to.kind === 'text') return { message, causes: [] };
  const placeholder = {
    pattern: '|-+|\\?|\\\\N|#?[Nn]/?[Aa][Nn]?|[Nn][Uu][Ll][Ll]|[Nn][Oo][Nn][Ee]',
    message: `Not a value of type ${typeName(to)}. If it stands for no value, list it under \`nulls\` on the source.`,
  };
  const specific = isNumber(to) ? numberCauses(to, spelling) : isDated(to) ? momentCauses(to, spelling) : [];
  if (from.kind === 'text') return { message, causes: [placeholder, ...specific] };
  const outside = isDated(from) ? 'The value is outside the years 1 to 9999.' : 'The value is not a finite number.';
  const unreal = {
    pattern: 'NaN|-?[Ii]nfinity|[0-9]{5,}-.*|.*BC.*',
    message: `${outside} If it stands for no value, list it under \`nulls\` on the source.`,
  };
  return { message, causes: [unreal, ...specific] };
}

const explanations = new Map<string, Explanation>();

/** Says why a value did not convert, and which setting would read it. Equal conversions share one explanation. */
export function explainConversion(from: Type, to: Type, spelling: Spelling): Explanation {
  const { format, decimal, thousands, timezone } = spelling;
  const key = `${from.kind} ${typeName(to)} ${decimal} ${thousands} ${timezone} ${format?.written}`;
  const explanation = explanations.get(key) ?? explain(from, to, spelling);
  explanations.set(key, explanation);
  return explanation;
}
