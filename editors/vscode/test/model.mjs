// A scripted model on loopback, which speaks Chat Completions.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export const call = (name, args = {}) => ({ name, arguments: JSON.stringify(args) });

/** A turn that never ends. */
export const SILENCE = Symbol('silence');

export class Model {
  requests = [];
  #turns = [];
  #server = createServer((request, response) => this.#answer(request, response));

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${this.#server.address().port}/v1`;
  }

  /** Each turn is a reply's text, or a list of calls. */
  will(...turns) {
    this.#turns = turns;
  }

  get finished() {
    return this.#turns.length === 0;
  }

  heard(words) {
    return this.requests.some(({ body }) => body.includes(words));
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  async #answer(request, response) {
    if (request.url !== '/v1/chat/completions') return response.writeHead(404).end();
    const body = await text(request);
    const number = this.requests.push({ body, key: request.headers.authorization });
    const turn = this.#turns.shift();
    if (turn === undefined) return response.writeHead(400).end('The script has no more turns.');
    if (turn === SILENCE) return;

    const tool = (called, index) => ({
      index,
      id: `call_${number}_${index}`,
      type: 'function',
      function: called,
    });
    const [delta, finish_reason] =
      typeof turn === 'string'
        ? [{ content: turn }, 'stop']
        : [{ tool_calls: turn.map(tool) }, 'tool_calls'];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(
      `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\ndata: [DONE]\n\n`,
    );
  }
}
