// A model's Markdown. It becomes elements and never HTML, so its text stays text. An image is not
// loaded, and a link leads only to the web or to a file of the workspace.

import MarkdownIt, { type Token } from 'markdown-it';
import { h, type ComponentChild } from 'preact';
import { CodeLink } from './parts';

const parser = new MarkdownIt({ html: false });
/** It would escape a path, and `link` decides what a link may lead to. */
parser.normalizeLink = (url) => url;

function link(address: string, children: ComponentChild) {
  return /^https?:\/\//i.test(address) ? (
    <a href={address} title={address}>
      {children}
    </a>
  ) : (
    <CodeLink place={address}>{children}</CodeLink>
  );
}

function element(opening: Token, children: ComponentChild[]): ComponentChild {
  if (opening.hidden) return children;
  if (opening.tag === 'a') return link(String(opening.attrGet('href')), children);
  return h(opening.tag, opening.tag === 'ol' ? { start: opening.attrGet('start') } : {}, children);
}

function leaf(token: Token): ComponentChild {
  switch (token.type) {
    case 'inline':
      return elements((token.children ?? []).values());
    case 'code_inline':
      return (
        <CodeLink place={token.content}>
          <code>{token.content}</code>
        </CodeLink>
      );
    case 'fence':
    case 'code_block':
      return <pre tabIndex={0}>{token.content}</pre>;
    case 'softbreak':
      return ' ';
    case 'hardbreak':
    case 'hr':
      return h(token.tag, {});
    default:
      return token.content;
  }
}

/** Takes tokens up to the one that closes the enclosing element. */
function elements(tokens: Iterator<Token, undefined>): ComponentChild[] {
  const made = [];
  for (let token; (token = tokens.next().value) && token.nesting >= 0;) {
    made.push(token.nesting > 0 ? element(token, elements(tokens)) : leaf(token));
  }
  return made;
}

export function Markdown({ text }: { text: string }) {
  return <div class="markdown">{elements(parser.parse(text, {}).values())}</div>;
}

/** Plain text in which only `code` stands out. */
export function Words({ text }: { text: string }) {
  return text.split(/`([^`\n]+)`/).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <CodeLink place={piece}>
        <code>{piece}</code>
      </CodeLink>
    ),
  );
}
