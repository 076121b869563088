/** A table of plain text. Each renderer escapes it for its own medium. */
export interface Table {
  head: string[];
  /** One for each column; left when not given. */
  align?: ("left" | "right")[];
  rows: string[][];
}
