import picocolors from 'picocolors';
import { expect, test } from 'vitest';
import { renderDiagnostics } from '../../src/cli/render/diagnostics.ts';
import type { Diagnostic } from '../../src/model/diagnostic.ts';

const plain = picocolors.createColors(false);

function at(line: string, marked: string, rest: Partial<Diagnostic> = {}): Diagnostic {
  return {
    severity: 'error',
    code: 'unknown-name',
    message: `No column is named \`${marked.slice(0, 20)}\`.`,
    hint: null,
    file: 'model/people.yaml',
    line: 7,
    column: line.indexOf(marked) + 1,
    length: marked.length,
    source_line: line,
    ...rest,
  };
}

const render = async (...diagnostics: Diagnostic[]) => `\n${await renderDiagnostics(diagnostics, plain)}`;

test('each finding shows its line, underlined, and a summary follows', async () => {
  const warning = { severity: 'warning', code: 'may-truncate', message: 'It may not fit.', line: 120 } as const;
  expect(
    await render(
      at('  a: upper(surnme)', 'surnme', { hint: 'Did you mean `surname`?' }),
      at('  d: { type: text(10), rule: surname }', 'text(10)', warning),
    ),
  ).toMatchInlineSnapshot(`
    "
    error[unknown-name]: No column is named \`surnme\`.
     --> model/people.yaml:7:12
      |
    7 |   a: upper(surnme)
      |            ^^^^^^
      = hint: Did you mean \`surname\`?

    warning[may-truncate]: It may not fit.
       --> model/people.yaml:120:14
        |
    120 |   d: { type: text(10), rule: surname }
        |              ^^^^^^^^

    Found 1 error and 1 warning.
    "
  `);
});

test('the underline allows for tabs, wide characters, combining marks and controls', async () => {
  expect(
    await render(at('\ta:\tb + wrong', 'wrong'), at("a: '東京e\u0301' || 名前", '名前'), at('a: \x1b[2J || b2', 'b2')),
  ).toMatchInlineSnapshot(`
    "
    error[unknown-name]: No column is named \`wrong\`.
     --> model/people.yaml:7:9
      |
    7 |     a:    b + wrong
      |               ^^^^^

    error[unknown-name]: No column is named \`名前\`.
     --> model/people.yaml:7:14
      |
    7 | a: '東京é' || 名前
      |               ^^^^

    error[unknown-name]: No column is named \`b2\`.
     --> model/people.yaml:7:12
      |
    7 | a: \\u001b[2J || b2
      |                 ^^

    Found 3 errors.
    "
  `);
});

test('a very long line is cut down to the finding', async () => {
  const filler = 'a + '.repeat(50_000);
  expect(await render(at(`${filler}wrong + ${filler}`, 'wrong'), at(`x: ${filler}`, filler))).toMatchInlineSnapshot(`
    "
    error[unknown-name]: No column is named \`wrong\`.
     --> model/people.yaml:7:200001
      |
    7 | …a + a + a + a + a + a + a + a + a + a + wrong + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + …
      |                                          ^^^^^

    error[unknown-name]: No column is named \`a + a + a + a + a + \`.
     --> model/people.yaml:7:4
      |
    7 | x: a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a…
      |    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

    Found 2 errors.
    "
  `);
});

test('a cut never halves a character', async () => {
  for (const gap of ['', ' ']) {
    expect(await render(at(`${'😀'.repeat(200)}${gap}x ${'😀'.repeat(200)}`, 'x'))).not.toMatch(/\p{Cs}/u);
  }
});

test('a finding past the end of its line still has a mark', async () => {
  expect(await render(at('c: (id +', '+', { column: 9 }))).toContain('7 | c: (id +\n  |         ^\n');
});

test('a clean project says so', async () => {
  expect(await render()).toBe('\nNo errors or warnings.\n');
});
