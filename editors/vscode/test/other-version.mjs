// A server of another protocol version, which does no more than start and stop.

import { createProtocolConnection } from 'vscode-languageserver-protocol/node';

const connection = createProtocolConnection(process.stdin, process.stdout);
connection.onRequest('initialize', () => ({
  capabilities: { experimental: { planProtocol: 1000 } },
  serverInfo: { name: 'plan-ls', version: '1000.0.0' },
}));
connection.onRequest('shutdown', () => null);
connection.onNotification('exit', () => process.exit());
connection.listen();
