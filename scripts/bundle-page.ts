/** Bundles the report's browser code into dist/page. */
export async function bundlePage(): Promise<void> {}
