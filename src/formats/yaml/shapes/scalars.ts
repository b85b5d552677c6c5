import { suggest } from '../../../model/names.ts';
import type { Text } from '../../../model/position.ts';
import type { Threshold } from '../../../model/project.ts';
import { type Findings, isNothing, type Node, type Scalar, spellsNull } from '../node.ts';
import { ourWordFor } from '../other-words.ts';
import { quoted } from '../quoting.ts';
import { converted, type JsonSchema, list, type Shape, wrongKind } from '../shape.ts';
import { reportComment } from './comments.ts';

/** Other tools type what Mapwright reads as text, so `007` and `true` must pass their validation. */
export const anyScalar = { type: ['string', 'number', 'boolean'] };

/** The node as a scalar, if it is one and says something. */
export function asScalar(node: Node, key: Text, findings: Findings): Scalar | undefined {
  if (node.kind === 'scalar' && (node.style !== 'block' || node.value.trim() !== '')) return node;
  if (node.kind === 'scalar') {
    const message = 'YAML reads `|` and `>` as the start of a block of text, and this block is empty.';
    findings.report('invalid-value', key, message, 'If the symbol is part of the value, put the value in quotes.');
    return undefined;
  }
  const hint =
    node.kind === 'empty'
      ? 'Write a value, or remove the key. A value that starts with `#` or `,` needs quotes.'
      : 'If the brackets or the colon are part of the value, put it in quotes.';
  return wrongKind(node, key, findings, 'a single value', hint);
}

function withSchema<T>({ read }: Shape<T>, schema: JsonSchema): Shape<T> {
  return { read, schema: () => schema };
}

/** A name, a type or another word of the language. */
export const word: Shape<Text> = {
  read(node, key, findings) {
    const scalar = asScalar(node, key, findings);
    if (!scalar) return undefined;
    if (scalar.style === 'block') return { ...scalar, value: scalar.value.trimEnd() };
    if (scalar.value.trim() !== '') return scalar;
    findings.report('invalid-value', scalar, `\`${key.value}\` cannot be empty.`, 'Write a value, or remove the key.');
    return undefined;
  },
  schema: () => anyScalar,
};

export const words = list(word);

/** The text of `a, b`, if it was typed without quotes, and so may be meant as a list. */
export const unbracketed = (node: Node): string | undefined =>
  node.kind === 'scalar' && node.style === 'plain' && !node.file.cell && node.value.includes(',')
    ? node.value
    : undefined;

/** Like `words`, where a list of none would have no meaning. */
export const someWords = converted(words, (names, key, { report }) => {
  if (names.length > 0) return names;
  report('invalid-value', key, `\`${key.value}\` needs at least one name.`, `Write \`${key.value}: [name]\`.`);
  return undefined;
});

/** Text in which every character counts, such as a path or a format. It may be `""`. */
export const literal: Shape<Text> = {
  read(node, key, findings) {
    const scalar = asScalar(node, key, findings);
    return scalar && !reportComment(scalar, 'literal', findings) ? scalar : undefined;
  },
  schema: () => anyScalar,
};

/** A value for a column or a parameter. A blank or `null` could mean NULL or text, so it is refused. */
export const constant: Shape<Text> = {
  read(node, key, findings) {
    if (node.kind !== 'empty' && !spellsNull(node)) return literal.read(node, key, findings);
    const typed = node.kind === 'scalar' ? node.value : '';
    const forNull = key.value === 'value' ? 'write `rule: null` in its place' : 'remove the key';
    const message = `\`${`${key.value}: ${typed}`.trim()}\` could mean NULL or ${typed ? 'that' : 'an empty'} text.`;
    const hint = `For NULL, ${forNull}. For text, use quotes: \`${key.value}: ${quoted(typed)}\`.`;
    findings.report('invalid-value', node, message, hint);
    return undefined;
  },
  schema: () => anyScalar,
};

/** Words for people, with their position. */
export const note: Shape<Text> = {
  read(node, key, findings) {
    const scalar = asScalar(node, key, findings);
    if (scalar) reportComment(scalar, 'prose', findings);
    return scalar?.style === 'block' ? { ...scalar, value: scalar.value.trimEnd() } : scalar;
  },
  schema: () => anyScalar,
};

/** Words for people. Left blank or `null`, it is absent. */
export const prose: Shape<string> = {
  read: (node, key, findings) => (isNothing(node) ? undefined : note.read(node, key, findings)?.value),
  schema: () => ({ type: [...anyScalar.type, 'null'] }),
};

/** A label that may choose a column of a file, so that one cut short could choose another. */
export const header: Shape<string> = {
  read: (node, key, findings) =>
    node.kind === 'scalar' && reportComment(node, 'header', findings) ? node.value : prose.read(node, key, findings),
  schema: prose.schema,
};

export const flag = withSchema(
  converted(word, (text, key, { report }) => {
    if (/^(?:true|yes)$/i.test(text.value)) return true;
    if (/^(?:false|no)$/i.test(text.value)) return false;
    report('invalid-value', text, `\`${key.value}\` cannot be \`${text.value}\`.`, 'Write `true` or `false`.');
    return undefined;
  }),
  { type: ['boolean', 'string'], pattern: '^([Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee]|[Yy][Ee][Ss]|[Nn][Oo])$' },
);

export function oneOf<const T extends string>(...choices: readonly T[]): Shape<T> {
  const choice = converted(word, (text, key, { report }) => {
    const found = choices.find((each) => each === text.value);
    if (found) return found;
    const hint = suggest(ourWordFor(text.value, choices) ?? text.value, choices);
    report('invalid-value', text, `\`${key.value}\` cannot be \`${text.value}\`.`, hint);
    return undefined;
  });
  return withSchema(choice, { enum: choices });
}

export const policy = oneOf('block', 'quarantine', 'warn');

export const separatorNames = new Map(
  Object.entries({ tab: '\t', '\\t': '\t', comma: ',', semicolon: ';', pipe: '|', space: ' ' }),
);

export const separator = converted(literal, (text) => {
  const value = separatorNames.get(text.value.toLowerCase());
  return value ? { file: text.file, start: text.start, end: text.end, value } : text;
});

const countOrPercent = /^(?:(\d+)|(\d+(?:\.\d+)?) ?%)$/;

export const threshold = withSchema(
  converted(word, (at, key, { report }): Threshold | undefined => {
    const [, count, percent] = countOrPercent.exec(at.value) ?? [];
    if (count !== undefined) return { at, amount: count, percent: false };
    if (percent !== undefined && Number(percent) <= 100) return { at, amount: percent, percent: true };
    const hint = 'Write a whole number of rows, such as `100`, or a percentage up to 100, such as `5%`.';
    report('invalid-value', at, `\`${key.value}\` cannot be \`${at.value}\`.`, hint);
    return undefined;
  }),
  { type: ['integer', 'string'], minimum: 0, pattern: countOrPercent.source },
);

const masks = ['keep', 'null', 'redact', 'last4', 'hash'] as const;

/** Other tools read an unquoted `null` as no value. */
export const mask = withSchema(oneOf(...masks), { enum: [...masks, null] });
