import { createReadStream, createWriteStream, readFileSync, statSync } from 'node:fs';
import { pipeline as connect } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { MapwrightError, messageOf } from '../../model/errors.ts';
import { encodingHint, encodingNamed } from '../../model/file-format.ts';
import type { DataFile, Reader } from './reading.ts';

export interface TextFile extends DataFile {
  /** Applies unless the file starts with a byte order mark. */
  readonly encoding: string;
}

export interface Head {
  /** Without the byte order mark. */
  readonly text: string;
  /** The file has no more text than this. */
  readonly whole: boolean;
  /** It is uncompressed UTF-8, which the engine reads in place. */
  readonly native: boolean;
}

const headLength = 256 * 1024;

const isCompressed = (file: DataFile) => /\.gz$/i.test(file.path);

export const countLineEnds = (text: string) => text.match(/\r\n?|\n/g)?.length ?? 0;

export function textFile({ request }: Reader, file: DataFile): TextFile {
  const label = request.settings.encoding?.value ?? 'utf-8';
  const encoding = encodingNamed(label);
  if (encoding) return { ...file, encoding };
  throw new MapwrightError(
    `\`${label}\`, the \`encoding\` of ${request.source}, is not a known encoding.`,
    encodingHint,
  );
}

function bytesOf(file: DataFile): Iterable<Buffer> | AsyncIterable<Buffer> {
  // In a glob of many small files, setting up a stream for each would take most of the time.
  if (!isCompressed(file) && statSync(file.path).size <= headLength) return [readFileSync(file.path)];
  const bytes = createReadStream(file.path, { highWaterMark: headLength });
  // A failure of either stream reaches whoever iterates over the last.
  return isCompressed(file) ? connect(bytes, createGunzip({ chunkSize: headLength }), () => {}) : bytes;
}

/** Decodes the file again up to the chunk that failed, and that chunk byte by byte, to find the line. */
async function undecodable(file: TextFile, encoding: string, goodBytes: number): Promise<MapwrightError> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  let line = 1;
  let offset = 0;
  let afterReturn = false;
  try {
    for await (const chunk of bytesOf(file)) {
      const step = offset + chunk.length <= goodBytes ? chunk.length : 1;
      offset += chunk.length;
      for (let start = 0; start < chunk.length; start += step) {
        const text = decoder.decode(chunk.subarray(start, start + step), { stream: true });
        line += countLineEnds(text) - Number(afterReturn && text.startsWith('\n'));
        if (text !== '') afterReturn = text.endsWith('\r');
      }
    }
  } catch {
    // The count has stopped at the line that is wanted.
  }
  return new MapwrightError(
    `${file.name}, line ${line}, has bytes that are not ${encoding.toUpperCase()} text.`,
    'Set `encoding` on the source to the one that the file was saved in. Excel on Western Windows saves `encoding: windows-1252`.',
  );
}

const notText = ({ name }: DataFile) =>
  new MapwrightError(`${name} is a workbook or a zip archive, and not text.`, 'Rename it to .xlsx, or unpack it.');

/** The text of a file, piece by piece, with its byte order mark. */
export async function* decode(file: TextFile): AsyncGenerator<{ readonly text: string; readonly encoding: string }> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let goodBytes = 0;
  try {
    for await (const chunk of bytesOf(file)) {
      if (!decoder && chunk.toString('latin1', 0, 4) === 'PK\x03\x04') throw notText(file);
      decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? file.encoding, { fatal: true, ignoreBOM: true });
      yield { text: decoder.decode(chunk, { stream: true }), encoding: decoder.encoding };
      goodBytes += chunk.length;
    }
    if (decoder) yield { text: decoder.decode(), encoding: decoder.encoding };
  } catch (error) {
    if (error instanceof MapwrightError) throw error;
    if (error instanceof TypeError && decoder) throw await undecodable(file, decoder.encoding, goodBytes);
    throw new MapwrightError(`${file.name} cannot be read: ${messageOf(error)}.`);
  }
}

export async function readHead(file: TextFile): Promise<Head> {
  let text = '';
  let whole = true;
  let native = !isCompressed(file);
  for await (const piece of decode(file)) {
    text += piece.text;
    native &&= piece.encoding === 'utf-8';
    whole = text.length < headLength;
    if (!whole) break;
  }
  return { text: text.replace(/^\uFEFF+/, ''), whole, native };
}

/** Writes a temporary file in UTF-8 that stands in for the one named. */
export async function writeCopy(
  { scratch }: Reader,
  name: string,
  text: Iterable<string> | AsyncIterable<string>,
): Promise<TextFile> {
  const path = scratch.newFile();
  await pipeline(text, createWriteStream(path));
  return { name, path, encoding: 'utf-8' };
}
