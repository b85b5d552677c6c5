/** What indentation alone says about a file that YAML cannot parse. */

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** A line that is neither blank nor a comment. */
export interface Line extends Span {
  readonly indent: string;
  /** The line after its indentation. */
  readonly content: string;
}

/** A value that is not a block of keys or dashes, with the lines that continue it. */
export interface InlineValue extends Span {
  readonly lineStart: number;
  readonly lastLine: number;
}

export function contentLines(text: string): Line[] {
  return Array.from(
    text.matchAll(/^([ \t]*)([^\s#][^\r\n]*)/gm),
    ({ 0: all, 1: indent = '', 2: content = '', index }) => ({
      start: index,
      end: index + all.length,
      indent,
      content,
    }),
  );
}

const dashesAndKey =
  /^((?:- +)*)((?:"[^"]*"|'[^']*'|[^\s'"[{#](?:(?!: | #)[^'"(]|\([^():]*\)|(?<=\w)')*?) *:(?:[ \t]+|$))?/;

function inlineValueOn(lines: readonly Line[], index: number): InlineValue | undefined {
  const line = lines[index];
  if (!line) return undefined;
  const [prefix = '', dashes = '', key] = dashesAndKey.exec(line.content) ?? [];
  const above = lines[index - 1];
  const owner = prefix ? line : above?.content.endsWith(':') && above.indent.length < line.indent.length && above;
  if (!owner || /^(?:&[\w-]+\s*)?(?:#.*)?$/.test(line.content.slice(prefix.length))) return undefined;
  const column = prefix ? line.indent.length + (key ? dashes.length : 0) : line.indent.length - 1;
  const continues = (next?: Line) => next && (next.indent.length > column || /^[\]}]/.test(next.content));
  let lastLine = index;
  while (continues(lines[lastLine + 1])) lastLine++;
  const start = line.start + line.indent.length + prefix.length;
  return { lineStart: owner.start, start, end: (lines[lastLine] ?? line).end, lastLine };
}

/** The outermost inline value that the line at `index` is part of. */
export function inlineValueAround(lines: readonly Line[], index: number): InlineValue | undefined {
  for (let first = 0; first <= index; first++) {
    const value = inlineValueOn(lines, first);
    if (value && value.lastLine >= index) return value;
    if (value) first = value.lastLine;
  }
  return undefined;
}

/** The dataset or other definition that holds the line at `index`, or its whole section if that line starts one. */
export function definitionAround(lines: readonly Line[], index: number): Span | undefined {
  const section = lines.findLastIndex((line, at) => at <= index && line.indent === '');
  if (section < 0) return undefined;
  const indent = section === index ? '' : lines[section + 1]?.indent;
  const startsOne = (line: Line) => line.indent === indent || line.indent === '';
  const first = lines.findLast((line, at) => at <= index && startsOne(line));
  const last = lines.find((_, at) => {
    const next = lines[at + 1];
    return at >= index && (!next || startsOne(next));
  });
  return first && last && { start: first.start, end: last.end };
}
