import { defaultKeymap, history, historyField, historyKeymap } from '@codemirror/commands';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { EditorState, StateEffect, StateField } from '@codemirror/state';
import {
  Decoration,
  type DecorationSet,
  EditorView,
  highlightActiveLine,
  keymap,
  lineNumbers,
  WidgetType,
} from '@codemirror/view';
import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { bms } from './language.js';

/** What is shown after a line: the value that it read, or what is wrong with it. */
export interface Remark {
  line: number;
  text: string;
  class: string;
  isProblem?: boolean;
}

class RemarkWidget extends WidgetType {
  private readonly remark: Remark;

  constructor(remark: Remark) {
    super();
    this.remark = remark;
  }

  toDOM(): HTMLElement {
    const { text, class: name, isProblem } = this.remark;
    return Object.assign(document.createElement(isProblem ? 'div' : 'span'), {
      className: `remark ${name}`,
      textContent: text,
    });
  }
}

const setRemarks = StateEffect.define<DecorationSet>();
const remarksField = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (remarks, { effects, changes }) =>
    effects.find((effect) => effect.is(setRemarks))?.value ?? remarks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

function showRemarks(view: EditorView, remarks: Remark[]): void {
  const { doc } = view.state;
  const placed = remarks.map((remark) => ({ remark, ...doc.line(Math.max(Math.min(remark.line, doc.lines), 1)) }));
  const widgets = placed.map(({ remark, to }) =>
    Decoration.widget({ widget: new RemarkWidget(remark), side: 1, block: remark.isProblem }).range(to),
  );
  const diagnostics = placed
    .filter(({ remark }) => remark.isProblem)
    .map(({ remark, from, to }) => ({ from, to, severity: 'error' as const, message: remark.text }));
  view.dispatch(setDiagnostics(view.state, diagnostics), { effects: setRemarks.of(Decoration.set(widgets, true)) });
}

interface Props {
  /** Names the script. Its undo history is kept while the editor is closed. */
  identity: string;
  text: string;
  /** The line that the caret is on, from 1. */
  line: number;
  remarks: Remark[];
  onText(text: string): void;
  onLine(line: number): void;
}

const histories = new Map<string, unknown>();

export function Editor(props: Props): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const latest = useRef(props);
  latest.current = props;
  const { identity, text, line, remarks } = props;

  useLayoutEffect(() => {
    const extensions = [
      // Tab is left alone, so that it always leads out of the editor.
      keymap.of([...defaultKeymap, ...historyKeymap]),
      [history(), lintGutter(), lineNumbers(), highlightActiveLine(), EditorView.lineWrapping, bms, remarksField],
      EditorView.contentAttributes.of({ 'aria-label': 'Script', tabindex: '0' }),
      EditorView.updateListener.of(({ state, docChanged, selectionSet, transactions }) => {
        if (!transactions.some((transaction) => transaction.isUserEvent('given'))) {
          if (docChanged) latest.current.onText(state.doc.toString());
          if (docChanged || selectionSet) latest.current.onLine(state.doc.lineAt(state.selection.main.head).number);
        }
      }),
    ];
    const kept = histories.get(identity);
    const editor = new EditorView({
      parent: parent.current as HTMLElement,
      state: kept
        ? EditorState.fromJSON(kept, { extensions }, { historyField })
        : EditorState.create({ doc: latest.current.text, extensions }),
    });
    view.current = editor;
    if (document.activeElement === document.body) editor.focus();
    return () => {
      histories.set(identity, editor.state.toJSON({ historyField }));
      editor.destroy();
    };
  }, [identity]);

  useLayoutEffect(() => {
    const editor = view.current as EditorView;
    const { doc } = editor.state;
    if (text !== doc.toString())
      editor.dispatch({ changes: { from: 0, to: doc.length, insert: text }, userEvent: 'given' });
  }, [text]);
  useLayoutEffect(() => {
    const editor = view.current as EditorView;
    const { doc, selection } = editor.state;
    if (line > doc.lines || line === doc.lineAt(selection.main.head).number) return;
    editor.dispatch({ selection: { anchor: doc.line(line).to }, scrollIntoView: true, userEvent: 'given' });
  }, [line]);
  useEffect(() => showRemarks(view.current as EditorView, remarks), [remarks]);

  return <div ref={parent} class="editor" />;
}
