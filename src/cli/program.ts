import { Argument, Command, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { buildAction } from './actions/build.ts';
import { certifyAction } from './actions/certify.ts';
import { checkAction } from './actions/check.ts';
import { diffAction } from './actions/diff.ts';
import { docsAction } from './actions/docs.ts';
import { exportAction } from './actions/export.ts';
import { importAction } from './actions/import.ts';
import { initAction } from './actions/init.ts';
import { lineageAction } from './actions/lineage.ts';
import { previewAction } from './actions/preview.ts';
import { profileAction } from './actions/profile.ts';
import { queryAction } from './actions/query.ts';
import { readyAction } from './actions/ready.ts';
import { reconcileAction } from './actions/reconcile.ts';
import { rollbackAction } from './actions/rollback.ts';
import { runAction } from './actions/run.ts';
import { syncAction } from './actions/sync.ts';
import { testAction } from './actions/test.ts';
import { addName, addParam, parseCount } from './flags.ts';
import { stderr, stdout } from './output.ts';

const formatOption = () =>
  new Option('--format <format>', 'how to print rows (default: table)').choices(['table', 'csv', 'json']);
const paramOption = () => new Option('--param <name=value>', 'set a parameter; may be repeated').argParser(addParam);
const loadTimeOption = () => new Option('--load-time <moment>', 'the moment that now() gives, in RFC 3339');
const asOfOption = () => new Option('--as-of <moment>', 'read history as it was at this moment, not now');
const knownAtOption = () => new Option('--known-at <moment>', 'read history as it was known at this moment');

export function createProgram(): Command {
  const program = new Command('mapwright')
    .description(manifest.description)
    .option('-C, --dir <dir>', 'the project folder (default: the working directory)')
    .option('--env <name>', "the environment (default: the project's first)")
    .option(
      '--url <url>',
      "a DuckDB file, or a postgres:// or sc:// URL, to use in place of the environment's warehouse",
    )
    .option('--json', 'print one JSON document')
    .version(manifest.version)
    .exitOverride()
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      writeOut: (text) => stdout.post(text),
      writeErr: (text) => stderr.post(text),
      // Wrong usage is printed like any other failure, once it has been thrown.
      outputError: () => {},
    });

  program
    .command('init')
    .description('write a small project that runs as it is')
    .argument('[dir]', 'the folder to write in')
    .option('--sheet', 'keep the model in a workbook in place of YAML')
    .action((dir, _, command) => initAction(dir, command.optsWithGlobals()));

  program
    .command('check')
    .description('report every error and warning, without a warehouse')
    .option('--watch', 'check again after every save')
    .addOption(new Option('--live', 'also compare the sources with the warehouse and the files').conflicts('watch'))
    .action((_, command) => checkAction(command.optsWithGlobals()));

  program
    .command('run')
    .description('check, then load targets in dependency order')
    .argument('[targets...]', 'what to load (default: all); +name adds what is above it, name+ what is below')
    .addOption(paramOption())
    .addOption(loadTimeOption())
    .option('--allow-deletes', 'let a load empty a table, or close most of its keys')
    .option('--full', 'make `since` read everything')
    .option('--certified [number]', "run the latest certified model, or this one, in place of today's")
    .option('--no-undo', 'keep nothing for `rollback`')
    .action((targets, _, command) => runAction(targets, command.optsWithGlobals()));

  program
    .command('reconcile')
    .description('compare what the certified and the current mapping give on the same inputs, and write nothing')
    .argument('[targets...]', 'what to compare (default: all), named as for run')
    .option('--certified <number>', 'the certified model (default: the latest)', parseCount)
    .option('--examples <count>', 'the most examples of each difference (default: 3)', parseCount)
    .addOption(paramOption())
    .addOption(loadTimeOption())
    .action((targets, _, command) => reconcileAction(targets, command.optsWithGlobals()));

  program
    .command('rollback')
    .description('undo the latest run')
    .option('--dry-run', 'only say what would be undone')
    .option('--partial', 'if some targets cannot be undone, undo the others')
    .action((_, command) => rollbackAction(command.optsWithGlobals()));

  program
    .command('preview')
    .description('show the rows and faults that a run would produce, and write nothing')
    .argument('<target>', 'the target to show')
    .option('--limit <count>', 'the most rows, and faults, to show (default: 20)', parseCount)
    .addOption(formatOption())
    .addOption(paramOption())
    .addOption(loadTimeOption())
    .addOption(asOfOption())
    .addOption(knownAtOption())
    .action((target, _, command) => previewAction(target, command.optsWithGlobals()));

  program
    .command('test')
    .description('run the examples of functions and the tests of mappings, on scratch data')
    .argument('[name]', 'run only the functions and tests with this in their name, or in that of their target')
    .option('--junit <file>', 'also write a JUnit XML report')
    .addOption(paramOption())
    .action((name, _, command) => testAction(name, command.optsWithGlobals()));

  program
    .command('query')
    .description('run read-only SQL in the warehouse')
    .argument('<sql>', 'a query, in quotes')
    .addOption(formatOption())
    .action((sql, _, command) => queryAction(sql, command.optsWithGlobals()));

  program
    .command('build')
    .description('write DDL, a SELECT for each target, and load scripts that run without Mapwright')
    .addOption(
      new Option('--dialect <name>', "the engine (default: the environment's)").choices([
        'duckdb',
        'postgres',
        'spark',
        'databricks',
        'teradata',
      ]),
    )
    .option('--out <dir>', 'the folder that gets a folder for each environment (default: build, in the project)')
    .addOption(new Option('--only <part>', 'write only this part').choices(['sql', 'docs']))
    .option('--all-envs', 'build every environment')
    .option('--zip', "also put each environment's files in a zip")
    .addOption(paramOption())
    .option('--allow-deletes', 'write scripts that do as `run --allow-deletes` does')
    .addOption(asOfOption())
    .addOption(knownAtOption())
    .action((_, command) => buildAction(command.optsWithGlobals()));

  program
    .command('docs')
    .description("write the documentation site, with the warehouse's last run")
    .option('--out <dir>', "the site's folder (default: build/site/<env>, in the project)")
    .addOption(new Option('--serve', 'serve it on 127.0.0.1, and update it after every save').conflicts('out'))
    .option('--port <number>', 'the port to serve on; 0 takes any that is free (default: 4180)', parseCount)
    .addOption(paramOption())
    .action((_, command) => docsAction(command.optsWithGlobals()));

  program
    .command('lineage')
    .description('show what a column, dataset, metric or product comes from and feeds')
    .argument('<name>', 'a full name such as erp.orders.status, or its last parts')
    .action((name, _, command) => lineageAction(name, command.optsWithGlobals()));

  program
    .command('ready')
    .description('say whether the project is READY for production or BLOCKED, with each reason')
    .option('--approved', 'also require `approved_by` on every stored target')
    .action((_, command) => readyAction(command.optsWithGlobals()));

  program
    .command('certify')
    .description('store a model that is READY under the next number, in certified/')
    .requiredOption('--by <name>', 'who certifies it')
    .option('--approved', 'also require `approved_by` on every stored target')
    .action((_, command) => certifyAction(command.optsWithGlobals()));

  program
    .command('diff')
    .description('class each change since a certified model or a git ref, with what it affects')
    .argument('[ref]', 'the number of a certified model, or a git ref (default: the latest certified model)')
    .addOption(new Option('--format <format>', 'how to print changes (default: text)').choices(['text', 'markdown']))
    .action((ref, _, command) => diffAction(ref, command.optsWithGlobals()));

  program
    .command('sync')
    .description('copy mappings from Notion and Google Sheets to model/, then check')
    .argument('[names...]', 'entries of the `sync` setting (default: all)')
    .option('--every <pause>', 'sync again after each pause, such as 10m')
    .action((names, _, command) => syncAction(names, command.optsWithGlobals()));

  program
    .command('profile')
    .description('measure the columns of a source or a file, and draft a source from a file')
    .argument('<source|file>', 'a source, a file, or a glob in quotes')
    .option('--approx', 'estimate distinct counts, and look for no keys or common values')
    .option('--write', 'draft a source from the file, under model/')
    .option('--force', 'replace that draft if it is there')
    .option('--name <name>', "the drafted source's name (default: that of the file)")
    .option('--encoding <label>', "the file's encoding (default: utf-8)")
    .option('--separator <mark>', "the mark between the file's cells")
    .option('--sheet <name>', "the workbook's sheet")
    .addOption(paramOption())
    .action((of, _, command) => profileAction(of, command.optsWithGlobals()));

  program
    .command('import')
    .description("turn another tool's or team's work into YAML under model/")
    .argument('<from>', 'a file, a folder or a URL')
    .option('--name <name>', 'the name of the YAML file (default: that of what is imported)')
    .option('--force', 'replace that file if it is there')
    .option('--schema <name>', 'import the tables of this schema of a database; may be repeated', addName)
    .addOption(
      new Option('--dialect <name>', 'the system that wrote a DDL script (default: told from the script)').choices([
        'postgres',
        'sqlserver',
        'oracle',
        'mysql',
        'teradata',
      ]),
    )
    .action((from, _, command) => importAction(from, command.optsWithGlobals()));

  program
    .command('export')
    .description("write the project in another tool's format")
    .addArgument(
      new Argument('<format>', 'what to write').choices(['sheet', 'meta', 'odcs', 'openlineage', 'airflow', 'dbt']),
    )
    .option('--out <path>', 'where to write (default: under export/ in the project)')
    .option('--models-only', 'for dbt: write only models and macros, into the dbt project that --out names')
    .option('--force', 'replace what is there, even if Mapwright did not write it')
    .option(
      '--schedule <cron>',
      'for airflow: when the DAG runs, such as "0 2 * * *" or @daily (default: when triggered)',
    )
    .option('--certified [number]', 'for airflow: load the latest certified model, or this one', parseCount)
    .option('--param <name=value>', "for airflow: a parameter's value in the DAG; may be repeated", addParam)
    .action((format, _, command) => exportAction(format, command.optsWithGlobals()));

  return program;
}
