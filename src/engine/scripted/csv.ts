import { accentForms, nameKey } from '../../model/names.ts';
import { inspectCsv, type Layout, separatorsFor } from '../files/csv-layout.ts';
import { textFile } from '../files/text-file.ts';
import { complaint, named, type ScriptedReading, type Scripting, unscriptable } from './reading.ts';
import { wholeText } from './whole-text.ts';

type Shape = Omit<Layout, 'lineEnd'>;

async function shapeOf(scripting: Scripting): Promise<Shape> {
  const { request, files, path } = scripting;
  const shapes = new Map<string, Shape>();
  for (const file of files) {
    const { lineEnd: _, ...shape } = (await inspectCsv(scripting, textFile(scripting, file))).layout;
    shapes.set(JSON.stringify(shape), shape);
  }
  if (shapes.size > 1)
    throw unscriptable(scripting, 'its files differ in layout', 'Give them one header and separator');
  const [found] = shapes.values();
  if (found) return found;
  const [separator = ','] = separatorsFor(request, { name: path }, { text: '' });
  const headers = request.columns.map(({ name }) => name);
  return { separator, skip: 1, width: headers.length, headers, places: headers.map((_, place) => place) };
}

/** The grammar of `splitRecords`, in patterns that both engines read alike. */
function patternsFor(separator: string) {
  const between = /[!-/:-@[-`{-~]/.test(separator) ? `\\${separator}` : separator;
  const [lead, trail] = separator === ' ' ? ['', ''] : [' ?', ' *'];
  const plain = `[^${between}\\r\\n]*`;
  const afterSpace = lead && `| (?:[^"${between}\\r\\n]${plain})?`;
  const cell = `${lead}"(?:[^"]|"")*"${trail}|[^" ${between}\\r\\n]${plain}${afterSpace}`;
  const stray = `${lead}"(?:[^"\\r\\n]|"")*"${trail}[^" ${between}\\r\\n][^"${between}\\r\\n]*`;
  return {
    cell: `(?:${cell})?${between}`,
    row: `(?:${cell}|${stray})?(?:${between}(?:${cell}|${stray})?)*(?:\\r\\n?|\\n)`,
    quoted: `^${lead}"`,
  };
}

/** True if `cells` is the header that the script was built for. Without a file to go by, any spelling of it will do. */
function isHeader({ dialect, files, request }: Scripting, { headers }: Shape): string {
  const tests = headers.map((header, place) => {
    const cell = `cells[${place + 1}]`;
    if (files.length > 0) return `trim(${cell}) = ${dialect.text(header.replace(/^ +| +$/g, ''))}`;
    const keys = [header, request.columns[place]?.label ?? []]
      .flat()
      .flatMap((name) => accentForms(nameKey(name)))
      .map(dialect.text);
    return `lower(translate(${cell}, ' _', '')) in (${[...new Set(keys)].join(', ')})`;
  });
  return [`width = ${headers.length}`, ...tests].join('\n    and ');
}

export async function scriptCsv(scripting: Scripting): Promise<ScriptedReading> {
  const { dialect, path } = scripting;
  const files = await wholeText(scripting);
  const shape = await shapeOf(scripting);
  const { separator, skip, width, headers, places } = shape;
  if ([...separator].length > 1)
    throw unscriptable(scripting, 'its separator has several characters', 'Use a separator of one character');
  const pattern = patternsFor(separator);
  const { text } = dialect;
  const between = text(separator);
  const duck = dialect.name === 'duckdb';
  const fence = duck ? [] : ['offset 0'];
  const like = (value: string, regex: string) =>
    duck ? `regexp_matches(${value}, ${text(regex)})` : `${value} collate "C" ~ ${text(regex)}`;
  const inner = `substr(piece, 1, length(piece) - 1)`;
  const unquoted = `case when ${like('piece', pattern.quoted)} then replace(substr(trim(${inner}), 2, length(trim(${inner})) - 2), '""', '"') else ${inner} end`;
  const pieces = `${duck ? 'regexp_extract_all' : 'regexp_matches'}(written || ${between}, ${text(pattern.cell)}`;
  const quotedCells = duck
    ? `list_transform(${pieces}), lambda piece: ${unquoted})`
    : `array(select ${unquoted} from ${pieces}, 'g') as found, lateral (select found[1] as piece) as one)`;
  const lineEnds = `length(replace(record, chr(13) || chr(10), chr(10))) - length(replace(replace(record, chr(13), ''), chr(10), ''))`;
  const again = 'Mend the file, or build again.';
  const spare = Array.from({ length: width - headers.length }, (_, index) => headers.length + index + 1);
  const regular = ['tidy', `width = ${width}`, ...spare.map((place) => `cells[${place}] in ('', ' ')`)].join(' and ');
  const bare = (cells: string) => `trim(${cells}[1], chr(65279) || '" ')`;
  const others = (cells: string) => `${cells}[2:${headers.length}]`;

  const queries = [
    files,
    named(
      'records',
      ...(duck
        ? [
            'select _file, size, unnest(found) as record, generate_subscripts(found, 1) as place',
            `from (select _file, strlen(content) as size, regexp_extract_all(content, ${text(pattern.row)}) as found from files)`,
          ]
        : [
            'select _file, octet_length(content) as size, found[1] as record, place',
            `from files, regexp_matches(content, ${text(pattern.row)}, 'g') with ordinality as matches (found, place)`,
            // Without it, each row would carry the whole file through the sort.
            ...fence,
          ]),
    ),
    named(
      'lines',
      `select _file, place, ends, rtrim(record, chr(13) || chr(10)) as written,`,
      '  cast(sum(ends) over (partition by _file order by place rows unbounded preceding) as bigint) as last_line,',
      `  size = sum(${duck ? 'strlen' : 'octet_length'}(record)) over (partition by _file) as whole`,
      `from (select *, ${lineEnds} as ends from records) as counted`,
    ),
    named(
      'split',
      'select _file, place, written, last_line, ends, whole,',
      `  case when strpos(written, '"') = 0 then string_to_array(written, ${between})`,
      `    else ${quotedCells} end as cells,`,
      `  strpos(written, '"') = 0 or ${like(`(written || ${between})`, `^(?:${pattern.cell})*$`)} as tidy`,
      'from lines',
      ...fence,
    ),
    named('measured', 'select *, array_length(cells, 1) as width from split'),
    named(
      'headers',
      'select _file, cells as header from measured',
      `where last_line = ${skip} and ${isHeader(scripting, shape)}`,
      // Postgres would otherwise look for the header again for each row.
    ).replace(' as (', ' as materialized ('),
    named(
      'verified',
      'select measured.*, header from measured left join headers using (_file)',
      `where case when not whole or (ends > 1 and not tidy) then ${complaint(scripting, 'has a quote that is never closed, or is out of place.')}`,
      `  when header is null then ${complaint(scripting, `does not have the header that this script was built for, on line ${skip}: ${headers.join(separator)}. ${again}`)}`,
      `  when last_line <= ${skip} or ${like(`coalesce(array_to_string(cells, ''), '')`, '^[\\s\u00a0\\x1A]*$')} and tidy then false`,
      `  when ${regular} and ${bare('cells')} = ${bare('header')}${headers.length > 1 ? ` and ${others('cells')} = ${others('header')} then false` : ` then ${complaint(scripting, 'repeats its header among its rows.')}`}`,
      ...(width === headers.length
        ? []
        : [
            `  when not (${regular}) then ${complaint(scripting, `has a row that does not have ${width} cells. ${again}`)}`,
          ]),
      '  else true end',
    ),
    named(
      'parsed',
      'select',
      ...places.map((place, index) =>
        place === undefined
          ? `  cast(null as text) as d${index},`
          : `  case when regular then cells[${place + 1}] end as d${index},`,
      ),
      '  _file, row_number() over (partition by _file order by place) as _row,',
      '  case when not regular then written end as _malformed,',
      '  case when not regular then last_line - ends + 1 end as _line',
      `from (select *, ${regular} as regular from verified) as judged`,
    ),
  ];
  return {
    queries,
    headings: [{ file: path, headers, places }],
    cells: true,
    malformed: true,
    ...(duck && { proof: 'exists (from files)' }),
  };
}
