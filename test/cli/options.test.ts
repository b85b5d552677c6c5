import { expect, test } from 'vitest';
import { check, preview, rollback, run, UsageError } from '../../src/index.ts';
import { folder } from './harness.ts';

test.each([
  ['rollback', { dry_run: true }, '`rollback` has no option `dry_run`.', 'Did you mean `dryRun`?'],
  ['run', { target: 'a' }, '`run` has no option `target`.', 'Did you mean `targets`?'],
  ['run', { targets: 'a' }, 'The option `targets` of `run` takes an array of strings.', undefined],
  ['run', { allowDeletes: 'false' }, 'The option `allowDeletes` of `run` takes a boolean.', undefined],
  ['preview', {}, '`preview` needs the option `target`.', undefined],
])('the library refuses %s with %j', async (name, options, message, hint) => {
  const error = await { preview, rollback, run }[name]({ dir: folder(), ...options }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect({ message: error.message, hint: error.hint }).toEqual({ message, hint });
});

test('a folder in the place of the options is not taken for the working directory', async () => {
  await expect(check(folder())).rejects.toThrow('takes one object of options');
});
