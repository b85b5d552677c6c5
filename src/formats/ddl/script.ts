import { MapwrightError } from '../../model/errors.ts';
import { lineAt } from '../../model/position.ts';
import type { Dialect } from './dialect.ts';

/** A script's text, with `\n` for every line end. */
export class Script {
  readonly label: string;
  readonly text: string;
  readonly dialect: Dialect | 'standard';
  private readonly lineStarts: Uint32Array;

  constructor(label: string, text: string, dialect: Dialect | 'standard') {
    this.label = label;
    this.text = text;
    this.dialect = dialect;
    let lines = 1;
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) lines++;
    // A dump with its rows has more lines than a plain array holds.
    this.lineStarts = new Uint32Array(lines);
    for (let line = 1, start = 0; line < lines; line++) this.lineStarts[line] = start = text.indexOf('\n', start) + 1;
  }

  line(offset: number): number {
    return lineAt(this.lineStarts, offset) + 1;
  }

  fail(
    offset: number,
    message: string,
    hint = 'Mend the script, or name the system that wrote it with --dialect.',
  ): never {
    throw new MapwrightError(`${this.label}, line ${this.line(offset)}: ${message}`, hint);
  }
}
