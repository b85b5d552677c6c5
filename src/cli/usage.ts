import type { CommanderError } from 'commander';
import { UsageError } from '../model/errors.ts';

/** By what the parser says. Most are for the habits of dbt. */
const hints: readonly (readonly [RegExp, string])[] = [
  [/^too many arguments for 'query'/, 'Put the SQL in quotes.'],
  [/^too many arguments for 'profile'/, 'Put a glob, or a name with spaces, in quotes.'],
  [/^too many arguments for 'docs'/, '`mapwright docs` writes the site, and `mapwright docs --serve` serves it.'],
  [/^too many arguments for 'check'/, 'It checks the whole project. Name its folder with `-C DIR`.'],
  [/^too many arguments for 'rollback'/, 'Only the latest run can be undone, so it takes no number.'],
  [/^unknown option '--(?:select|models)\b/, 'Name the targets after the command: `mapwright run sales+`.'],
  [/^unknown option '--target\b/, 'Choose an environment with --env, and name targets after the command.'],
  [/^unknown option '--vars\b/, 'Set a parameter with `--param NAME=VALUE`.'],
  [/^unknown option '--full-refresh'/, '`run --full` makes `since` read everything. It drops no table.'],
  [/^unknown option '--dry-run'/, '`mapwright preview TARGET` shows what a run would load.'],
  [/^unknown command '(?:compile|parse)'/, '`check` finds mistakes, and `build` writes the SQL.'],
  [/^unknown command '(?:seed|snapshot)'/, '`run` loads files and histories too.'],
];

export function asUsageError({ code, message }: CommanderError): UsageError {
  if (code === 'commander.help') return new UsageError('Name a command.');
  const [problem = '', suggestion] = message.replace(/^error: /, '').split(/\n\((Did you mean .*)\)$/);
  const hint = hints.find(([pattern]) => pattern.test(problem))?.[1] ?? suggestion;
  return new UsageError(problem, hint ?? 'Add --help to see the commands and their options.');
}
