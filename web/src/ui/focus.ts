/** Where the keyboard goes when it has nowhere else to be, the best first. */
const HOMES = ['main .cm-content', 'main [data-home]', '.entries .scroller', 'main .scroller', '#filter'];

/** When the focused element leaves the page, the browser gives the focus to nothing. This finds it a new place. */
export function keepFocus(): () => void {
  let last: Element | undefined;
  const onFocus = ({ target }: FocusEvent): void => {
    last = target as Element;
  };
  const observer = new MutationObserver(() => {
    const isLost = last && (!last.isConnected || last.matches(':disabled'));
    if (!isLost || (document.activeElement !== document.body && document.activeElement !== last)) return;
    const homes = document.querySelector('dialog[open]')
      ? ['dialog[open] :is([data-autofocus], button):enabled']
      : HOMES;
    homes
      .map((selector) => document.querySelector<HTMLElement>(selector))
      .find(Boolean)
      ?.focus();
  });
  observer.observe(document.body, { childList: true, subtree: true, attributeFilter: ['disabled'] });
  addEventListener('focusin', onFocus);
  return () => {
    observer.disconnect();
    removeEventListener('focusin', onFocus);
  };
}
