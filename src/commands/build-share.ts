import { availableParallelism } from 'node:os';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { MapwrightError } from '../model/errors.ts';
import type { SourceFile } from '../model/position.ts';
import type { BuildOptions } from './results.ts';

/** Each thread checks the project for itself, which pays only where there is much to plan. */
const targetsPerThread = 500;
const mostThreads = 8;

export interface Share {
  readonly options: BuildOptions;
  readonly files: readonly SourceFile[];
  /** The place of the next target that nobody has taken. */
  readonly next: Int32Array;
  readonly port: MessagePort;
}

export type Delivery =
  | { readonly path: string; readonly bytes: Uint8Array }
  | { readonly failure: string; readonly hint: string | undefined };

/** For a thread that is offered the places in order: whether it is the one to build this one. */
export function taker(next: Int32Array): (place: number) => boolean {
  let taken = -1;
  return (place) => {
    if (place > taken) taken = Atomics.add(next, 0, 1);
    return place === taken;
  };
}

export interface Crew {
  readonly takes: (place: number) => boolean;
  /** Hands on the files that have arrived. */
  collect(add: (path: string, bytes: Uint8Array) => void): void;
  /** Waits for the rest. */
  finish(add: (path: string, bytes: Uint8Array) => void): Promise<void>;
  stop(): Promise<unknown>;
}

/** Starts the threads that help with a project of about this many targets. A small one gets none. */
export function startCrew(options: BuildOptions, files: readonly SourceFile[], size: number): Crew {
  const next = new Int32Array(new SharedArrayBuffer(4));
  const count = Math.min(availableParallelism(), mostThreads, Math.ceil(size / targetsPerThread)) - 1;
  const members = Array.from({ length: Math.max(0, count) }, () => {
    const { port1, port2 } = new MessageChannel();
    const workerData: Share = { options, files, next, port: port2 };
    // The bundle puts the thread's file beside the folder of the shared chunks.
    const worker = new Worker(new URL('../build-thread.js', import.meta.url), { workerData, transferList: [port2] });
    const ended = new Promise<Error | undefined>((resolve) =>
      worker.once('error', resolve).once('exit', () => resolve(undefined)),
    );
    return { worker, port: port1, ended };
  });
  const collect: Crew['collect'] = (add) => {
    for (const { port } of members) {
      for (let got = receiveMessageOnPort(port); got; got = receiveMessageOnPort(port)) {
        const delivery: Delivery = got.message;
        if ('failure' in delivery) throw new MapwrightError(delivery.failure, delivery.hint);
        add(delivery.path, delivery.bytes);
      }
    }
  };
  return {
    takes: taker(next),
    collect,
    async finish(add) {
      const crash = (await Promise.all(members.map(({ ended }) => ended))).find(Boolean);
      if (crash) throw crash;
      collect(add);
    },
    stop: () => Promise.all(members.map(({ worker }) => worker.terminate())),
  };
}
