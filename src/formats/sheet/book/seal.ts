import { hash } from 'node:crypto';

// The seal is the comment of the zip archive: a hash of all before it, which no program that saves the file keeps true.
const sealOf = (archive: Uint8Array) => Buffer.from(`mapwright ${hash('sha256', archive)}`);
const sealLength = sealOf(new Uint8Array()).length;

/** An archive with no comment ends with the length of one. */
export function sealed(archive: Uint8Array): Uint8Array {
  const body = Buffer.from(archive);
  body.writeUInt16LE(sealLength, body.length - 2);
  return Buffer.concat([body, sealOf(body)]);
}

/** Whether a file is as `sealed` left it. */
export function isSealed(bytes: Uint8Array): boolean {
  return sealOf(bytes.subarray(0, -sealLength)).equals(bytes.subarray(-sealLength));
}
