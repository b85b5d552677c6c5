import { present } from '../model/errors.ts';
import { decimal, integerBits, maxPrecision, type Type, types } from '../model/type.ts';
import type { DateFormat } from '../rule/date-format.ts';
import { type Guess, isMoment, type Notation, notations, type Survey } from './survey.ts';

/** The type of a column of texts, and why it is not a narrower one where that may surprise. A note holds no value. */
export interface Choice {
  readonly type: Type;
  readonly format?: DateFormat | undefined;
  readonly note?: string;
  /** It stays text, but most of its values can be read this way, and so are put in order. */
  readonly order?: Guess | undefined;
}

const holding = ({ fitting, filled }: Survey): Guess[] =>
  [...fitting.keys()].filter((guess) => fitting.get(guess) === filled);

const notationsOf = (survey: Survey): Notation[] =>
  holding(survey).flatMap((guess) => (guess.kind === 'number' ? guess.notation : []));

/** How a source spells its numbers. It is not `certain` if no column says so, or if columns disagree. */
export interface Numbers {
  readonly notation: Notation;
  readonly certain: boolean;
}

/** Only delimited text has a `separator`, and only that may have marks of its own: other formats store numbers. */
export function numbersOf(surveys: readonly Survey[], separator: string | undefined): Numbers {
  const plain = present(notations[0]);
  if (separator === undefined) return { notation: plain, certain: true };
  // Only a fraction proves a notation: `101,102` may be a list, and `123 456` a code.
  const proofs = surveys.flatMap((survey) => {
    const [simplest, ...others] = notationsOf(survey);
    const isProof = simplest && survey.digits[simplest.decimal].scale > 0;
    return isProof && others.every(({ decimal }) => decimal === simplest.decimal) ? simplest : [];
  });
  const [first] = proofs;
  if (!first) return { notation: plain, certain: separator !== ';' };
  if (proofs.some(({ decimal }) => decimal !== first.decimal)) return { notation: plain, certain: false };
  return { notation: proofs.find(({ thousands }) => thousands) ?? first, certain: true };
}

const staysText = (why: string): Choice => ({ type: types.text, note: `It stays text: ${why}` });

function numberChoice(survey: Survey, { notation, certain }: Numbers): Choice {
  const fitting = notationsOf(survey);
  const { whole, scale } = survey.digits[notation.decimal];
  const twoWays = new Set(fitting.map(({ decimal }) => decimal)).size > 1 && fitting.length < notations.length;
  if (twoWays && !(certain && fitting.includes(notation)))
    return staysText(
      'its mark may be a decimal one or stand between thousands. Set `decimal` or `thousands`, and its type.',
    );
  if (!fitting.includes(notation))
    return staysText('if it holds numbers, their marks are not those of the source. See `decimal` and `thousands`.');
  if (whole + scale > maxPrecision)
    return staysText(`its numbers need more than ${maxPrecision} digits. If they may be rounded, declare \`double\`.`);
  const holds = (kind: 'integer' | 'bigint') =>
    survey.range.every((end) => BigInt.asIntN(integerBits[kind] + 1, end) === end);
  const kind = scale === 0 && !survey.hasExponent ? (['integer', 'bigint'] as const).find(holds) : undefined;
  return { type: kind ? types[kind] : decimal(Math.max(whole + scale, 1), scale) };
}

/** The guess that reads most values, if it reads more than half. */
function likeliest({ fitting, filled }: Survey): readonly [Guess, number] | undefined {
  return [...fitting]
    .sort(([, a], [, b]) => b - a)
    .find(([{ kind }, count]) => kind !== 'answer' && 2 * count > filled);
}

function nearMiss(survey: Survey): Choice {
  const { fitting, filled } = survey;
  const moments = [...fitting].reduce((sum, [guess, count]) => sum + (isMoment(guess) ? count : 0), 0);
  if (moments === filled)
    return staysText(
      'only some of its moments have an offset. Declare `timestamptz`, with the `timezone` of the others.',
    );
  const [guess, count = 0] = likeliest(survey) ?? [];
  if (!guess) return { type: types.text };
  const what =
    guess.kind === 'typed'
      ? `${guess.type.kind}${guess.format ? ` in the format ${guess.format.written}` : ''}`
      : 'number';
  const others = filled - count;
  return staysText(
    `${others} of its ${filled} values ${others === 1 ? 'is' : 'are'} no ${what}. If that stands for no value, list it under \`nulls\`. If it is only spelt in another way, convert it in a rule.`,
  );
}

/** The formats that read every date, and spell its month as a number. */
const numberedFormats = (survey: Survey): string[] =>
  holding(survey).flatMap((guess) =>
    guess.kind === 'typed' && guess.format?.written.includes('MM') ? guess.format.written : [],
  );

function choose(survey: Survey, numbers: Numbers): Choice {
  if (survey.filled === 0) return staysText('it has no values to judge by.');
  const [first] = holding(survey);
  if (first?.kind === 'number') return numberChoice(survey, numbers);
  if (first?.kind === 'numeral')
    return staysText('as numbers, its values would lose their spelling, such as a leading zero or a plus sign.');
  if (first?.kind === 'answer') return staysText('its words may be codes. If they mean yes and no, declare `boolean`.');
  if (first?.kind !== 'typed') return nearMiss(survey);
  const formats = numberedFormats(survey);
  if (formats.length > 1)
    return staysText(`its dates can be read as ${formats.join(' or as ')}. Give it its type and \`format\`.`);
  return { type: first.type, format: first.format };
}

/** The narrowest ordinary type that holds every value exactly. */
export function narrowest(survey: Survey, numbers: Numbers): Choice {
  const choice = choose(survey, numbers);
  const hasOrder = choice.type.kind === 'text' && numberedFormats(survey).length < 2;
  return hasOrder ? { ...choice, order: likeliest(survey)?.[0] } : choice;
}
