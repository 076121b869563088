import { createContext } from "preact";
import { useContext, useEffect, useLayoutEffect, useState } from "preact/hooks";
import { looks, type Scheme } from "../charts/theme.ts";

export const Appearance = createContext({ scheme: "light" as Scheme, look: looks([], "light") });

/** The system's choice of light or dark, until the reader makes another. */
export function useScheme(): [Scheme, (scheme: Scheme) => void] {
  const [system] = useState(() => matchMedia("(prefers-color-scheme: dark)"));
  const [scheme, setScheme] = useState<Scheme>(system.matches ? "dark" : "light");
  useEffect(() => {
    const follow = () => setScheme(system.matches ? "dark" : "light");
    system.addEventListener("change", follow);
    return () => system.removeEventListener("change", follow);
  }, [system]);
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = scheme;
  }, [scheme]);
  return [scheme, setScheme];
}

/** A strategy's label, after the mark that it has in every chart. */
export function Strategy({ label }: { label: string }) {
  const { color, shape } = useContext(Appearance).look(label);
  // A long label may break after its punctuation, but never between its mark and its first word.
  const [first, ...rest] = label.split(/(?<=[:,])/);
  return (
    <span class="strategy">
      <span class={`mark ${shape}`} style={{ background: color }} />
      {first}
      {rest.flatMap((piece) => [<wbr key={piece} />, piece])}
    </span>
  );
}
