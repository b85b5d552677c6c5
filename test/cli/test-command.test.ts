import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder, mapwright } from './harness.ts';

const project = `environments:
  prod: { engine: postgres, url_env: NO_SUCH_URL }
functions:
  shout:
    params: { x: text }
    returns: text
    rule: upper(x)
    examples:
      - { given: { x: a }, expect: A }
      - { given: { x: "</failure>&\\x01" }, expect: "null" }
  risk: { returns: text }
sources:
  s: { columns: { id: integer } }
targets:
  t: { from: s }
tests:
  copies: { target: t, given: { s: [{ id: 1 }, { id: 2 }] }, expect: [{ id: 3 }] }
`;

test('a failure shows what differs and where, on scratch data', async () => {
  const dir = folder({ 'mapwright.yaml': project });
  const { status, stdout } = await mapwright(dir, 'test');
  expect(status).toBe(1);
  expect(stdout).toMatchInlineSnapshot(`
    "function  stage        examples  status
    --------  -----------  --------  -------
    shout     implemented  1 of 2    failed
    risk      defined      0 of 0    pending

    test    target  status
    ------  ------  ------
    copies  t       failed

    failed: shout('</failure>&\\u0001')
      --> mapwright.yaml:10
      line 10, result: expected "null", actual </FAILURE>&\\u0001

    failed: copies
      --> mapwright.yaml:17
      line 17, id: expected 3, actual 1
      unexpected row { id: 2 }

    1 passed, 2 failed, 1 pending
    "
  `);
  expect(readdirSync(dir)).toEqual(['mapwright.yaml']);
});

test('text stays text in the JUnit report', async () => {
  const dir = folder({ 'mapwright.yaml': project });
  await mapwright(dir, 'test', '--junit', 'reports/junit.xml');
  expect(readFileSync(join(dir, 'reports/junit.xml'), 'utf8')).toMatchInlineSnapshot(`
    "<?xml version="1.0" encoding="UTF-8"?>
    <testsuites name="mapwright" tests="4" failures="2" errors="0" skipped="1">
      <testsuite name="mapwright" tests="4" failures="2" errors="0" skipped="1">
        <testcase classname="shout" name="shout('a')" file="mapwright.yaml" line="9"></testcase>
        <testcase classname="shout" name="shout('&#60;/failure&#62;&#38;\\u0001')" file="mapwright.yaml" line="10"><failure message="line 10, result: expected &#34;null&#34;, actual &#60;/FAILURE&#62;&#38;\\u0001">line 10, result: expected &#34;null&#34;, actual &#60;/FAILURE&#62;&#38;\\u0001</failure></testcase>
        <testcase classname="risk" name="risk" file="mapwright.yaml" line="11"><skipped message="risk is not implemented yet.">risk is not implemented yet.</skipped></testcase>
        <testcase classname="t" name="copies" file="mapwright.yaml" line="17"><failure message="line 17, id: expected 3, actual 1">line 17, id: expected 3, actual 1
    unexpected row { id: 2 }</failure></testcase>
      </testsuite>
    </testsuites>
    "
  `);
});

test('an error in the project is an error in the JUnit report', async () => {
  const dir = folder({ 'mapwright.yaml': 'tests: { a: { target: t, expect: [] } }' });
  expect(await mapwright(dir, 'test', '--junit', 'junit.xml')).toMatchObject({ status: 1, stdout: '' });
  expect(readFileSync(join(dir, 'junit.xml'), 'utf8')).toContain('tests="1" failures="0" errors="1"');
});

test('what is pending does not fail, and a name that matches nothing is wrong usage', async () => {
  const dir = folder({ 'mapwright.yaml': project });
  expect((await mapwright(dir, 'test', 'risk')).status).toBe(0);
  expect((await mapwright(dir, 'test', 'absent')).status).toBe(2);
});
