#!/usr/bin/env node
import module from 'node:module';
import { CommanderError } from 'commander';
import { allowJitTuning } from '../commands/project/jit.ts';
import { UsageError } from '../model/errors.ts';
import { reportFailure } from './failure.ts';
import { createProgram } from './program.ts';
import { asUsageError } from './usage.ts';

/** Reads `--json` without the parser, because a command line that cannot be parsed is answered in JSON too. */
function asksForJson(args: readonly string[]): boolean {
  const end = args.indexOf('--');
  return args.slice(0, end < 0 ? undefined : end).includes('--json');
}

// Node has this from 22 on. It keeps what V8 compiles of the commands, for the next start.
(module as { enableCompileCache?(): unknown }).enableCompileCache?.();
allowJitTuning();
const args = process.argv.slice(2);
try {
  await createProgram().parseAsync(args, { from: 'user' });
} catch (error) {
  const showedHelpOrVersion = error instanceof CommanderError && error.exitCode === 0;
  if (!showedHelpOrVersion) {
    const failure = error instanceof CommanderError ? asUsageError(error) : error;
    // An interruption keeps the status that it has set.
    process.exitCode ||= failure instanceof UsageError ? 2 : 1;
    await reportFailure(failure, asksForJson(args));
  }
}
