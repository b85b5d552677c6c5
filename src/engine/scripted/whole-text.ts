import { TextDecoder } from '@exodus/bytes/encoding.js';
import { readHead, textFile } from '../files/text-file.ts';
import { duckDbFileName, duckDbFiles, named, type Scripting, unscriptable } from './reading.ts';

// Scripts take a file as one text and split it themselves. The engines' CSV readers abort at a ragged row, and lose
// rows in silence: COPY after a line of `\.`, DuckDB after an open quote.

/** The encodings that scripts read, with their names in Postgres. */
const encodings: Readonly<Record<string, string>> = {
  'utf-8': 'UTF8',
  'iso-8859-2': 'LATIN2',
  'iso-8859-15': 'LATIN9',
  'windows-1250': 'WIN1250',
  'windows-1251': 'WIN1251',
  'windows-1252': 'WIN1252',
};

async function refuseOtherBytes(scripting: Scripting, encoding: string): Promise<void> {
  const { path, files } = scripting;
  if ([path, ...files.map(({ name }) => name)].some((name) => /\.gz$/i.test(name)))
    throw unscriptable(scripting, 'it is compressed', 'Unpack it');
  if (!encodings[encoding]) throw unscriptable(scripting, `it is in ${encoding}`, 'Save it as UTF-8');
  for (const file of encoding === 'utf-8' ? files : [])
    if (!(await readHead(textFile(scripting, file))).native)
      throw unscriptable(scripting, `${file.name} is in UTF-16`, 'Save it as UTF-8');
}

/** DuckDB decodes only UTF-8. Cast to text, a blob spells each byte that is not plain ASCII as `\xFC`. */
function decodedByBytes({ dialect }: Scripting, encoding: string): string {
  const upperHalf = new TextDecoder(encoding).decode(Uint8Array.from({ length: 128 }, (_, at) => 128 + at));
  const byte = "cast('0x' || piece[1:2] as integer)";
  const character = `if(${byte} < 128, chr(${byte}), substr(${dialect.text(upperHalf)}, ${byte} - 127, 1))`;
  return `case when hex(content[1:3]) = 'EFBBBF' then decode(content[4:])
    else array_to_string(list_transform(string_split(cast(content as varchar), '\\x'),
      lambda piece, place: if(place = 1, piece, ${character} || piece[3:])), '') end`;
}

/** The named query `files`, with each `_file` and its `content`: no byte order mark, and a line end after the last line. */
export async function wholeText(scripting: Scripting): Promise<string> {
  const { dialect, path } = scripting;
  const { encoding } = textFile(scripting, { name: path, path });
  await refuseOtherBytes(scripting, encoding);
  if (dialect.name === 'duckdb') {
    const { argument, wanted } = duckDbFiles(scripting);
    const [reader, content] =
      encoding === 'utf-8'
        ? ['read_text', 'ltrim(content, chr(65279))']
        : ['read_blob', decodedByBytes(scripting, encoding)];
    return named(
      'files',
      `select ${duckDbFileName(scripting)} as _file, ${content} || chr(10) as content`,
      `from ${reader}(${argument})`,
      ...(scripting.isGlob ? [`where ${wanted}`] : []),
    );
  }
  const marked = "substr(bytes, 1, 3) = decode('efbbbf', 'hex')";
  return named(
    'files',
    `select cast(${dialect.text(path)} as text) as _file,`,
    `  case when ${marked} then convert_from(substr(bytes, 4), 'UTF8')`,
    `    else convert_from(bytes, '${encodings[encoding]}') end || chr(10) as content`,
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
