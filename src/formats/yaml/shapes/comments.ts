import type { Position } from '../../../model/position.ts';
import type { Findings, Scalar } from '../node.ts';
import { intendedEnd, intendedValue, lineEnd, traps } from '../quoting.ts';

type Content = 'rule' | 'literal' | 'header' | 'prose';

/** Tells `Item #1` and `id || ' #'` from `qty * 2 # why`. `rest` is what follows the value on its line. */
function wasCut({ file: { text }, start, end, value }: Scalar, rest: string, content: Content): boolean {
  const closesLater = () =>
    intendedEnd(text, start, end, false) === undefined && intendedEnd(text, start, end + rest.length, false);
  if (content === 'rule' && closesLater()) return true;
  if (/^ #(?:\d|\s*$|\s*\|\|)/.test(rest)) return true;
  return content !== 'rule' && /^ #[^\s#]/.test(rest) && /\p{L}$/u.test(value);
}

/** Reports a value that ` #` cut short, and says whether it did. Where it may well be a comment, that is a warning. */
export function reportComment(scalar: Scalar, content: Content, { report }: Findings): boolean {
  const { file, start, end } = scalar;
  if (scalar.style !== 'plain' || (file.text[end] !== ' ' && file.text[end] !== '\t')) return false;
  if (!/^[ \t]+#/.test(file.text.slice(end, end + 80))) return false;
  const rest = file.text.slice(end, lineEnd(file.text, end));
  if (!wasCut(scalar, rest, content)) return false;
  const balanced = intendedValue(file.text, start, false);
  const whole = balanced.length > end - start ? balanced : file.text.slice(start, end) + rest.trimEnd();
  const { code, message, hint } = traps.comment(whole);
  const advice = `${hint} If it is a comment, put two spaces before the \`#\`.`;
  const at = { file, start, end: start + whole.length };
  // Prose changes no data. A label that is cut, as `Claim #` would be, could choose another column of a file.
  const isMild = content === 'prose' || (content === 'header' && !/^ #(?:\d|\s*$)/.test(rest));
  report(code, at, message, whole === balanced ? hint : advice, isMild ? 'warning' : 'error');
  return true;
}

/** The `#N/A` of `key: #N/A`, which is one word or a list, and no sentence. */
export function commentAsValue({ file: { text }, end }: Position): string | undefined {
  return /^:[ \t]+(#[^\s#,]+(?:,.*)?)\s*$/.exec(text.slice(end, lineEnd(text, end)))?.[1]?.trimEnd();
}
