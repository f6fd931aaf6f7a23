// What the scripted model says about the project in project/.

import { call } from './model.mjs';

export const PLAN = `# Retry failed deliveries

## Current state
\`deliver\` in \`courier/client.py\` posts once, so one 503 loses the event.

## Approach
Retry in \`deliver\`, doubling the wait each time. Rejected: a queue on disk, which is more than a brief outage needs.

## Steps
1. \`courier/settings.py\`: add \`attempts\` to \`Settings\`.
2. \`courier/retry.py\`: create it, with the backoff loop.
3. \`courier/client.py\`: wrap \`_post\` in that loop.

## Risks
- A receiver may get an event twice. Mitigation: retry only 429 and 5xx.

## Verification
\`\`\`verify
python3 -m compileall -q courier
\`\`\`
`;

const RETRY = `"""Tries again while a receiver is overloaded."""

import time


def with_backoff(send, attempts: int):
    for attempt in range(attempts - 1):
        receipt = send()
        if receipt.status != 429 and receipt.status < 500:
            return receipt
        time.sleep(2**attempt)
    return send()
`;

export const edit = (path, old, replacement, step) =>
  call('edit_file', { path, old, new: replacement, step });

export const RESEARCH = [
  call('grep', { pattern: 'deliver' }),
  call('read_file', { path: 'courier/client.py' }),
  call('read_file', { path: 'courier/settings.py' }),
];

export const QUESTION = call('ask_user', {
  questions: [
    { question: 'Which failures should be retried?', options: ['429 and 5xx', 'Every failure'] },
  ],
});

export const BUILD = [
  edit('courier/settings.py', '= 10.0\n', '= 10.0\n    attempts: int = 5\n', 1),
  call('write_file', { path: 'courier/retry.py', content: RETRY, step: 2 }),
  edit('courier/client.py', 'from .settings', 'from .retry import with_backoff\nfrom .settings', 3),
  edit(
    'courier/client.py',
    'return self._post(url, body)',
    'attempts = self.settings.attempts\n        return with_backoff(lambda: self._post(url, body), attempts)',
    3,
  ),
];
