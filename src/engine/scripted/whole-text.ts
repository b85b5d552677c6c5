import { readHead, textFile } from '../files/text-file.ts';
import { duckDbFileName, duckDbFiles, named, type Scripting, unscriptable } from './reading.ts';

// Scripts take a file as one text and split it themselves. The engines' CSV readers abort at a ragged row, and lose
// rows in silence: COPY after a line of `\.`, DuckDB after an open quote.

const postgresEncodings: Readonly<Record<string, string>> = {
  'utf-8': 'UTF8',
  'iso-8859-2': 'LATIN2',
  'iso-8859-15': 'LATIN9',
  'windows-1250': 'WIN1250',
  'windows-1251': 'WIN1251',
  'windows-1252': 'WIN1252',
};

async function refuseOtherBytes(scripting: Scripting, encoding: string): Promise<void> {
  const { dialect, path, files } = scripting;
  if ([path, ...files.map(({ name }) => name)].some((name) => /\.gz$/i.test(name)))
    throw unscriptable(scripting, 'it is compressed', 'Unpack it');
  if (dialect.name === 'duckdb' ? encoding !== 'utf-8' : !postgresEncodings[encoding])
    throw unscriptable(scripting, `it is in ${encoding}`, 'Save it as UTF-8');
  for (const file of encoding === 'utf-8' ? files : [])
    if (!(await readHead(textFile(scripting, file))).native)
      throw unscriptable(scripting, `${file.name} is in UTF-16`, 'Save it as UTF-8');
}

/** The named query `files`, with each `_file` and its `content`: no byte order mark, and a line end after the last line. */
export async function wholeText(scripting: Scripting): Promise<string> {
  const { dialect, path } = scripting;
  const { encoding } = textFile(scripting, { name: path, path });
  await refuseOtherBytes(scripting, encoding);
  if (dialect.name === 'duckdb') {
    const { argument, wanted } = duckDbFiles(scripting);
    return named(
      'files',
      `select ${duckDbFileName(scripting)} as _file, ltrim(content, chr(65279)) || chr(10) as content`,
      `from read_text(${argument})`,
      ...(scripting.isGlob ? [`where ${wanted}`] : []),
    );
  }
  const marked = "substr(bytes, 1, 3) = decode('efbbbf', 'hex')";
  return named(
    'files',
    `select cast(${dialect.text(path)} as text) as _file,`,
    `  case when ${marked} then convert_from(substr(bytes, 4), 'UTF8')`,
    `    else convert_from(bytes, '${postgresEncodings[encoding]}') end || chr(10) as content`,
    'from lo_get(:mapwright_upload) as bytes',
    'offset 0',
  );
}

/** Has psql send the file for `wholeText`, as a large object that does not outlive the transaction. */
export function withUpload(scripting: Scripting, statement: string): string {
  const { path, isGlob } = scripting;
  if (isGlob) throw unscriptable(scripting, 'psql cannot list the files of a glob', 'Name one file');
  const escaped = path
    .replace(/['\\]/g, '$&$&')
    .replace(/\p{Cc}/gu, (control) => Buffer.from(control).toString('hex').replace(/../g, '\\x$&'));
  return [
    // If the file is not there, an earlier one must not be read in its place.
    '\\set LASTOID 0',
    `\\lo_import './${escaped}'`,
    '\\set mapwright_upload :LASTOID',
    statement,
    'select lo_unlink(:mapwright_upload);\n',
  ].join('\n');
}
