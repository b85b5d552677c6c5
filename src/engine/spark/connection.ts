import { randomUUID } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import { type ServiceError, status } from '@grpc/grpc-js';
import { MapwrightError } from '../../model/errors.ts';
import { closedError } from '../warehouse.ts';
import type { Channel } from './channel.ts';
import { engineError, infoOf, interrupted, saysNothing } from './engine-error.ts';
import { type Frame, interruptOne, type Messages, type Plan } from './protocol.ts';

type Response = Messages['Response'];

const connectSeconds = 30;
const tidySeconds = 10;
/** In milliseconds, before each attempt to take up a broken stream. */
const retryPauses = [50, 250, 1_000, 2_000, 4_000, 8_000, 15_000];

const isBroken = (error: ServiceError) =>
  !infoOf(error) && [status.UNAVAILABLE, status.INTERNAL, status.CANCELLED].includes(error.code);

/** One session on the server, which runs plans. */
export class Connection {
  readonly #channel: Channel;
  readonly #identity: object;
  /** Sent with each request, so that a restarted server does not go on in a new session without our settings. */
  #serverSession: string | undefined;
  #wasReached = false;
  #closed = false;
  readonly #running = new Map<string, AbortController>();
  readonly #tidying = new Set<Promise<unknown>>();

  constructor(channel: Channel) {
    const { sessionId = randomUUID(), userId = 'mapwright', userAgent = 'mapwright' } = channel.address;
    this.#channel = channel;
    this.#identity = { session: sessionId, user: { id: userId }, client: userAgent };
  }

  #request(fields: object): object {
    if (this.#closed) throw closedError();
    return { ...this.#identity, serverSession: this.#serverSession, ...fields };
  }

  #translate(error: unknown): MapwrightError {
    if (error instanceof MapwrightError) return error;
    return engineError(error as ServiceError, this.#channel.address, this.#wasReached);
  }

  async #explained(error: ServiceError): Promise<ServiceError> {
    const id = infoOf(error)?.facts?.errorId;
    if (!id || !saysNothing(error.details)) return error;
    const answer = await this.#channel
      .ask('FetchErrorDetails', { ...this.#identity, error: id }, 'Causes', tidySeconds)
      .catch(() => undefined);
    return Object.assign(error, {
      details: answer?.causes?.find(({ message }) => !saysNothing(message))?.message ?? '',
    });
  }

  async #analyse(question: object, seconds?: number): Promise<Messages['Analysis']> {
    const answer = await this.#channel
      .ask('AnalyzePlan', this.#request(question), 'Analysis', seconds)
      .catch((error) => Promise.reject(this.#translate(error)));
    this.#serverSession ??= answer.serverSession;
    this.#wasReached = true;
    return answer;
  }

  /** Starts the session, and gives the version of Spark. */
  async open(): Promise<string> {
    return (await this.#analyse({ version: {} }, connectSeconds)).version?.text ?? '';
  }

  /** The columns of a query, which is not run. */
  async fieldsOf(relation: Frame) {
    return (await this.#analyse({ schema: { plan: { relation } } })).schema?.type.struct.fields ?? [];
  }

  /** If it fails, the server does the same by itself after a while. */
  #tidy(method: 'Interrupt' | 'ReleaseExecute' | 'ReleaseSession', fields: object): Promise<unknown> {
    const asked = this.#channel
      .ask(method, { ...this.#identity, ...fields }, 'Empty', tidySeconds)
      .catch(() => undefined)
      .finally(() => this.#tidying.delete(asked));
    this.#tidying.add(asked);
    return asked;
  }

  /**
   * A proxy may cut a long call, so a statement outlives its call and is taken up again. This is also the only kind of
   * statement that the server stops when its client has gone.
   */
  async *run(plan: Plan): AsyncGenerator<Response> {
    const operation = randomUUID();
    const options = [{ reattach: { allowed: true } }];
    let stream = this.#channel.stream('ExecutePlan', this.#request({ plan, operation, options }));
    const stopping = new AbortController();
    this.#running.set(operation, stopping);
    // Releasing it, below, stops a statement that had not arrived when it was told to stop.
    stopping.signal.onabort = () =>
      this.#tidy('Interrupt', { kind: interruptOne, operation }).then(() => stream.cancel());
    let after: string | undefined;
    let [failures, ended] = [0, false];
    try {
      while (!ended) {
        try {
          for await (const response of stream as AsyncIterable<Response>) {
            [after, failures] = [response.id, 0];
            ended ||= response.complete !== undefined;
            yield response;
          }
        } catch (error) {
          if (ended) break;
          if (stopping.signal.aborted) throw interrupted();
          const wait = isBroken(error as ServiceError) ? retryPauses[failures++] : undefined;
          if (wait === undefined) throw this.#translate(await this.#explained(error as ServiceError));
          await pause(wait, undefined, { signal: stopping.signal }).catch(() => Promise.reject(interrupted()));
        }
        if (!ended && stopping.signal.aborted) throw interrupted();
        if (!ended) stream = this.#channel.stream('ReattachExecute', this.#request({ operation, after }));
      }
    } finally {
      this.#running.delete(operation);
      if (!ended) stream.cancel();
      this.#tidy('ReleaseExecute', { operation, all: {} });
    }
  }

  /** Runs a plan, and gives all that the server answered. */
  async all(plan: Plan): Promise<Response[]> {
    const responses: Response[] = [];
    for await (const response of this.run(plan)) responses.push(response);
    return responses;
  }

  interrupt(): void {
    for (const stopping of this.#running.values()) stopping.abort();
  }

  /** A session that the URL names is its owner's to end. */
  get isBorrowed(): boolean {
    return this.#channel.address.sessionId !== undefined;
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.interrupt();
    await Promise.all(this.#tidying);
    if (this.#wasReached && !this.isBorrowed) await this.#tidy('ReleaseSession', {});
  }
}
