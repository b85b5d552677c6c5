import type { Colors } from '../output.ts';

// Controls, line separators and the marks that reorder text: each could make a terminal show what is not there.
const unprintable = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
const shortEscapes: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Text that is safe to show on one line of a terminal. */
export function printable(text: string): string {
  return text.replace(
    unprintable,
    (character) => shortEscapes[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** The nearest place, at or before `index`, where a text can be cut without halving a character. */
export function boundary(text: string, index: number): number {
  return /[\udc00-\udfff]/.test(text.charAt(index)) ? index - 1 : index;
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, boundary(text, length - 1))}…`;
}

/** Spelt the same in every locale, and without the start-up cost of `Intl`. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** A message of ours or an engine's. Its further lines are indented, so that none can pass for a new message. */
export function paragraph(text: string): string {
  return text.trimEnd().split(/\r?\n/).map(printable).join('\n  ');
}

export function heading(label: string, message: string, colors: Colors): string {
  return `${colors.bold(`${label}: ${paragraph(message)}`)}\n`;
}

export function hintLine(hint: string | null, colors: Colors, lead = '  '): string {
  return hint === null ? '' : `${lead}${colors.cyan('hint')}: ${paragraph(hint)}\n`;
}
