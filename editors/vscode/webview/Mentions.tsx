// Completes `@path` in the input.

import { useEffect, useState } from 'preact/hooks';
import { call } from './host';

const MOST = 8;

/** `replace` puts a name in the place of the `length` characters before the cursor. */
export function useMentions(beforeCursor: string, replace: (length: number, name: string) => void) {
  const typed = /(?:^|\s)@(\S*)$/.exec(beforeCursor)?.[1];
  const [found, setFound] = useState<string[]>([]);
  const [active, setActive] = useState(0);
  useEffect(() => {
    let isCurrent = true;
    const show = (names: string[] = []) => {
      if (!isCurrent) return;
      setFound(names.slice(0, MOST));
      setActive(0);
    };
    if (typed === undefined) show();
    else void call('files', typed).then(show);
    return () => (isCurrent = false);
  }, [typed]);

  // With the whole name typed, Enter is meant to send.
  const names = typed === undefined || found[0] === typed ? [] : found;
  const pick = (name = '') => replace(typed?.length ?? 0, `${name} `);
  const keys: Record<string, () => void> = {
    ArrowDown: () => setActive((active + 1) % names.length),
    ArrowUp: () => setActive((active + names.length - 1) % names.length),
    Enter: () => pick(names[active]),
    Tab: () => pick(names[active]),
    Escape: () => setFound([]),
  };
  const isOpen = names.length > 0;
  return {
    /** What a key does while the list is open. */
    keys: isOpen ? keys : {},
    activeId: isOpen ? `mention-${active}` : undefined,
    list: isOpen && (
      <ul id="mentions" role="listbox" aria-label="Files">
        {names.map((name, index) => {
          const cut = name.lastIndexOf('/');
          return (
            <li
              id={`mention-${index}`}
              role="option"
              aria-selected={index === active}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => pick(name)}
            >
              {name.slice(cut + 1)} <small>{name.slice(0, Math.max(cut, 0))}</small>
            </li>
          );
        })}
      </ul>
    ),
  };
}
