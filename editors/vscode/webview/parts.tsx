// Icons, buttons and links to code.

import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Buttons } from '../src/words';
import { call, run } from './host';

export function Icon({ name }: { name: string }) {
  const classes = `codicon codicon-${name.replace('~', ' codicon-modifier-')}`;
  return <i class={classes} aria-hidden="true" />;
}

interface ButtonProps {
  look?: 'primary' | 'secondary' | 'quiet' | 'link';
  icon?: string;
  /** For one that shows only its icon, also its name. */
  title?: string;
  onPress: () => unknown;
  children?: ComponentChildren;
}

/** The second click of a double click would hit whatever has taken the button's place. */
export function Button({ look = 'secondary', icon, title, onPress, children }: ButtonProps) {
  return (
    <button
      class={look}
      title={title}
      aria-label={children ? undefined : title}
      onClick={({ detail }) => detail < 2 && onPress()}
    >
      {icon && <Icon name={icon} />}
      {children && <span>{children}</span>}
    </button>
  );
}

/** With `lead`, the first is the primary one. */
export function Commands({ buttons, lead }: { buttons: Buttons; lead?: boolean }) {
  return Object.entries(buttons).map(([label, command], index) => (
    <Button
      key={label}
      look={lead && index === 0 ? 'primary' : 'secondary'}
      onPress={() => run(...command)}
    >
      {label}
    </Button>
  ));
}

export function Line({ icon, children }: { icon: string; children: ComponentChildren }) {
  return (
    <div class="line">
      <Icon name={icon} />
      <div>{children}</div>
    </div>
  );
}

/** A link if `place`, such as `src/a.rs:10`, is in a file of the workspace. */
export function CodeLink({ place, children }: { place: string; children: ComponentChildren }) {
  const [, name = '', line] = /^(.*?)(?:(?::|#L)(\d+)[-:L\d]*)?$/s.exec(place) ?? [];
  const [found, setFound] = useState<string>();
  useEffect(() => {
    if (!/^[^\n]{0,300}[./][^\n]+$/.test(name)) return;
    void call('isFile', name).then((isFile) => isFile && setFound(name));
  }, [name]);
  if (found !== name) return children;
  const open = (event: Event) => {
    event.preventDefault();
    event.stopPropagation();
    void call('openFile', name, line ? Number(line) : undefined);
  };
  return (
    <a href="#" title={place} onClick={open}>
      {children}
    </a>
  );
}
