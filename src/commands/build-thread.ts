import { workerData } from 'node:worker_threads';
import { MapwrightError } from '../model/errors.ts';
import { buildSql } from '../plan/build.ts';
import { buildInput } from './build.ts';
import { type Delivery, type Share, taker } from './build-share.ts';
import { compile } from './check.ts';

const { options, files, next, port }: Share = workerData;
const deliver = (delivery: Delivery) => port.postMessage(delivery);
const encoder = new TextEncoder();

try {
  const compiled = compile(options, { given: files });
  for (const { path, text } of buildSql(compiled.project, await buildInput(compiled, options), taker(next))) {
    deliver({ path, bytes: encoder.encode(text) });
  }
} catch (error) {
  if (!(error instanceof MapwrightError)) throw error;
  deliver({ failure: error.message, hint: error.hint });
}
