/** A table of plain text. Each renderer escapes it for its own medium. */
export interface Table {
  head: string[];
  /** One for each column; left when not given. */
  align?: ("left" | "right")[];
  rows: string[][];
}

/** A table for a paper: captioned, with its rows in headed sections. */
export interface PaperTable extends Omit<Table, "rows"> {
  /** For its file and its LaTeX label. */
  name: string;
  caption: string;
  sections: { heading: string; rows: string[][] }[];
}
