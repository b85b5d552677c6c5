import { unicodePattern } from '../../../model/pattern.ts';
import type { Text } from '../../../model/position.ts';
import type { NamedRule, RawSql } from '../../../model/project.ts';
import { type Findings, type Node, type Scalar, written } from '../node.ts';
import { intendedValue, quoted, traps } from '../quoting.ts';
import { converted, named, type Shape } from '../shape.ts';
import { reportComment } from './comments.ts';
import { anyScalar, asScalar } from './scalars.ts';

const bareWords = unicodePattern('u', String.raw`^[\p{L}_][\p{L}\p{M}\p{N}_\s]*$`);
const operatorWord = /^(?:not|case)\s|\s(?:and|or|is|in|like|between)\s/i;
/** What YAML makes of a pattern's `\b` or `\0` inside double quotes. */
const controlCharacter = /(?![\t\r\n])\p{Cc}/u;
const number = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
/** Such as `2026-01`, `555-1234` or `1/2`, which would be computed. */
const numberedCode = /^\d+(?:[-/]\d+)+$/;
const date = /^(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})(?:[T ]\d\d?:[\d:.]+ ?(?:Z|[-+][\d:]+)?)?$/;

/** Whether quotes around this would, in SQL, have made it a constant, and without them it is something else. */
function readsAsConstant(value: string): boolean {
  if (value === '' || number.test(value) || date.test(value) || numberedCode.test(value)) return true;
  return bareWords().test(value) && !operatorWord.test(value);
}

const textHint = (value: string) =>
  `For text, give the column \`value: ${quoted(value)}\`, or write the rule \`${quoted(`'${value}'`)}\`.`;

function otherHint(value: string): string {
  if (date.test(value)) return "A date is written `date '2026-01-31'`.";
  return numberedCode.test(value) ? 'To compute it, put spaces around each sign.' : 'Otherwise remove the quotes.';
}

function reportQuotes(scalar: Scalar, { report }: Findings): undefined {
  const { value } = scalar;
  if (value.trim() === '')
    report('quoted-rule', scalar, 'YAML takes these quotes off, which leaves no rule.', textHint(value));
  else {
    const message = `YAML takes these quotes off, so the rule would be \`${value}\` and not a text.`;
    report('quoted-rule', scalar, message, `${textHint(value)} ${otherHint(value)}`);
  }
  return undefined;
}

/** The text of a rule or of SQL, unless YAML read it as a collection or cut it short. */
function asCode(node: Node, key: Text, findings: Findings): Scalar | undefined {
  const { text } = node.file;
  const isBracketedName = node.kind === 'list' && node.items.length === 1 && text[node.start] === '[';
  const isCutAtColon = node.kind === 'map' && node.entries.length === 1 && /^[^:{]*['"( ].*: /.test(written(node));
  if (isBracketedName || isCutAtColon) {
    const value = intendedValue(text, node.start, true);
    const { code, message, hint } = isBracketedName ? traps.leadingBracket(value) : traps.colon(value);
    findings.report(code, { file: node.file, start: node.start, end: node.start + value.length }, message, hint);
    return undefined;
  }
  const scalar = asScalar(node, key, findings);
  if (scalar?.style === 'double' && controlCharacter.test(scalar.value)) {
    const { code, message, hint } = traps.backslash(`"${written(scalar)}"`);
    findings.report(code, scalar, message, hint);
    return undefined;
  }
  return scalar && !reportComment(scalar, 'rule', findings) ? scalar : undefined;
}

export const rule: Shape<Text> = {
  read(node, key, findings) {
    const scalar = asCode(node, key, findings);
    const inQuotes = scalar?.style === 'single' || scalar?.style === 'double';
    const value = scalar?.value.trim() ?? '';
    if (inQuotes && readsAsConstant(value)) return reportQuotes(scalar, findings);
    if (!scalar || !numberedCode.test(value)) return scalar;
    const message = `\`${value}\` looks like a code or a date, but would be computed.`;
    findings.report('syntax', scalar, message, `${textHint(value)} ${otherHint(value)}`);
    return undefined;
  },
  // To other tools the rule `null` is no value.
  schema: () => ({ type: [...anyScalar.type, 'null'] }),
};

export const namedRules = named<NamedRule>({
  read(node, name, findings) {
    const text = rule.read(node, name, findings);
    return text ? { name, rule: text } : { name };
  },
  schema: rule.schema,
});

const sqlText: Shape<Text> = {
  read(node, key, findings) {
    const scalar = asCode(node, key, findings);
    if (!scalar) return undefined;
    // `select 1` is words too, so only a single word or number in single quotes is taken for a constant.
    const value = scalar.value.trim();
    const lostQuotes = value === '' || (scalar.style === 'single' && !/\s/.test(value) && readsAsConstant(value));
    return lostQuotes ? reportQuotes(scalar, findings) : scalar;
  },
  schema: () => anyScalar,
};

const sqlByDialect = named(converted(sqlText, (text, dialect) => [dialect.value, text] as const));

export const rawSql: Shape<RawSql> = {
  read(node, key, findings) {
    if (node.kind !== 'map' || node.entries.length === 0 || node.entries.some((each) => /\W/.test(each.key.value))) {
      const text = sqlText.read(node, key, findings);
      return text && { default: text };
    }
    const texts = sqlByDialect.read(node, key, findings);
    return texts?.length === node.entries.length ? Object.fromEntries(texts) : undefined;
  },
  schema: () => ({ anyOf: [anyScalar, { type: 'object', minProperties: 1, additionalProperties: anyScalar }] }),
};
