import { Inexpressible } from '../inexpressible.ts';

export function quoteName(name: string): string {
  if (/\$\{\S+\}/.test(name))
    throw new Inexpressible('spark', `It would put a setting in the place of the braces in the name \`${name}\`.`);
  return `\`${name.replaceAll('`', '``')}\``;
}

const escapes: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Before it parses a statement, Spark puts a setting in the place of `${name}`, inside quotes too. */
export function quoteText(text: string): string {
  const escaped = text
    .replace(/['\\]|(?<=\$)\{/g, '\\$&')
    .replace(/\p{Cc}/gu, (control) => escapes[control] ?? `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `'${escaped}'`;
}

/** Raw strings, names and comments are matched so that a quote in them opens nothing. */
const quoted = /(?<!\w)[rR](?:'[^']*'|"[^"]*")|`[^`]*`|--.*|\/\*[\s\S]*?\*\/|(['"])(?:\\[\s\S]|(?!\1)[^\\])*\1/g;

/** SQL that a user wrote, with `${name}` in its texts kept as text. */
export const withTextsKept = (sql: string): string =>
  sql.replace(quoted, (piece, quote) => (quote ? piece.replace(/(?<=\$)\{/g, '\\{') : piece));
