export interface Message {
  /** Unique in its table, and the same in every version of the game. */
  key: string;
  text: string;
  /** What helps a translator, such as who speaks. */
  comment?: string;
}

/** A table of text. */
export interface Text {
  messages: Message[];
}
