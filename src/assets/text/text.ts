export interface Message {
  /** Unique in its table, and the same in every version of the game. */
  key: string;
  text: string;
  /** What helps a translator, such as who speaks. */
  comment?: string;
  /** In a gettext catalogue, what `text` is the translation of. */
  gettext?: GettextSource;
  /** In an edit, the line of the PO or CSV file that gave `text`. */
  line?: number;
}

export interface GettextSource {
  context?: string;
  id: string;
  /** A plural entry has one message for each `form`, counted from 0. */
  plural?: string;
  form: number;
}

/** A table of text. As an edit it need only have the messages that change. */
export interface Text {
  messages: Message[];
  /** The header entry of a gettext catalogue, which may be empty. Other tables have none. */
  gettextHeader?: string;
}

export function gettextKey({ context, id, plural, form }: GettextSource): string {
  return `${context === undefined ? '' : `[${context}] `}${id}${plural === undefined ? '' : ` [${form}]`}`;
}
