import { hash } from 'node:crypto';
import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import { yamlText } from '../formats/yaml/write.ts';
import { MapwrightError } from '../model/errors.ts';
import { byKey } from '../model/order.ts';

/** It rises when an older Mapwright would misread a certificate. Every earlier format stays readable. */
const certificateFormat = 1;

export interface Certificate {
  readonly number: number;
  readonly by: string;
  /** In RFC 3339. */
  readonly at: string;
  /** By the name of the target. */
  readonly fingerprints: Readonly<Record<string, string>>;
}

export interface CertifiedTexts {
  readonly certificate: string;
  readonly model: string;
}

const checksumLine = (body: string, model: string) => `checksum: ${hash('sha256', `${body}\0${model}`)}\n`;

/** The checksum is the last line, and covers the lines above it and the model. */
export function certificateText({ number, by, at, fingerprints }: Certificate, model: string): string {
  const byName = new Map(Object.entries(fingerprints).sort(byKey));
  const body = yamlText(
    new Map(Object.entries({ format: `${certificateFormat}`, number: `${number}`, by, at, fingerprints: byName })),
    ['Written by `mapwright certify`. Commit this folder, and do not edit it.'],
  );
  return body + checksumLine(body, model);
}

/** The certificate in a folder, once it is proved to be as `certify` wrote it. */
export function readCertificate(folder: string, number: number, { certificate, model }: CertifiedTexts): Certificate {
  const format = Number(/^format: (\d+)$/m.exec(certificate)?.[1]);
  if (format > certificateFormat) {
    const message = `${folder} is in format ${format}, and this Mapwright knows formats up to ${certificateFormat}.`;
    throw new MapwrightError(message, 'Upgrade Mapwright.');
  }
  const body = certificate.slice(0, certificate.lastIndexOf('\nchecksum: ') + 1);
  if (certificate !== body + checksumLine(body, model)) {
    throw new MapwrightError(
      `${folder} is not as it was certified: it was edited, or a merge mixed two versions.`,
      'Restore the whole folder from one commit. To change the model, edit the project and certify it again.',
    );
  }
  const stored = load(body, { schema: FAILSAFE_SCHEMA }) as Omit<Certificate, 'number'> & { readonly number: string };
  if (Number(stored.number) !== number)
    throw new MapwrightError(`${folder} holds certified model ${stored.number}.`, 'Give the folder its name back.');
  return { number, by: stored.by, at: stored.at, fingerprints: stored.fingerprints };
}
